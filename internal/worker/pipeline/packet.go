package pipeline

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/trust"
	"github.com/marshalyard/yard/internal/worker"
)

// A packet is one message: its number, and then each of its values after that one's length.
// Its fields are unexported so that a guard does not walk them a second time.
type packet struct {
	number int
	ack    bool  // ack reports whether this is the empty reply to another packet.
	fault  error // fault is the error from decoding or comparing.
}

// A cargo is the codec for packets, which takes their values from the session by their
// numbers. A receiver's is for one goroutine at a time.
type cargo struct {
	codec codec.Codec // If codec is nil, each value's JSON is carried as it is.
	batch int
	// values are in the codec's own form. Each has its JSON as its portrait, and as
	// the one that the codec gives back, which is nil if that has lost something.
	values              []any
	portraits, expected [][]byte
	target              reflect.Value
	scratch             []byte
}

func newCargo(s worker.Session) (*cargo, error) {
	c := &cargo{batch: 1}
	if s.Codec != nil {
		c.codec = trust.Guarded(s.Codec, codec.Limits{})
	}
	for _, v := range s.Values {
		portrait, err := json.Marshal(v)
		own := v
		if m, ok := s.Codec.(lab.Mirrored); ok && err == nil {
			own, err = m.Mirror(v)
		}
		if err != nil {
			return nil, err
		}
		c.values, c.portraits, c.target = append(c.values, own), append(c.portraits, portrait), reflect.New(reflect.TypeOf(own).Elem())
		if c.codec != nil {
			c.expected = append(c.expected, c.expectation(s.Codec, v, own, s.AllowOffsets))
		}
	}
	return c, nil
}

// expectation does the slow, careful comparison once for each value, so that a message needs only a quick one.
func (c *cargo) expectation(bare codec.Codec, v, own any, allowOffsets bool) []byte {
	got := c.target.Interface()
	data, err := c.codec.Marshal(own)
	if err != nil || c.codec.Unmarshal(data, got) != nil {
		return nil
	}
	portrait, _ := json.Marshal(got)
	if m, ok := bare.(lab.Mirrored); ok {
		got = reflect.New(reflect.TypeOf(v).Elem()).Interface()
		_ = m.Restore(c.target.Interface(), got) // A failure shows as a difference.
	}
	usual := func() (any, bool) {
		back := reflect.New(reflect.TypeOf(v).Elem()).Interface()
		data, err := json.Marshal(v)
		return back, err == nil && json.Unmarshal(data, back) == nil
	}
	fidelity.RoundTrip(v, got, usual, func(d fidelity.Difference) {
		if d.Kind.IsLoss(allowOffsets) {
			portrait = nil
		}
	})
	return portrait
}

func (*cargo) Name() string { return "pipeline" }

// ContentType is none that a guard would scan.
func (*cargo) ContentType() string { return "x/y" }

func (c *cargo) Marshal(v any) ([]byte, error) { return c.Append(nil, v) }

func (c *cargo) Append(dst []byte, v any) (_ []byte, err error) {
	p := v.(*packet)
	if p.ack {
		return dst, nil
	}
	dst = binary.BigEndian.AppendUint32(dst, uint32(p.number))
	for i := range c.batch {
		index, start := c.index(p.number, i), len(dst)+4
		dst = append(dst, 0, 0, 0, 0)
		if c.codec == nil {
			dst = append(dst, c.portraits[index]...)
		} else if dst, err = c.codec.Append(dst, c.values[index]); err != nil {
			return nil, err
		}
		binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	}
	return dst, nil
}

func (c *cargo) index(number, i int) int {
	return int((int64(number)*int64(c.batch) + int64(i)) % int64(len(c.values)))
}

var errFraming = errors.New("its length is wrong")

// Unmarshal leaves a fault in the packet, so that its number is not lost.
func (c *cargo) Unmarshal(data []byte, v any) error {
	p := v.(*packet)
	p.ack = len(data) == 0
	if p.ack {
		return nil
	}
	if len(data) < 4 {
		return errFraming
	}
	p.number, data = int(binary.BigEndian.Uint32(data)), data[4:]
	for i := 0; i < c.batch && p.fault == nil; i++ {
		if len(data) < 4 || int64(binary.BigEndian.Uint32(data)) > int64(len(data)-4) {
			p.fault = errFraming
			break
		}
		end := 4 + int(binary.BigEndian.Uint32(data))
		p.fault, data = c.compare(data[4:end], c.index(p.number, i)), data[end:]
	}
	if p.fault == nil && len(data) > 0 {
		p.fault = errFraming
	}
	return nil
}

func (c *cargo) compare(data []byte, index int) (err error) {
	want := c.portraits[index]
	if c.codec != nil {
		c.target.Elem().SetZero()
		if err := c.codec.Unmarshal(data, c.target.Interface()); err != nil {
			return err
		}
		if c.scratch, err = json.Append(c.scratch[:0], c.target.Interface()); err != nil {
			return err
		}
		data, want = c.scratch, c.expected[index]
	}
	if !bytes.Equal(data, want) {
		return fmt.Errorf("value %d came back changed", index+1)
	}
	return nil
}
