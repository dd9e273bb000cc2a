package httpx

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/marshalyard/yard/codec/json"
)

// A Problem is an answer that is not a success. A server sends it as
// application/problem+json (RFC 9457), and a client returns it as its error.
type Problem struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Detail string `json:"detail,omitempty"`
	// Accepted lists the content types that the server would take, or for 406, could give.
	Accepted []string `json:"accepted,omitempty"`
	// MaxBytes is the largest body that the server takes, with 413.
	MaxBytes int64 `json:"max_bytes,omitempty"`

	cause error
}

const problemType = "application/problem+json"

func (p *Problem) Error() string {
	text := strings.TrimSuffix(fmt.Sprintf("%d %s: %s", p.Status, p.Title, p.Detail), ": ")
	if p.cause != nil && p.Status == http.StatusInternalServerError {
		text += ": " + p.cause.Error()
	}
	return text
}

// Unwrap returns the codec's or the connection's error, on the server.
func (p *Problem) Unwrap() error { return p.cause }

// send answers with the problem, and returns it.
func (p *Problem) send(w http.ResponseWriter) error {
	p.Title = http.StatusText(p.Status)
	body, _ := json.Marshal(p) // It has only numbers and strings, so this cannot fail.
	h := w.Header()
	h.Set("Content-Type", problemType)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Del("Content-Length")
	if p.Status == http.StatusUnsupportedMediaType {
		h.Set("Accept", strings.Join(p.Accepted, ", "))
	}
	w.WriteHeader(p.Status)
	_, _ = w.Write(append(body, '\n')) // The problem matters more to the caller than a failed write.
	return p
}

// internal returns a 500. The cause is kept from the client, since it may quote the server's data.
func internal(detail string, cause error) *Problem {
	return &Problem{Status: http.StatusInternalServerError, Detail: detail, cause: cause}
}

func notAcceptable(offers []string) *Problem {
	return &Problem{Status: http.StatusNotAcceptable, Detail: "the Accept header allows none of " + strings.Join(offers, ", "), Accepted: offers}
}
