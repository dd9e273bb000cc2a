package staging

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/worker"
)

// A Format is that of the samples. The empty one means that their names decide.
type Format string

// The formats.
const (
	JSON     Format = "json"
	Protobuf Format = "protobuf"
)

var errBinaryNeedsMessage = errors.New("binary Protobuf samples need their generated message: name it with --type, or turn them into JSON with yard convert")

// saysBinary reports whether a flag says that the samples are binary Protobuf.
func (s Source) saysBinary() bool { return s.From == Protobuf || s.Framing != "" }

// isBinary reports whether the samples are binary Protobuf. t is nil if the user named no type.
func (r *Run) isBinary(t *harness.Target) (bool, error) {
	isMessage := t != nil && t.IsMessage()
	namedSo := isMessage && r.From == "" && len(r.Files) > 0 && input.LooksLikeProtobuf(r.Files)
	switch {
	case !namedSo && !r.saysBinary():
		return false, nil
	case !isMessage:
		return false, errBinaryNeedsMessage
	case r.Input.At != "" || r.Input.Split != input.SplitAuto:
		return false, errors.New("--at and --split are for JSON, and these samples are binary Protobuf")
	}
	return true, nil
}

// gatherBinary passes every binary message of the files to each.
func (r *Run) gatherBinary(ctx context.Context, t *harness.Target, each func(message []byte) error) error {
	describe := sync.OnceValues(t.Message)
	fit := func(data []byte) input.Fit {
		descriptor, err := describe()
		if err != nil {
			return input.Malformed
		}
		m := dynamicpb.NewMessage(descriptor)
		switch {
		case proto.Unmarshal(data, m) != nil:
			return input.Malformed
		case worker.HasUnknownFields(m):
			return input.HasUnknownFields
		}
		return input.Fits
	}
	r.Progress("Reading", -1)
	summary, err := input.ReadProtobuf(ctx, r.Files, input.ProtobufOptions{Options: r.Input, Framing: r.Framing, Fit: fit}, each)
	r.Report.Input = report.Input{Summary: summary, Binary: true}
	return err
}

// withBinaryHint adds the way to read binary samples to a syntax error in what was taken for JSON.
func withBinaryHint(err error) error {
	if errors.Is(err, fault.ErrSyntax) {
		return fmt.Errorf("%w\nIf the samples are binary Protobuf, add --from protobuf", err)
	}
	return err
}
