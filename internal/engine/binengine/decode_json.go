package binengine

import (
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/jsonengine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// A type with an UnmarshalJSON is given its value as JSON. Most such methods decode the type's own fields and then do a little
// more, and having one must not change what can be read. So the conversion is guided by the type's plain fields: where the
// input has something that JSON lacks, it writes what encoding/json would expect for the field.
//
// The functions here append to out, and return it with the index after the value, or with -1. The input has been checked
// by skip. A guide of nil stands for a value whose Go type is not known.

// A jsonConversion is the state of such a conversion.
//
// A type that also writes its own JSON may have any shape, and yard has stored it in that shape. So at and beneath
// such a type, whatever JSON can hold is passed on as it is, unless the input is clearly another library's.
type jsonConversion struct {
	ownShapes int // It is how many such types enclose the value in hand.
	reread    int // It is how many bytes of input have been read a second time, for their aliases.
}

func hasOwnShape(t *typeinfo.Type) bool { return t != nil && t.Methods.HasAny(typeinfo.JSONMarshalers) }

// unreadable stands for the value of an unknown key, if JSON cannot hold that. A method that ignores the key
// is not troubled by it. One that wants the key fails, since no Go type but any takes this list.
const unreadable = `[{"unreadable":"JSON cannot hold this value"},false]`

// appendJSON appends the value at i.
func (d *decoder) appendJSON(out []byte, guide *typeinfo.Type, i int) ([]byte, int) {
	for guide != nil && guide.Kind == typeinfo.Pointer {
		guide = guide.Elem
	}
	h, next, _ := d.format.Head(d.data, i)
	var err *fault.Error
	switch {
	case h.IsContainer():
		return d.appendContainer(out, guide, h, i, next)
	case h.Kind == binwire.Bytes && guide != nil:
		return d.appendBytes(out, guide, h, i, next)
	case h.Kind != binwire.Text && h.CanBeTime() && isTime(guide):
		out, next, err = d.format.AppendTimeJSON(out, d.data, h, next)
	case h.Kind == binwire.Tag && readsOnlyText(guide):
		return d.appendDecoded(out, guide, i)
	case h.IsNumber():
		return d.appendNumber(out, guide, h, i, next)
	case h.Kind == binwire.Tag && (!h.IsTime() || isScalar(guide)):
		return d.appendTagged(out, guide, h, i, next)
	default:
		out, next, err = d.format.AppendScalarJSON(out, d.data, h, i, next)
	}
	return out, d.afterJSON(next, err)
}

func (d *decoder) appendContainer(out []byte, guide *typeinfo.Type, h binwire.Head, i, next int) ([]byte, int) {
	outer := d.conversion.ownShapes
	if hasOwnShape(guide) {
		d.conversion.ownShapes++
	}
	if h.Kind == binwire.Map {
		out, next = d.appendObject(out, guide, h, i, next)
	} else {
		out, next = d.appendArray(out, guide, h, next)
	}
	d.conversion.ownShapes = outer
	return out, next
}

// appendNumber appends a number. For an integer field a whole number loses its point, and a float field must not round an integer.
func (d *decoder) appendNumber(out []byte, guide *typeinfo.Type, h binwire.Head, i, next int) ([]byte, int) {
	start := len(out)
	out, next, err := d.format.AppendScalarJSON(out, d.data, h, i, next)
	if err != nil || guide == nil {
		return out, d.afterJSON(next, err)
	}
	text := out[start:]
	isPlainShape := d.conversion.ownShapes == 0
	// JavaScript sends an integer as a float if it needs more than 32 bits.
	isLargeFloat := h.Kind == binwire.Float && math.Abs(math.Float64frombits(h.N)) >= 1<<31
	switch {
	case isInteger(guide) && !h.IsInteger() && (isPlainShape || isLargeFloat):
		out = append(out[:start], wholeDigits(text, h)...)
	case isPlainShape && (h.IsInteger() || h.IsBignum()) && wouldRound(guide, string(text)):
		return out, d.Fail(fault.At(i, engine.DoesNotFit(d.format.String(), string(text), guide)))
	}
	return out, next
}

// wouldRound reports whether t is a float that does not have an integer, either exactly or as the digits that JSON writes for it.
func wouldRound(t *typeinfo.Type, integer string) bool {
	if t.Kind != typeinfo.Float32 && t.Kind != typeinfo.Float64 {
		return false
	}
	size := 8 * int(t.Size)
	x, _ := strconv.ParseFloat(integer, size)
	return strconv.FormatFloat(x, 'f', 0, size) != integer && strconv.FormatFloat(x, 'f', -1, size) != integer
}

// afterJSON is after for an error of the conversion, which it reports under this format's name.
func (d *decoder) afterJSON(next int, err *fault.Error) int {
	if err != nil {
		err.Format = d.format.String()
	}
	return d.after(next, err)
}

func isTime(t *typeinfo.Type) bool { return t != nil && (t.Kind == typeinfo.Time || t.MarshalsAsTime) }

func readsOnlyText(t *typeinfo.Type) bool { return t != nil && t.Methods.TextOnly() }

// isInteger reports whether t reads a JSON number as an integer. A type with its own method may count the decimals.
func isInteger(t *typeinfo.Type) bool {
	isPlain := !t.Methods.HasJSON() && (t.Plain.Kind == typeinfo.Int || t.Plain.Kind == typeinfo.Uint)
	return isPlain || t.Go == bigIntType
}

// isScalar reports whether t is a bool, a number or a string, with no methods.
func isScalar(t *typeinfo.Type) bool {
	return t != nil && t.Kind >= typeinfo.Bool && t.Kind <= typeinfo.Number
}

// appendTagged appends a tagged value that is no number.
func (d *decoder) appendTagged(out []byte, guide *typeinfo.Type, h binwire.Head, i, next int) ([]byte, int) {
	isPlainBytes := guide != nil && guide.Kind != typeinfo.Custom && takesBytes(guide)
	if h.N == binwire.TagUUID && !isPlainBytes {
		text, next := d.uuidText(next)
		return jsonwire.AppendQuoted(out, []byte(text)), next
	}
	content, _, _ := d.format.Head(d.data, next)
	if !binwire.IsTransparent(h.N, content) {
		return out, d.afterJSON(i, fault.At(i, binwire.NotInJSON(h.Describe())))
	}
	return d.appendJSON(out, guide, next)
}

// appendBytes appends a byte string. Base64 is right only for a guide that holds bytes.
func (d *decoder) appendBytes(out []byte, guide *typeinfo.Type, h binwire.Head, i, next int) ([]byte, int) {
	readsJSON := guide.Methods.HasJSON()
	readsText := guide.Methods.Has(typeinfo.UnmarshalText)
	switch {
	case guide.Kind == typeinfo.Bytes || guide.Kind == typeinfo.Interface:
	case readsJSON && guide.Plain.Kind == typeinfo.Bytes:
	case guide.ReadsBinary || readsJSON && readsText || readsOnlyText(guide):
		return d.appendDecoded(out, guide, i)
	case guide.Plain.Kind == typeinfo.String || guide.Kind == typeinfo.Number || readsText:
		text, end := d.bytesAsText(guide, h, i, next)
		return jsonwire.AppendQuoted(out, text), end
	case !readsJSON:
		return d.appendDecoded(out, guide, i)
	case !holdsBytes(guide.Go):
		return out, d.mismatch(h, guide.Go.String(), i)
	}
	out, next, err := d.format.AppendScalarJSON(out, d.data, h, i, next)
	return out, d.afterJSON(next, err)
}

// holdsBytes reports whether t is a run of bytes, or is a struct that has one as a field.
func holdsBytes(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Slice, reflect.Array:
		return t.Elem().Kind() == reflect.Uint8
	case reflect.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return holdsBytes(f.Type) })
	default:
		return false
	}
}

// appendDecoded decodes the value at i as it would be without any method around it, and appends the result's JSON.
// t must not be a type that would decode that value through JSON again.
func (d *decoder) appendDecoded(out []byte, t *typeinfo.Type, i int) ([]byte, int) {
	place := mem.New(&t.Type)
	end := d.value(t, place, i)
	if end < 0 {
		return out, end
	}
	out, err := jsonengine.AppendValue(out, t, place, &d.json)
	if err != nil {
		return out, d.Fail(fault.At(i, engine.Nested(d.format.String(), err)))
	}
	return out, end
}

func (d *decoder) appendArray(out []byte, guide *typeinfo.Type, h binwire.Head, i int) ([]byte, int) {
	var element *typeinfo.Type
	if guide != nil && guide.Plain.Kind != typeinfo.Map {
		element = guide.Plain.Elem
	}
	out = append(out, '[')
	for done := 0; ; done++ {
		var more bool
		i, more = h.More(d.data, i, done)
		if !more {
			return append(out, ']'), i
		}
		if done > 0 {
			out = append(out, ',')
		}
		out, i = d.appendJSON(out, element, i)
		if i < 0 {
			return out, d.Index(done)
		}
	}
}
