package docbench

import (
	"encoding/json"
	"hash/maphash"
	"math"
)

// A tally sums up the values that a contender has read. It does not depend on their
// order, which a map forgets.
type tally struct {
	counts
	numberBits uint64
	// detail is set only while an answer is checked: hashing every byte would take
	// longer than the parsing that is being timed.
	detail *detail
}

type counts struct {
	containers, nulls, trues, falses, numbers int
	strings, stringBytes                      int // These counts include keys.
}

type detail struct {
	stringHashes uint64
	numbers      []float64
}

var tallySeed = maphash.MakeSeed()

func (t *tally) addBytes(b []byte) {
	t.strings++
	t.stringBytes += len(b)
	if t.detail != nil {
		t.hashBytes(b)
	}
}

func (t *tally) addString(s string) {
	t.strings++
	t.stringBytes += len(s)
	if t.detail != nil {
		t.hashString(s)
	}
}

// These stay out of line so that their callers can be inlined, for every contender alike.
//
//go:noinline
func (t *tally) hashBytes(b []byte) { t.detail.stringHashes += maphash.Bytes(tallySeed, b) }

//go:noinline
func (t *tally) hashString(s string) { t.detail.stringHashes += maphash.String(tallySeed, s) }

func (t *tally) addNumber(f float64) {
	t.numbers++
	t.numberBits += math.Float64bits(f)
	if t.detail != nil {
		t.detail.numbers = append(t.detail.numbers, f)
	}
}

func (t *tally) addBool(b bool) {
	if b {
		t.trues++
	} else {
		t.falses++
	}
}

// addTree adds a value that was decoded into an any.
func (t *tally) addTree(v any) {
	switch v := v.(type) {
	case map[string]any:
		t.containers++
		for key, member := range v {
			t.addString(key)
			t.addTree(member)
		}
	case []any:
		t.containers++
		for _, element := range v {
			t.addTree(element)
		}
	case string:
		t.addString(v)
	case float64:
		t.addNumber(v)
	case json.Number: // This occurs only in reference answers.
		f, _ := v.Float64()
		t.addNumber(f)
	case bool:
		t.addBool(v)
	case nil:
		t.nulls++
	}
}
