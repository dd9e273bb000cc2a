package edgecases

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// A format is a media type.
type format string

const (
	jsonText format = mediatype.JSON
	cbor     format = mediatype.CBOR
	msgpack  format = mediatype.MsgPack
	protobuf format = mediatype.Protobuf
	gob      format = "application/x-gob"
)

// keyed lists the formats in which a field travels under its name.
var keyed = []format{jsonText, cbor, msgpack}

func (f format) String() string {
	return map[format]string{jsonText: "JSON", cbor: "CBOR", msgpack: "MessagePack", protobuf: "Protobuf", gob: "gob"}[f]
}

func (f format) binary() binwire.Format {
	return map[format]binwire.Format{cbor: binwire.CBOR, msgpack: binwire.MsgPack}[f]
}

// A value is input for a decoder, spelled in each format that can express it. It need not be well formed.
type value struct {
	what     string // what names the value in the message "CBOR has no ...", for a format that lacks it.
	spelled  map[format][]byte
	wireType protowire.Type
	native   any // native is the Go value, which gob's own encoder spells.
}

func integer(n int64) value {
	return value{native: n, wireType: protowire.VarintType, spelled: map[format][]byte{
		jsonText: strconv.AppendInt(nil, n, 10),
		cbor:     binwire.CBOR.AppendInt(nil, n),
		msgpack:  binwire.MsgPack.AppendInt(nil, n),
		protobuf: protowire.AppendVarint(nil, uint64(n)),
	}}
}

// text returns a string value. It escapes nothing, so s may hold JSON escapes or invalid bytes.
func text(s string) value {
	return value{native: s, wireType: protowire.BytesType, spelled: map[format][]byte{
		jsonText: []byte(`"` + s + `"`),
		cbor:     binwire.CBOR.AppendText(nil, s),
		msgpack:  binwire.MsgPack.AppendText(nil, s),
		protobuf: protowire.AppendString(nil, s),
	}}
}

func float(x float64) value {
	return value{what: "float that can stand in an integer's field", native: x, spelled: map[format][]byte{
		jsonText: strconv.AppendFloat(nil, x, 'f', -1, 64),
		cbor:     binwire.CBOR.AppendFloat64(nil, x),
		msgpack:  binwire.MsgPack.AppendFloat64(nil, x),
	}}
}

func null() value {
	return value{what: "null", spelled: map[format][]byte{jsonText: []byte("null"), cbor: {binwire.CBOR.Null()}, msgpack: {binwire.MsgPack.Null()}}}
}

// A member is one field of an object. Its key names a field of Message or Node, or else an unknown field.
type member struct {
	key string
	value
}

const unknownNumber = 99

// fieldNumber returns the Protobuf number of a field of Message or Node, or else unknownNumber.
func fieldNumber(key string) protowire.Number {
	for _, t := range []reflect.Type{reflect.TypeFor[Message](), reflect.TypeFor[Node]()} {
		if f, ok := t.FieldByName(key); ok {
			n, _ := strconv.Atoi(f.Tag.Get("yard"))
			return protowire.Number(n)
		}
	}
	return unknownNumber
}

// one returns an object with one member.
func one(key string, v value) value { return object(member{key, v}) }

// object returns an object, spelled in the formats that can express all its members.
func object(members ...member) value {
	o := value{wireType: protowire.BytesType, spelled: map[format][]byte{}, native: gobStruct(members)}
	for _, m := range members {
		o.what = cmp.Or(o.what, m.what)
	}
	for _, f := range []format{jsonText, cbor, msgpack, protobuf} {
		if !slices.ContainsFunc(members, func(m member) bool { return m.spelled[f] == nil }) {
			o.spelled[f] = f.object(members)
		}
	}
	return o
}

func (f format) object(members []member) (data []byte) {
	switch f {
	case jsonText:
		var parts []string
		for _, m := range members {
			parts = append(parts, `"`+m.key+`":`+string(m.spelled[f]))
		}
		return []byte("{" + strings.Join(parts, ",") + "}")
	case protobuf:
		for _, m := range members {
			data = append(protowire.AppendTag(data, fieldNumber(m.key), m.wireType), m.spelled[f]...)
		}
		return protowire.AppendBytes(nil, data)
	}
	data = f.binary().AppendHead(nil, binwire.Map, uint64(len(members)))
	for _, m := range members {
		data = append(f.binary().AppendText(data, m.key), m.spelled[f]...)
	}
	return data
}

// message returns an object as a whole message, if the format has it.
func (v value) message(f format) (data []byte, ok bool) {
	if f == gob && v.native != nil {
		return gobMessage(v.native), true
	}
	data, ok = v.spelled[f]
	if ok && f == protobuf {
		data, _ = protowire.ConsumeBytes(data) // Only a nested message starts with its length.
	}
	return slices.Clone(data), ok
}
