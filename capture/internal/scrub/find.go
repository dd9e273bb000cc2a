package scrub

import (
	"reflect"
	"slices"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/guard"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// An identity is what the occurrences of one secret share.
type identity struct {
	text    string // It has no escapes.
	isBytes bool
}

// A secret is a string or a byte string, with every place that has it. A key and a value with the
// same text are one secret, since the value may refer to the key.
type secret struct {
	identity
	spans []span
	isKey bool
	// owners are the structs in which the secret is the name of an unknown field.
	owners      []reflect.Type
	replacement string
}

// A span is the contents of one string, without its quotes or its length.
type span struct {
	start, end int
	isJSON     bool
	// field is the name of the nearest field that holds the string.
	field string
}

// A finder collects the secrets of a message.
type finder struct {
	data       []byte
	secrets    []*secret
	byIdentity map[identity]*secret
	constants  constants
	strings    int // It counts those met so far. Past maxStrings none is recorded.
	// message is set if the JSON is Protobuf's mapping of it. path then leads to the value at hand.
	message any
	path    []string
}

func (f *finder) find(format string, t reflect.Type) error {
	if !Knows(format) || guard.Scan(mediatype.Syntax(format), f.data, fault.MaxDepth) != nil {
		return errMalformed
	}
	var err error
	switch format {
	case mediatype.CBOR:
		_, err = f.binary(binwire.CBOR, 0, place{goType: t})
	case mediatype.MsgPack:
		_, err = f.binary(binwire.MsgPack, 0, place{goType: t})
	case mediatype.Protobuf:
		_, err = f.protobuf(0, len(f.data), rootSchema(t), 0)
	case mediatype.ProtoJSON:
		f.message = emptyMessage(t)
		fallthrough
	default:
		_, err = f.json(0, place{goType: t})
	}
	if f.strings > maxStrings {
		return errTooMany
	}
	return err
}

// add records a string, and returns its secret. It returns nil for one that is empty, a known constant, or past the limit.
func (f *finder) add(id identity, at span) *secret {
	if id.text == "" || f.constants.has(constant{field: at.field, text: id.text}) {
		return nil
	}
	f.strings++
	if f.strings > maxStrings {
		return nil
	}
	found := f.byIdentity[id]
	if found == nil {
		found = &secret{identity: id}
		f.byIdentity[id] = found
		f.secrets = append(f.secrets, found)
	}
	found.spans = append(found.spans, at)
	return found
}

// addKey records the name of an unknown field of owner, or the key of a map if owner is nil.
func (f *finder) addKey(id identity, at span, owner reflect.Type) {
	found := f.add(id, at)
	if found == nil {
		return
	}
	found.isKey = true
	if owner != nil && !slices.Contains(found.owners, owner) {
		found.owners = append(found.owners, owner)
	}
}
