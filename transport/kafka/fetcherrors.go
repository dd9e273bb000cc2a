package kafka

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// passingUnknownIDs is how many times in a row a partition's leader may fail to know a topic's
// id. It does so for a moment after the topic is made, and franz-go allows the same number.
const passingUnknownIDs = 5

// wholeTopic is franz-go's partition number for an error in a topic's metadata.
const wholeTopic = -1

type partition struct {
	topic  string
	number int32
}

// fetchErrors sorts the errors of polls into those that end Consume, those that the user must
// hear of, and those that pass by themselves.
type fetchErrors struct {
	topics          []string
	report          func(error)
	reportedMissing map[string]time.Time
	unknownIDs      map[partition]int
}

func newFetchErrors(topics []string, report func(error)) *fetchErrors {
	return &fetchErrors{topics: topics, report: report, reportedMissing: map[string]time.Time{}, unknownIDs: map[partition]int{}}
}

// handle returns an error only if it must end Consume.
func (f *fetchErrors) handle(failure kgo.FetchError) error {
	topic := cmp.Or(failure.Topic, strings.Join(f.topics, ", ")) // A failure of the group has no topic.
	err := fmt.Errorf("kafka: reading %s: %w", topic, failure.Err)
	switch {
	case isFinal(err):
		return err
	case failure.Topic == "" || !kerr.IsRetriable(err):
		f.report(err)
	case failure.Partition == wholeTopic && isMissingTopic(err):
		f.reportMissing(failure)
	case errors.Is(err, kerr.UnknownTopicID):
		where := partition{failure.Topic, failure.Partition}
		f.unknownIDs[where]++
		if f.unknownIDs[where] > passingUnknownIDs {
			f.reportMissing(failure)
		}
	}
	// Anything else is a leader that has moved, or the like, and franz-go follows it.
	return nil
}

func (f *fetchErrors) reportMissing(failure kgo.FetchError) {
	if time.Since(f.reportedMissing[failure.Topic]) >= reportInterval {
		f.reportedMissing[failure.Topic] = time.Now()
		f.report(missingTopic(failure.Topic, failure.Err))
	}
}

// recovered notes that a partition has given records.
func (f *fetchErrors) recovered(where partition) { delete(f.unknownIDs, where) }

// isFinal reports whether trying again cannot help. franz-go goes on trying in any case.
func isFinal(err error) bool {
	return slices.ContainsFunc([]error{
		kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed, kerr.ClusterAuthorizationFailed, kerr.SaslAuthenticationFailed,
		kerr.UnsupportedSaslMechanism, kerr.InvalidTopicException, kerr.InvalidGroupID, kerr.InvalidSessionTimeout, kerr.FencedInstanceID,
		kgo.ErrClientClosed,
	}, func(final error) bool { return errors.Is(err, final) })
}
