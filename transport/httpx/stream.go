package httpx

import (
	"bytes"
	"encoding/binary"
	"iter"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/marshalyard/yard/internal/base/mediatype"
)

// A framing puts many records of one format into one body.
type framing struct {
	contentType, format string
	// prefix and suffix enclose the body, separator goes between records, and terminator follows each.
	prefix, separator, terminator, suffix string
}

// framings lists what a stream can be. Within a format, a wildcard gets the first.
var framings = []framing{
	{contentType: mediatype.JSON, format: mediatype.JSON, prefix: "[", separator: ",\n", suffix: "]\n"},
	{contentType: "application/x-ndjson", format: mediatype.JSON, terminator: "\n"},
	{contentType: "application/jsonl", format: mediatype.JSON, terminator: "\n"},
	{contentType: mediatype.CBOR, format: mediatype.CBOR, prefix: "\x9f", suffix: "\xff"}, // This is an array of indefinite length.
	{contentType: "application/cbor-seq", format: mediatype.CBOR},
	{contentType: mediatype.MsgPack, format: mediatype.MsgPack},
	{contentType: mediatype.Protobuf + "; delimited=true", format: mediatype.Protobuf},
}

// A stream is sent in pieces of about this size, or after this long if its records are slow to come.
const (
	streamPiece = 32 << 10
	streamDelay = 100 * time.Millisecond
)

// Stream answers with any number of records, in constant memory:
//
//	application/json                          one array
//	application/x-ndjson, application/jsonl   a record on each line
//	application/cbor                          one array of indefinite length
//	application/cbor-seq, application/msgpack one record after another
//	application/x-protobuf                    each record after its length, as a varint
//
// A body cannot change its format, and so could not fall back: the stable format wins
// every tie. An error before the first piece is sent gives 500. A later one breaks the
// connection, so that the client cannot take a part for the whole.
func Stream[Record any](s Server, w http.ResponseWriter, r *http.Request, records iter.Seq2[Record, error]) error {
	varyByAccept(w.Header())
	var offers []string
	for _, contentType := range s.Switch.Writable() {
		for _, f := range framings {
			if f.format == mediatype.Format(contentType) {
				offers = append(offers, f.contentType)
			}
		}
	}
	tiers := negotiate(r.Header, offers)
	if tiers == nil {
		return notAcceptable(offers).send(w)
	}
	best := slices.IndexFunc(framings, func(f framing) bool { return f.contentType == tiers[0][0] })
	out := streamer{w: w, framing: framings[best], sent: time.Now()}
	out.piece = append(out.piece, out.prefix...)
	key, only := s.key(r), []string{out.format}
	var (
		encoded []byte
		held    Record // Each record is copied here, so that its methods have an address.
	)
	for record, err := range records {
		held = record
		if err == nil {
			err = r.Context().Err()
		}
		if err == nil {
			encoded, _, err = s.Switch.AppendOneOf(encoded[:0], key, pointerTo(&held), only)
		}
		if err == nil {
			err = out.add(encoded)
		}
		if err != nil {
			return out.abandon(err)
		}
	}
	out.piece = append(out.piece, out.suffix...)
	return out.flush()
}

// A streamer gathers framed records into a piece, and sends that when it is large or old enough.
type streamer struct {
	framing
	w       http.ResponseWriter
	piece   []byte
	records int
	started bool
	sent    time.Time
}

func (s *streamer) add(record []byte) error {
	s.records++
	if s.records > 1 {
		s.piece = append(s.piece, s.separator...)
	}
	if s.format == mediatype.Protobuf {
		s.piece = binary.AppendUvarint(s.piece, uint64(len(record)))
	}
	if s.terminator == "\n" && bytes.ContainsAny(record, "\r\n") { // In JSON these can only be white space.
		record = bytes.ReplaceAll(bytes.ReplaceAll(record, []byte("\n"), nil), []byte("\r"), nil)
	}
	s.piece = append(append(s.piece, record...), s.terminator...)
	if len(s.piece) < streamPiece && time.Since(s.sent) < streamDelay {
		return nil
	}
	return s.flush()
}

func (s *streamer) flush() error {
	if !s.started {
		s.w.Header().Set("Content-Type", s.contentType)
	}
	_, err := s.w.Write(s.piece)
	s.piece, s.started, s.sent = s.piece[:0], true, time.Now()
	_ = http.NewResponseController(s.w).Flush() // A writer that cannot flush sends it later.
	return err
}

// abandon ends a stream that has failed, in a way that the client cannot take for success.
func (s *streamer) abandon(cause error) error {
	if !s.started {
		return internal("the records could not be written", cause).send(s.w)
	}
	// A deadline in the past fails the rest of the response, and with it the mark of its end.
	if err := http.NewResponseController(s.w).SetWriteDeadline(time.Unix(1, 0)); err != nil {
		panic(http.ErrAbortHandler) // The writer hides the connection, so only net/http's own way is left.
	}
	return cause
}

// pointerTo returns the record itself if that is a pointer, as a generated message is.
func pointerTo[Record any](record *Record) any {
	if kind := reflect.TypeFor[Record]().Kind(); kind == reflect.Pointer || kind == reflect.Interface {
		return *record
	}
	return record
}
