package convert

import (
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
)

// A trail records an error and its path, during a walk over a message or a document.
// Its methods return false, for the caller to pass on.
type trail struct{ fault.Trail }

func (t *trail) fail(class error, cause, hint string) bool {
	return t.failWith(newFault(class, cause, hint))
}

func (t *trail) failWith(failure *fault.Error) bool {
	t.Fail(failure)
	return false
}

// inMember adds a key to the path of the recorded error.
func (t *trail) inMember(key string) bool {
	t.Key(key)
	return false
}

// inElement adds an index to the path of the recorded error.
func (t *trail) inElement(i int) bool {
	t.Index(i)
	return false
}

func newFault(class error, cause, hint string) *fault.Error {
	return fault.New(string(Protobuf), class, cause, hint)
}

// reason returns an error of protobuf-go without its prefix, whose space varies from build to build.
func reason(err error) string {
	return display.Printable(strings.TrimSpace(strings.TrimPrefix(err.Error(), "proto:")))
}
