package stream

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/marshalyard/yard/internal/testkit"
)

// canStart reports whether encoding/json finds no mistake in text, other than its end.
func canStart(text []byte) bool {
	err := json.NewDecoder(bytes.NewReader(text)).Decode(new(json.RawMessage))
	return err == nil || errors.Is(err, io.ErrUnexpectedEOF)
}

func TestThePrefixCheckerStopsAtTheSameByteAsEncodingJSON(t *testing.T) {
	source := testkit.NewSource(1)
	for range testkit.Cases(3000) {
		// The outer arrays do not end, even if the damage adds some brackets.
		text := append([]byte("[[[["), source.Damage(source.Document(1+source.IntN(12)))...)
		step := []int{1, 10, 1000}[source.IntN(3)]
		var p prefixChecker
		for n := 0; n < len(text); {
			n = min(n+1+source.IntN(step), len(text))
			got := p.advance(text[:n])
			if want := canStart(text[:n]); got != want {
				t.Fatalf("%q: got %v, want %v", text[:n], got, want)
			}
			if !got {
				break
			}
		}
	}
}

func TestThePrefixCheckerDoesNotLookAtAByteAgain(t *testing.T) {
	text := []byte(`[{"a":[1.5,"b\u00e9",true,{}]},`)
	var p prefixChecker
	for n := range text {
		if !p.advance(text[:n+1]) {
			t.Fatalf("it has refused byte %d", n)
		}
		text[n] = 0
	}
}

func TestOnlyARegularFileIsKnownNotToBlock(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "empty"))
	if err != nil {
		t.Fatal(err)
	}
	pipe, other, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	if (&Buffer{From: file}).mayWait() || !(&Buffer{From: pipe}).mayWait() {
		t.Error("a file must not wait, and a pipe may")
	}
	if err := errors.Join(file.Close(), pipe.Close(), other.Close()); err != nil {
		t.Error(err)
	}
}
