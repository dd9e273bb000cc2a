package kafka

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

func TestOnlyFetchErrorsThatLastAreReported(t *testing.T) {
	for _, test := range []struct {
		err            error
		times, reports int
	}{
		{kerr.NotLeaderForPartition, 20, 0},
		{kerr.UnknownTopicOrPartition, 20, 0},
		{kerr.UnknownTopicID, passingUnknownIDs, 0},
		{kerr.UnknownTopicID, 20, 1},
		{kerr.UnknownServerError, 1, 1},
	} {
		reports := 0
		f := newFetchErrors([]string{"orders"}, func(error) { reports++ })
		for range test.times {
			check(t, f.handle(kgo.FetchError{Topic: "orders", Err: test.err}))
		}
		if reports != test.reports {
			t.Errorf("%v, %d times: %d reports", test.err, test.times, reports)
		}
	}
}
