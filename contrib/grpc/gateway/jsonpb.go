// Package gateway gives grpc-gateway a faster marshaler for JSON.
//
//	mux := runtime.NewServeMux(runtime.WithMarshalerOption(runtime.MIMEWildcard, gateway.Default()))
//
// If you pass a runtime.JSONPb today, pass this package's JSONPb, with the same options from compat/protojson.
package gateway

import (
	"bytes"
	"errors"
	"io"
	"reflect"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	stockjson "google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/marshalyard/yard/compat/json"
	"github.com/marshalyard/yard/compat/protojson"
)

// Default returns the equivalent of grpc-gateway's default marshaler. It writes unpopulated
// fields, discards unknown ones, and sends a google.api.HttpBody as the body itself.
func Default() runtime.Marshaler {
	return &runtime.HTTPBodyMarshaler{Marshaler: &JSONPb{
		MarshalOptions:   protojson.MarshalOptions{EmitUnpopulated: true},
		UnmarshalOptions: protojson.UnmarshalOptions{DiscardUnknown: true},
	}}
}

// JSONPb is runtime.JSONPb on compat/protojson: it writes the same JSON values, reads the same values, and refuses
// the same input. It is safe for concurrent use while its options do not change.
//
// It does the work itself for a message, a list of messages and the chunks of a stream. A body that is
// one field of another kind, such as a string, an enum or a map, goes to runtime.JSONPb.
type JSONPb struct {
	protojson.MarshalOptions
	protojson.UnmarshalOptions
}

// ContentType returns "application/json".
func (*JSONPb) ContentType(any) string { return "application/json" }

// Delimiter returns the newline that follows each chunk of a stream.
func (*JSONPb) Delimiter() []byte { return []byte("\n") }

// Marshal returns the JSON of a message, or of one of a message's fields.
func (j *JSONPb) Marshal(v any) ([]byte, error) {
	switch v := v.(type) {
	case proto.Message:
		return j.MarshalOptions.Marshal(v)
	case map[string]any:
		return j.marshalChunk(v)
	}
	if list := reflect.ValueOf(v); list.Kind() == reflect.Slice && list.Len() > 0 && isMessage(list.Type().Elem()) {
		return j.marshalList(list)
	}
	return j.stock().Marshal(v)
}

// marshalChunk writes the map in which the gateway wraps each message of a stream.
func (j *JSONPb) marshalChunk(chunk map[string]any) ([]byte, error) {
	members := make(map[string]json.RawMessage, len(chunk))
	for name, value := range chunk {
		var err error
		if members[name], err = j.Marshal(value); err != nil {
			return nil, err
		}
	}
	data, err := json.Marshal(members)
	if err != nil {
		return nil, err
	}
	return j.indented(data)
}

// marshalList writes a slice of messages that is not empty.
func (j *JSONPb) marshalList(list reflect.Value) ([]byte, error) {
	data := []byte{'['}
	for i := range list.Len() {
		if i > 0 {
			data = append(data, ',')
		}
		message, _ := reflect.TypeAssert[proto.Message](list.Index(i))
		var err error
		if data, err = j.MarshalAppend(data, message); err != nil {
			return nil, err
		}
	}
	return j.indented(append(data, ']'))
}

func (j *JSONPb) indented(data []byte) ([]byte, error) {
	if j.Indent == "" {
		return data, nil
	}
	var out bytes.Buffer
	if err := json.Indent(&out, data, "", j.Indent); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// NewEncoder returns an encoder that writes each value and then a newline.
func (j *JSONPb) NewEncoder(w io.Writer) runtime.Encoder {
	return runtime.EncoderFunc(func(v any) error {
		data, err := j.Marshal(v)
		if err != nil {
			return err
		}
		_, err = w.Write(append(data, '\n'))
		return err
	})
}

// Unmarshal decodes the first value in data into a message, or into a pointer to one of a message's fields.
// Like runtime.JSONPb, it does not look at what follows that value.
func (j *JSONPb) Unmarshal(data []byte, v any) error {
	return j.NewDecoder(bytes.NewReader(data)).Decode(v)
}

// NewDecoder returns a decoder that reads one value for each call, and returns io.EOF after the last.
func (j *JSONPb) NewDecoder(r io.Reader) runtime.Decoder {
	values := json.NewDecoder(r)
	return runtime.DecoderFunc(func(v any) error {
		message, hasMessage := targetOf(v)
		var data json.RawMessage
		err := values.Decode(&data)
		switch {
		case errors.Is(err, io.EOF) && !hasMessage:
			// runtime.JSONPb also gives a map or an optional field its empty value when there is no body.
			return j.stock().Unmarshal(nil, v)
		case err != nil:
			return err
		case hasMessage:
			return j.UnmarshalOptions.Unmarshal(data, message)
		}
		if list := reflect.ValueOf(v); isPointerToList(list) && data[0] == '[' {
			return j.unmarshalList(data, list.Elem())
		}
		return j.stock().Unmarshal(data, v)
	})
}

// unmarshalList replaces a slice of messages with those of a JSON array.
func (j *JSONPb) unmarshalList(data []byte, list reflect.Value) error {
	var elements []json.RawMessage
	if err := json.Unmarshal(data, &elements); err != nil {
		return err
	}
	messages := reflect.MakeSlice(list.Type(), len(elements), len(elements))
	for i, element := range elements {
		message, _ := targetOf(messages.Index(i).Addr().Interface())
		if err := j.UnmarshalOptions.Unmarshal(element, message); err != nil {
			return err
		}
	}
	list.Set(messages)
	return nil
}

// targetOf returns the message to decode into, if v is one or points at a field that holds one. It fills such a field if
// that is nil. That happens even if the body turns out to be empty, so that the service gets what runtime.JSONPb gives it.
func targetOf(v any) (proto.Message, bool) {
	if message, ok := v.(proto.Message); ok {
		return message, true
	}
	field := pointee(reflect.ValueOf(v))
	if !field.IsValid() || !isMessage(field.Type()) {
		return nil, false
	}
	if field.IsNil() {
		field.Set(reflect.New(field.Type().Elem()))
	}
	return reflect.TypeAssert[proto.Message](field)
}

// pointee returns what v points at, or the zero Value if v is no pointer or is nil.
func pointee(v reflect.Value) reflect.Value {
	if v.Kind() != reflect.Pointer {
		return reflect.Value{}
	}
	return v.Elem()
}

func isPointerToList(v reflect.Value) bool {
	list := pointee(v)
	return list.Kind() == reflect.Slice && isMessage(list.Type().Elem())
}

func isMessage(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && t.Implements(reflect.TypeFor[proto.Message]())
}

// stock returns grpc-gateway's marshaler with the same options.
func (j *JSONPb) stock() *runtime.JSONPb {
	m, u := j.MarshalOptions, j.UnmarshalOptions
	return &runtime.JSONPb{
		MarshalOptions: stockjson.MarshalOptions{
			Multiline:         m.Multiline,
			Indent:            m.Indent,
			AllowPartial:      m.AllowPartial,
			UseProtoNames:     m.UseProtoNames,
			UseEnumNumbers:    m.UseEnumNumbers,
			EmitUnpopulated:   m.EmitUnpopulated,
			EmitDefaultValues: m.EmitDefaultValues,
			Resolver:          m.Resolver,
		},
		UnmarshalOptions: stockjson.UnmarshalOptions{
			AllowPartial:   u.AllowPartial,
			DiscardUnknown: u.DiscardUnknown,
			Resolver:       u.Resolver,
			RecursionLimit: u.RecursionLimit,
		},
	}
}
