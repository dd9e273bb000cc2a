package convert

import (
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
)

// field returns a length-delimited field.
func field(number protowire.Number, content string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), content))
}

// detail returns an order's Any.
func detail(name, content string) string {
	return field(6, field(1, "x/"+name)+field(2, content))
}

// unknown is field 50 with the value 1. No message of these tests has such a field.
const unknown = "\x90\x03\x01"

func TestAnUnknownFieldIsAnErrorWhereverItIs(t *testing.T) {
	structWith := func(value string) string { return field(10, field(1, field(1, "k")+field(2, value))) }
	for data, want := range map[string]string{
		field(10, unknown):                                    "field 50 is not in google.protobuf.Struct, or has another type in /extra:",
		structWith("\x20\x01" + unknown):                      "field 50 is not in google.protobuf.Value, or has another type in /extra/k:",
		structWith(field(6, field(1, unknown))):               "in /extra/k/0:",
		structWith("\x08\x05"):                                "a NullValue of 5 in /extra/k:",
		field(10, field(1, field(1, "k")+unknown)):            "field 50 is not in google.protobuf.Struct.FieldsEntry",
		field(14, "\x08\x01"+unknown):                         "field 50 is not in shop.Order.PartsEntry",
		field(14, "\x08\x01"+field(1, "key")):                 "field 1 is not in shop.Order.PartsEntry, or has another type",
		field(14, field(2, field(14, "\x10\x01"))):            "field 2 is not in shop.Order.PartsEntry, or has another type",
		field(14, "\x08\x07"+field(2, unknown)):               "in /parts/7:",
		field(101, field(1, "Ada")+unknown):                   "field 50 is not in shop.Gift, or has another type in /[shop.gift]:",
		field(102, ""):                                        "field 102 is not in shop.Order",
		field(7, unknown):                                     "in /wait:",
		field(6, field(1, "x/google.protobuf.Empty")+unknown): "field 50 is not in google.protobuf.Any",
	} {
		for _, protoJSON := range []bool{false, true} {
			_, err := run(orders(protoJSON), Protobuf, JSON, data)
			wantError(t, want, err, want)
		}
	}
}

func TestWhatProtobufsJSONCannotHoldIsRefusedWithItsPath(t *testing.T) {
	deep := ""
	for range maxAnyDepth + 1 {
		deep = detail("shop.Order", deep)
	}
	for data, want := range map[string]string{
		detail("money.Money", unknown):               "field 50 is not in money.Money, or has another type in /detail:",
		detail("google.protobuf.Struct", unknown):    "in /detail/value:",
		detail("shop.Order", field(14, unknown)):     "field 50 is not in shop.Order.PartsEntry, or has another type in /detail:",
		detail("money.Money", "\x0a"):                "not a money.Money in /detail:",
		detail("shop.Absent", ""):                    `an Any of the unknown type "shop.Absent" in /detail:`,
		deep:                                         "an Any inside 100 others",
		field(7, "\x08\x01\x10\xff\xff\xff\xff\x0f"): "in /wait: google.protobuf.Duration: signs of seconds and nanos do not match",
		field(8, "\x08\x80\x80\x80\x80\x80\x80\x01"): "in /at: google.protobuf.Timestamp: seconds out of range",
		field(9, field(1, "Order ID")):               "a google.protobuf.FieldMask in /mask:",
		field(12, ""):                                "a google.protobuf.Value in /anything:",
		field(5, "\xff"):                             "UTF-8 in /note",
		"\x58\x05":                                   "a NullValue of 5 in /nothing:",
		// Two parts of one field are merged, so this Any has a type and an unknown field.
		field(6, field(2, unknown)) + field(6, field(1, "x/money.Money")): "field 50 is not in money.Money",
	} {
		_, err := run(orders(true), Protobuf, JSON, data)
		wantError(t, want, err, want)
	}
}
