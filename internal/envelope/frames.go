package envelope

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/marshalyard/yard/transport"
)

// The header of a ZeroMQ message; docs/transport.md has it byte for byte. No message in
// JSON, CBOR, MessagePack or Protobuf starts with Magic.
const (
	Magic      = "\xffY"
	Version    = 1
	fixedBytes = 9
)

// compressions has each one's code as its index.
var compressions = []transport.Compression{transport.None, transport.Gzip, transport.Zstd}

// A Framer cuts payloads into frames, in memory that it reuses.
type Framer struct {
	first  []byte
	frames [][]byte
}

// Frames returns a payload's frames, borrowed until the next call. A payload of more than
// chunk bytes, unless that is 0, follows the header in frames of that size.
func (f *Framer) Frames(p Payload, chunk int) ([][]byte, error) {
	if len(p.ContentType) == 0 || len(p.ContentType) > math.MaxUint8 {
		return nil, fmt.Errorf("%w: a content type has 1 to 255 bytes, and not %d", transport.ErrEnvelope, len(p.ContentType))
	}
	if cap(f.first) > largestKept {
		f.first = nil
	}
	clear(f.frames)
	f.frames = append(f.frames[:0], nil)
	if chunk > 0 && len(p.Data) > chunk {
		f.frames, p.Data = slices.AppendSeq(f.frames, slices.Chunk(p.Data, chunk)), nil
	}
	f.first = append(append(f.first[:0], Magic...), Version, byte(slices.Index(compressions, p.Compression)))
	f.first = append(binary.BigEndian.AppendUint32(f.first, uint32(len(f.frames)-1)), byte(len(p.ContentType)))
	f.first = append(append(f.first, p.ContentType...), p.Data...)
	f.frames[0] = f.first
	return f.frames, nil
}

// HasMagic reports whether a frame starts an envelope.
func HasMagic(frame []byte) bool { return bytes.HasPrefix(frame, []byte(Magic)) }

// A Parser undoes Frames.
type Parser struct {
	lastType string // which spares most messages an allocation
}

// Parse returns the payload in a message's frames. One frame without a header is a bare payload.
func (r *Parser) Parse(frames [][]byte, bareType string) (p Payload, err error) {
	malformed := func(format string, args ...any) (Payload, error) {
		return Payload{ContentType: p.ContentType}, fmt.Errorf("%w: "+format, append([]any{transport.ErrEnvelope}, args...)...)
	}
	first, chunks := frames[0], frames[1:]
	switch {
	case !HasMagic(first) && len(chunks) == 0:
		return Payload{Data: first, ContentType: bareType}, nil
	case !HasMagic(first):
		return malformed("%d frames with no header; a bare message has one", len(frames))
	case len(first) > 2 && first[2] != Version:
		return malformed("version %d, and this program reads %d; upgrade readers first", first[2], Version)
	case len(first) < fixedBytes || len(first) < fixedBytes+int(first[8]):
		return malformed("the header is cut short")
	case int(first[3]) >= len(compressions):
		return malformed("unknown compression %d", first[3])
	}
	end := fixedBytes + int(first[8])
	if r.lastType != string(first[fixedBytes:end]) {
		r.lastType = string(first[fixedBytes:end])
	}
	p = Payload{first[end:], r.lastType, compressions[first[3]]}
	switch declared := binary.BigEndian.Uint32(first[4:]); {
	case uint64(declared) != uint64(len(chunks)):
		return malformed("it declares %d chunks and has %d", declared, len(chunks))
	case declared > 0 && len(p.Data) > 0:
		return malformed("it has both chunks and a payload in its first frame")
	case declared > 0:
		p.Data = slices.Concat(chunks...)
	}
	return p, nil
}
