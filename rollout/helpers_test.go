package rollout

import (
	"bytes"
	"log/slog"
	"reflect"
	"strconv"
	"testing"
	"time"

	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/lab/workload"
)

var (
	order     = workload.Orders(1, 1)[0]
	asJSON, _ = stdjson.Codec().Marshal(&order)
	asCBOR, _ = cbor.Marshal(&order)
)

// A puppet is a codec that takes injected time, and does what its hooks say.
type puppet struct {
	codec.Codec
	name    string
	clock   *time.Time
	takes   time.Duration
	calls   int
	encodes func(v any) (any, error)
	decoded func(v any) error
}

func (p *puppet) Name() string                  { return p.name }
func (p *puppet) Marshal(v any) ([]byte, error) { return p.Append(nil, v) }

func (p *puppet) Append(dst []byte, v any) (_ []byte, err error) {
	if p.calls, *p.clock = p.calls+1, p.clock.Add(p.takes); p.encodes != nil {
		if v, err = p.encodes(v); err != nil {
			return append(dst, "half"...), err
		}
	}
	return p.Codec.Append(dst, v)
}

func (p *puppet) Unmarshal(data []byte, v any) error {
	p.calls, *p.clock = p.calls+1, p.clock.Add(p.takes)
	err := p.Codec.Unmarshal(data, v)
	if p.decoded != nil {
		return p.decoded(v)
	}
	return err
}

// A stage is a switch with a stable JSON codec, "old", and a candidate, "new".
type stage struct {
	*Switch
	*testing.T
	clock             time.Time
	stable, candidate *puppet
	logs              bytes.Buffer
	rollbacks         []Rollback
}

func newStage(t *testing.T, format string, p Policy) *stage {
	t.Helper()
	s := &stage{T: t, clock: time.Unix(1_700_000_000, 0)}
	s.stable = &puppet{Codec: stdjson.Codec(), name: "old", clock: &s.clock, takes: time.Microsecond}
	s.candidate = &puppet{Codec: map[string]codec.Codec{mediatype.JSON: stdjson.Codec(), mediatype.CBOR: cbor.Default()}[format], name: "new", clock: &s.clock, takes: time.Microsecond}
	p.Stable, p.Candidate = "old", "new"
	var err error
	s.Switch, err = New(p, []codec.Codec{s.candidate, s.stable, msgpack.Default()}, Options{
		Logger: slog.New(slog.NewTextHandler(&s.logs, nil)), Now: func() time.Time { return s.clock },
		OnRollback: func(r Rollback) {
			if s.rollbacks = append(s.rollbacks, r); s.Status().State != RolledBack {
				t.Error("the callback came before the rollback")
			}
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// write encodes the order, and fails the test unless the right bytes come.
func (s *stage) write(i int) (contentType string) {
	s.Helper()
	data, contentType, err := s.Append([]byte("kept"), "user-"+strconv.Itoa(i), &order)
	if want := map[string][]byte{mediatype.JSON: asJSON, mediatype.CBOR: asCBOR}[contentType]; err != nil || string(data) != "kept"+string(want) {
		s.Fatalf("call %d: got %q as %s, %v", i, data, contentType, err)
	}
	return contentType
}

// read is write for decoding, into a target that is not zero.
func (s *stage) read(i int) string {
	s.Helper()
	got := workload.Order{Note: "stale", Items: make([]workload.Item, 9)}
	if err := s.Unmarshal("user-"+strconv.Itoa(i), mediatype.JSON, asJSON, &got); err != nil || !reflect.DeepEqual(got, order) {
		s.Fatalf("call %d: got %+v, %v", i, got, err)
	}
	return mediatype.JSON
}

// callsUntilRollback returns 0 if there is none in 5,000 calls.
func (s *stage) callsUntilRollback(call func(int) string) int {
	for i := 1; i <= 5000; i++ {
		if call(i); len(s.rollbacks) > 0 {
			return i
		}
	}
	return 0
}

func (s *stage) canaryShare(keys int) float64 {
	n := 0
	for i := range keys {
		if s.write(i) == mediatype.CBOR {
			n++
		}
	}
	return 100 * float64(n) / float64(keys)
}

// seen returns the candidate's counters.
func (s *stage) seen() CodecStatus { return s.Status().Codecs[0] }
