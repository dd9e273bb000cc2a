package msgengine

import (
	"fmt"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/marshalyard/yard/internal/base/fault"
)

// Protobuf-go does not export its errors, and varies their text between builds. So each is got by provoking it once.
var (
	errMalformed   = provoked("\xff", 0)
	errInvalidUTF8 = provoked("\x0a\x01\xff", 0)
	errTooDeep     = provoked("", -1)
)

func provoked(input string, recursionLimit int) func() error {
	return sync.OnceValue(func() error {
		return proto.UnmarshalOptions{RecursionLimit: recursionLimit}.Unmarshal([]byte(input), new(wrapperspb.StringValue))
	})
}

// A cycleError is for a message that holds itself, on which protobuf-go would overflow the stack.
type cycleError struct{ message protoreflect.FullName }

func (e cycleError) Error() string {
	return fmt.Sprintf("proto: a message of type %s contains itself", e.message)
}

func (cycleError) Unwrap() []error { return []error{proto.Error, fault.ErrTooDeep} }
