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

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/rollout"
)

// A Client sends requests through a switch. It is safe for concurrent use, and must not be copied.
type Client struct {
	Switch  *rollout.Switch
	HTTP    *http.Client // If it is nil, http.DefaultClient is used.
	MaxBody int64        // It limits a response's size; 0 means codec.DefaultRecordSize.
	// Remember is how long a host that refused a format gets only the stable one; 0 means 10 minutes.
	Remember time.Duration

	mu      sync.Mutex
	refused map[refusal]time.Time // When each refusal expires.
}

type refusal struct{ host, format string }

const mostRefusals = 1024

// Do sends a copy of request with in as its body, and decodes the answer into what out
// points at. Either may be nil. The key is as for rollout.Switch.Marshal.
//
// If the host answers the canary's format with 415, Do sends the request again in the
// stable format, and remembers that. A status outside 2xx is a *Problem. The response's
// body has been read and closed.
func (c *Client) Do(request *http.Request, key string, in, out any) (*http.Response, error) {
	formats := c.Switch.Writable()
	stable, usable := formats[:1], c.withoutRefused(request.URL.Host, formats)
	response, body, sent, err := c.send(request, key, in, usable)
	bodyRefused := err == nil && in != nil && response.StatusCode == http.StatusUnsupportedMediaType
	if bodyRefused && mediatype.Format(sent) != mediatype.Format(stable[0]) {
		response, body, _, err = c.send(request, key, in, stable)
		if err == nil && response.StatusCode != http.StatusUnsupportedMediaType { // This shows that the format was the cause.
			c.remember(refusal{request.URL.Host, mediatype.Format(sent)})
		}
	}
	switch {
	case err != nil:
		return response, err
	case response.StatusCode/100 != 2:
		return response, problemOf(response, body)
	case out == nil || response.StatusCode == http.StatusNoContent || request.Method == http.MethodHead:
		return response, nil
	}
	return response, c.Switch.Unmarshal(key, response.Header.Get("Content-Type"), body, out)
}

// send makes one request, with in encoded in one of the formats. It returns the response, its body, and the content type that it sent.
func (c *Client) send(original *http.Request, key string, in any, formats []string) (_ *http.Response, body []byte, sent string, err error) {
	request := original.Clone(original.Context())
	if request.Header == nil {
		request.Header = http.Header{}
	}
	if request.Header.Get("Accept") == "" {
		request.Header.Set("Accept", strings.Join(c.Switch.Writable(), ", "))
	}
	if in != nil {
		var data []byte
		if data, sent, err = c.Switch.AppendOneOf(nil, key, in, formats); err != nil {
			return nil, nil, "", err
		}
		request.Header.Set("Content-Type", sent)
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
		request.Body, _ = request.GetBody()
		request.ContentLength = int64(len(data))
	}
	response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(request)
	if err != nil {
		return nil, nil, "", err
	}
	defer response.Body.Close() //nolint:errcheck // It has been read, or is given up.
	limit := min(cmp.Or(c.MaxBody, codec.DefaultRecordSize), codec.MaxSize)
	body, err = io.ReadAll(io.LimitReader(response.Body, limit+1))
	if int64(len(body)) > limit {
		err = fmt.Errorf("httpx: the response is %w: the limit is %s; raise Client.MaxBody", codec.ErrTooLarge, display.Size(limit))
	}
	return response, body, sent, err
}

func problemOf(response *http.Response, body []byte) *Problem {
	var p Problem
	parsed := false
	if mediatype.Bare(response.Header.Get("Content-Type")) == problemType {
		parsed = json.Unmarshal(body, &p) == nil
	}
	if !parsed {
		p = Problem{Detail: display.Excerpt(string(bytes.TrimSpace(body)))}
	}
	p.Status, p.Title = response.StatusCode, http.StatusText(response.StatusCode)
	return &p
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

func (c *Client) remember(r refusal) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.refused) >= mostRefusals || c.refused == nil { // Forgetting costs each host only one more 415.
		c.refused = map[refusal]time.Time{}
	}
	c.refused[r] = time.Now().Add(cmp.Or(c.Remember, 10*time.Minute))
}
