package json_test

import (
	std "encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/marshalyard/yard/compat/json"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/release"
)

func TestOutputPastTheDepthLimitIsRefusedAlike(t *testing.T) {
	// Each leaf ends one level past the limit.
	for _, leaf := range []any{[][]int{{1}}, []ring{{}}, []any{map[string]int{"a": 1}}} {
		deep := leaf
		for range fault.MaxDepth - 2 {
			deep = []any{deep}
		}
		encodesAlike(t, []any{Picky{}, map[string]any{`a "[ b`: []int{1, 2}}, deep}, true, "[", "")
	}
}

func TestTheOffsetOfAMarshalersMalformedOutputLeavesOutTheMargins(t *testing.T) {
	v := []any{Picky{}, map[string]any{`a "[ b`: []int{1, 2}, "c": []int{}}, std.RawMessage("x")}
	encodesAlike(t, v, true, "\"\n", "]-")
}

func TestALongChainOfInterfacesIsWritten(t *testing.T) {
	var chain any = 1
	for range 3 * fault.MaxDepth {
		chain = new(chain)
	}
	encodesAlike(t, chain, true, "", "")
}

func TestAPointerTypeThatPointsAtItselfIsAnError(t *testing.T) {
	type pointer *pointer
	var p pointer
	p = &p
	if _, err := json.Marshal(p); err == nil {
		t.Error("got no error")
	}
}

func TestACycleAfterAMarshalerHasTheSameValue(t *testing.T) {
	pointer, slice, entries := new(ring), []any{nil}, map[string]any{}
	pointer.Next, slice[0], entries["a"] = pointer, slice, entries
	for _, cycle := range []any{pointer, slice, entries} {
		_, err := json.Marshal([]any{Picky{}, cycle})
		_, wantErr := std.Marshal([]any{Picky{}, cycle})
		got, _ := errors.AsType[*std.UnsupportedValueError](err)
		want, _ := errors.AsType[*std.UnsupportedValueError](wantErr)
		if got.Value.Kind() != want.Value.Kind() || want.Value.IsValid() && got.Value.Pointer() != want.Value.Pointer() {
			t.Errorf("%T: got a value of kind %v, want %v", cycle, got.Value.Kind(), want.Value.Kind())
		}
	}
}

func TestDecodeAfterTokenHasTheSameDepthLimit(t *testing.T) {
	for _, depth := range []int{fault.MaxDepth, fault.MaxDepth + 1} {
		text := strings.Repeat("[", depth) + strings.Repeat("]", depth)
		outcome := func(d decoder) string {
			_, err := d.Token()
			return described(err) + described(d.Decode(new(std.RawMessage)))
		}
		got, want := outcome(json.NewDecoder(strings.NewReader(text))), outcome(std.NewDecoder(strings.NewReader(text)))
		if got != want {
			t.Errorf("depth %d: got %s, want %s", depth, got, want)
		}
	}
}

func TestASlicesOldArrayIsFilledBeforeItGrows(t *testing.T) {
	for _, length := range []int{0, 1, 2} {
		integers, floats := []int{1, 2}, []float64{1, 2}
		got := struct {
			I []int
			F []float64
		}{integers[:length], floats[:length]}
		err := json.Unmarshal([]byte(`{"I":[7,8,9,10],"F":[7,8,9,10]}`), &got)
		if err != nil || !slices.Equal(got.I, []int{7, 8, 9, 10}) || !slices.Equal(got.F, []float64{7, 8, 9, 10}) {
			t.Errorf("got %v, %v", got, err)
		}
		if !slices.Equal(integers, []int{7, 8}) || !slices.Equal(floats, []float64{7, 8}) {
			t.Errorf("the old arrays hold %v and %v", integers, floats)
		}
	}
}

// A failsWith has an unmarshaler that returns its error.
type failsWith struct{ err error }

func (f *failsWith) UnmarshalJSON([]byte) error { return f.err }

func TestASliceKeepsNoRoomForElementsThatWereNeverDecoded(t *testing.T) {
	if release.V2 {
		t.Skip("Go 1.27 goes on after a method's error")
	}
	var got []struct {
		Level level
		Room  [1000]byte
	}
	err := json.Unmarshal([]byte(`[{"Level":"wrong"}`+strings.Repeat(",{}", 1000)+"]"), &got)
	if err == nil || len(got) != 1 || cap(got) > 2 {
		t.Errorf("got length %d and capacity %d, after %v", len(got), cap(got), err)
	}
}

func TestAnUnmarshalerThatReturnsEOFIsReportedAlike(t *testing.T) {
	decodesAlike(t, []byte(` ["text"] `), func() any { return &[]failsWith{{io.EOF}} })
}
