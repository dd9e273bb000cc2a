package msgjson

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// NewError returns an error with no position yet, which errors.Is finds to be both of its class and a proto.Error.
func NewError(class error, cause, hint string) *fault.Error {
	return adopt(fault.New(Format, class, cause, hint))
}

// adopt makes an error of the scanner one of this package.
func adopt(err *fault.Error) *fault.Error {
	err.Format, err.Err = Format, errors.Join(err.Err, proto.Error)
	return err
}

// quoted returns text from a message or an input, in a form that is safe to show.
func quoted(text string) string { return `"` + display.Excerpt(text) + `"` }

// checkRequired returns an error if m, or a message inside it, lacks a required field.
func checkRequired(m proto.Message) error {
	if err := proto.CheckInitialized(m); err != nil {
		return NewError(errors.Join(fault.ErrRequired, err), causeOf(err), "set it, or use AllowPartial")
	}
	return nil
}

// causeOf returns the text of another package's error. It drops protobuf-go's prefix, which differs between builds.
func causeOf(err error) string {
	text := err.Error()
	for _, prefix := range []string{"proto: ", "proto:\u00a0"} {
		text = strings.TrimPrefix(text, prefix)
	}
	return display.Quotation(text)
}

func unresolved(name string, err error) *fault.Error {
	cause := "unable to resolve " + quoted(name) + " (" + causeOf(err) + ")"
	return NewError(errors.Join(fault.ErrNotFound, err), cause, "import the type's Go package, or set a Resolver that knows it")
}

func unsupportedMessageSet(md protoreflect.MessageDescriptor) *fault.Error {
	return NewError(fault.ErrUnsupported, string(md.FullName())+" is a MessageSet", "protobuf-go does not support that format of proto1")
}

// fail records an error at the value or key with tape index i, unless there is an earlier one.
func (d *decoder) fail(i int, err *fault.Error) int {
	if d.err != nil {
		return stopped
	}
	offset := d.Tape[i].Start()
	err.Path = jsonwire.PathAt(d.Text, offset)
	d.err = fault.Position{}.Advance(d.input[:d.Lead+offset]).Mark(err)
	return stopped
}

// unlessFailed returns next, or stopped if there has been an error.
func (d *decoder) unlessFailed(next int) int {
	if d.err != nil {
		return stopped
	}
	return next
}

// shown returns the value at i for an error's text.
func (d *decoder) shown(i int) string {
	switch d.Tape[i].Tag() {
	case tape.Object:
		return "an object"
	case tape.Array:
		return "an array"
	default:
		return display.Excerpt(string(d.raw(i)))
	}
}

// mismatch fails because the value at i is not what a type or a field needs.
func (d *decoder) mismatch(i int, subject protoreflect.FullName, needs string) int {
	return d.fail(i, NewError(fault.ErrKind, "invalid value for "+string(subject)+": "+d.shown(i), "it must be "+needs))
}

// invalid fails because the value at i is not one of the scalar field's.
func (d *decoder) invalid(i int, fd protoreflect.FieldDescriptor) int {
	class, needs := fault.ErrKind, needsOf(fd)
	isNumeric := fd.Kind() != protoreflect.BoolKind && fd.Kind() != protoreflect.StringKind && fd.Kind() != protoreflect.BytesKind
	if text, _ := d.numberText(i); isNumeric && jsonwire.IsNumber(text) {
		class = fault.ErrRange
	}
	cause := fmt.Sprintf("invalid value for %v field %s: %s", fd.Kind(), fd.JSONName(), d.shown(i))
	return d.fail(i, NewError(class, cause, "it must be "+needs))
}

// needsOf describes the values of a scalar field.
func needsOf(fd protoreflect.FieldDescriptor) string {
	switch kindOf(fd) {
	case kindBool:
		return "true or false"
	case kindInt32:
		return "a whole number from -2147483648 to 2147483647"
	case kindUint32:
		return "a whole number from 0 to 4294967295"
	case kindInt64:
		return "a whole number from -9223372036854775808 to 9223372036854775807"
	case kindUint64:
		return "a whole number from 0 to 18446744073709551615"
	case kindFloat, kindDouble:
		return `a number within the type's range, "NaN", "Infinity" or "-Infinity"`
	case kindString:
		return "a string"
	case kindBytes:
		return "a string of base64"
	default:
		return "the name or the number of a value of " + string(fd.Enum().FullName())
	}
}

func (d *decoder) invalidKey(i int, fd protoreflect.FieldDescriptor) int {
	cause := fmt.Sprintf("invalid value for %v key: %s", fd.Kind(), d.shown(i))
	return d.fail(i, NewError(fault.ErrKind, cause, "it must be "+needsOf(fd)))
}

// duplicate fails because the key at i is the second for one field or entry.
func (d *decoder) duplicate(i int, what string) int {
	return d.fail(i, NewError(fault.ErrSyntax, "duplicate "+what+" "+d.shown(i), "remove one of the two"))
}

// missing fails because the Any at i lacks a member.
func (d *decoder) missing(i int, key, hint string) int {
	return d.fail(i, NewError(fault.ErrRequired, "missing "+quoted(key)+" field of a "+anyName, hint))
}

func (d *decoder) secondOfOneof(i int, od protoreflect.OneofDescriptor) int {
	cause := fmt.Sprintf("field %s belongs to oneof %s, which is already set", d.shown(i), od.FullName())
	return d.fail(i, NewError(fault.ErrKind, cause, "give only one of its fields"))
}

func (d *decoder) tooDeep(i int) int {
	cause := "exceeded max recursion depth of " + strconv.Itoa(d.limit)
	return d.fail(i, NewError(fault.ErrTooDeep, cause, "flatten the data, or raise RecursionLimit"))
}

// refuse records that a message has no JSON, and returns -1.
func (e *encoder) refuse(cause, hint string) int {
	return e.Fail(NewError(fault.ErrUnsupported, cause, hint))
}

// withinLimit reports whether the encoder's depth is allowed, and if not records the error.
func (e *encoder) withinLimit() bool {
	if e.depth > deepest {
		e.Fail(adopt(fault.TooDeep(Format, deepest)))
	}
	return e.depth <= deepest
}

func (e *encoder) emptyValue() int {
	return e.refuse("google.protobuf.Value has none of its oneof's fields set", "for null, use structpb.NewNullValue")
}
