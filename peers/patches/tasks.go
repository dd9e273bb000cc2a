package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
)

// An applier parses a document and a patch, applies the patch, and returns the result in new memory.
type applier func(document, patch []byte) ([]byte, error)

// A task is one kind of patch.
type task struct {
	name       string
	yard, peer applier
	patchFor   func(message []byte) ([]byte, error)
}

var (
	merging  = task{"merge patch", withYard((*dom.Value).MergePatch), jsonpatch.MergePatch, mergePatchFor}
	patching = task{"JSON Patch", withYard((*dom.Value).Patch), patchWithPeer, operationsFor}
	tasks    = []task{merging, patching}
)

var arenas arena.Pool

func withYard(apply func(*dom.Value, dom.Value) error) applier {
	return func(document, patch []byte) ([]byte, error) {
		a := arenas.Get()
		defer a.Release() //nolint:errcheck // This is its only Release.
		v, err := dom.ParseJSON(a, document)
		if err != nil {
			return nil, err
		}
		p, err := dom.ParseJSON(a, patch)
		if err != nil {
			return nil, err
		}
		if err := apply(&v, p); err != nil {
			return nil, err
		}
		return v.AppendJSON(make([]byte, 0, len(document)+len(patch)))
	}
}

func patchWithPeer(document, patch []byte) ([]byte, error) {
	operations, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return nil, err
	}
	// The zero options neither escape HTML nor take negative indexes, and yard does neither.
	return operations.ApplyWithOptions(document, &jsonpatch.ApplyOptions{})
}

// check returns an error unless both libraries give the same data, as encoding/json reads it.
func (t task) check(document, patch []byte) error {
	got, gotErr := t.yard(document, patch)
	want, wantErr := t.peer(document, patch)
	if gotErr != nil || wantErr != nil {
		return errors.Join(gotErr, wantErr)
	}
	if !sameData(got, want) {
		return fmt.Errorf("yard gives %.500s, and the peer %.500s", got, want)
	}
	return nil
}

func sameData(x, y []byte) bool {
	var values [2]any
	for i, text := range [][]byte{x, y} {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		if decoder.Decode(&values[i]) != nil {
			return false
		}
	}
	return reflect.DeepEqual(values[0], values[1])
}

// mergePatchFor returns a patch that adds an object, and replaces and deletes the middle and the
// last of the scalars that a merge patch can reach, if there are two.
func mergePatchFor(message []byte) ([]byte, error) {
	v, err := dom.ParseJSON(nil, message)
	if err != nil {
		return nil, err
	}
	var paths []string
	for at, value := range v.Walk() {
		if value.Kind() == dom.Array {
			at.SkipChildren()
		} else if value.Kind() != dom.Object {
			paths = append(paths, at.Path())
		}
	}
	patch := map[string]any{"audit": map[string]any{"by": "gateway", "revision": 7}}
	if len(paths) >= 2 {
		err = errors.Join(nest(patch, paths[(len(paths)-1)/2], "changed"), nest(patch, paths[len(paths)-1], nil))
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(patch)
}

// nest stores a value at a path, and makes the objects on the way.
func nest(object map[string]any, path string, value any) error {
	steps, err := dom.Steps(path)
	if err != nil {
		return err
	}
	for _, step := range steps[:len(steps)-1] {
		if object[step] == nil {
			object[step] = map[string]any{}
		}
		object = object[step].(map[string]any)
	}
	object[steps[len(steps)-1]] = value
	return nil
}

// operationsFor returns one operation of each kind, on the first, the middle and the last scalars.
func operationsFor(message []byte) ([]byte, error) {
	v, err := dom.ParseJSON(nil, message)
	if err != nil {
		return nil, err
	}
	var paths []string
	for at, value := range v.Walk() {
		if value.Kind() < dom.Array {
			paths = append(paths, at.Path())
		}
	}
	if len(paths) < 3 {
		return nil, errors.New("it has fewer than three scalars")
	}
	first, middle, last := paths[0], paths[len(paths)/2], paths[len(paths)-1]
	return json.Marshal([]map[string]any{
		{"op": "test", "path": first, "value": v.Get(first)},
		{"op": "add", "path": "/audit", "value": map[string]any{"by": "gateway", "revision": 7}},
		{"op": "copy", "from": middle, "path": "/audit/was"},
		{"op": "replace", "path": middle, "value": "changed"},
		{"op": "move", "from": last, "path": "/audit/last"},
		{"op": "remove", "path": first},
	})
}
