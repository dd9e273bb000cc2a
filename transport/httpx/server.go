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
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/rollout"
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
}

func (s Server) key(r *http.Request) string {
	if s.Key == nil {
		return ""
	}
	return s.Key(r)
}

// Read decodes the request's body into what v points at, or answers 400, 413 or 415. It
// answers 406 first if Write would, so that a request is not carried out and then refused.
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
	sameFormat := func(known string) bool { return mediatype.Format(known) == mediatype.Format(name) }
	supported := err == nil && isUTF8(name, parameters) && slices.ContainsFunc(readable, sameFormat)
	if !supported {
		return &Problem{Status: http.StatusUnsupportedMediaType, Detail: fmt.Sprintf(`the Content-Type is "%s": send one of %s, with any text in UTF-8`,
			display.Excerpt(contentType), strings.Join(readable, ", "))}
	}
	if coding := r.Header.Get("Content-Encoding"); coding != "" && !strings.EqualFold(coding, "identity") {
		w.Header().Set("Accept-Encoding", "identity")
		return &Problem{Status: http.StatusUnsupportedMediaType, Detail: `the Content-Encoding is "` + display.Excerpt(coding) + `": send the body uncompressed`}
	}
	if offers := s.Switch.Writable(); negotiate(r.Header, offers) == nil {
		varyByAccept(w.Header())
		return notAcceptable(offers)
	}

	// The memory is not pooled, since a third-party codec's result may point into it.
	var body bytes.Buffer
	limit := cmp.Or(s.MaxBody, DefaultMaxBody)
	if r.ContentLength > limit {
		err = &http.MaxBytesError{Limit: limit}
	} else {
		body.Grow(int(min(max(r.ContentLength, 0), trustedLength)) + bytes.MinRead)
		_, err = body.ReadFrom(http.MaxBytesReader(w, r.Body, limit))
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &Problem{Status: http.StatusRequestEntityTooLarge, Detail: "the body may be at most " + display.Size(tooLarge.Limit), MaxBytes: tooLarge.Limit, cause: err}
	}
	if err != nil {
		return &Problem{Status: http.StatusBadRequest, Detail: "the body is cut short", cause: err}
	}

	switch err := s.Switch.Unmarshal(s.key(r), name, body.Bytes(), v); {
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

// Write answers with v in the best format that the request accepts, or with 406, or with
// 500 if v cannot be encoded. The canary chooses only between formats that the client
// names with the same quality; a wildcard, or no Accept header, gets the stable format.
func (s Server) Write(w http.ResponseWriter, r *http.Request, status int, v any) error {
	varyByAccept(w.Header())
	buffer := buffers.Get().(*[]byte)
	body, contentType, err := s.Switch.AppendOneOf(*buffer, s.key(r), v, negotiate(r.Header, s.Switch.Writable())...)
	defer recycle(buffer, body)
	switch {
	case errors.Is(err, rollout.ErrContentType):
		return notAcceptable(s.Switch.Writable()).send(w)
	case err != nil:
		return internal("the response could not be encoded", err).send(w)
	}
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, err = w.Write(body)
	return err
}
