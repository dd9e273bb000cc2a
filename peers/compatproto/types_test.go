package compatproto

import (
	_ "go.opentelemetry.io/proto/slim/otlp/collector/logs/v1"
	_ "go.opentelemetry.io/proto/slim/otlp/collector/metrics/v1"
	_ "go.opentelemetry.io/proto/slim/otlp/collector/trace/v1"
	// These are the messages with which protobuf-go tests its generator. They have every kind of field in every syntax.
	_ "google.golang.org/protobuf/cmd/protoc-gen-go/testdata/extensions/ext"
	_ "google.golang.org/protobuf/cmd/protoc-gen-go/testdata/extensions/proto3"
	_ "google.golang.org/protobuf/cmd/protoc-gen-go/testdata/nameclash/test_name_clash_hybrid"
	_ "google.golang.org/protobuf/cmd/protoc-gen-go/testdata/nameclash/test_name_clash_opaque3"
	_ "google.golang.org/protobuf/cmd/protoc-gen-go/testdata/proto2"
	_ "google.golang.org/protobuf/cmd/protoc-gen-go/testdata/proto3"
	_ "google.golang.org/protobuf/cmd/protoc-gen-go/testdata/protoeditions"
	_ "google.golang.org/protobuf/types/known/apipb"
	_ "google.golang.org/protobuf/types/pluginpb"

	_ "github.com/marshalyard/yard/peers/pb/kinds"
)
