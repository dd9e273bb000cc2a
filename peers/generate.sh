#!/bin/sh
# Regenerates the peers' code from package shapes. $PYTHON must have grpcio-tools, which brings protoc.
set -eu
cd "$(dirname "$0")"

YARD_UPDATE=1 go test ./shapes
go tool msgp -file shapes -o shapes/msgp_gen.go -io=false -tests=false -d 'tag json' -d newtime -d 'timezone utc'

package=github.com/marshalyard/yard/peers/pb
options=paths=source_relative,Mshapes.proto=$package,Mservice.proto=$package
"$PYTHON" -m grpc_tools.protoc -I pb \
	--plugin=protoc-gen-go="$(go tool -n protoc-gen-go)" --go_out="$options:pb" \
	--plugin=protoc-gen-vt="$(go tool -n protoc-gen-go-vtproto)" --vt_out="$options,features=marshal+unmarshal+size:pb" \
	--plugin=protoc-gen-grpc="$(go tool -n protoc-gen-go-grpc)" --grpc_out="$options:pb" \
	shapes.proto service.proto

options=paths=source_relative,apilevelMkinds/opaque.proto=API_OPAQUE,apilevelMkinds/hidden.proto=API_OPAQUE
for file in pb/kinds/*.proto; do
	options=$options,M${file#pb/}=$package/kinds
done
"$PYTHON" -m grpc_tools.protoc -I pb --plugin=protoc-gen-go="$(go tool -n protoc-gen-go)" --go_out="$options:pb" pb/kinds/*.proto

options=paths=source_relative,Mmapping/mapping.proto=$package/mapping
"$PYTHON" -m grpc_tools.protoc -I pb --plugin=protoc-gen-go="$(go tool -n protoc-gen-go)" --go_out="$options:pb" pb/mapping/mapping.proto
