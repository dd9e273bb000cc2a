// Package pbruntime has protobuf-go encode and decode one of its own messages, without importing it.
//
// A program that has such a message has linked protobuf-go already, and the message's ProtoReflect method leads there.
// This file calls the functions that ProtoMethods returns, by reflection. carrier.go reaches proto.Marshal and
// proto.Unmarshal themselves, for what those functions cannot do. protobuf-go knows nothing of codec.Options,
// so scan.go checks the bytes against them, with the table that outline.go takes from the message's descriptor.
// depth.go looks for a cycle before protobuf-go encodes.
//
// Methods are looked up by constant names only, because the linker keeps every method of a program that uses a variable.
package pbruntime

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// Advice is the hint in the error for a generated message that is refused.
const Advice = "encode the message with compat/proto; inside a plain type, hold those bytes in a []byte, which has the same form on the wire"

// These are flags of protobuf-go's package protoiface.
const (
	supportsDeterministic = 1 // It is in Methods.
	deterministic         = 1 // It is in MarshalInput.
	useCachedSize         = 2
	checkRequired         = 8 // It is in UnmarshalInput.
	noLazyDecoding        = 16
	initialized           = 1 // It is in UnmarshalOutput.
)

// A Type is a Go type whose pointer has a ProtoReflect method. It is safe for concurrent use.
type Type struct {
	goType       reflect.Type
	protoReflect reflect.Value // It takes the pointer as its argument.
	// shared is nil unless all values of the type have one descriptor.
	shared func() *class
}

// A class is what the messages of one descriptor and one Go type have in common.
type class struct {
	*outline
	methods *methods // It is nil if the message has none.
}

// NewType returns the Type for t. isGenerated says that protoc-gen-go wrote t, so that its descriptor is fixed.
func NewType(t reflect.Type, isGenerated bool) *Type {
	method, _ := reflect.PointerTo(t).MethodByName("ProtoReflect")
	made := &Type{goType: t, protoReflect: method.Func}
	if isGenerated {
		made.shared = sync.OnceValue(func() *class { return classOf(made.reflectionOf(reflect.New(t))) })
	}
	return made
}

// reflectionOf returns the protoreflect.Message for a pointer to a message.
func (t *Type) reflectionOf(pointer reflect.Value) reflect.Value {
	return t.protoReflect.Call([]reflect.Value{pointer})[0]
}

// classOf returns nil for a message that has no descriptor, as dynamicpb's zero value has none.
func classOf(message reflect.Value) *class {
	descriptor := call(message.MethodByName("Descriptor"))
	if descriptor.IsNil() {
		return nil
	}
	return &class{outlineOf(descriptor), methodsOf(message)}
}

// open returns the protoreflect.Message for a pointer to a message, and its class.
func (t *Type) open(pointer reflect.Value) (reflect.Value, *class, *fault.Error) {
	message := t.reflectionOf(pointer)
	if t.shared != nil {
		return message, t.shared(), nil
	}
	found := classOf(message)
	if found == nil {
		cause := fmt.Sprintf("the %v has no descriptor, since it is new or lies in a target that Unmarshal has cleared", t.goType)
		return message, nil, fault.New(pbwire.Format, fault.ErrType, cause, Advice)
	}
	return message, found, nil
}

// Name returns the full name of the type's message and the path of its .proto file. Both are empty if they vary with the value.
func (t *Type) Name() (fullName, file string) {
	if t.shared == nil {
		return "", ""
	}
	descriptor := t.shared().descriptor
	return t.shared().name, call(call(descriptor.MethodByName("ParentFile")).MethodByName("Path")).String()
}

// Append adds to dst the encoding of the message that pointer points at. levels is how much deeper messages may nest in it.
func (t *Type) Append(dst []byte, pointer any, options *codec.Options, levels int) ([]byte, *fault.Error) {
	value := reflect.ValueOf(pointer)
	message, c, refusal := t.open(value)
	if refusal != nil {
		return dst, refusal
	}
	// protobuf-go would follow a cycle until the stack overflows.
	if t.isTooDeep(c, value, message, levels) {
		return dst, engine.TooDeepToEncode(pbwire.Format, options.Limits.Depth())
	}
	var out []byte
	if c.methods != nil {
		out, refusal = c.methods.marshal(dst, message, options.Deterministic, c.mayLackFields)
	} else {
		out, refusal = c.marshalInCarrier(dst, value)
	}
	if refusal == nil && (options.NaN == codec.NaNError || options.Limits.MaxDepth != 0) {
		s := scanner{data: out, options: options, isOutput: true}
		refusal = s.scan(c.outline, len(dst), levels)
	}
	return out, refusal
}

// Merge decodes data[from:] into the message that pointer points at, and keeps what that holds already.
// It first charges the budget with an estimate of the memory.
func (t *Type) Merge(data []byte, from int, pointer any, options *codec.Options, levels int, budget *engine.Budget) *fault.Error {
	value := reflect.ValueOf(pointer)
	message, c, refusal := t.open(value)
	if refusal != nil {
		return fault.At(from, refusal)
	}
	s := scanner{data: data, options: options}
	if refusal := s.scan(c.outline, from, levels); refusal != nil {
		return refusal
	}
	if !budget.Spend(s.memory) {
		return fault.At(from, budget.Refusal(pbwire.Format))
	}
	if c.methods != nil && !s.mayHaveExtensions {
		refusal = c.methods.unmarshal(data[from:], message, c.mayLackFields)
	} else {
		refusal = c.unmarshalInCarrier(data[from:], value)
	}
	if refusal != nil {
		return fault.At(from, refusal)
	}
	return nil
}

// MayLackFields reports whether Merge may have to search the whole message for a required field that is not set.
func (t *Type) MayLackFields() bool { return t.shared == nil || t.shared().mayLackFields }

// CanHoldTextFirst reports whether a string or bytes lie at the end of a path that takes field 1 depth times, and meets no map.
func (t *Type) CanHoldTextFirst(depth int) bool {
	if t.shared == nil {
		return false
	}
	first := t.shared().fields[1]
	for ; depth > 1; depth-- {
		if first == nil || first.message == nil || first.isMap {
			return false
		}
		first = first.message.fields[1]
	}
	return first != nil && first.message == nil && first.wire == pbwire.Delimited
}

// methods has the functions of a protoiface.Methods. Each takes one struct and returns another.
type methods struct{ size, encode, decode, checkInitialized reflect.Value }

// methodsOf returns nil unless a protoreflect.Message has them all.
func methodsOf(message reflect.Value) *methods {
	table := call(message.MethodByName("ProtoMethods")).Elem()
	if !table.IsValid() || table.FieldByName("Flags").Uint()&supportsDeterministic == 0 {
		return nil
	}
	m := methods{table.FieldByName("Size"), table.FieldByName("Marshal"), table.FieldByName("Unmarshal"), table.FieldByName("CheckInitialized")}
	if slices.ContainsFunc([]reflect.Value{m.size, m.encode, m.decode, m.checkInitialized}, reflect.Value.IsNil) {
		return nil
	}
	return &m
}

// inputFor returns a new argument for one of the functions, with its Message set.
func inputFor(function, message reflect.Value) reflect.Value {
	input := reflect.New(function.Type().In(0)).Elem()
	input.FieldByName("Message").Set(message)
	return input
}

func (m *methods) marshal(dst []byte, message reflect.Value, isSorted, mayLackFields bool) ([]byte, *fault.Error) {
	var flags uint64
	if isSorted {
		flags = deterministic
	}
	// Without the sizes that this leaves in each message, a deep one takes quadratic time.
	input := inputFor(m.size, message)
	input.FieldByName("Flags").SetUint(flags)
	size := call(m.size, input).FieldByName("Size").Int()

	input = inputFor(m.encode, message)
	input.FieldByName("Flags").SetUint(flags | useCachedSize)
	input.FieldByName("Buf").SetBytes(slices.Grow(dst, int(size)))
	results := m.encode.Call([]reflect.Value{input})
	refusal := failure(results, fault.ErrUnsupported)
	if refusal == nil && mayLackFields {
		refusal = m.checkRequired(message)
	}
	return results[0].FieldByName("Buf").Bytes(), refusal
}

// unmarshal has no resolver to give, so the data must have nothing for which protobuf-go would ask one.
func (m *methods) unmarshal(data []byte, message reflect.Value, mayLackFields bool) *fault.Error {
	input := inputFor(m.decode, message)
	input.FieldByName("Buf").SetBytes(data)
	input.FieldByName("Flags").SetUint(checkRequired | noLazyDecoding)
	input.FieldByName("Depth").SetInt(math.MaxInt32) // The scanner has enforced the limit.
	results := m.decode.Call([]reflect.Value{input})
	refusal := failure(results, fault.ErrSyntax)
	if refusal == nil && mayLackFields && results[0].FieldByName("Flags").Uint()&initialized == 0 {
		return m.checkRequired(message)
	}
	return refusal
}

func (m *methods) checkRequired(message reflect.Value) *fault.Error {
	input := inputFor(m.checkInitialized, message)
	return failure(m.checkInitialized.Call([]reflect.Value{input}), fault.ErrRequired)
}

// failure returns the error among a function's results as one of the given class, or nil.
func failure(results []reflect.Value, class error) *fault.Error {
	err, failed := results[1].Interface().(error)
	if !failed {
		return nil
	}
	return fault.New(pbwire.Format, class, strings.TrimSpace(strings.TrimPrefix(err.Error(), "proto:")), "")
}

// call returns the first result of a function. It converts each argument to the type that the function takes.
func call(function reflect.Value, arguments ...reflect.Value) reflect.Value {
	for i := range arguments {
		arguments[i] = arguments[i].Convert(function.Type().In(i))
	}
	return function.Call(arguments)[0]
}
