package codec_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/internal/testkit"
)

type encoder interface{ Encode(any) error }

var streams = map[string]struct {
	encoder func(io.Writer) encoder
	decoder func(io.Reader) *json.RecordDecoder
}{
	"lines":    {func(w io.Writer) encoder { return json.NewEncoder(w) }, json.NewLineDecoder},
	"array":    {func(w io.Writer) encoder { return json.NewArrayEncoder(w) }, json.NewArrayDecoder},
	"cbor":     {func(w io.Writer) encoder { return cbor.NewEncoder(w) }, cbor.NewDecoder},
	"msgpack":  {func(w io.Writer) encoder { return msgpack.NewEncoder(w) }, msgpack.NewDecoder},
	"protobuf": {func(w io.Writer) encoder { return protobuf.NewEncoder(w) }, protobuf.NewDecoder},
}

func finish(e encoder) error {
	if closer, ok := e.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

// A feed encodes more records whenever it is read.
type feed struct {
	bytes.Buffer
	encoder    encoder
	next, last int
}

func (f *feed) Read(b []byte) (int, error) {
	for ; f.Len() < len(b) && f.next < f.last; f.next++ {
		must(0, f.encoder.Encode(&box[[]int]{[]int{f.next, 1}}))
	}
	if f.next == f.last {
		must(0, finish(f.encoder))
	}
	return f.Buffer.Read(b)
}

func TestAMillionRecordsPassInConstantMemory(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for name, s := range streams {
		f := &feed{last: testkit.Cases(testkit.Cases(1_000_000))}
		f.encoder = s.encoder(&f.Buffer)
		d, before := s.decoder(f), heap()
		var record box[[]int]
		for i := range f.last {
			if err := d.Decode(&record); err != nil || record.V[0] != i {
				t.Fatalf("%s: record %d is %v, %v", name, i, record, err)
			}
		}
		if grown := heap() - before; !errors.Is(d.Decode(&record), io.EOF) || d.Err() != nil || grown > 1<<20 {
			t.Errorf("%s: %v; the heap grew by %d", name, d.Err(), grown)
		}
	}
}

// drain returns the outcome of each record, and whether the stream was lost.
func drain(d *json.RecordDecoder) (outcomes string) {
	for {
		var record box[int8]
		err := d.Decode(&record)
		switch e, _ := errors.AsType[*codec.Error](err); {
		case errors.Is(err, io.EOF):
			return outcomes + "end"
		case d.Err() != nil:
			return outcomes + "lost"
		case err != nil:
			outcomes += fmt.Sprintf("bad%d ", e.Record)
		default:
			outcomes += fmt.Sprint(record.V, " ")
		}
	}
}

func TestADecoderGoesOnWhereTheFramingAllows(t *testing.T) {
	for name, s := range streams {
		var data bytes.Buffer
		e := s.encoder(&data)
		for _, v := range []any{make(chan int), box[int]{1}, box[int]{300}, box[int]{3}} {
			_ = e.Encode(v)
		}
		must(0, finish(e))
		whole, cut := drain(s.decoder(iotest.OneByteReader(bytes.NewReader(data.Bytes())))), drain(s.decoder(bytes.NewReader(data.Bytes()[:data.Len()-2])))
		if wantCut := map[string]string{"lines": "1 bad2 bad3 end", "array": "1 bad2 3 lost"}[name]; whole != "1 bad2 3 end" || cut != cmp.Or(wantCut, "1 bad2 lost") {
			t.Errorf("%s: whole %q, cut short %q", name, whole, cut)
		}
	}
	for name, s := range streams {
		d := s.decoder(iotest.ErrReader(fmt.Errorf("lost: %w", io.EOF)))
		if d.Decode(new(any)) == nil || d.Err() == nil {
			t.Errorf("%s took a wrapped io.EOF for the end", name)
		}
	}
	small := must(json.New(codec.Options{Limits: codec.Limits{MaxSize: 20}}))
	for want, d := range map[string]*json.RecordDecoder{
		"1 bad2 bad3 4 end": small.NewLineDecoder(strings.NewReader("\ufeff{\"v\":1}\r\n\n{\"v\n" + strings.Repeat("x", 9000) + "\n{\"v\":4}")),
		"1 lost":            json.NewArrayDecoder(strings.NewReader(`[{"v":1},{"v":},{"v":3}]`)),
		"2 lost":            json.NewArrayDecoder(strings.NewReader(`[{"v":2},]`)),
		"end":               json.NewArrayDecoder(strings.NewReader(` [ ] `)),
		"3 lost":            cbor.NewDecoder(strings.NewReader("\xbf\x61v\x03\xff\x1c\xa0")),
		"lost":              msgpack.NewDecoder(strings.NewReader("\xdd\xff\xff\xff\xff")),
		"bad1 5 lost":       protobuf.NewDecoder(strings.NewReader("\x01\x08\x02\x08\x05\xff\xff\xff\xff\x7f")),
	} {
		if got := drain(d); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
