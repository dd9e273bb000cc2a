// Package messages has the generated Protobuf messages that the benchmarks and the tests of compat/proto and
// compat/protojson share: realistic sets for measuring, and seeded random messages of any type.
package messages

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	logs "go.opentelemetry.io/proto/slim/otlp/logs/v1"
	metrics "go.opentelemetry.io/proto/slim/otlp/metrics/v1"
	trace "go.opentelemetry.io/proto/slim/otlp/trace/v1"

	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/peers/pb"
	"github.com/marshalyard/yard/peers/shapes"
)

// A Set is some messages of one type.
type Set struct {
	Name string
	// InMean is whether the set counts towards the geometric mean that the manual gives.
	InMean bool
	// Load returns the messages. folder holds the public test files. If it is empty, a set that needs them returns ErrNoFolder.
	Load func(folder string) ([]proto.Message, error)
}

// ErrNoFolder says that a set needs the public test files.
var ErrNoFolder = errors.New("the set needs the public test files, and YARD_TEST_DATA is not set")

// All is every set.
var All = []Set{
	{"OTLP traces", true, generated(8, traces)},
	{"FileDescriptorSet", true, descriptors},
	{"Struct", true, structs},
	{"Order", true, orders},
	{"Repo", true, repos},
	{"Record", true, records},
	{"OTLP logs", false, generated(8, logBatch)},
	{"OTLP metrics", false, generated(8, metricBatch)},
	{"Timestamp", false, generated(200, timestamp)},
	{"One string", false, generated(200, oneString)},
}

func timestamp(s *source) proto.Message {
	return &timestamppb.Timestamp{Seconds: 1_740_000_000 + s.Int64N(1e7), Nanos: s.Int32N(1e9)}
}

func oneString(s *source) proto.Message { return wrapperspb.String(s.path()) }

// descriptors returns one set with the .proto files of OpenTelemetry and of the descriptors themselves.
func descriptors(string) ([]proto.Message, error) {
	set := new(descriptorpb.FileDescriptorSet)
	for _, m := range []proto.Message{set, new(trace.Span), new(logs.LogRecord), new(metrics.Metric), new(structpb.Struct), new(pb.All)} {
		set.File = append(set.File, protodesc.ToFileDescriptorProto(m.ProtoReflect().Descriptor().ParentFile()))
	}
	return []proto.Message{set}, nil
}

// structs returns GitHub's events, each as a Struct.
func structs(folder string) (all []proto.Message, err error) {
	if folder == "" {
		return nil, ErrNoFolder
	}
	data, err := os.ReadFile(filepath.Join(folder, "corpus/github_events.json"))
	if err != nil {
		return nil, err
	}
	var events []map[string]any
	if err := json.Unmarshal(data, &events); err != nil {
		return nil, err
	}
	for _, event := range events {
		m, err := structpb.NewStruct(event)
		if err != nil {
			return nil, err
		}
		all = append(all, m)
	}
	return all, nil
}

func orders(string) ([]proto.Message, error) {
	values, err := shapes.Orders(500)
	if err != nil {
		return nil, err
	}
	return twins(values, new(pb.Order))
}

func repos(folder string) ([]proto.Message, error) {
	if folder == "" {
		return nil, ErrNoFolder
	}
	values, err := shapes.Repos(filepath.Join(folder, "corpus/github_repos.json"))
	if err != nil {
		return nil, err
	}
	return twins(values, new(pb.Repo))
}

func records(string) ([]proto.Message, error) { return twins(shapes.Records(300), new(pb.Record)) }

// twins returns plain structs as the generated messages that match them.
func twins[T any](values []T, like proto.Message) (all []proto.Message, err error) {
	for i := range values {
		data, err := protobuf.Marshal(&values[i])
		if err != nil {
			return nil, err
		}
		m := New(like)
		if err := proto.Unmarshal(data, m); err != nil {
			return nil, fmt.Errorf("value %d: %w", i, err)
		}
		all = append(all, m)
	}
	return all, nil
}

// New returns an empty message of like's type.
func New(like proto.Message) proto.Message { return like.ProtoReflect().New().Interface() }
