package envelope

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/transport"
)

// The header of a ZeroMQ message; docs/transport.md has it byte for byte. No message in
// JSON, CBOR, MessagePack or Protobuf starts with Magic.
const (
	Magic   = "\xffY"
	Version = 1
)

// The offsets of the header's fields, which follow Magic.
const (
	versionAt     = 2
	compressionAt = 3
	contentTypeAt = 4
	chunkCountAt  = 5 // The count has two bytes.
	fixedBytes    = 7 // A content type that is spelled out starts here, with a byte for its length.
)

// The header holds an index into each of these lists. Spelling out a content type would add a
// quarter to a small message, and libzmq makes a system call for every 8 KiB.
var (
	compressions = []transport.Compression{transport.None, transport.Gzip, transport.Zstd}
	contentTypes = []string{spelledOut: "", mediatype.JSON, mediatype.CBOR, mediatype.MsgPack, mediatype.Protobuf}
)

// spelledOut is the code of a content type that is not in the list.
const spelledOut = 0

// A Framer cuts payloads into frames, in memory that it reuses.
type Framer struct {
	first  []byte
	frames [][]byte
}

// Frames returns a payload's frames, borrowed until the next call. A payload of more than
// chunk bytes, unless that is 0, follows the header in frames of that size, or
// larger if there would be more than the header can count.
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
		chunk = max(chunk, len(p.Data)/math.MaxUint16+1)
		f.frames = slices.AppendSeq(f.frames, slices.Chunk(p.Data, chunk))
		p.Data = nil
	}
	code := max(slices.Index(contentTypes, p.ContentType), spelledOut)
	f.first = append(append(f.first[:0], Magic...), Version, byte(slices.Index(compressions, p.Compression)), byte(code))
	f.first = binary.BigEndian.AppendUint16(f.first, uint16(len(f.frames)-1))
	if code == spelledOut {
		f.first = append(append(f.first, byte(len(p.ContentType))), p.ContentType...)
	}
	f.first = append(f.first, p.Data...)
	f.frames[0] = f.first
	return f.frames, nil
}

// HasMagic reports whether a frame starts an envelope.
func HasMagic(frame []byte) bool { return bytes.HasPrefix(frame, []byte(Magic)) }

// isCutShort reports whether a frame ends inside its header.
func isCutShort(frame []byte) bool {
	if len(frame) < fixedBytes {
		return true
	}
	if frame[contentTypeAt] != spelledOut {
		return false
	}
	return len(frame) == fixedBytes || len(frame) <= fixedBytes+int(frame[fixedBytes])
}

// Parse returns the payload in a message's frames. One frame without a header is a bare payload.
func Parse(frames [][]byte, bareType string) (p Payload, err error) {
	malformed := func(format string, args ...any) (Payload, error) {
		return Payload{ContentType: p.ContentType}, fmt.Errorf("%w: "+format, append([]any{transport.ErrEnvelope}, args...)...)
	}
	first, chunks := frames[0], frames[1:]
	switch {
	case !HasMagic(first) && len(chunks) == 0:
		return Payload{Data: first, ContentType: bareType}, nil
	case !HasMagic(first):
		return malformed("%d frames with no header; a bare message has one", len(frames))
	case len(first) > versionAt && first[versionAt] != Version:
		return malformed("version %d, and this program reads %d; upgrade readers first", first[versionAt], Version)
	case isCutShort(first):
		return malformed("the header is cut short")
	case int(first[compressionAt]) >= len(compressions):
		return malformed("unknown compression %d", first[compressionAt])
	case int(first[contentTypeAt]) >= len(contentTypes):
		return p, fmt.Errorf("%w with the code %d", transport.ErrContentType, first[contentTypeAt])
	}
	p = Payload{Data: first[fixedBytes:], ContentType: contentTypes[first[contentTypeAt]], Compression: compressions[first[compressionAt]]}
	if first[contentTypeAt] == spelledOut {
		end := 1 + int(p.Data[0])
		p.ContentType, p.Data = string(p.Data[1:end]), p.Data[end:]
	}
	declared := int(binary.BigEndian.Uint16(first[chunkCountAt:]))
	switch {
	case declared != len(chunks):
		return malformed("it declares %d chunks and has %d", declared, len(chunks))
	case declared > 0 && len(p.Data) > 0:
		return malformed("it has both chunks and a payload in its first frame")
	case declared > 0:
		p.Data = slices.Concat(chunks...)
	}
	return p, nil
}
