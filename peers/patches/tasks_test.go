package main

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/testkit"
)

// A generator makes documents from so few keys that random patches often meet them.
type generator struct {
	*testkit.Source
	// nullsInArrays is off for merge patches. The peer drops the null members of an object inside an
	// array, which RFC 7396 keeps.
	nullsInArrays bool
}

var keys = []string{"a", "b", "c", "0", "a/b", "~", "é\n"}

func (g generator) key() string { return keys[g.IntN(len(keys))] }

func (g generator) value(depth int, nulls bool) any {
	switch choice := g.IntN(8); {
	case choice < 3 && depth > 0:
		return g.object(depth, nulls)
	case choice < 5 && depth > 0:
		array := make([]any, g.IntN(5))
		for i := range array {
			array[i] = g.value(depth-1, nulls && g.nullsInArrays)
		}
		return array
	case choice == 5 && nulls:
		return nil
	case choice == 6:
		return g.key()
	default:
		return g.IntN(100)
	}
}

func (g generator) object(depth int, nulls bool) map[string]any {
	object := map[string]any{}
	for range g.IntN(6) {
		object[g.key()] = g.value(depth-1, nulls)
	}
	return object
}

func (g generator) text(t *testing.T, x any) []byte {
	t.Helper()
	text, err := json.Marshal(x)
	if g.IntN(2) == 0 {
		text, err = json.MarshalIndent(x, "", " ")
	}
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// operation returns one that most likely fits the document. None replaces or copies the whole
// document, where the peer departs from RFC 6902.
func (g generator) operation(t *testing.T, document []byte) map[string]any {
	t.Helper()
	v, err := dom.ParseJSON(nil, document)
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	for at := range v.Walk() {
		paths = append(paths, at.Path())
	}
	path := func(longer int) string {
		path := paths[g.IntN(len(paths))]
		if path == "" || g.IntN(10) < longer {
			path += dom.Pointer([]string{g.key(), "-", strconv.Itoa(g.IntN(4))}[g.IntN(3)])
		}
		return path
	}
	switch name := []string{"add", "remove", "replace", "move", "copy", "test"}[g.IntN(6)]; name {
	case "add":
		return map[string]any{"op": name, "path": path(6), "value": g.value(2, true)}
	case "move", "copy":
		from, to := path(1), path(6)
		if name == "move" && strings.HasPrefix(to, from+"/") {
			return g.operation(t, document) // RFC 6902 forbids this, but the peer allows it in an array.
		}
		return map[string]any{"op": name, "from": from, "path": to}
	case "test":
		at := path(0)
		if v.Get(at).Kind() >= dom.Array && strings.Contains(v.Get(at).String(), "null") {
			return g.operation(t, document) // The peer panics when it compares a null inside a container.
		}
		if g.IntN(4) > 0 && v.Has(at) {
			return map[string]any{"op": name, "path": at, "value": v.Get(at)}
		}
		return map[string]any{"op": name, "path": at, "value": g.value(1, false)}
	default:
		return map[string]any{"op": name, "path": path(1), "value": g.value(2, true)}
	}
}

func TestRandomMergePatchesAgreeWithThePeer(t *testing.T) {
	g := generator{Source: testkit.NewSource(18)}
	for range testkit.Cases(5000) {
		document, patch := g.text(t, g.object(4, true)), g.text(t, g.object(4, true))
		if err := merging.check(document, patch); err != nil {
			t.Fatalf("%s merged with %s: %v", document, patch, err)
		}
	}
}

func TestRandomJSONPatchesAgreeWithThePeer(t *testing.T) {
	g := generator{Source: testkit.NewSource(18), nullsInArrays: true}
	applied, refused := 0, 0
	for range testkit.Cases(600) {
		document := g.text(t, g.object(4, true))
		current, operations := document, []any{}
		for range 12 {
			operation := g.operation(t, current)
			longer := append(slices.Clip(operations), operation)
			// The peer gets one operation at a time, and yard all of them so far.
			want, wantErr := patching.peer(current, g.text(t, []any{operation}))
			got, gotErr := patching.yard(document, g.text(t, longer))
			if (gotErr == nil) != (wantErr == nil) || gotErr == nil && !sameData(got, want) {
				t.Fatalf("%s with %v:\ngot  %s (%v)\nwant %s (%v)", current, operation, got, gotErr, want, wantErr)
			}
			if gotErr != nil {
				refused++
				continue
			}
			applied++
			current, operations = want, longer
		}
	}
	if applied < refused || refused < applied/20 {
		t.Errorf("%d operations were applied and %d refused, which is no fair mix", applied, refused)
	}
}

func TestTheRacedPatchesAgreeWithThePeer(t *testing.T) {
	messages, err := read(testkit.DataFiles(t, "corpus/github_events.json")[0])
	if err != nil {
		t.Fatal(err)
	}
	for _, task := range tasks {
		patch, err := task.patchFor(messages[0])
		if err == nil {
			err = task.check(messages[0], patch)
		}
		if err != nil {
			t.Errorf("%s: %v", task.name, err)
		}
	}
}
