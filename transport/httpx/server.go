// Package httpx carries a rollout switch's messages over HTTP. A server reads by
// Content-Type and answers by Accept, and a client falls back if its format is refused.
//
//	server := httpx.Server{Switch: s}
//	mux.HandleFunc("POST /orders", func(w http.ResponseWriter, r *http.Request) {
//		var order Order
//		if server.Read(w, r, &order) == nil {
//			server.Write(w, r, http.StatusOK, &order)
//		}
//	})
package httpx

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/rollout"
	"github.com/marshalyard/yard/transport"
	"github.com/marshalyard/yard/transport/internal/envelope"
)

// DefaultMaxBody is the largest request that a server reads, unless it sets another limit.
const DefaultMaxBody = 4 << 20

// A Server has helpers for handlers. It is safe for concurrent use. When one returns an
// error, it has answered already, and the handler has only to return.
type Server struct {
	Switch  *rollout.Switch
	MaxBody int64 // If MaxBody is 0, DefaultMaxBody applies.
	// Key gives the key that keeps a client on one side of the canary. If it is nil, each request is drawn at random.
	Key func(*http.Request) string
	// Compress makes Write and Stream answer in zstd or gzip, if the request accepts one. They leave that
	// to a middleware that has set Content-Encoding already. Read takes both codings whatever it is.
	Compress bool
	// StallTimeout is how long Stream, or Write with a larger body, waits for the connection to take the next
	// 64 KiB before it breaks the answer. 0 means DefaultStallTimeout, and a negative value no limit. See ConnContext.
	StallTimeout time.Duration
}

func (s Server) key(r *http.Request) string {
	if s.Key == nil {
		return ""
	}
	return s.Key(r)
}

// Read decodes the request's body into what v points at, or answers 400, 413 or 415. It
// answers 406 first if Write would, so that a request is not carried out and then refused.
// An Accept header that names only a stream's type is not refused, so Stream can follow Read.
// The body may be in gzip or zstd, and MaxBody applies both before and after decompression.
// Its error is a *Problem.
func (s Server) Read(w http.ResponseWriter, r *http.Request, v any) error {
	if problem := s.read(w, r, v); problem != nil {
		if problem.Accepted == nil && problem.Status < http.StatusInternalServerError {
			problem.Accepted = s.Switch.Readable()
		}
		return problem.send(w)
	}
	return nil
}

func (s Server) read(w http.ResponseWriter, r *http.Request, v any) *Problem {
	contentType, readable := r.Header.Get("Content-Type"), s.Switch.Readable()
	name, parameters, err := mime.ParseMediaType(contentType)
	format := mediatype.Among(readable, name)
	oneMessage := isKnownProtobuf(name, parameters) && !isDelimited(name, parameters)
	supported := err == nil && oneMessage && isUTF8(name, parameters) && mediatype.Includes(readable, format)
	if !supported {
		return &Problem{Status: http.StatusUnsupportedMediaType, Detail: fmt.Sprintf(`the Content-Type is "%s": send one of %s, with any text in UTF-8`,
			display.Excerpt(contentType), strings.Join(readable, ", "))}
	}
	coding, known := codingOf(r.Header)
	if !known {
		w.Header().Set("Accept-Encoding", readableCodings)
		return &Problem{Status: http.StatusUnsupportedMediaType, Detail: fmt.Sprintf(`the Content-Encoding is "%s": send the body uncompressed, or in one of %s`,
			display.Excerpt(string(coding)), readableCodings)}
	}
	offers := s.Switch.Writable()
	if tiers, _ := answerFormats(parseAccept(r.Header), offers); tiers == nil {
		varyBy(w.Header(), "Accept")
		return notAcceptable(offers)
	}
	body, problem := s.readBody(w, r, coding)
	if problem != nil {
		return problem
	}

	switch err := s.Switch.Unmarshal(s.key(r), format, body, v); {
	case err == nil:
		return nil
	case errors.Is(err, codec.ErrPanic) || errors.Is(err, codec.ErrType):
		return internal("the request could not be decoded", err)
	case errors.Is(err, codec.ErrTooLarge):
		return &Problem{Status: http.StatusRequestEntityTooLarge, Detail: err.Error(), cause: err}
	default:
		const longestDetail = 500
		return &Problem{Status: http.StatusBadRequest, Detail: strings.ToValidUTF8(err.Error()[:min(len(err.Error()), longestDetail)], ""), cause: err}
	}
}

// readBody returns the request's body, decompressed. The memory is not pooled, since a
// third-party codec's result may point into it.
func (s Server) readBody(w http.ResponseWriter, r *http.Request, coding transport.Compression) ([]byte, *Problem) {
	limit := cmp.Or(s.MaxBody, DefaultMaxBody)
	if r.ContentLength > limit {
		return nil, unreadable(&http.MaxBytesError{Limit: limit})
	}
	from := http.MaxBytesReader(w, r.Body, limit)
	if coding != transport.None {
		plain := decompress(from, coding)
		defer plain.release()
		from = http.MaxBytesReader(w, io.NopCloser(plain), limit)
	}
	var body bytes.Buffer
	body.Grow(int(min(max(r.ContentLength, 0), trustedLength)) + bytes.MinRead)
	if _, err := body.ReadFrom(from); err != nil {
		return nil, unreadable(err)
	}
	return body.Bytes(), nil
}

// unreadable returns the answer to a request whose body could not be read.
func unreadable(err error) *Problem {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &Problem{Status: http.StatusRequestEntityTooLarge, Detail: "the body may be at most " + display.Size(tooLarge.Limit), MaxBytes: tooLarge.Limit, cause: err}
	}
	switch {
	case errors.Is(err, errWindow):
		return &Problem{Status: http.StatusRequestEntityTooLarge, Detail: err.Error(), cause: err}
	case errors.Is(err, errDamaged):
		return &Problem{Status: http.StatusBadRequest, Detail: err.Error(), cause: err}
	}
	return &Problem{Status: http.StatusBadRequest, Detail: "the body is cut short", cause: err}
}

// trustedLength is the most memory that a Content-Length can reserve before the body has arrived.
const trustedLength = 64 << 10

const largestPooled = 1 << 20

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func recycle(buffer *[]byte, grown []byte) {
	if cap(grown) <= largestPooled {
		*buffer = grown[:0]
		buffers.Put(buffer)
	}
}

// answerFormats returns the formats in which one value can be the answer, in tiers, or nil if there is none.
// If the client accepts only a stream, it also returns the framing to put around the value.
func answerFormats(ranges []mediaRange, writable []string) (tiers [][]string, stream *framing) {
	tiers = negotiate(withBothJSONNames(ranges, writable), writable)
	if tiers != nil {
		return tiers, nil
	}
	accepted, ok := acceptedFraming(ranges, writable)
	if !ok {
		return nil, nil
	}
	return [][]string{{mediatype.Among(writable, accepted.format)}}, &accepted
}

// Write answers with v in the best format that the request accepts, or with 406, or with
// 500 if v cannot be encoded. The canary chooses only between formats that the client
// names with the same quality; a wildcard, or no Accept header, gets the stable format.
// A request that accepts only a stream gets one whose only record is v.
func (s Server) Write(w http.ResponseWriter, r *http.Request, status int, v any) error {
	varyBy(w.Header(), "Accept")
	ranges := parseAccept(r.Header)
	tiers, stream := answerFormats(ranges, s.Switch.Writable())
	buffer := buffers.Get().(*[]byte)
	body, contentType, err := s.Switch.AppendOneOf(*buffer, s.key(r), v, tiers...)
	defer recycle(buffer, body)
	switch {
	case errors.Is(err, rollout.ErrContentType):
		return notAcceptable(s.Switch.Writable()).send(w)
	case err != nil:
		return internal("the response could not be encoded", err).send(w)
	}
	if stream != nil {
		body, contentType = stream.only(body), stream.contentType
	}
	header := w.Header()
	header.Set("Content-Type", asAsked(ranges, contentType))
	// A middleware that has named a coding compresses what is written here, and so changes its length.
	lengthIsFinal := header.Get("Content-Encoding") == ""
	coding := s.chooseCoding(header, r, status, len(body) < smallestCompressed)
	if coding != transport.None {
		packed := buffers.Get().(*[]byte)
		body = envelope.Compress(*packed, body, coding)
		defer recycle(packed, body)
	}
	if lengthIsFinal {
		header.Set("Content-Length", strconv.Itoa(len(body)))
	}
	w.WriteHeader(status)
	if len(body) <= sendStep { // A small answer holds little while it waits, so it is spared the timer.
		_, err = w.Write(body)
		return err
	}
	return s.newSender(w, r).sendAll(body)
}
