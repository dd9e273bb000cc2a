package staging

import (
	"fmt"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/worker"
)

func racesOf(target *harness.Target, baseline, words string) string {
	options := Options{Source: Source{Type: "a.B"}, Codecs: strings.Fields(words), Baseline: worker.Baseline{Codec: baseline}}
	chosen, err := Choose([]report.Mode{report.TypedMode}, options.Codecs, options.Names)
	if err != nil {
		return err.Error()
	}
	races, err := NewRun(options, chosen).races(target)
	if err != nil {
		return err.Error()
	}
	var codecs [][]string
	for _, race := range races {
		codecs = append(codecs, race.Codecs)
	}
	return fmt.Sprint(codecs)
}

func TestEachFormatOfAGeneratedMessageHasItsOwnBaseline(t *testing.T) {
	message := &harness.Target{Survey: worker.Survey{Descriptors: []byte{}}}
	for _, c := range []struct{ baseline, words, want string }{
		{"", "", "[[protobuf-go vtprotobuf hyperpb yard/proto] [protojson yard/protojson]]"},
		{"", "yard/protojson", "[[protojson yard/protojson]]"},
		{"", "vtprotobuf sonic/std", "[[protobuf-go vtprotobuf] [protojson sonic/std]]"},
		{"vtprotobuf", "", "[[vtprotobuf protobuf-go hyperpb yard/proto] [protojson yard/protojson]]"},
		{"encoding/json", "yard/proto", "[[encoding/json] [protobuf-go yard/proto]]"},
	} {
		if got := racesOf(message, c.baseline, c.words); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAPlainTypeGetsNoContenderForGeneratedMessages(t *testing.T) {
	for _, c := range []struct{ baseline, words, want string }{
		{"", "", fmt.Sprint([][]string{harness.Names()})},
		{"", "yard/proto", "[[encoding/json yard/protobuf]]"},
		{"", "hyperpb", `the codec "hyperpb" takes only generated Protobuf messages`},
		{"protojson", "", "the baseline protojson takes only generated Protobuf messages"},
	} {
		if got := racesOf(new(harness.Target), c.baseline, c.words); !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
