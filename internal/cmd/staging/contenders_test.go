package staging

import (
	"fmt"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/cmd/report"
)

func TestAWholeNameWinsOverAPartOfOne(t *testing.T) {
	for words, want := range map[string]string{
		"msgp":               "map[typed:[msgp]]",
		"msgpack":            "map[typed:[vmihailenco/msgpack yard/msgpack]]",
		"vtprotobuf":         "map[typed:[vtprotobuf vtprotobuf+convert]]",
		"vtprotobuf+convert": "map[typed:[vtprotobuf+convert]]",
		" SONIC":             "map[document:[sonic] typed:[sonic/std sonic/default]]",
		"gjson,yard/dom":     "map[document:[gjson+map gjson+sjson yard/dom]]",
	} {
		if got, err := Choose([]report.Mode{report.TypedMode, report.DocumentMode}, strings.Split(words, ","), Names); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, %v", words, got, err)
		}
	}
}

func TestADropInIsChosenOnlyByItsOwnName(t *testing.T) {
	for word, want := range map[string]int{"yard": 0, "cbor": 0, "compat": 0, "compat-": 2, "compat-cbor": 1, "yard/compat-msgpack": 1} {
		chosen, err := Choose([]report.Mode{report.TypedMode}, []string{word}, Names)
		if got := strings.Count(strings.Join(chosen[report.TypedMode], " "), "yard/compat-"); err != nil || got != want {
			t.Errorf("%s chose %v, %v", word, chosen, err)
		}
	}
}
