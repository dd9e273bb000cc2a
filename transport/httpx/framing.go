package httpx

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/engine/stream"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// A framing puts many records of one format into one body.
type framing struct {
	contentType, format string
	// prefix and suffix enclose the body, separator goes between records, and terminator follows each.
	prefix, separator, terminator, suffix string
	// badRecord is an ending that no decoder takes, however often it is repeated. A framing with a suffix needs none.
	badRecord string
	// splitter returns what finds the records of one body.
	splitter func() stream.Framing
}

const delimitedProtobuf = mediatype.Protobuf + "; delimited=true"

// sequenceHeader marks a stream of MessagePack, whose content type is also that of one value.
const sequenceHeader = "Yard-Sequence"

// framings lists what a stream can be. Within a format, a wildcard gets the first.
var framings = []framing{
	{
		contentType: mediatype.JSON, format: mediatype.JSON, prefix: "[", separator: ",\n", suffix: "]\n",
		splitter: func() stream.Framing { return new(stream.Elements) },
	},
	{
		contentType: "application/x-ndjson", format: mediatype.JSON, terminator: "\n", badRecord: "{",
		splitter: func() stream.Framing { return new(stream.Lines) },
	},
	{
		contentType: "application/jsonl", format: mediatype.JSON, terminator: "\n", badRecord: "{",
		splitter: func() stream.Framing { return new(stream.Lines) },
	},
	{
		contentType: mediatype.CBOR, format: mediatype.CBOR, prefix: "\x9f", suffix: "\xff", // This is an array of indefinite length.
		splitter: func() stream.Framing { return &cborElements{items: stream.NewItems(binwire.CBOR)} },
	},
	{
		contentType: "application/cbor-seq", format: mediatype.CBOR, badRecord: "\x1c", // CBOR reserves this byte.
		splitter: func() stream.Framing { return stream.NewItems(binwire.CBOR) },
	},
	{
		contentType: mediatype.MsgPack, format: mediatype.MsgPack, badRecord: "\xc1", // MessagePack never uses this byte.
		splitter: func() stream.Framing { return stream.NewItems(binwire.MsgPack) },
	},
	{
		contentType: delimitedProtobuf, format: mediatype.Protobuf, badRecord: "\xff", // This is a length that never ends.
		splitter: func() stream.Framing { return stream.Delimited{} },
	},
}

// framingNamed returns the framing with a content type, or the zero value.
func framingNamed(contentType string) framing {
	i := slices.IndexFunc(framings, func(f framing) bool { return f.contentType == contentType })
	if i < 0 {
		return framing{}
	}
	return framings[i]
}

// streamTypes returns the content types of the streams whose records can have one of the given types.
func streamTypes(recordTypes []string) []string {
	var names []string
	for _, contentType := range recordTypes {
		for _, f := range framings {
			if f.format == mediatype.Syntax(contentType) && !slices.Contains(names, f.contentType) {
				names = append(names, f.contentType)
			}
		}
	}
	return names
}

// acceptedFraming returns the stream that the client likes best, and reports whether it accepts any.
func acceptedFraming(ranges []mediaRange, writable []string) (framing, bool) {
	tiers := negotiate(withBothJSONNames(ranges, writable), streamTypes(writable))
	if tiers == nil {
		return framing{}, false
	}
	return framingNamed(tiers[0][0]), true
}

// appendRecord appends a record to a body, with its length or its terminator. The caller adds any separator.
func (f *framing) appendRecord(body, record []byte) []byte {
	if f.format == mediatype.Protobuf {
		body = binary.AppendUvarint(body, uint64(len(record)))
	}
	if f.terminator == "\n" && bytes.ContainsAny(record, "\r\n") { // In JSON these can only be white space.
		record = bytes.ReplaceAll(bytes.ReplaceAll(record, []byte("\n"), nil), []byte("\r"), nil)
	}
	return append(append(body, record...), f.terminator...)
}

// only returns a whole body with one record.
func (f *framing) only(record []byte) []byte {
	return append(f.appendRecord([]byte(f.prefix), record), f.suffix...)
}

// cborElements frames the elements of one CBOR array, which must be all of the stream.
type cborElements struct {
	items               *stream.Items
	started, indefinite bool
	left                uint64 // It counts the elements still to come in an array of definite length.
}

// Next implements stream.Framing.
func (f *cborElements) Next(b *stream.Buffer, limit int) (n int, lost bool, err error) {
	const breakByte = 0xff
	if !f.started {
		f.started = true
		if err := f.readHead(b); err != nil {
			return 0, true, err
		}
	}
	if f.indefinite || f.left > 0 {
		if err := need(b, 1); err != nil {
			return 0, true, err
		}
		if !f.indefinite {
			f.left--
			return f.items.Next(b, limit)
		}
		if b.Unread()[0] != breakByte {
			return f.items.Next(b, limit)
		}
		b.Consume(1)
	}
	if len(b.Unread()) > 0 || b.More() {
		return 0, true, fault.New(binwire.CBOR.String(), fault.ErrSyntax, "more data after the array", "")
	}
	return 0, true, b.Err
}

// readHead reads the array's length (RFC 8949, section 3).
func (f *cborElements) readHead(b *stream.Buffer) error {
	const shortest, oneByteLength, eightByteLength, indefinite = 0x80, 0x98, 0x9b, 0x9f
	if err := need(b, 1); err != nil {
		return err
	}
	size := 0
	switch first := b.Unread()[0]; {
	case first == indefinite:
		f.indefinite = true
	case first < shortest || first > eightByteLength:
		return fault.New(binwire.CBOR.String(), fault.ErrSyntax, "the body is not an array", "read it with Client.Do")
	case first < oneByteLength:
		f.left = uint64(first - shortest)
	default:
		size = 1 << (first - oneByteLength)
		if err := need(b, 1+size); err != nil {
			return err
		}
		var length [8]byte
		copy(length[len(length)-size:], b.Unread()[1:])
		f.left = binary.BigEndian.Uint64(length[:])
	}
	b.Consume(1 + size)
	return nil
}

// need buffers n bytes of CBOR, or returns why it cannot.
func need(b *stream.Buffer, n int) error {
	for len(b.Unread()) < n {
		if b.More() {
			continue
		}
		if b.Ended() {
			return stream.CutShort(binwire.CBOR.String(), len(b.Unread()))
		}
		return b.Err
	}
	return nil
}
