// Package envelope turns values into the payloads and frames of the transports, and back.
package envelope

import (
	"fmt"
	"reflect"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/protomsg"
	"github.com/marshalyard/yard/transport"
)

// A Payload is an encoded value.
type Payload struct {
	Data        []byte
	ContentType string
	Compression transport.Compression
}

// A Packer makes payloads in memory that it reuses. It is for one goroutine at a time.
type Packer struct {
	plain, packed []byte
}

// largestKept keeps one huge message from pinning its memory.
const largestKept = 1 << 20

// Pack encodes v. The result is borrowed until the next call. A bare payload is of
// o.BareType and never compressed, since nothing would tell its reader.
func (p *Packer) Pack(o *transport.Options, key string, v any, bare bool) (out Payload, err error) {
	if cap(p.plain) > largestKept {
		*p = Packer{}
	}
	if bare {
		p.plain, out.ContentType, err = o.Codecs.AppendOneOf(p.plain[:0], key, v, []string{o.BareType})
	} else {
		p.plain, out.ContentType, err = o.Codecs.Append(p.plain[:0], key, v)
	}
	out.Data = p.plain
	compress := !bare && o.Compression != transport.None && len(p.plain) > o.CompressAbove
	switch {
	case err != nil:
		return out, err
	case len(p.plain) > o.MaxSize:
		return out, TooLarge(o.MaxSize)
	case compress:
		p.packed = Compress(p.packed[:0], p.plain, o.Compression)
		if len(p.packed) < len(p.plain) {
			out.Data, out.Compression = p.packed, o.Compression
		}
	}
	return out, nil
}

// TooLarge returns the error for a payload past the limit.
func TooLarge(limit int) error {
	return fmt.Errorf("the payload is %w: the limit is %s; see Options.MaxSize", transport.ErrTooLarge, display.Size(int64(limit)))
}

// Unpack decodes a payload into the zero value that v points at. Its error is a *transport.MessageError.
func Unpack(o *transport.Options, key string, p Payload, v any) (err error) {
	if len(p.Data) > o.MaxSize {
		err = TooLarge(o.MaxSize)
	} else if p.Compression != transport.None {
		p.Data, err = Decompress(p.Data, p.Compression, o.MaxSize)
	}
	if err == nil {
		err = o.Codecs.Unmarshal(key, p.ContentType, p.Data, v)
	}
	if err != nil {
		return Unusable(p.ContentType, err, v)
	}
	return nil
}

// Unusable returns a *transport.MessageError, and zeroes the target, so that the last message cannot pass for this one.
func Unusable(contentType string, err error, v any) error {
	if target := reflect.ValueOf(v); target.Kind() == reflect.Pointer && !target.IsNil() {
		protomsg.Clear(v)
	}
	return &transport.MessageError{ContentType: contentType, Err: err}
}
