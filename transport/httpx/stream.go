package httpx

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"net/http"
	"reflect"
	"time"

	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/transport"
)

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
// connection, so that the client cannot take a part for the whole. So does a client that
// stops reading, and then the error is ErrStalled. Records reads what Stream writes.
func Stream[Record any](s Server, w http.ResponseWriter, r *http.Request, records iter.Seq2[Record, error]) error {
	varyBy(w.Header(), "Accept")
	writable, ranges := s.Switch.Writable(), parseAccept(r.Header)
	accepted, ok := acceptedFraming(ranges, writable)
	if !ok {
		return notAcceptable(streamTypes(writable)).send(w)
	}
	out := streamer{server: s, sender: s.newSender(w, r), framing: accepted, sent: time.Now()}
	defer out.release()
	out.contentType = asAsked(ranges, out.contentType)
	out.piece = append(out.piece, out.prefix...)
	key, only := s.key(r), []string{mediatype.Among(writable, out.format)}
	var (
		encoded []byte
		held    Record // Each record is copied here, so that its methods have an address.
		failure error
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
			failure = err
			break // This releases the source before anything waits for the connection.
		}
	}
	if failure != nil {
		return out.abandon(failure)
	}
	return out.finish()
}

// A streamer gathers framed records into a piece, and sends that when it is large or old enough.
type streamer struct {
	framing
	server     Server
	sender     *sender
	coding     transport.Compression
	compressor compressor // It is nil unless the body is compressed.
	piece      []byte
	records    int
	sent       time.Time
	// started says that the header is sent, and ended that the body is complete or has been broken.
	started, ended bool
}

func (s *streamer) add(record []byte) error {
	s.records++
	if s.records > 1 {
		s.piece = append(s.piece, s.separator...)
	}
	s.piece = s.appendRecord(s.piece, record)
	if len(s.piece) < streamPiece && time.Since(s.sent) < streamDelay {
		return nil
	}
	return s.flush()
}

// start sets the header, unless it is sent already.
func (s *streamer) start(small bool) {
	if s.started {
		return
	}
	s.started = true
	header := s.sender.w.Header()
	header.Set("Content-Type", s.contentType)
	if s.format == mediatype.MsgPack {
		header.Set(sequenceHeader, "true")
	}
	s.coding = s.server.chooseCoding(header, s.sender.r, http.StatusOK, small)
	if s.coding != transport.None {
		s.compressor = compressors[s.coding].Get().(compressor)
		s.compressor.Reset(s.sender)
	}
}

// flush sends the piece, so that the client can decode all of it.
func (s *streamer) flush() error { return s.send(compressor.Flush) }

// send sends the piece. If the body is compressed, drain gets the compressor's last bytes out.
func (s *streamer) send(drain func(compressor) error) error {
	s.start(false)
	var to io.Writer = s.sender
	if s.compressor != nil {
		to = s.compressor
	}
	_, err := to.Write(s.piece)
	if err == nil && s.compressor != nil {
		err = drain(s.compressor)
	}
	if err == nil {
		err = s.sender.flush()
	}
	s.piece, s.sent = s.piece[:0], time.Now()
	return err
}

// finish sends the end of a stream that has all its records.
func (s *streamer) finish() error {
	s.piece = append(s.piece, s.suffix...)
	s.start(len(s.piece) < smallestCompressed)
	err := s.send(compressor.Close)
	if errors.Is(err, ErrStalled) {
		return s.abandon(err)
	}
	s.ended = err == nil
	return err
}

// abandon ends a stream that has failed, in a way that the client cannot take for success.
func (s *streamer) abandon(cause error) error {
	if !s.started {
		return internal("the records could not be written", cause).send(s.sender.w)
	}
	if !s.breakOff() {
		panic(http.ErrAbortHandler) // The writer hides the connection, so only net/http's own way is left.
	}
	return cause
}

// breakOff makes sure that the body has no proper end, and reports whether it could reach the connection.
func (s *streamer) breakOff() bool {
	s.ended = true
	s.sender.wait()
	if s.sender.r.ProtoAtLeast(1, 1) {
		return s.sender.interrupt()
	}
	// An HTTP/1.0 body ends where its connection does, and counts as complete unless that reports an
	// error (RFC 9112, section 8). A proxy may hide the error, so the last record is spoilt as well.
	// The bad record is repeated until it overflows net/http's buffers, since the writer may be unable to flush.
	const beyondBuffers = 8 << 10
	s.piece = bytes.Repeat([]byte(s.badRecord), beyondBuffers)
	_ = s.flush() // The connection is broken next in any case.
	interrupted := s.sender.interrupt()
	s.sender.reset()
	return interrupted
}

// release frees the compressor. It also breaks a stream that has not ended, as when the source of
// its records panics, since a middleware that recovers would let net/http end the body properly.
func (s *streamer) release() {
	if s.started && !s.ended {
		s.breakOff()
	}
	if s.compressor != nil {
		s.compressor.Reset(io.Discard)
		compressors[s.coding].Put(s.compressor)
	}
}

// pointerTo returns the record itself if that is a pointer, as a generated message is.
func pointerTo[Record any](record *Record) any {
	if kind := reflect.TypeFor[Record]().Kind(); kind == reflect.Pointer || kind == reflect.Interface {
		return *record
	}
	return record
}
