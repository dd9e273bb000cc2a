package docbench

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/lab"
)

func runOn(t *testing.T, field []contender, texts ...string) map[string]lab.Result {
	t.Helper()
	var inputs [][]byte
	for _, text := range texts {
		inputs = append(inputs, []byte(text))
	}
	results, err := run(t.Context(), field, inputs, Options{})
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]lab.Result{"": {Codec: Recommend(results)}}
	for _, r := range results {
		byName[r.Codec+" "+r.Task] = r
	}
	return byName
}

func did(r lab.Result, what string) bool {
	return slices.ContainsFunc(r.Differences, func(d lab.Difference) bool { return d.What == what })
}

func TestEveryContenderGivesTheRightAnswers(t *testing.T) {
	results := runOn(t, contenders,
		`{"a.b":{"*":"x\n\u00e9"},"list":[1,-2.5,[true,null,{}]],"0":{"k?":false},"z":"😀"}`, `[[],"only"]`, `{":authority":"x"}`, `{}`)
	if len(results) != 1+len(contenders)*len(Tasks) {
		t.Fatalf("%d results", len(results))
	}
	for name, r := range results {
		unsupported := r.Status == lab.Skipped && (r.Codec == Sonic || r.Codec == Simdjson)
		if name != "" && !unsupported && (r.Status != lab.OK || r.Fidelity != lab.Exact || r.Speedup == nil) {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestSkippedValidationAndRoundingAreMarked(t *testing.T) {
	results := runOn(t, contenders, `{"id":9007199254740993,"a":1,"b":2,"dup":1,"dup":2}`)
	for _, task := range Tasks {
		if r := results[Yard+" "+string(task)]; r.Fidelity != lab.Exact || len(r.Caveats) > 0 {
			t.Errorf("%+v", r)
		}
	}
	for _, name := range []string{"fastjson read-all", "gjson+sjson edit", "gjson+map read-paths"} {
		if !slices.Contains(results[name].Caveats, SkipsValidation) {
			t.Errorf("%s: %v", name, results[name].Caveats)
		}
	}
	edit, read := results["encoding/json edit"], results["encoding/json read-all"]
	i := slices.IndexFunc(edit.Differences, func(d lab.Difference) bool { return d.What == RoundsNumbers })
	if edit.Fidelity != lab.Lossy || i < 0 || edit.Differences[i].Path != "/id" || !did(edit, dropsRepeatedKey) || !did(read, dropsRepeatedKey) {
		t.Errorf("%+v\n%+v", edit, read)
	}
	if results[""].Codec != Yard {
		t.Errorf("recommended %q", results[""].Codec)
	}
}

// A cheat does less than each task asks.
type cheat struct{}

func (cheat) validate(*message) error         { return nil }
func (cheat) readAll(*message, *tally) error  { return nil }
func (cheat) readFew(*message, *tally) error  { panic("boom") }
func (cheat) edit(m *message) ([]byte, error) { return m.data, nil }

// A raw engine counts strings without unescaping them.
type raw struct{ engine }

func (e raw) readAll(m *message, t *tally) error {
	return e.engine.readAll(&message{data: bytes.ReplaceAll(m.data, []byte(`\`), []byte(`\\`))}, t)
}

func TestAContenderThatSkipsWorkIsCaught(t *testing.T) {
	results := runOn(t, []contender{
		{Yard, func() (engine, error) { return cheat{}, nil }},
		{Goccy, func() (engine, error) { e, err := newYard(); return raw{e}, err }},
	}, `{"a":"\n"}`)
	for task, want := range map[Task]string{ReadAll: "wrong answer", ReadFew: "panic: boom", Edit: "wrong answer"} {
		if r := results[Yard+" "+string(task)]; r.Status != lab.Failed || !strings.Contains(r.Error, want) {
			t.Errorf("%+v", r)
		}
	}
	if !slices.Contains(results[Yard+" validate"].Caveats, SkipsValidation) || !did(results[Goccy+" read-all"], changesStrings) || results[""].Codec != "" {
		t.Errorf("%+v", results)
	}
}

func TestTasksWithPathsAreSkippedWhenThereAreNone(t *testing.T) {
	results := runOn(t, contenders[:1], `42`, `{}`)
	if results[Yard+" edit"].Status != lab.Skipped || results[Yard+" read-all"].Status != lab.OK || results[""].Codec != Yard {
		t.Errorf("%+v", results)
	}
}

func TestThePickerRacesInBothWaysAndTheTrustedOneIsLabelled(t *testing.T) {
	results, err := Run(t.Context(), [][]byte{[]byte(`{"a":[1,"x"],"b":{"c":null}}`)}, Options{Codecs: []string{Yard, GjsonEdit}})
	if err != nil {
		t.Fatal(err)
	}
	caveats := map[string][]string{}
	for _, r := range results {
		if !isVariant(r.Codec) {
			continue
		}
		if r.Task != string(ReadFew) || r.Timing == nil || r.Fidelity != lab.Exact {
			t.Errorf("%+v", r)
		}
		caveats[r.Codec] = r.Caveats
	}
	want := map[string][]string{Picker: nil, TrustedPicker: {ChecksNothing, SkipsValidation}, GjsonValid: {SkipsUTF8}}
	if !maps.EqualFunc(caveats, want, slices.Equal) || Recommend(results) != Yard {
		t.Errorf("the caveats are %q, and %q is recommended", caveats, Recommend(results))
	}
}
