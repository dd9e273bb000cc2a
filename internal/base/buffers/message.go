package buffers

import (
	"bytes"
	"io"
)

// WriteMessage encodes v with an Append function, and writes the result in one call. It writes nothing if encoding fails.
func WriteMessage(dst io.Writer, v any, appendTo func(dst []byte, v any) ([]byte, error)) error {
	out := GetOutput()
	message, err := appendTo(out.Empty, v)
	if err == nil {
		_, err = dst.Write(message)
	}
	out.Release(message)
	return err
}

// ReadMessage reads src to its end, and decodes that into v with a function that keeps none of its input.
func ReadMessage(src io.Reader, v any, unmarshal func(data []byte, v any) error) error {
	if whole, ok := src.(*bytes.Buffer); ok {
		return unmarshal(whole.Next(whole.Len()), v)
	}
	out := GetOutput()
	message := bytes.NewBuffer(out.Empty)
	_, err := message.ReadFrom(src)
	if err == nil {
		err = unmarshal(message.Bytes(), v)
	}
	out.Release(message.Bytes())
	return err
}
