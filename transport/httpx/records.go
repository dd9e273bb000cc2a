package httpx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"reflect"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/engine/stream"
	"github.com/marshalyard/yard/rollout"
)

// ErrBrokenStream is the class of the error that ends a stream before its last record is known to have come.
var ErrBrokenStream = errors.New("httpx: the stream is broken")

// Records sends a request as Client.Do does, and yields the answer's records as they arrive, in constant
// memory. It reads everything that Stream writes. The request is sent when the loop starts, and leaving the loop ends it.
//
//	for order, err := range httpx.Records[Order](client, request, key, nil) {
//		if err != nil {
//			return err
//		}
//		use(order)
//	}
//
// A loop that ends with no error has had the whole stream. If the stream breaks, the last error is
// ErrBrokenStream. After the error for a record that does not fit the type, the loop may go on to the next.
func Records[Record any](c *Client, request *http.Request, key string, in any) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		var zero Record
		err := c.receive(request, key, in, func(records *recordReader) {
			for !records.ended {
				var record Record
				err := records.next(reflect.ValueOf(&record).Elem())
				if err == io.EOF { //nolint:errorlint // An error that wraps io.EOF is a failure.
					return
				}
				if err != nil {
					record = zero
				}
				if !yield(record, err) {
					return
				}
			}
		})
		if err != nil {
			yield(zero, err)
		}
	}
}

// receive asks for a stream, and calls use with its records unless that fails or the answer has no content.
func (c *Client) receive(request *http.Request, key string, in any, use func(*recordReader)) error {
	response, err := c.exchange(request, key, in, streamTypes(c.Switch.Writable()))
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // It has been read, or is given up.
	if hasNoContent(request, response) {
		return nil
	}
	content, err := c.contentOf(response)
	if err != nil {
		return err
	}
	body, release, err := plainBody(response, response.Body)
	if err != nil {
		return err
	}
	defer release()
	records, err := c.newRecordReader(key, content, body)
	if err != nil {
		return err
	}
	use(records)
	return nil
}

// takesRecords reports whether out points at a slice, or at an any, which can hold one.
func takesRecords(out any) bool {
	pointer := reflect.ValueOf(out)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return false
	}
	target := pointer.Type().Elem()
	return target.Kind() == reflect.Slice || target == reflect.TypeFor[any]()
}

// collect decodes all the records of a body into the slice that out points at.
func (c *Client) collect(key string, content content, body []byte, out any) error {
	if !takesRecords(out) {
		return fmt.Errorf("httpx: %w: the answer is a stream of records, which a %T cannot hold: pass a pointer to a slice, or use Records", codec.ErrType, out)
	}
	records, err := c.newRecordReader(key, content, bytes.NewReader(body))
	if err != nil {
		return err
	}
	target := reflect.ValueOf(out).Elem()
	target.SetZero()
	sliceType := target.Type()
	if sliceType.Kind() != reflect.Slice {
		sliceType = reflect.TypeFor[[]any]()
	}
	all := reflect.MakeSlice(sliceType, 0, 0)
	for {
		record := reflect.New(sliceType.Elem()).Elem()
		err := records.next(record)
		if err == io.EOF { //nolint:errorlint // An error that wraps io.EOF is a failure.
			target.Set(all)
			return nil
		}
		if err != nil {
			return err
		}
		all = reflect.Append(all, record)
	}
}

// A recordReader decodes a body's records through a switch.
type recordReader struct {
	content
	codecs      *rollout.Switch
	key, format string
	decoder     *stream.Decoder
	count       int
	ended       bool // It says that no record can follow.
}

func (c *Client) newRecordReader(key string, content content, body io.Reader) (*recordReader, error) {
	if content.framing.splitter == nil {
		return nil, fmt.Errorf(`httpx: %w "%s": it is not that of a stream of records`, rollout.ErrContentType, display.Excerpt(content.contentType))
	}
	r := &recordReader{content: content, codecs: c.Switch, key: key, format: mediatype.Among(c.Switch.Readable(), content.framing.format)}
	r.decoder = stream.NewDecoder(body, content.framing.splitter(), r, codec.Limits{MaxSize: int(c.limit())})
	return r, nil
}

// next decodes a record into target, which must be settable and zero. It returns io.EOF after the last record of a complete stream.
func (r *recordReader) next(target reflect.Value) error {
	err := r.decoder.Decode(target.Addr().Interface())
	atEnd := err == io.EOF //nolint:errorlint // An error that wraps io.EOF is a failure.
	r.ended = atEnd || r.decoder.Err() != nil
	switch {
	case atEnd && !r.endIsMarked && r.framing.suffix == "":
		return fmt.Errorf("%w, or may be: it ends with its connection after %d records; ask for an array, or use HTTP/1.1", ErrBrokenStream, r.count)
	case atEnd:
		return io.EOF
	case r.ended:
		return fmt.Errorf("%w after %d records: %w", ErrBrokenStream, r.count, err)
	}
	r.count++
	return err
}

// Unmarshal implements stream.Unmarshaler.
func (r *recordReader) Unmarshal(record []byte, v any) error {
	if err := r.checkText(record); err != nil {
		return err
	}
	// Some codecs take only a pointer to a message, and not a pointer to that pointer.
	target := reflect.ValueOf(v).Elem()
	if target.Kind() == reflect.Pointer {
		if r.isNull(record) {
			return nil
		}
		target.Set(reflect.New(target.Type().Elem()))
		v = target.Interface()
	}
	// The decoder reuses its memory, and a third-party codec's result may point into what it is given.
	err := r.codecs.Unmarshal(r.key, r.format, bytes.Clone(record), v)
	_, getsPlace := err.(*codec.Error) //nolint:errorlint // The decoder adds the place only to this, unwrapped.
	if err == nil || getsPlace {
		return err
	}
	return fmt.Errorf("httpx: record %d: %w", r.count+1, err) // This also keeps a codec's io.EOF from passing for the end.
}

// isNull reports whether a record is its format's word for no value.
func (r *recordReader) isNull(record []byte) bool {
	switch r.framing.format {
	case mediatype.JSON:
		return string(bytes.Trim(record, " \t\r\n")) == "null"
	case mediatype.CBOR:
		return string(record) == "\xf6" || string(record) == "\xf7"
	case mediatype.MsgPack:
		return string(record) == "\xc0"
	}
	return false
}
