package harness

import (
	"errors"
	"testing"

	"github.com/marshalyard/yard/internal/worker"
)

func TestVTProtobufIsSkippedForAWellKnownTypeThatHoldsAnAny(t *testing.T) {
	const known = "google.golang.org/protobuf/types/known/"
	held := []worker.MessageFile{{GoPackage: known + "apipb"}, {GoPackage: known + "anypb"}}
	_, err := filesForVT(held)
	if _, isSkipped := errors.AsType[skip](err); !isSkipped {
		t.Errorf("got %v", err)
	}
	wanted, err := filesForVT(append([]worker.MessageFile{{GoPackage: "example.com/api"}}, held...))
	if err != nil || len(wanted) != 1 {
		t.Errorf("for a user's message that holds them: %v, %v", wanted, err)
	}
}
