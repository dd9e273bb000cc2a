package json_test

import (
	"bytes"
	std "encoding/json"
	"errors"
	"io"
	"reflect"
	"testing"
	"testing/iotest"

	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/testkit"
)

// decodesAlike makes the same random calls on both decoders, up to the first error.
func decodesAlike(t *testing.T, data []byte, seed uint64) {
	calls := testkit.NewSource(seed)
	var from io.Reader = bytes.NewReader(data)
	if calls.IntN(2) == 0 {
		from = iotest.OneByteReader(from)
	}
	ours, theirs := json.NewDecoder(from), std.NewDecoder(bytes.NewReader(data))
	ours.UseNumber()
	theirs.UseNumber()
	for {
		var (
			got, want    any
			err, wantErr error
		)
		switch calls.IntN(6) {
		case 0:
			got, want = ours.More(), theirs.More()
		case 1:
			err, wantErr = ours.Decode(&got), theirs.Decode(&want)
		default:
			got, err = ours.Token()
			want, wantErr = theirs.Token()
		}
		_, syntax := errors.AsType[*json.SyntaxError](err)
		_, wantSyntax := errors.AsType[*std.SyntaxError](wantErr)
		if !reflect.DeepEqual(got, want) || syntax != wantSyntax || errors.Is(err, io.EOF) != errors.Is(wantErr, io.EOF) ||
			errors.Is(err, io.ErrUnexpectedEOF) != errors.Is(wantErr, io.ErrUnexpectedEOF) ||
			err == nil && len(bytes.TrimSpace(data[theirs.InputOffset():])) > 0 && ours.InputOffset() != theirs.InputOffset() {
			t.Fatalf("%q at %d and %d: got %#v (%v), want %#v (%v)", data, ours.InputOffset(), theirs.InputOffset(), got, err, want, wantErr)
		}
		if wantErr != nil {
			return
		}
	}
}

func TestTheDecoderAgreesWithEncodingJSON(t *testing.T) {
	source := testkit.NewSource(3)
	for range testkit.Cases(3000) {
		data := append(source.Document(1+source.IntN(8)), source.Document(1+source.IntN(3))...)
		decodesAlike(t, data, source.Uint64())
		decodesAlike(t, source.Damage(data), source.Uint64())
		decodesAlike(t, data[:source.IntN(len(data))], source.Uint64())
	}
}

func TestTheEncoderAgreesWithEncodingJSON(t *testing.T) {
	source := testkit.NewSource(4)
	var got, want bytes.Buffer
	ours, theirs := json.NewEncoder(&got), std.NewEncoder(&want)
	for range testkit.Cases(200) {
		escape, indent, v := source.IntN(2) == 0, " \t"[:source.IntN(3)], source.Value(source.Struct(testkit.Everything, 2))
		ours.SetEscapeHTML(escape)
		theirs.SetEscapeHTML(escape)
		ours.SetIndent(indent[len(indent)/2:], indent)
		theirs.SetIndent(indent[len(indent)/2:], indent)
		if err := errors.Join(ours.Encode(v), theirs.Encode(v)); err != nil || ours.Encode(func() {}) == nil || got.String() != want.String() {
			t.Fatalf("%v\n got %s\nwant %s", err, &got, &want)
		}
		got.Reset()
		want.Reset()
	}
}
