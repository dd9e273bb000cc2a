package peers

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"reflect"
	"testing"
	"time"

	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/peers/shapes"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sinks(n int) (all []*shapes.Sink) {
	source := testkit.NewSource(1)
	for range n {
		s := source.Value(reflect.TypeFor[shapes.Sink]()).(*shapes.Sink)
		// Python's times have microseconds, and it prints the year 1 in one digit.
		if s.When = s.When.Truncate(time.Microsecond); s.When.IsZero() {
			s.When = time.Unix(0, 0).UTC()
		}
		all = append(all, s)
	}
	return all
}

func python(t *testing.T) string {
	t.Helper()
	python := os.Getenv("YARD_PYTHON")
	if python == "" {
		t.Skip("YARD_PYTHON is not set; `make test` makes an environment with cbor2, msgpack and protobuf")
	}
	return python
}

func TestPythonReadsOurBytesAndWeReadItsBytes(t *testing.T) {
	python := python(t)
	generated, sent := t.TempDir(), sinks(200)
	if out, err := exec.Command(python, "-m", "grpc_tools.protoc", "-Ipb", "--python_out="+generated, "shapes.proto").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for format, stream := range map[string]struct {
		encoder func(io.Writer) *cbor.Encoder
		decoder func(io.Reader) *cbor.Decoder
	}{"cbor": {cbor.NewEncoder, cbor.NewDecoder}, "msgpack": {msgpack.NewEncoder, msgpack.NewDecoder}, "protobuf": {protobuf.NewEncoder, protobuf.NewDecoder}} {
		t.Run(format, func(t *testing.T) {
			var in, out, reports bytes.Buffer
			for _, s := range sent {
				check(t, stream.encoder(&in).Encode(s))
			}
			mirror := exec.Command(python, "python/mirror.py", format, generated)
			mirror.Stdin, mirror.Stdout, mirror.Stderr = &in, &out, &reports
			if err := mirror.Run(); err != nil {
				t.Fatalf("%v\n%s", err, reports.Bytes()[max(reports.Len()-1000, 0):])
			}
			understood, back := json.NewDecoder(&reports), stream.decoder(&out)
			summary := func(s *shapes.Sink) string {
				return fmt.Sprintf("%q %v %v %x %v %v", s.Text, s.Unsigned, s.Double, s.Blob, s.When, s.Grid)
			}
			for _, want := range sent {
				var seen, got shapes.Sink
				check(t, understood.Decode(&seen))
				if check(t, back.Decode(&got)); summary(&seen) != summary(want) || !reflect.DeepEqual(&got, want) {
					t.Fatalf("sent %+v\nPython saw %s\ngot %+v", want, summary(&seen), got)
				}
			}
		})
	}
}
