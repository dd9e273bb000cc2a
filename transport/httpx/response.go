package httpx

import (
	"cmp"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"unicode/utf8"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/rollout"
	"github.com/marshalyard/yard/transport"
)

// A content is what a response's header says of its body.
type content struct {
	contentType string
	// framing is how the body would hold records. It has no splitter if the body cannot.
	framing framing
	// isSequence says that the body is records one after another, and not one value such as an array.
	isSequence bool
	// otherCharset says that the body is text, and is labelled with a charset other than UTF-8.
	otherCharset bool
	// endIsMarked says that HTTP or the compression tells the end of the body from a lost connection.
	endIsMarked bool
}

// contentOf reads a response's header. It must come before plainBody, which changes that.
func (c *Client) contentOf(response *http.Response) (content, error) {
	contentType := response.Header.Get("Content-Type")
	_, parameters, _ := mime.ParseMediaType(contentType) // The name can be of use even if the parameters are malformed.
	format := mediatype.Format(contentType)
	if !isKnownProtobuf(mediatype.Bare(contentType), parameters) {
		return content{}, fmt.Errorf(`httpx: %w "%s": its encoding or version is unknown`, rollout.ErrContentType, display.Excerpt(contentType))
	}
	coding, _ := responseCoding(response)
	endsWithConnection := response.ProtoMajor == 1 && response.Close && response.ContentLength < 0 && len(response.TransferEncoding) == 0
	found := content{
		contentType: contentType,
		framing:     framingNamed(format),
		endIsMarked: !endsWithConnection || response.Uncompressed || coding != transport.None,
	}
	switch {
	case isDelimited(format, parameters):
		found.framing, found.isSequence = framingNamed(delimitedProtobuf), true
	case format == mediatype.MsgPack:
		found.isSequence = response.Header.Get(sequenceHeader) == "true"
	case found.framing.splitter != nil && found.framing.suffix == "":
		// A codec of the user's may read such a body whole.
		found.isSequence = !mediatype.Includes(c.Switch.Readable(), format)
	}
	found.otherCharset = !isUTF8(cmp.Or(found.framing.format, format), parameters)
	return found, nil
}

// responseCoding is codingOf for a response. Some servers put a charset, or a word for no coding, in the header of a plain body.
func responseCoding(response *http.Response) (coding transport.Compression, known bool) {
	coding, known = codingOf(response.Header)
	if slices.Contains([]transport.Compression{"utf-8", "utf8", "none", "binary"}, coding) {
		return transport.None, true
	}
	return coding, known
}

// checkText refuses text in another charset, which a lenient codec would change. If the text
// is valid UTF-8, the label is taken to be wrong, since JSON has no other charset (RFC 8259).
func (c content) checkText(text []byte) error {
	if c.otherCharset && !utf8.Valid(text) {
		return fmt.Errorf(`httpx: %w "%s": the text must be in UTF-8`, rollout.ErrContentType, display.Excerpt(c.contentType))
	}
	return nil
}

func (c *Client) limit() int64 { return min(cmp.Or(c.MaxBody, codec.DefaultRecordSize), codec.MaxSize) }

// A boundedReader fails once it has given more than limit bytes.
type boundedReader struct {
	from        io.Reader
	read, limit int64
}

func (r *boundedReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	r.read += int64(n)
	if r.read > r.limit {
		return 0, fmt.Errorf("httpx: the response is %w: the limit is %s; raise Client.MaxBody", codec.ErrTooLarge, display.Size(r.limit))
	}
	return n, err
}

func (c *Client) readAll(from io.Reader) ([]byte, error) {
	return io.ReadAll(&boundedReader{from: from, limit: c.limit()})
}

// readBody returns the whole of a response's body, decompressed.
func (c *Client) readBody(response *http.Response) ([]byte, error) {
	plain, release, err := plainBody(response, &boundedReader{from: response.Body, limit: c.limit()})
	if err != nil {
		return nil, err
	}
	defer release()
	return c.readAll(plain)
}

// plainBody undoes the coding of a response whose bytes come from body, and makes
// the response say so, as it does when net/http decompresses.
func plainBody(response *http.Response, body io.Reader) (_ io.Reader, release func(), _ error) {
	coding, known := responseCoding(response)
	if !known {
		return nil, nil, fmt.Errorf(`httpx: the response's Content-Encoding is "%s": only %s can be read`, display.Excerpt(string(coding)), readableCodings)
	}
	if coding == transport.None {
		return body, func() {}, nil
	}
	response.Header.Del("Content-Encoding")
	response.Header.Del("Content-Length")
	response.ContentLength, response.Uncompressed = -1, true
	plain := decompress(body, coding)
	return plain, plain.release, nil
}

// failure returns nil for a success. Otherwise it reads and closes the body, and returns a *Problem.
func (c *Client) failure(request *http.Request, response *http.Response) error {
	if response.StatusCode/100 == 2 {
		return nil
	}
	defer response.Body.Close() //nolint:errcheck // It has been read, or is given up.
	if response.Body == http.NoBody || hasNoContent(request, response) {
		return problemOf(response, nil)
	}
	body, err := c.readBody(response)
	if err != nil {
		return &Problem{Status: response.StatusCode, Title: http.StatusText(response.StatusCode), Detail: err.Error(), cause: err}
	}
	return problemOf(response, body)
}

// decode decodes a whole body into what out points at.
func (c *Client) decode(key string, content content, body []byte, out any) error {
	// A MessagePack stream of one record is also that record.
	mayBeOneValue := content.framing.format == mediatype.MsgPack && !takesRecords(out)
	if content.isSequence && !mayBeOneValue {
		return c.collect(key, content, body, out)
	}
	if err := content.checkText(body); err != nil {
		return err
	}
	return c.Switch.Unmarshal(key, mediatype.Among(c.Switch.Readable(), content.contentType), body, out)
}
