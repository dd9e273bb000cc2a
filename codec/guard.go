package codec

import (
	"bytes"
	"sync"

	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/guard"
	"github.com/marshalyard/yard/internal/media"
	"github.com/marshalyard/yard/internal/plan"
)

// Guard makes a third-party codec safe to expose to any input and any value:
//
//   - Input past the size limit is refused. JSON, CBOR, MessagePack and Protobuf are then
//     scanned, so the library sees only one whole value, with true lengths, within the limit on depth.
//   - A value with a cycle, or past that limit, is refused before it is encoded.
//   - A panic becomes an error that wraps ErrPanic.
//
// A limit that is out of range means the default. yard's own codecs check their input themselves.
func Guard(c Codec, limits Limits) Codec {
	if limits.MaxDepth < 0 || limits.MaxDepth > MaxDepth {
		limits.MaxDepth = 0
	}
	if limits.MaxSize < 0 || limits.MaxSize > MaxSize {
		limits.MaxSize = 0
	}
	if g, ok := c.(*guarded); ok {
		c, limits = g.Codec, Limits{min(g.limits.Depth(), limits.Depth()), min(g.limits.Size(), limits.Size())}
	}
	g := &guarded{Codec: c, limits: limits, format: media.Format(c.ContentType())}
	g.walker = guard.Walker{Name: c.Name(), Limit: limits.Depth(), Leaks: sync.OnceValue(g.leaks), Opaque: map[string]plan.Methods{
		media.JSON: plan.MarshalJSON | plan.MarshalText, media.CBOR: plan.MarshalCBOR, media.MsgPack: plan.MarshalMsgPack,
	}[g.format]}
	return g
}

type guarded struct {
	Codec
	limits Limits
	format string
	walker guard.Walker
}

func (g *guarded) recovered(err *error) {
	if cause := recover(); cause != nil {
		*err = fault.Panicked(g.Name(), cause)
	}
}

func (g *guarded) Marshal(v any) (data []byte, err error) {
	defer g.recovered(&err)
	if err := g.walker.Check(v); err != nil {
		return nil, err
	}
	return g.Codec.Marshal(v)
}

func (g *guarded) Append(dst []byte, v any) (out []byte, err error) {
	out = dst
	defer g.recovered(&err)
	if err := g.walker.Check(v); err != nil {
		return dst, err
	}
	if out, err = g.Codec.Append(dst, v); err != nil {
		return dst, err
	}
	return out, nil
}

func (g *guarded) Unmarshal(data []byte, v any) (err error) {
	defer g.recovered(&err)
	if len(data) > g.limits.Size() {
		return fault.TooLarge(g.Name(), g.limits.Size())
	}
	if err = guard.Scan(g.format, data, g.limits.Depth()); err == nil && g.format == media.MsgPack {
		err = guard.Extensions(data, v)
	}
	if err != nil {
		return err
	}
	return g.Codec.Unmarshal(data, v)
}

// leaks finds out whether the codec writes fields that are tagged json:"-". A codec
// that cannot be asked, since it needs generated code, may well do so.
func (g *guarded) leaks() bool {
	if g.format == media.JSON {
		return false
	}
	probe := struct {
		Shown    string `yard:"1"`
		Withheld string `json:"-"`
	}{"shown", "withheld value"}
	data, err := g.Marshal(&probe)
	return err != nil || bytes.Contains(data, []byte(probe.Withheld))
}
