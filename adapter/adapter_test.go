package adapter_test

import (
	"bytes"
	"errors"
	"reflect"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/marshalyard/yard/adapter/easyjson"
	"github.com/marshalyard/yard/adapter/fxamacker"
	"github.com/marshalyard/yard/adapter/gob"
	"github.com/marshalyard/yard/adapter/goccy"
	"github.com/marshalyard/yard/adapter/jsoniter"
	"github.com/marshalyard/yard/adapter/jsonv2"
	"github.com/marshalyard/yard/adapter/msgp"
	"github.com/marshalyard/yard/adapter/protobufgo"
	"github.com/marshalyard/yard/adapter/protojson"
	"github.com/marshalyard/yard/adapter/segmentio"
	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/adapter/vmihailenco"
	"github.com/marshalyard/yard/adapter/vtprotobuf"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/lab/workload"
	"github.com/marshalyard/yard/internal/trust"
)

var reflective = []codec.Codec{
	stdjson.Codec(), jsonv2.Codec(), jsoniter.Compatible(), jsoniter.Fastest(), goccy.Codec(), segmentio.Codec(),
	fxamacker.Codec(), vmihailenco.Codec(), gob.Codec(),
}

func TestAdaptersKeepTheCodecContract(t *testing.T) {
	const prefix = "<kept>\xff"
	order := workload.Orders(1, 1)[0]
	for _, c := range reflective {
		fresh, err := c.Marshal(&order)
		if err != nil {
			t.Fatalf("%s: %v", c.Name(), err)
		}
		for _, spare := range []int{0, 4096} {
			out, err := c.Append(append(make([]byte, 0, len(prefix)+spare), prefix...), &order)
			if err != nil || string(out) != prefix+string(fresh) {
				t.Errorf("%s: Append gave %q, %v", c.Name(), out, err)
			}
		}
		if out, err := c.Append([]byte(prefix), make(chan int)); err == nil || string(out) != prefix {
			t.Errorf("%s: a channel gave %q, %v", c.Name(), out, err)
		}
		var got workload.Order
		if err := c.Unmarshal(append(bytes.Clone(fresh), '1'), &got); err == nil {
			t.Errorf("%s took a byte after the value", c.Name())
		}
		got = workload.Order{}
		err = c.Unmarshal(fresh, &got)
		if clear(fresh); err != nil || !reflect.DeepEqual(got, order) {
			t.Errorf("%s: got %+v, %v", c.Name(), got, err)
		}
	}
}

func TestAnAdaptersEncoderAndDecoderHaveItsOptions(t *testing.T) {
	order := workload.Orders(1, 1)[0]
	for _, c := range reflective {
		streams := c.(*adapterutil.Codec).Streams
		var written bytes.Buffer
		want, err := c.Marshal(&order)
		if err := errors.Join(err, streams.Encode(&written, &order)); err != nil {
			t.Fatalf("%s: %v", c.Name(), err)
		}
		if got := written.String(); got != string(want) && got != string(want)+"\n" {
			t.Errorf("%s: its Encoder wrote %q, and Marshal %q", c.Name(), got, want)
		}
		var got workload.Order
		if err := streams.Decode(&written, &got); err != nil || !reflect.DeepEqual(got, order) {
			t.Errorf("%s: got %+v, %v", c.Name(), got, err)
		}
	}
}

type onlyJSON struct{ text string }

func (o onlyJSON) MarshalJSON() ([]byte, error)     { return []byte(o.text), nil }
func (o *onlyJSON) UnmarshalJSON(data []byte) error { o.text = string(data); return nil }

func TestFxamackerKeepsWhatItsDefaultsLose(t *testing.T) {
	type message struct {
		At     time.Time
		Custom onlyJSON
		Long   []int
	}
	want := message{time.Date(2024, 1, 2, 3, 4, 5, 6, time.FixedZone("", 8*3600)), onlyJSON{`{"a":[1]}`}, make([]int, 200_000)}
	data, err := fxamacker.Codec().Marshal(&want)
	var got message
	if err := errors.Join(err, fxamacker.Codec().Unmarshal(data, &got)); err != nil {
		t.Fatal(err)
	}
	if got.At.Format(time.RFC3339Nano) != "2024-01-02T03:04:05.000000006+08:00" || got.Custom != want.Custom || len(got.Long) != len(want.Long) {
		t.Errorf("got %v, %v and %d elements", got.At, got.Custom, len(got.Long))
	}
}

func TestAGeneratorsAdapterNeedsItsMethods(t *testing.T) {
	for _, c := range []codec.Codec{easyjson.Codec(), msgp.Codec(), protobufgo.Codec(), protojson.Codec(), vtprotobuf.Codec()} {
		_, err := c.Marshal(&workload.Order{})
		if !errors.Is(err, codec.ErrType) || !errors.Is(c.Unmarshal(nil, &workload.Order{}), codec.ErrType) {
			t.Errorf("%s: %v", c.Name(), err)
		}
	}
	want, got := durationpb.New(1500*time.Millisecond), new(durationpb.Duration)
	data, err := protobufgo.Codec().Marshal(want)
	if err := errors.Join(err, protobufgo.Codec().Unmarshal(data, got)); err != nil || !proto.Equal(want, got) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestProtojsonWritesProtobufsJSONMapping(t *testing.T) {
	want, got := durationpb.New(1500*time.Millisecond), new(durationpb.Duration)
	data, err := protojson.Codec().Append([]byte("kept"), want)
	if err != nil || string(data) != `kept"1.500s"` {
		t.Fatalf("got %s, %v", data, err)
	}
	if err := protojson.Codec().Unmarshal(data[len("kept"):], got); err != nil || !proto.Equal(want, got) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAnAdapterSaysWhetherItsLibraryWrapsNumbers(t *testing.T) {
	for _, c := range reflective {
		wraps := false
		for _, number := range []any{int64(1) << 32, int64(-1), int64(5_000_000_000), ^uint64(0)} {
			data, err := c.Marshal(number)
			if err != nil {
				t.Fatal(err)
			}
			wraps = wraps || c.Unmarshal(data, new(uint32)) == nil
		}
		if c.ContentType() == stdjson.Codec().ContentType() {
			wraps = wraps || c.Unmarshal([]byte("30000000000000000000"), new(uint64)) == nil
		}
		if trust.WrapsNumbers(c) != wraps {
			t.Errorf("%s: the library wraps numbers: %v", c.Name(), wraps)
		}
	}
}
