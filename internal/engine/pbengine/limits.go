package pbengine

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/typeinfo"
)

// A Go type may refuse values that its type in the .proto file allows, as an int8 does for an int32.
// Describe records each such limit in the field's comment, so that a comparison of two files can see it change.

// LimitsComment follows the syntax line of a file whose comments record the limits. Older files have neither.
const LimitsComment = OptionsComment + " limits"

// A limit is written as its name, an equals sign and its value. That of a map's key starts with KeyLimit.
const (
	RangeLimit   = "range"   // Its value is a Go integer type of 8 or 16 bits.
	LengthLimit  = "length"  // Its value is the length of an array.
	BytesLimit   = "bytes"   // Its value is the length of an array of bytes.
	TextLimit    = "text"    // Its value is the Go type that parses the string.
	JSONLimit    = "json"    // Its value is the Go type that reads the JSON.
	MessageLimit = "message" // Its value is the name of the generated message that the bytes hold.

	KeyLimit = "key_"
)

// limitsOf returns the limits of a field.
func limitsOf(f *field) []string {
	switch f.shape {
	case mapping:
		return slices.Concat(keyLimits(f), valueLimits(&f.entry.fields[1]))
	case array:
		return append(limit(LengthLimit, f.holder.Len), valueLimits(f)...)
	default:
		return valueLimits(f)
	}
}

func limit(name string, value any) []string {
	return []string{name + "=" + strings.Join(strings.Fields(fmt.Sprint(value)), "")}
}

func keyLimits(f *field) []string {
	key, t := &f.entry.fields[0], f.holder.Key
	if key.kind != kindString {
		if limits := valueLimits(key); limits != nil {
			return []string{KeyLimit + limits[0]}
		}
		return nil
	}
	takesAnyText := t.IsAny() || t.Go.Kind() == reflect.String && !t.Methods.Has(typeinfo.UnmarshalText)
	if takesAnyText {
		return nil
	}
	return limit(KeyLimit+TextLimit, t.Go)
}

func valueLimits(f *field) []string {
	switch f.kind {
	case kindInt, kindUint, kindZigzag, kindFixed:
		if f.size < 4 {
			return limit(RangeLimit, f.t.Go.Kind())
		}
	case kindByteArray:
		return limit(BytesLimit, f.t.Len)
	case kindText, kindTimeText:
		return limit(TextLimit, f.t.Go)
	case kindJSON:
		if !f.t.IsAny() && f.t.Go != reflect.TypeFor[json.RawMessage]() {
			return limit(JSONLimit, f.t.Go)
		}
	case kindGenerated:
		if name, file := f.message.runtime.Name(); f.message.isHandedOver && name != "" && !isWellKnown(file) {
			return limit(MessageLimit, name)
		}
	default:
	}
	return nil
}
