// Package easyjson is github.com/mailru/easyjson as a codec.Codec, for types that
// have its generated methods.
package easyjson

import (
	"io"
	"reflect"
	"sync"

	library "github.com/mailru/easyjson"
	"github.com/mailru/easyjson/jwriter"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

const name = "easyjson"

var shared = &adapterutil.Codec{
	ID: name, MediaType: mediatype.JSON,
	MarshalFunc: func(v any) ([]byte, error) {
		m, err := adapterutil.Generated[library.Marshaler](v, name)
		if err != nil {
			return nil, err
		}
		return library.Marshal(m)
	},
	AppendFunc: onto,
	UnmarshalFunc: func(data []byte, v any) error {
		u, err := adapterutil.Generated[library.Unmarshaler](v, name)
		if err != nil {
			return err
		}
		return library.Unmarshal(data, u)
	},
	Streams: adapterutil.Streams{Encode: write, Decode: read},
}

// Codec returns the codec named "easyjson".
func Codec() codec.Codec { return shared }

func write(w io.Writer, v any) error {
	m, err := adapterutil.Generated[library.Marshaler](v, name)
	if err != nil {
		return err
	}
	if isNil(m) {
		_, err := io.WriteString(w, "null")
		return err
	}
	// These are the steps of the library's MarshalToWriter, which does not return a marshaler's error.
	var writer jwriter.Writer
	m.MarshalEasyJSON(&writer)
	if writer.Error != nil {
		return writer.Error
	}
	_, err = writer.DumpTo(w)
	return err
}

func read(r io.Reader, v any) error {
	u, err := adapterutil.Generated[library.Unmarshaler](v, name)
	if err != nil {
		return err
	}
	return library.UnmarshalFromReader(r, u)
}

// isNil reports whether m is a nil pointer, on which a generated method would panic. The library writes null for one.
func isNil(m library.Marshaler) bool {
	value := reflect.ValueOf(m)
	return value.Kind() == reflect.Pointer && value.IsNil()
}

var writers = sync.Pool{New: func() any { return new(jwriter.Writer) }}

// onto appends v's encoding to dst. The library must not write into dst itself, since it puts
// a buffer that fills up into its own pool.
func onto(dst []byte, v any) ([]byte, error) {
	m, err := adapterutil.Generated[library.Marshaler](v, name)
	if err != nil {
		return nil, err
	}
	if isNil(m) {
		return append(dst, "null"...), nil
	}
	w := writers.Get().(*jwriter.Writer)
	m.MarshalEasyJSON(w)
	data, err := w.BuildBytes()
	if err != nil {
		return nil, err
	}
	dst = append(dst, data...)
	w.Buffer.Buf = data[:0]
	writers.Put(w)
	return dst, nil
}
