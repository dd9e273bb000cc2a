package dom_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/marshalyard/yard/dom"
)

func TestWritingOverTheInputIsSafe(t *testing.T) {
	data := append(make([]byte, 0, 100), `{"a":1,"b":[2,3]}`...)
	v, _ := dom.ParseJSON(nil, data)
	must(t, v.Set("a", "a longer value"))
	out, err := v.AppendJSON(data[:0])
	if must(t, err); string(out) != `{"a":"a longer value","b":[2,3]}` {
		t.Errorf("got %s", out)
	}
}

func TestNestingThatEditsBuildIsLimited(t *testing.T) {
	v := dom.NewObject(nil)
	must(t, v.Set(strings.Repeat("/a", dom.MaxDepth), 1))
	must(t, dom.ValidateJSON([]byte(v.String())))
	must(t, v.Set(strings.Repeat("/b", dom.MaxDepth+1), 1))
	out, err := v.AppendJSON([]byte("kept"))
	if wantError(t, err, dom.ErrTooDeep, "nesting"); string(out) != "kept" {
		t.Errorf("dst became %.20q", out)
	}
	wantError(t, v.WriteIndentedJSON(io.Discard, ""), dom.ErrTooDeep, "nesting")
}

type limitedWriter struct {
	bytes.Buffer
	largest int
	err     error
}

func (w *limitedWriter) Write(b []byte) (int, error) {
	w.largest = max(w.largest, len(b))
	n, _ := w.Buffer.Write(b)
	return n, w.err
}

func TestIndentedOutputStreams(t *testing.T) {
	v := parse(t, strings.Repeat("[", 1000)+strings.Repeat("]", 1000))
	want, _ := v.AppendIndentedJSON(nil, "  ")
	var w limitedWriter
	if must(t, v.WriteIndentedJSON(&w, "  ")); !bytes.Equal(w.Bytes(), want) || w.largest > 100_000 || len(want) < 1e6 {
		t.Errorf("wrote %d of %d bytes, up to %d at once", w.Len(), len(want), w.largest)
	}
	if err := v.WriteIndentedJSON(&limitedWriter{err: io.ErrClosedPipe}, " "); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failed write gave %v", err)
	}
	wantError(t, errorOf(v.AppendIndentedJSON(nil, "--")), dom.ErrUnsupported, "only spaces and tabs")
}
