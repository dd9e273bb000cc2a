package peers

import (
	"bytes"
	"errors"
	"reflect"
	"testing"

	fxamacker "github.com/fxamacker/cbor/v2"
	"github.com/tinylib/msgp/msgp"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/peers/shapes"
)

func TestRandomTypesAgreeWithFxamackerBothWays(t *testing.T) {
	options := fxamacker.CoreDetEncOptions()
	options.Time, options.TimeTag = fxamacker.TimeRFC3339Nano, fxamacker.EncTagRequired
	theirs, err := options.EncMode()
	check(t, err)
	sorted, _ := cbor.New(codec.Options{Deterministic: true})
	source := testkit.NewSource(2)
	for range 1000 {
		goType := source.Struct(testkit.Universe{}, 3)
		v, read, theyRead := source.Value(goType), reflect.New(goType).Interface(), reflect.New(goType).Interface()
		ours, err1 := cbor.Marshal(v)
		deterministic, err2 := sorted.Marshal(v)
		peer, err3 := theirs.Marshal(v)
		check(t, errors.Join(err1, err2, err3, cbor.Unmarshal(peer, read), fxamacker.Unmarshal(ours, theyRead)))
		// fxamacker writes the zero time as null.
		sameBytes := bytes.Equal(deterministic, peer) || bytes.Contains(ours, []byte("0001-01-01T"))
		if !reflect.DeepEqual(read, v) || !reflect.DeepEqual(theyRead, v) || !sameBytes {
			t.Fatalf("%v\nours   %.500x\ntheirs %.500x", goType, deterministic, peer)
		}
	}
}

// msgp needs generated code for a struct, so random types go through its reader and writer of single values.
func rewrite(t *testing.T, out, in []byte) (written, rest []byte) {
	var (
		n   uint32
		err error
	)
	switch msgp.NextType(in) {
	case msgp.MapType:
		n, in, err = msgp.ReadMapHeaderBytes(in)
		out, n = msgp.AppendMapHeader(out, n), 2*n
	case msgp.ArrayType:
		n, in, err = msgp.ReadArrayHeaderBytes(in)
		out = msgp.AppendArrayHeader(out, n)
	case msgp.TimeType:
		when, rest, err := msgp.ReadTimeUTCBytes(in)
		check(t, err)
		return msgp.AppendTimeExt(out, when), rest
	default:
		var v any
		if v, in, err = msgp.ReadIntfBytes(in); err == nil {
			out, err = msgp.AppendIntf(out, v)
		}
	}
	check(t, err)
	for range n {
		out, in = rewrite(t, out, in)
	}
	return out, in
}

func TestRandomTypesAgreeWithMsgpBothWays(t *testing.T) {
	source := testkit.NewSource(3)
	for range 1000 {
		goType := source.Struct(testkit.Universe{Options: []string{"omitempty"}}, 3)
		v, back := source.Value(goType), reflect.New(goType).Interface()
		ours, err := msgpack.Marshal(v)
		check(t, err)
		theirs, rest := rewrite(t, nil, ours)
		if check(t, msgpack.Unmarshal(theirs, back)); len(rest) > 0 || !reflect.DeepEqual(back, v) {
			t.Fatalf("%v\nours   %.500x\ntheirs %.500x", goType, ours, theirs)
		}
	}
}

func TestMsgpsGeneratedCodeAgreesBothWays(t *testing.T) {
	source := testkit.NewSource(4)
	for range 300 {
		v := source.Value(reflect.TypeFor[shapes.Repo]()).(*shapes.Repo)
		var read, theyRead shapes.Repo
		ours, err1 := msgpack.Marshal(v)
		theirs, err2 := v.MarshalMsg(nil)
		_, err3 := theyRead.UnmarshalMsg(ours)
		if check(t, errors.Join(err1, err2, err3, msgpack.Unmarshal(theirs, &read))); !reflect.DeepEqual(&read, v) || !reflect.DeepEqual(&theyRead, v) {
			t.Fatalf("%+v", v)
		}
	}
}
