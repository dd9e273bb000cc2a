package staging

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/worker"
)

// A Race is a group of typed contenders with their baseline. A generated message has one for
// the wire and one for JSON, and any other type has just one.
type Race struct {
	Name     string // Name is report.WireRace or report.JSONRace, or "" if the type is not a generated message.
	Baseline worker.Baseline
	Codecs   []string // Codecs has the baseline first.
}

// Job returns a job for one of the race's codecs, on the messages of another job.
func (race Race) Job(messages worker.Job, codec string) worker.Job {
	messages.Codec, messages.Baseline = codec, race.Baseline
	return messages
}

// races settles the typed contenders, now that the type is known. The race of a baseline that the user named comes first.
func (r *Run) races(t *harness.Target) ([]Race, error) {
	if t.IsMessage() {
		return r.messageRaces(), nil
	}
	baseline := cmp.Or(r.Baseline, worker.Baseline{Codec: harness.Standard})
	if !slices.Contains(harness.Names(), baseline.Codec) {
		return nil, fmt.Errorf("%w %s takes only generated Protobuf messages, and %s is not one", ErrBaseline, baseline.Codec, display.Printable(t.Name))
	}
	// The words of --codecs are read again, among the contenders that take this type.
	modes := slices.Collect(maps.Keys(r.Contenders))
	chosen, err := Choose(modes, r.Codecs, r.generalNames)
	if err != nil {
		return nil, err
	}
	r.Contenders[report.TypedMode] = chosen[report.TypedMode]
	return []Race{{Baseline: baseline, Codecs: r.WithBaseline(report.TypedMode, baseline.Codec)}}, nil
}

// messageRaces returns the races that have a contender which was asked for, or the baseline that the user named.
func (r *Run) messageRaces() []Race {
	if len(r.Codecs) == 0 {
		isUnusual := func(name string) bool { return !slices.Contains(harness.MessageNames(), name) }
		r.Contenders[report.TypedMode] = slices.DeleteFunc(r.Contenders[report.TypedMode], isUnusual)
	}
	var races []Race
	for _, race := range []Race{
		{Name: report.WireRace, Baseline: worker.Baseline{Codec: harness.ProtobufGo}},
		{Name: report.JSONRace, Baseline: worker.Baseline{Codec: harness.ProtoJSON}},
	} {
		belongs := func(name string) bool { return harness.Lookup(name).WritesJSON() == (race.Name == report.JSONRace) }
		isNamed := r.Baseline.Codec != "" && belongs(r.Baseline.Codec)
		if isNamed {
			race.Baseline = r.Baseline
		}
		race.Codecs = slices.DeleteFunc(r.WithBaseline(report.TypedMode, race.Baseline.Codec), func(name string) bool {
			// There is no plain struct to convert from, so such a row is shown only to one who spelled it out.
			isUnaskedConversion := strings.HasSuffix(name, worker.ConvertSuffix) && !slices.Contains(r.Codecs, name)
			return !belongs(name) || isUnaskedConversion && name != race.Baseline.Codec
		})
		if isNamed {
			races = slices.Insert(races, 0, race)
		} else if slices.ContainsFunc(r.Contenders[report.TypedMode], belongs) {
			races = append(races, race)
		}
	}
	return races
}
