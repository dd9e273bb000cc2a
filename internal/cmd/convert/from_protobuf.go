package convert

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// A messageReader rewrites a message as CBOR, which has its bytes, times and NaNs. Its
// methods report whether they succeeded.
type messageReader struct {
	*schema
	trail
	out []byte
	// forJSON is whether a float32 should be the float64 with the same shortest digits.
	forJSON bool
	// refusesAny is whether an Any is an error, since its bytes could hide what a redaction looks for.
	refusesAny bool
}

const cbor = binwire.CBOR

func (c *converter) parseProtobuf(a *arena.Arena, data []byte) (dom.Value, error) {
	m := dynamicpb.NewMessage(c.schema.root)
	in := inspector{schema: c.schema}
	if !in.decode(m, data) {
		return dom.Value{}, in.Err()
	}
	if c.ProtoJSON {
		return c.asProtoJSON(a, m)
	}
	r := messageReader{schema: c.schema, forJSON: c.To == JSON, refusesAny: c.redactsAtAnyDepth()}
	if !r.message(m) {
		return dom.Value{}, r.Err()
	}
	return dom.ParseCBOR(a, r.out)
}

// asProtoJSON returns the document that Protobuf's JSON mapping has for a message.
func (c *converter) asProtoJSON(a *arena.Arena, m *dynamicpb.Message) (dom.Value, error) {
	text, err := protojson.MarshalOptions{Resolver: c.schema.types}.Marshal(m)
	if err != nil {
		in := inspector{schema: c.schema, triesJSON: true}
		if in.message(m) {
			in.fail(fault.ErrUnsupported, "a "+string(c.schema.root.FullName()), reason(err))
		}
		return dom.Value{}, in.Err()
	}
	root, err := dom.ParseJSON(a, text)
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		failure.Offset = fault.NoOffset // It counts in text that the user never sees.
	}
	return root, err
}

// fieldsOf lists the fields of a message that are set or have no presence, and then its extensions by number.
func fieldsOf(m protoreflect.Message) []protoreflect.FieldDescriptor {
	var fields, extensions []protoreflect.FieldDescriptor
	d := m.Descriptor()
	for i := range d.Fields().Len() {
		if f := d.Fields().Get(i); !f.HasPresence() || m.Has(f) {
			fields = append(fields, f)
		}
	}
	if d.ExtensionRanges().Len() == 0 {
		return fields
	}
	for f := range m.Range {
		if f.IsExtension() {
			extensions = append(extensions, f)
		}
	}
	slices.SortFunc(extensions, func(x, y protoreflect.FieldDescriptor) int { return cmp.Compare(x.Number(), y.Number()) })
	return append(fields, extensions...)
}

func sortedKeys(entries protoreflect.Map) []protoreflect.MapKey {
	keys := make([]protoreflect.MapKey, 0, entries.Len())
	for key := range entries.Range {
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(x, y protoreflect.MapKey) int { return cmp.Compare(x.String(), y.String()) })
	return keys
}

func (r *messageReader) message(m protoreflect.Message) bool {
	d := m.Descriptor()
	switch only := r.onlyField(d); {
	case d.FullName() == timestampName || d.FullName() == durationName:
		return r.secondsAndNanos(m)
	case r.refusesAny && d.FullName() == anyName && m.Has(d.Fields().ByNumber(2)):
		return r.fail(fault.ErrUnsupported, opaqueAnyCause, opaqueAnyHint)
	case isDynamicJSON(d):
		text, err := protojson.Marshal(m.Interface())
		if err != nil {
			return r.fail(fault.ErrUnsupported, "a "+string(d.FullName()), reason(err))
		}
		return r.json(text)
	case only != nil && isJSONText(only):
		return r.json([]byte(cmp.Or(m.Get(only).String(), "null")))
	case only != nil && only.HasPresence() && !m.Has(only):
		r.out = append(r.out, cbor.Null())
		return true
	case only != nil:
		return r.field(only, m.Get(only))
	}
	fields := fieldsOf(m)
	r.out = cbor.AppendHead(r.out, binwire.Map, uint64(len(fields)))
	for _, f := range fields {
		r.out = cbor.AppendText(r.out, r.keyOf(f))
		if !r.field(f, m.Get(f)) {
			return r.inMember(r.keyOf(f))
		}
	}
	return true
}

func (r *messageReader) json(text []byte) bool {
	v, err := dom.ParseJSON(nil, text)
	if err == nil {
		r.out, err = v.AppendCBOR(r.out)
	}
	return err == nil || r.fail(fault.ErrSyntax, "malformed JSON text", err.Error())
}

func (r *messageReader) secondsAndNanos(m protoreflect.Message) bool {
	fields := m.Descriptor().Fields()
	seconds, nanos := m.Get(fields.ByNumber(1)).Int(), m.Get(fields.ByNumber(2)).Int()
	isTime := m.Descriptor().FullName() == timestampName
	isFraction := -1e9 < nanos && nanos < 1e9
	if !isFraction || isTime && nanos < 0 {
		return r.fail(fault.ErrRange, fmt.Sprint(nanos, " nanoseconds"), "they must be a fraction of a second")
	}
	var err *fault.Error
	if isTime {
		r.out, err = cbor.AppendTime(r.out, time.Unix(seconds, nanos).UTC(), false)
	} else {
		total := new(big.Int).Mul(big.NewInt(seconds), big.NewInt(1e9))
		r.out, err = cbor.AppendNumber(r.out, total.Add(total, big.NewInt(nanos)).Append(nil, 10), binwire.Value)
	}
	if err != nil {
		r.Fail(err)
	}
	return err == nil
}

func (r *messageReader) field(f protoreflect.FieldDescriptor, v protoreflect.Value) bool {
	switch {
	case f.IsList():
		r.out = cbor.AppendHead(r.out, binwire.Array, uint64(v.List().Len()))
		for i := range v.List().Len() {
			if !r.value(f, v.List().Get(i)) {
				return r.inElement(i)
			}
		}
	case f.IsMap():
		keys := sortedKeys(v.Map())
		r.out = cbor.AppendHead(r.out, binwire.Map, uint64(len(keys)))
		for _, key := range keys {
			if f.MapKey().Kind() == protoreflect.BoolKind {
				r.out = cbor.AppendText(r.out, key.String())
			} else {
				r.value(f.MapKey(), key.Value())
			}
			if !r.value(f.MapValue(), v.Map().Get(key)) {
				return r.inMember(key.String())
			}
		}
	default:
		return r.value(f, v)
	}
	return true
}

func (r *messageReader) value(f protoreflect.FieldDescriptor, v protoreflect.Value) bool {
	switch x := v.Interface().(type) {
	case bool:
		r.out = cbor.AppendBool(r.out, x)
	case int32, int64:
		r.out = cbor.AppendInt(r.out, v.Int())
	case uint32, uint64:
		r.out = cbor.AppendHead(r.out, binwire.Uint, v.Uint())
	case float32:
		wide := float64(x)
		if r.forJSON {
			wide, _ = strconv.ParseFloat(strconv.FormatFloat(wide, 'g', -1, 32), 64)
		}
		r.out = cbor.AppendFloat64(r.out, wide)
	case float64:
		r.out = cbor.AppendFloat64(r.out, x)
	case string:
		r.out = cbor.AppendText(r.out, x)
	case []byte:
		r.out = cbor.AppendBytes(r.out, x)
	case protoreflect.EnumNumber:
		if known := f.Enum().Values().ByNumber(x); known != nil {
			r.out = cbor.AppendText(r.out, string(known.Name()))
		} else {
			r.out = cbor.AppendInt(r.out, int64(x))
		}
	default:
		return r.message(v.Message())
	}
	return true
}
