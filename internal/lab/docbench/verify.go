package docbench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/lab"
)

// These are the ways in which a contender may change the data and still be timed.
const (
	RoundsNumbers    = "rounds numbers"
	respellsNumbers  = "respells numbers"
	dropsRepeatedKey = "drops repeated keys"
	changesStrings   = "changes strings"
)

// note records a difference from the reference. Every kind is lossy except a respelled number.
func note(found *lab.Findings, d lab.Difference) {
	d.Lossy = d.What != respellsNumbers
	found.Add(d)
}

// A check runs a task on one message and compares the answer with the reference,
// which is always encoding/json's. An error means that the work was not done.
type check func(e engine, found *lab.Findings) error

func newCheck(task Task, m *message) (check, error) {
	switch task {
	case ReadAll:
		return checkReadAll(m)
	case ReadFew:
		return checkReadFew(m)
	case Edit:
		return checkEdit(m)
	default:
		return func(e engine, _ *lab.Findings) error { return e.validate(m) }, nil
	}
}

func newDetailedTally() *tally { return &tally{detail: new(detail)} }

// everyToken tallies all of data, including repeated keys. A number past a float64's range counts as infinite.
func everyToken(data []byte) (*tally, error) {
	t, decoder := newDetailedTally(), json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF):
			return t, nil
		case err != nil:
			return nil, err
		case token == json.Delim('[') || token == json.Delim('{'):
			t.containers++
		default:
			t.addTree(token)
		}
	}
}

func checkReadAll(m *message) (check, error) {
	want, err := everyToken(m.data)
	return func(e engine, found *lab.Findings) error {
		got := newDetailedTally()
		if err := e.readAll(m, got); err != nil {
			return err
		}
		if got.strings < want.strings {
			if mapped := withoutRepeats(m.data); mapped.strings < want.strings {
				note(found, lab.Difference{What: dropsRepeatedKey})
				return compareTallies(mapped, got, found)
			}
		}
		return compareTallies(want, got, found)
	}, err
}

// withoutRepeats tallies data as it is after decoding into maps, which keep only the last of repeated keys.
func withoutRepeats(data []byte) *tally {
	t := newDetailedTally()
	tree, _ := fidelity.Tree(data)
	t.addTree(tree)
	return t
}

func hasRepeatedKeys(data []byte, tokens *tally) bool {
	return withoutRepeats(data).strings < tokens.strings
}

func checkReadFew(m *message) (check, error) {
	tree, err := fidelity.Tree(m.data)
	want := newDetailedTally()
	for i := 0; i < len(m.paths) && err == nil; i++ {
		var v any
		v, err = inTree(tree, m.paths[i].steps)
		want.addTree(v)
	}
	return func(e engine, found *lab.Findings) error {
		got := newDetailedTally()
		if err := e.readFew(m, got); err != nil {
			return err
		}
		return compareTallies(want, got, found)
	}, err
}

// compareTallies returns an error if got is a wrong answer. It only notes changed strings and
// slightly rounded numbers in found.
func compareTallies(want, got *tally, found *lab.Findings) error {
	shape := got.counts
	shape.stringBytes = want.stringBytes
	if shape != want.counts {
		return fmt.Errorf("wrong answer: read %+v, not %+v", got.counts, want.counts)
	}
	if got.stringBytes != want.stringBytes || got.detail.stringHashes != want.detail.stringHashes {
		note(found, lab.Difference{What: changesStrings})
	}
	if got.numberBits == want.numberBits && slices.Equal(want.detail.numbers, got.detail.numbers) {
		return nil
	}
	// A map gives its numbers in any order.
	wanted, read := sortedByBits(want.detail.numbers), sortedByBits(got.detail.numbers)
	for i, w := range wanted {
		g := read[i]
		if !fidelity.Close(w, g) {
			return fmt.Errorf("wrong answer: read %v, not %v", g, w)
		}
		if math.Float64bits(w) != math.Float64bits(g) {
			note(found, lab.Difference{What: RoundsNumbers, Want: fmt.Sprint(w), Got: fmt.Sprint(g)})
		}
	}
	return nil
}

// sortedByBits sorts numbers by value, with -0 before 0.
func sortedByBits(numbers []float64) []float64 {
	return slices.SortedFunc(slices.Values(numbers), func(x, y float64) int {
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(math.Copysign(1, x), math.Copysign(1, y)))
	})
}

func checkEdit(m *message) (check, error) {
	want, err := fidelity.Tree(m.data)
	if err != nil {
		return nil, err
	}
	tokens, err := everyToken(m.data)
	if err != nil {
		return nil, err
	}
	if err := setInTree(want, m.target.steps); err != nil {
		return nil, err
	}
	repeats := hasRepeatedKeys(m.data, tokens)
	return func(e engine, found *lab.Findings) error {
		out, err := e.edit(m)
		if err != nil {
			return err
		}
		got, err := fidelity.Tree(out)
		if err != nil {
			return fmt.Errorf("wrote malformed JSON: %w", err)
		}
		if repeats {
			if written, _ := everyToken(out); !hasRepeatedKeys(out, written) {
				note(found, lab.Difference{What: dropsRepeatedKey})
			}
		}
		fidelity.Trees(want, got, func(d fidelity.Difference) {
			what := map[fidelity.Kind]string{fidelity.Respelled: respellsNumbers, fidelity.Rounded: RoundsNumbers}[d.Kind]
			if what != "" {
				note(found, lab.Difference{Path: d.Path, What: what, Want: d.Want, Got: d.Got})
			} else if err == nil {
				err = fmt.Errorf("wrong answer: wrote %s at %s, not %s", d.Got, d.Path, d.Want)
			}
		})
		return err
	}, nil
}
