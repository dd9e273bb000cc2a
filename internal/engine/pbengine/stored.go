package pbengine

import (
	"reflect"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// Version 1 of yard's messages has two kinds of generated value as their JSON, in a message with the field json_text:
// a proto2 enum, and the types of structpb. No other library reads that, so yard does not write it. This file reads what is stored.

// holdsStoredEnum reports whether the length-delimited value at i is the JSON of the enum f.
// A list that is declared as packed is always read as such, since its bytes could be either.
func (d *decoder) holdsStoredEnum(f *field, i, end int) bool {
	if f.asJSON == nil || f.packed && !f.writesUnpacked {
		return false
	}
	from, to := pbwire.ReadLength(d.data[:end], i)
	if from < 0 || from == to || !holdsOnlyJSON(d.data[from:to]) {
		return false
	}
	textFrom, _ := pbwire.ReadLength(d.data[:to], from+1)
	text := d.data[textFrom:to]
	return jsonwire.IsNumber(string(text)) || len(text) > 0 && text[0] == '"'
}

// readsStored reports whether t is a type of structpb that is to be read from its JSON.
func (c *layout) readsStored(t *typeinfo.Type) bool {
	return c.numbering == asStored && t.Go.PkgPath() == "google.golang.org/protobuf/types/known/structpb"
}

// unmarshalStored decodes into a type that is refused, if it is refused only for the types of structpb
// and data has those as their JSON. Otherwise it returns the refusal.
func (x *Engine) unmarshalStored(data []byte, v any, refusal *fault.Error) error {
	stored := *x
	stored.numbering = asStored
	// An unknown field may be part of what protobuf-go has written.
	stored.options.DisallowUnknownFields = true
	stored.options.Validate = nil
	target := reflect.ValueOf(v).Elem()
	decoded := reflect.New(target.Type()) // A refusal leaves the target as it was.
	if len(data) == 0 || stored.Unmarshal(data, decoded.Interface()) != nil {
		return refusal
	}
	target.Set(decoded.Elem())
	return engine.Validate(pbwire.Format, &x.options, v)
}
