package httpx

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/rollout"
	"github.com/marshalyard/yard/transport"
	"github.com/marshalyard/yard/transport/internal/envelope"
)

// A Client sends requests through a switch. It is safe for concurrent use, and must not be copied.
type Client struct {
	Switch *rollout.Switch
	HTTP   *http.Client // If it is nil, http.DefaultClient is used.
	// MaxBody limits a response's size, before and after decompression, and for Records each
	// record's. 0 means codec.DefaultRecordSize.
	MaxBody int64
	// Compression applies to a request's body of 1 KiB or more. Answers in gzip or zstd are read whatever it is.
	Compression transport.Compression
	// Remember is how long a host that refused a format gets only the stable one, and one that
	// refused compression gets none; 0 means 10 minutes.
	Remember time.Duration

	mu      sync.Mutex
	refused map[refusal]time.Time // When each refusal expires.
}

// A refusal is a host, and a format or a coding that it does not read.
type refusal struct{ host, name string }

const mostRefusals = 1024

// Do sends a copy of request with in as its body, and decodes the answer into what out
// points at. Either may be nil. The key is as for rollout.Switch.Marshal.
//
// If the host answers the canary's format with 415, Do sends the request again in the
// stable format, and remembers that. It does likewise for compression. A status outside 2xx
// is a *Problem. The response's body has been read and closed.
//
// If the answer is a stream, out must point at a slice, which gets all the records.
func (c *Client) Do(request *http.Request, key string, in, out any) (*http.Response, error) {
	response, err := c.exchange(request, key, in, c.Switch.Writable())
	if err != nil {
		return response, err
	}
	defer response.Body.Close() //nolint:errcheck // It has been read, or is given up.
	if out == nil || hasNoContent(request, response) {
		_, err = c.readAll(response.Body) // This lets the connection be used again.
		return response, err
	}
	content, err := c.contentOf(response)
	if err != nil {
		return response, err
	}
	body, err := c.readBody(response)
	if err != nil {
		return response, err
	}
	return response, c.decode(key, content, body, out)
}

func hasNoContent(request *http.Request, response *http.Response) bool {
	switch response.StatusCode {
	case http.StatusNoContent, http.StatusResetContent, http.StatusNotModified:
		return true
	}
	return request.Method == http.MethodHead
}

// exchange sends the request, and again if its body is refused. Unless it fails, the
// response is a success, whose body the caller must close.
func (c *Client) exchange(request *http.Request, key string, in any, accept []string) (*http.Response, error) {
	host := request.URL.Host
	formats := c.withoutRefused(host, c.Switch.Writable())
	coding, err := c.codingFor(request)
	if err != nil {
		return nil, err
	}
	var refused []refusal
	for {
		body, err := c.encode(key, in, formats, coding)
		if err != nil {
			return nil, err
		}
		response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(c.prepare(request, body, accept))
		if err != nil {
			return nil, err
		}
		if response.StatusCode != http.StatusUnsupportedMediaType {
			c.remember(refused) // This answer shows that they were the cause.
			return response, c.failure(request, response)
		}

		inCanary := body != nil && mediatype.Format(body.contentType) != mediatype.Format(formats[0])
		compressed := body != nil && body.coding != transport.None
		// A server sends Accept-Encoding with 415 only if the coding is at fault (RFC 9110, section 12.5.3).
		blamesCoding := response.Header.Values("Accept-Encoding") != nil
		problem := c.failure(request, response)
		switch {
		case compressed && (blamesCoding || !inCanary):
			refused = append(refused, refusal{host, string(coding)})
			coding = transport.None
		case inCanary:
			refused = append(refused, refusal{host, mediatype.Format(body.contentType)})
			formats = formats[:1]
		default:
			return response, problem
		}
	}
}

// codingFor returns the coding for a request's body.
func (c *Client) codingFor(request *http.Request) (transport.Compression, error) {
	if c.Compression == transport.None {
		return transport.None, nil
	}
	if compressors[c.Compression] == nil {
		return transport.None, fmt.Errorf(`httpx: Client.Compression is "%s": use one of %s`, display.Excerpt(string(c.Compression)), readableCodings)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Now().Before(c.refused[refusal{request.URL.Host, string(c.Compression)}]) {
		return transport.None, nil
	}
	return c.Compression, nil
}

// A payload is a request's body, ready to send.
type payload struct {
	data        []byte
	contentType string
	coding      transport.Compression
}

// encode returns in as a body in one of the formats, or nil if in is nil.
func (c *Client) encode(key string, in any, formats []string, coding transport.Compression) (*payload, error) {
	if in == nil {
		return nil, nil
	}
	data, contentType, err := c.Switch.AppendOneOf(nil, key, in, formats)
	if err != nil {
		return nil, err
	}
	if coding == transport.None || len(data) < smallestCompressed {
		return &payload{data, contentType, transport.None}, nil
	}
	return &payload{envelope.Compress(nil, data, coding), contentType, coding}, nil
}

// prepare returns a copy of the request with its headers, and with the body unless that is nil.
func (c *Client) prepare(original *http.Request, body *payload, accept []string) *http.Request {
	request := original.Clone(original.Context())
	if request.Header == nil {
		request.Header = http.Header{}
	}
	if request.Header.Get("Accept") == "" {
		request.Header.Set("Accept", strings.Join(accept, ", "))
	}
	if c.asksForCompression(request) {
		request.Header.Set("Accept-Encoding", readableCodings)
	}
	if body == nil {
		return request
	}
	request.Header.Set("Content-Type", body.contentType)
	if body.coding != transport.None {
		request.Header.Set("Content-Encoding", string(body.coding))
	}
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body.data)), nil }
	request.Body, _ = request.GetBody()
	request.ContentLength = int64(len(body.data))
	return request
}

// asksForCompression reports whether to add Accept-Encoding. It does so where net/http would ask for gzip.
// A RoundTripper of the user's may count on the plain body that net/http gives it, so it is left that.
func (c *Client) asksForCompression(request *http.Request) bool {
	if request.Header.Values("Accept-Encoding") != nil || request.Header.Get("Range") != "" || request.Method == http.MethodHead {
		return false
	}
	roundTripper := cmp.Or(c.HTTP, http.DefaultClient).Transport
	if roundTripper == nil {
		roundTripper = http.DefaultTransport
	}
	standard, isStandard := roundTripper.(*http.Transport)
	return isStandard && !standard.DisableCompression
}

// withoutRefused drops the formats that the host has lately refused. It always keeps the first, which is the stable one.
func (c *Client) withoutRefused(host string, formats []string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	usable, now := []string{formats[0]}, time.Now()
	for _, contentType := range formats[1:] {
		if !now.Before(c.refused[refusal{host, mediatype.Format(contentType)}]) {
			usable = append(usable, contentType)
		}
	}
	return usable
}

func (c *Client) remember(refused []refusal) {
	if len(refused) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.refused) >= mostRefusals || c.refused == nil { // Forgetting costs each host only one more 415.
		c.refused = map[refusal]time.Time{}
	}
	for _, r := range refused {
		c.refused[r] = time.Now().Add(cmp.Or(c.Remember, 10*time.Minute))
	}
}
