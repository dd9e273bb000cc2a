GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := .bin/golangci-lint-$(GOLANGCI_LINT_VERSION)

# The newer of the two supported releases, which the go command fetches. The older is the one in go.mod.
NEWER_GO := GOTOOLCHAIN=go1.27.3
# The tests of codec.Guard import third-party libraries, so they live with the adapters.
GUARD_TESTS := ./adapter/internal/guardtest
# The packages whose behaviour depends on the release's encoding/json.
LIBRARIES := ./codec/... ./compat/... ./dom/... ./lab ./rollout ./transport/jsonx ./internal/fidelity ./internal/schema $(GUARD_TESTS)

# The packages whose code differs between builds, and those that rest directly on them.
ENGINES := ./arena/... ./codec/... ./compat/... ./dom/... ./internal/base/... ./internal/wire/... ./internal/engine/... ./internal/input/... $(GUARD_TESTS)
WITH_NEWER_FILES := $(LIBRARIES) ./internal/cmd ./internal/base/release ./internal/testkit
ZMQ := ./transport/zmq ./internal/worker/pipeline
# Each folder under contrib is a module of its own.
CONTRIB := $(patsubst %/go.mod,%,$(wildcard contrib/*/go.mod))
# These are the modules beside the root's.
MODULES := tools peers peers/frameworks examples/shop $(CONTRIB)
GENERATED := internal/wire/simd/*.s internal/engine/program/*.s internal/base/decimal/powers.go
FUZZTIME ?= 5m
# By default the fuzzer spends up to a minute shrinking each new input.
FUZZFLAGS = -fuzztime $(FUZZTIME) -fuzzminimizetime 20x
PYTHON := $(abspath .bin/python/bin/python)

# How many suites make test runs at once. Several spend much of their time waiting for a server.
JOBS ?= 2

# With -trimpath, a package is compiled once for every clone and for the programs that the tests build.
# make lint vets the code, so go test need not do that again for each build.
export GOFLAGS := $(sort $(shell go env GOFLAGS) -trimpath -vet=off)

ifdef YARD_TEST_DATA
override YARD_TEST_DATA := $(abspath $(YARD_TEST_DATA))
export YARD_TEST_DATA
BENCH_FILES ?= $(wildcard $(YARD_TEST_DATA)/corpus/*json) $(YARD_TEST_DATA)/order.json
else
BENCH_FILES ?= examples/orders.ndjson
endif

.PHONY: test test-native test-builds test-releases test-transports test-contrib test-frameworks test-emulated test-portable libzmq git-and-curl test-peers test-conformance lint api check-api generate generate-peers check-generated bench bench-documents bench-patches bench-codecs bench-plain bench-proto bench-protojson bench-jq bench-switch bench-transports fuzz

# test-native keeps every core busy by itself, and the other suites start with the longest.
# What they need from apt is fetched first, since two of them could not run it at once.
test: test-native .bin/kafka/fetched .bin/promtool .bin/redis-server .bin/postgres
	$(MAKE) -j $(JOBS) test-builds test-transports test-emulated test-peers test-releases test-contrib test-frameworks test-conformance test-portable

test-native: libzmq git-and-curl .bin/protofiles
	YARD_PROTOFILES=$(abspath .bin/protofiles) go test -timeout 20m ./...
	cd tools && go test ./...

# GOGC=1 is set for the tests alone. It would make the compiler several times as slow.
test-builds:
	go test -short -race $(ENGINES) ./internal/lab ./rollout/... ./capture/... ./transport/kafka
	go test -race ./transport/httpx -requests 200000
	go test -tags purego $(ENGINES)
	go test -tags nounsafe $(ENGINES)
	go test -short -exec 'env GOGC=1' -gcflags=all=-d=checkptr ./codec/... ./compat/proto ./internal/base/mem $(GUARD_TESTS)

# To yard, Go 1.26 with its experimental json/v2 is an unknown release.
test-releases:
	$(NEWER_GO) go test $(LIBRARIES)
	$(NEWER_GO) go test ./internal/cmd -run Go127
	GOEXPERIMENT=jsonv2 go test ./codec -run UnknownRelease

test-transports: libzmq .bin/python/installed .bin/kafka/fetched
	YARD_PYTHON=$(PYTHON) go test -race -tags zmq ./transport/zmq
	YARD_KAFKA=$(abspath .bin/kafka) go test ./transport/kafka

libzmq:
	@pkg-config --exists libzmq 2>/dev/null || tools/install.sh libzmq3-dev pkg-config gcc

git-and-curl:
	@command -v git >/dev/null && command -v curl >/dev/null || tools/install.sh git curl

.bin/kafka/fetched: tools/kafka.xml
	@command -v mvn >/dev/null || tools/install.sh maven
	rm -rf .bin/kafka
	mvn -q -B -f $< org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies -DoutputDirectory=$(abspath .bin/kafka)
	touch $@

test-contrib: .bin/redis-server
	for module in $(CONTRIB); do YARD_REDIS=$(abspath .bin/redis-server) go -C $$module test -count 1 -race ./... || exit; done

# Redis is one program that acts by the name that it is called by. Debian's redis-tools has it
# as redis-check-rdb, and the package redis-server adds only this link and a running service.
.bin/redis-server:
	@command -v redis-check-rdb >/dev/null || tools/install.sh redis-tools
	mkdir -p .bin
	ln -sf "$$(command -v redis-check-rdb)" $@

test-frameworks: .bin/postgres
	YARD_POSTGRES=$$(readlink .bin/postgres) go -C peers/frameworks test ./...
	go -C examples/shop test ./...

# Debian keeps the server's programs out of PATH, in a folder for each release.
.bin/postgres:
	@ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || tools/install.sh postgresql
	mkdir -p .bin
	ln -sfn "$$(dirname "$$(ls /usr/lib/postgresql/*/bin/initdb | tail -1)")" $@

test-peers: .bin/python/installed .bin/promtool peers/node/node_modules
	cd peers && YARD_PYTHON=$(PYTHON) YARD_NODE=node YARD_PROMTOOL=$(abspath .bin/promtool) go test ./...
	cd peers && go test -short -tags nounsafe ./compat ./protojson

# On a machine that cannot have the runner, the script says why and makes no folder.
test-conformance: .bin/conformance
	if [ -d $< ]; then YARD_CONFORMANCE=$(abspath $<) go -C peers test -count 1 -v ./conformance; fi

.bin/conformance: tools/conformance.sh
	$< $@

.bin/protofiles: tools/protofiles.sh
	$< $@

.bin/promtool:
	tools/promtool.sh $@

peers/node/node_modules: peers/node/package.json
	cd peers/node && npm install --silent --no-package-lock --omit=optional --ignore-scripts
	touch $@

.bin/python/installed: peers/python/requirements.txt
	python3 -m venv .bin/python
	$(PYTHON) -m pip install --quiet --disable-pip-version-check -r $<
	touch $@

test-portable:
	GOOS=darwin GOARCH=arm64 go build -o /dev/null .
	GOOS=windows GOARCH=amd64 go build -o /dev/null .

test-emulated:
	tools/emulate.sh $(ENGINES)

lint: $(GOLANGCI_LINT) libzmq
	go build ./...
	go vet ./...
	go vet -tags zmq $(ZMQ)
	go vet -tags nounsafe $(ENGINES)
	$(NEWER_GO) go vet $(WITH_NEWER_FILES)
	GOEXPERIMENT=jsonv2 go vet ./internal/base/release ./compat/json ./codec
	for module in $(MODULES); do go -C $$module vet ./... || exit; done
	$(GOLANGCI_LINT) run ./...
	$(GOLANGCI_LINT) run --build-tags zmq $(ZMQ)
	$(GOLANGCI_LINT) run --build-tags nounsafe $(ENGINES)
	$(NEWER_GO) $(GOLANGCI_LINT) run $(WITH_NEWER_FILES)
	GOEXPERIMENT=jsonv2 $(GOLANGCI_LINT) run ./internal/base/release ./compat/json ./codec
	for module in $(MODULES); do (cd $$module && $(abspath $(GOLANGCI_LINT)) run ./...) || exit; done

# The linter reads only the releases up to the one that has built it.
$(GOLANGCI_LINT):
	$(NEWER_GO) GOFLAGS= GOBIN=$(abspath .bin) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv .bin/golangci-lint $@

api: libzmq
	cd tools && go run ./api -write

check-api: libzmq
	cd tools && go run ./api

generate:
	cd tools && go run ./gen

generate-peers: .bin/python/installed
	PYTHON=$(PYTHON) peers/generate.sh

check-generated: generate
	git diff --exit-code -- $(GENERATED)

bench: bench-documents bench-patches bench-codecs bench-plain bench-proto bench-protojson bench-jq bench-switch bench-transports

bench-transports: libzmq
	go test -p 1 -tags zmq ./transport/zmq ./transport/kafka -run '^$$' -bench AgainstBare -benchtime 31x

bench-switch:
	go test ./rollout -run '^$$' -bench Overhead -benchtime 2s

bench-documents:
	cd peers && go run ./documents $(BENCH_FLAGS) $(abspath $(BENCH_FILES))

bench-patches:
	cd peers && go run ./patches $(BENCH_FLAGS) $(abspath $(BENCH_FILES))

bench-codecs:
	cd peers && go run ./calls $(BENCH_FLAGS)
	@echo; echo "With -tags purego:"
	cd peers && go run -tags purego ./calls -calls '^(Marshal|Unmarshal)$$' $(BENCH_FLAGS)

bench-proto:
	cd peers && go run ./wirespeed/maketwins && go run ./wirespeed $(BENCH_FLAGS)

bench-protojson:
	cd peers && go run ./jsonspeed -time 3s

bench-jq:
	@command -v jq >/dev/null || tools/install.sh jq
	cd peers && go run ./jqspeed $(BENCH_FLAGS)

bench-plain:
	cd peers && go run ./speed -time 2s
	@echo; echo "With -tags purego:"
	cd peers && go run -tags purego ./speed -time 400ms -only code
	@echo; echo "With -tags nounsafe:"
	cd peers && go run -tags nounsafe ./speed -time 400ms -only code

fuzz:
	go test ./internal/wire/simd -run '^$$' -fuzz FuzzKernelsAgree $(FUZZFLAGS)
	go test ./dom -run '^$$' -fuzz FuzzDocumentsAgreeWithEncodingJSON $(FUZZFLAGS)
	go test ./dom -run '^$$' -fuzz FuzzPickerAgreesWithGet $(FUZZFLAGS)
	go test ./dom/jsonpath -run '^$$' -fuzz FuzzParse $(FUZZFLAGS)
	go test ./codec/json -run '^$$' -fuzz FuzzJSON $(FUZZFLAGS)
	go test ./compat/json -run '^$$' -fuzz FuzzCompat $(FUZZFLAGS)
	$(NEWER_GO) go test ./compat/json -run '^$$' -fuzz FuzzCompat $(FUZZFLAGS)
	cd peers && go test ./compat -run '^$$' -fuzz FuzzDecoding $(FUZZFLAGS)
	cd peers && go test ./compatproto -run '^$$' -fuzz FuzzUnmarshal $(FUZZFLAGS)
	cd peers && go test ./protojson -run '^$$' -fuzz FuzzUnmarshal $(FUZZFLAGS)
	for format in CBOR MsgPack Protobuf; do go test ./codec -run '^$$' -fuzz Fuzz$$format $(FUZZFLAGS) || exit; done
