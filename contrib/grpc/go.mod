module github.com/marshalyard/yard/contrib/grpc

go 1.26.0

require (
	github.com/google/go-cmp v0.7.0
	github.com/grpc-ecosystem/grpc-gateway/v2 v2.34.0
	github.com/marshalyard/yard v0.0.0-20261229032802-cc643c13ba26
	go.opentelemetry.io/proto/otlp v1.12.0
	google.golang.org/genproto/googleapis/api v0.0.0-20261208174415-ec42e8b014cb
	google.golang.org/grpc v1.85.0
	google.golang.org/protobuf v1.36.12
)

require (
	golang.org/x/net v0.64.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.44.0 // indirect
	google.golang.org/genproto/googleapis/rpc v0.0.0-20261208174415-ec42e8b014cb // indirect
)

// This holds only inside a clone. Elsewhere the version above counts, so it must name a real commit.
replace github.com/marshalyard/yard => ../..
