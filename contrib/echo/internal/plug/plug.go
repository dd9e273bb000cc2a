// Package plug has what the serializers for Echo 4 and Echo 5 share.
package plug

import (
	"fmt"
	"io"

	"github.com/marshalyard/yard/transport/jsonx"
)

// Write writes v and a newline in one Write, as encoding/json's Encoder does. An empty indent means none.
func Write(library jsonx.Library, w io.Writer, v any, indent string) error {
	if indent == "" {
		return library.NewEncoder(w).Encode(v)
	}
	data, err := library.MarshalIndent(v, "", indent)
	if err != nil {
		return err
	}
	_, err = w.Write(append(data, '\n'))
	return err
}

// CannotCapture returns the error for a serializer that is neither Echo's nor yard's.
func CannotCapture(serializer any) error {
	return fmt.Errorf("echo: cannot see the messages inside %T: "+
		"have it call Marshal and Unmarshal on a recorded codec, such as recorder.Wrap(goccy.Codec())", serializer)
}
