package workload

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/marshalyard/yard/codec/protobuf"
)

func valuesOf(t *testing.T, name string, seed uint64) []any {
	t.Helper()
	w, ok := Find(name)
	if !ok {
		t.Fatalf("no workload %s", name)
	}
	return w.Values(seed)
}

func TestWorkloadsAreFoundByName(t *testing.T) {
	var names []string
	for _, w := range All() {
		found, _ := Find(w.Name)
		names = append(names, found.Name)
	}
	if want := []string{"user", "order", "event", "profile", "record-1k", "record-10k", "record-100k", "document"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
	if _, ok := Find("record"); ok {
		t.Error("part of a name was enough")
	}
}

func TestTheSeedDecidesTheValues(t *testing.T) {
	for _, w := range All() {
		if first := w.Values(1); !reflect.DeepEqual(first, w.Values(1)) || reflect.DeepEqual(first, w.Values(2)) {
			t.Errorf("%s does not follow its seed", w.Name)
		}
	}
}

func TestValuesSurviveEncodingJSON(t *testing.T) {
	// A decoded time takes the local zone if that has its offset.
	defer func(local *time.Location) { time.Local = local }(time.Local)
	time.Local = time.UTC
	for _, w := range All() {
		for i, v := range w.Values(1) {
			back := reflect.New(w.Type).Interface()
			data, err := json.Marshal(v)
			if err == nil {
				err = json.Unmarshal(data, back)
			}
			if err != nil || !reflect.DeepEqual(v, back) {
				t.Fatalf("%s %d changed (%v): %.500s", w.Name, i, err, data)
			}
		}
	}
}

func TestEveryFieldHasAProtobufNumber(t *testing.T) {
	for _, w := range All() {
		if _, err := protobuf.Describe(w.Type, "p"); err != nil {
			t.Errorf("%s: %v", w.Name, err)
		}
	}
}

func TestSizesAsJSON(t *testing.T) {
	promised := map[string]int{"record-1k": 1_000, "record-10k": 10_000, "record-100k": 100_000, "document": 5_000_000}
	for _, w := range All() {
		for seed := range uint64(3) {
			total, want := 0, promised[w.Name]
			for _, v := range w.Values(seed) {
				size := jsonLength(v)
				if total += size; want > 0 && (size < want-want/10 || size > want+want/10) {
					t.Fatalf("%s, seed %d: a message of %d bytes", w.Name, seed, size)
				}
			}
			if w.Name != "document" && (total < 200_000 || total > 1_000_000) {
				t.Errorf("%s, seed %d: %d bytes in all", w.Name, seed, total)
			}
		}
	}
}

func TestAProfileHas23FieldsAndSomeOffsets(t *testing.T) {
	if n := reflect.TypeFor[Profile]().NumField(); n != 23 {
		t.Errorf("%d fields", n)
	}
	offsets := map[int]bool{}
	for _, v := range valuesOf(t, "profile", 1) {
		_, offset := v.(*Profile).LastSeenAt.Zone()
		offsets[offset] = true
	}
	if !offsets[0] || len(offsets) < 2 {
		t.Errorf("the offsets are %v", offsets)
	}
}

func TestAnUnknownTierIsAnError(t *testing.T) {
	if text, err := Tier(9).MarshalText(); err == nil {
		t.Errorf("wrote %q", text)
	}
	if err := new(Tier).UnmarshalText([]byte("gold")); err == nil {
		t.Error("read gold")
	}
}

func depthOf(sections []Section) int {
	depth := 0
	for _, s := range sections {
		depth = max(depth, 1+depthOf(s.Sections))
	}
	return depth
}

func TestTheDocumentIsOneMessageEightSectionsDeep(t *testing.T) {
	values := valuesOf(t, "document", 1)
	if depth := depthOf(values[0].(*Document).Sections); len(values) != 1 || depth != 8 {
		t.Errorf("%d messages, %d levels", len(values), depth)
	}
}
