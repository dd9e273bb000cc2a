package codec

import (
	"bytes"
	"sync"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/guard"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// Guard makes a third-party codec safe to expose:
//
//   - Input past the size limit is refused. JSON, CBOR, MessagePack and Protobuf are then
//     scanned, so the library sees only one whole value, with true lengths, within the limit on depth.
//   - A value with a cycle, or past that limit, is refused before it is encoded.
//   - A panic becomes an error that wraps ErrPanic.
//
// Input in any other format, such as gob, is held only to the size limit, and so is not safe.
// A limit that is out of range means the default. yard's own codecs check their input themselves.
func Guard(c Codec, limits Limits) Codec {
	if limits.MaxDepth < 0 || limits.MaxDepth > MaxDepth {
		limits.MaxDepth = 0
	}
	if limits.MaxSize < 0 || limits.MaxSize > MaxSize {
		limits.MaxSize = 0
	}
	if g, ok := c.(*guarded); ok {
		c, limits = g.Codec, Limits{MaxDepth: min(g.limits.Depth(), limits.Depth()), MaxSize: min(g.limits.Size(), limits.Size())}
	}
	g := &guarded{Codec: c, limits: limits, format: mediatype.Syntax(c.ContentType())}
	g.walker = guard.Walker{
		Name: c.Name(), Limit: limits.Depth(), Habits: sync.OnceValue(g.habits),
		Tags: map[string][]string{mediatype.CBOR: {"cbor"}, mediatype.MsgPack: {"msgpack", "msg"}}[g.format],

		ReadsMessages: mediatype.IsForMessages(c.ContentType()),
	}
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
	err = guard.Scan(g.format, data, g.limits.Depth())
	if err == nil && g.format == mediatype.MsgPack {
		err = guard.Extensions(data, v)
	}
	if err != nil {
		return err
	}
	return g.Codec.Unmarshal(data, v)
}

const probeText = "probe's text"

type (
	jsonProbe   struct{ N int }
	textProbe   struct{ N int }
	appendProbe struct{ N int }
)

func (jsonProbe) MarshalJSON() ([]byte, error)          { return []byte(`"` + probeText + `"`), nil }
func (textProbe) MarshalText() ([]byte, error)          { return []byte(probeText), nil }
func (appendProbe) AppendText(b []byte) ([]byte, error) { return append(b, probeText...), nil }

// ownMarshalers has the methods that every library of a format calls.
var ownMarshalers = map[string]typeinfo.Methods{
	mediatype.JSON:    typeinfo.MarshalJSON | typeinfo.MarshalText,
	mediatype.CBOR:    typeinfo.MarshalCBOR,
	mediatype.MsgPack: typeinfo.MarshalMsgPack,
}

// habits tries the codec out. One that cannot be tried, since it needs generated code, is taken to look everywhere.
func (g *guarded) habits() guard.Habits {
	h := guard.Habits{Calls: ownMarshalers[g.format]}
	if g.format != mediatype.JSON {
		leaks, ok := g.writesProbeText(&struct {
			Shown    int    `yard:"1"`
			Withheld string `json:"-"`
		}{1, probeText})
		h.Leaks = leaks || !ok
	}
	probes := map[typeinfo.Methods]any{typeinfo.MarshalJSON: &jsonProbe{1}, typeinfo.MarshalText: &textProbe{1}}
	if release.V2 {
		probes[typeinfo.MarshalJSONTo] = release.StringWriter(probeText)
		probes[typeinfo.AppendText] = &appendProbe{1}
	}
	for method, probe := range probes {
		if found, ok := g.writesProbeText(probe); found && ok {
			h.Calls |= method
		}
	}
	return h
}

// writesProbeText encodes v. It returns false for ok if the codec fails or panics.
func (g *guarded) writesProbeText(v any) (found, ok bool) {
	defer func() { ok = recover() == nil && ok }()
	data, err := g.Codec.Marshal(v)
	return bytes.Contains(data, []byte(probeText)), err == nil
}
