package msgpack_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/compat/msgpack"
	"github.com/marshalyard/yard/internal/testkit"
)

// The package peers/compat compares this one with the library itself. The tests here need no other module.

type (
	Session struct {
		UserID int64  `json:"user_id"`
		Token  string `msgpack:"t,omitempty,alias:token"`
		Cache  string `msgpack:"-"`
	}
	widths struct {
		_msgpack struct{} `msgpack:",as_array"` //nolint:unused // Its tag is read by reflection.
		A        int8
		B        int16
		C        *int32
		D        int64
		E        uint8
		F        []uint16
		G        uint32
		H        uint64
		I        int
	}
)

func Example() {
	data, _ := msgpack.Marshal(Session{UserID: 7})
	fmt.Printf("%q\n", data)
	// Output: "\x81\xa6UserID\xd3\x00\x00\x00\x00\x00\x00\x00\a"
}

func TestSizedIntegersHaveTheirFullWidth(t *testing.T) {
	testkit.EachKernel(t, func(t *testing.T) {
		const want = "99" + "d0ff" + "d1fffe" + "d200000003" + "d3fffffffffffffffc" + "cc05" + "91cd0006" + "ce00000007" + "cf0000000000000008" + "09"
		v := widths{A: -1, B: -2, C: new(int32(3)), D: -4, E: 5, F: []uint16{6}, G: 7, H: 8, I: 9}
		data, err := msgpack.Marshal(&v)
		var (
			back widths
			tree []any
		)
		err = errors.Join(err, msgpack.Unmarshal(data, &back), msgpack.Unmarshal(data, &tree))
		wantTree := []any{int8(-1), int16(-2), int32(3), int64(-4), uint8(5), []any{uint16(6)}, uint32(7), uint64(8), int8(9)}
		if err != nil || hex.EncodeToString(data) != want || !reflect.DeepEqual(back, v) || !reflect.DeepEqual(tree, wantTree) {
			t.Errorf("got %x, %+v and %#v, %v", data, back, tree, err)
		}
	})
}

func TestTheSettingsApplyToAStream(t *testing.T) {
	var stream bytes.Buffer
	e := msgpack.NewEncoder(&stream)
	e.SetCustomStructTag("json")
	e.UseCompactInts(true)
	if err := e.Encode(Session{UserID: 7}); err != nil || stream.String() != "\x81\xa7user_id\x07" {
		t.Errorf("got %q, %v", stream.String(), err)
	}
	d := msgpack.NewDecoder(&stream)
	d.SetCustomStructTag("json")
	var got Session
	if err := d.Decode(&got); err != nil || got.UserID != 7 || !errors.Is(d.Decode(&got), io.EOF) {
		t.Errorf("got %+v, %v", got, err)
	}
	e.SetCustomStructTag("yaml")
	if err := e.Encode(1); err == nil || !strings.Contains(err.Error(), "yaml") {
		t.Errorf("another tag gave %v", err)
	}
}

type ownCoder struct{ N int }

func (*ownCoder) EncodeMsgpack(*msgpack.Encoder) error { return nil }

func TestAHookThatCannotBeHonouredIsNamed(t *testing.T) {
	type interned struct {
		S string `msgpack:",intern"`
	}
	for name, v := range map[string]any{"EncodeMsgpack": &struct{ V ownCoder }{}, "intern": &struct{ V interned }{}} {
		_, encodeErr := msgpack.Marshal(v)
		for _, err := range []error{encodeErr, msgpack.Unmarshal([]byte("\x81\xa1V\x80"), v)} {
			if !errors.Is(err, codec.ErrType) || !strings.Contains(err.Error(), name) {
				t.Errorf("got %v, want it to name %s", err, name)
			}
		}
	}
}

func TestWhatTheLibraryWouldWrapOrDieOfIsAnError(t *testing.T) {
	for _, test := range []struct {
		input  string
		target any
		want   error
	}{
		{"\xcd\x01\x2c", new(int8), codec.ErrRange},
		{"\xff", new(uint64), codec.ErrRange},
		{"\xcf\xff\xff\xff\xff\xff\xff\xff\xff", new(int64), codec.ErrRange},
		{"", new(int), io.EOF},
		{"\x01\x02", new(int), codec.ErrSyntax},
		{"\xdd\xff\xff\xff\xff", new([]Session), codec.ErrSyntax},
		{"\xdf\xff\xff\xff\xff", new(any), codec.ErrSyntax},
		{strings.Repeat("\x91", 1<<20), new(any), codec.ErrTooDeep},
		{"\x92\x01\x02", new(widths), codec.ErrRange},
	} {
		if err := msgpack.Unmarshal([]byte(test.input), test.target); !errors.Is(err, test.want) {
			t.Errorf("%.12x gave %.200v, want %v", test.input, err, test.want)
		}
	}
}
