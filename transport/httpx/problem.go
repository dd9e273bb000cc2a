package httpx

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

// A Problem is an answer that is not a success. A server sends it as
// application/problem+json (RFC 9457), and a client returns it as its error.
type Problem struct {
	// Type is a URI reference that names the kind of problem. If it is empty, the status says all.
	Type   string `json:"type,omitempty"`
	Status int    `json:"status"`
	Title  string `json:"title"`
	Detail string `json:"detail,omitempty"`
	// Instance is a URI reference that names this occurrence of the problem.
	Instance string `json:"instance,omitempty"`
	// Accepted lists the content types that the server would take, or for 406, could give.
	Accepted []string `json:"accepted,omitempty"`
	// MaxBytes is the largest body that the server takes, with 413.
	MaxBytes int64 `json:"max_bytes,omitempty"`
	// Extensions holds the document's other members, each as its JSON. Send puts them beside the rest again.
	Extensions map[string]json.RawMessage `json:"extensions,omitempty"`

	cause error
}

const problemType = "application/problem+json"

func (p *Problem) Error() string {
	text := strings.TrimSuffix(fmt.Sprintf("%d %s: %s", p.Status, display.Printable(p.Title), p.Detail), ": ")
	if p.cause != nil && p.Status == http.StatusInternalServerError {
		text += ": " + p.cause.Error()
	}
	return text
}

// Unwrap returns the codec's or the connection's error. On a client there is one only if the answer's body could not be read.
func (p *Problem) Unwrap() error { return p.cause }

// Send answers with the problem, which may be a handler's own or one that a Client returned. An empty Title
// becomes the status's text. It fails, having answered 500, if Status is not from 300 to 599 or an extension is not JSON.
func (p *Problem) Send(w http.ResponseWriter) error {
	if p.Status < 300 || p.Status > 599 {
		return internal("the problem could not be sent", fmt.Errorf("httpx: %d is not a status for a problem", p.Status)).send(w)
	}
	body, err := p.document()
	if err != nil {
		return internal("the problem could not be sent", err).send(w)
	}
	return p.write(w, body)
}

// send answers with one of this package's own problems, and returns it.
func (p *Problem) send(w http.ResponseWriter) error {
	p.Title = http.StatusText(p.Status)
	body, _ := p.document() // It has only numbers and strings, so this cannot fail.
	_ = p.write(w, body)    // The problem matters more to the caller than a failed write.
	return p
}

// document returns the problem as JSON, with its extensions as members.
func (p *Problem) document() ([]byte, error) {
	fields := *p
	fields.Title = cmp.Or(p.Title, http.StatusText(p.Status))
	fields.Extensions = nil
	body, err := json.Marshal(&fields)
	if err != nil || len(p.Extensions) == 0 {
		return body, err
	}
	members := maps.Clone(p.Extensions)
	if err := json.Unmarshal(body, &members); err != nil { // A field replaces an extension of the same name.
		return nil, err
	}
	return json.Marshal(members)
}

func (p *Problem) write(w http.ResponseWriter, body []byte) error {
	h := w.Header()
	h.Set("Content-Type", problemType)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Del("Content-Length")
	if p.Status == http.StatusUnsupportedMediaType && len(p.Accepted) > 0 {
		h.Set("Accept", strings.Join(p.Accepted, ", "))
	}
	w.WriteHeader(p.Status)
	_, err := w.Write(append(body, '\n'))
	return err
}

// problemOf returns the error for a response that is not a success. Its status is the response's,
// since the document's is only advisory.
func problemOf(response *http.Response, body []byte) *Problem {
	p := &Problem{Status: response.StatusCode}
	var members map[string]json.RawMessage
	isDocument := mediatype.Bare(response.Header.Get("Content-Type")) == problemType && json.Unmarshal(body, &members) == nil
	if isDocument {
		take(members, "type", &p.Type)
		take(members, "status", new(int))
		take(members, "title", &p.Title)
		take(members, "detail", &p.Detail)
		if p.Detail == "" {
			take(members, "Detail", &p.Detail) // Some servers name their members as their language names fields.
		}
		take(members, "instance", &p.Instance)
		take(members, "accepted", &p.Accepted)
		take(members, "max_bytes", &p.MaxBytes)
		if len(members) > 0 {
			p.Extensions = members
		}
	} else {
		p.Detail = display.Excerpt(string(bytes.TrimSpace(body)))
	}
	p.Title = cmp.Or(p.Title, http.StatusText(p.Status))
	return p
}

// take moves a member to its field. One of another type stays among the extensions,
// and does not spoil the rest of the document (RFC 9457, section 3.1).
func take[T any](members map[string]json.RawMessage, name string, field *T) {
	var value T
	if json.Unmarshal(members[name], &value) == nil {
		*field = value
		delete(members, name)
	}
}

// internal returns a 500. The cause is kept from the client, since it may quote the server's data.
func internal(detail string, cause error) *Problem {
	return &Problem{Status: http.StatusInternalServerError, Detail: detail, cause: cause}
}

func notAcceptable(offers []string) *Problem {
	return &Problem{Status: http.StatusNotAcceptable, Detail: "the Accept header allows none of " + strings.Join(offers, ", "), Accepted: offers}
}
