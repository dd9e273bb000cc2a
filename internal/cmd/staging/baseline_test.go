package staging

import (
	"fmt"
	"testing"

	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/worker"
	"github.com/marshalyard/yard/internal/worker/defaults"
)

func TestALibrarysNameMeansItsDefaults(t *testing.T) {
	for word, want := range map[string]worker.Baseline{
		"fxamacker/cbor":          {Codec: "fxamacker/cbor", Defaults: true},
		"fxamacker/cbor+defaults": {Codec: "fxamacker/cbor", Defaults: true},
		"fxamacker/cbor+tuned":    {Codec: "fxamacker/cbor"},
		"Vmihailenco":             {Codec: "vmihailenco/msgpack", Defaults: true},
		"protobuf-go":             {Codec: "protobuf-go"},
		"msgp":                    {Codec: "msgp"},
	} {
		if got, err := ParseBaseline(word); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", word, got, err)
		}
	}
}

func TestEachTunedLibraryHasItsDefaults(t *testing.T) {
	for _, c := range defaults.Codecs {
		if tunings[c.Name()] == "" || len(tunings) != len(defaults.Codecs) {
			t.Errorf("%s is not one of %v", c.Name(), tunings)
		}
	}
}

func TestTheBaselinesAdapterIsChosenOnlyByItsWholeName(t *testing.T) {
	options := Options{Baseline: worker.Baseline{Codec: "fxamacker/cbor", Defaults: true}}
	for word, want := range map[string]string{
		"fxamacker/cbor": "[fxamacker/cbor]", "fxamacker": "[fxamacker/cbor]", "fxamacker/cbor+tuned": "[fxamacker/cbor+tuned]",
	} {
		got, err := Choose([]report.Mode{report.TypedMode}, []string{word}, options.Names)
		if err != nil || fmt.Sprint(got[report.TypedMode]) != want {
			t.Errorf("%s: got %v, %v", word, got, err)
		}
	}
}
