GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := .bin/golangci-lint-$(GOLANGCI_LINT_VERSION)

# The packages whose code differs between builds, and those that rest directly on them.
ENGINES := ./arena/... ./dom/... ./internal/decimal/... ./internal/simd/... ./internal/syntax/... ./internal/input/...
GENERATED := internal/simd/*.s internal/decimal/powers.go
FUZZTIME ?= 5m

ifdef YARD_TEST_DATA
override YARD_TEST_DATA := $(abspath $(YARD_TEST_DATA))
export YARD_TEST_DATA
BENCH_FILES ?= $(wildcard $(YARD_TEST_DATA)/corpus/*json) $(YARD_TEST_DATA)/order.json
else
BENCH_FILES ?= examples/orders.ndjson
endif

.PHONY: test test-native test-emulated lint generate check-generated bench fuzz

test: test-native test-emulated

test-native:
	go test ./...
	go test -short -race ./...
	go test -tags purego $(ENGINES)
	go test -tags nounsafe $(ENGINES)

test-emulated:
	tools/emulate.sh $(ENGINES)

lint: $(GOLANGCI_LINT)
	go build ./...
	go vet ./...
	go vet -tags nounsafe $(ENGINES)
	cd tools && go vet ./...
	$(GOLANGCI_LINT) run ./...
	$(GOLANGCI_LINT) run --build-tags nounsafe $(ENGINES)
	cd tools && ../$(GOLANGCI_LINT) run ./...

$(GOLANGCI_LINT):
	GOBIN=$(abspath .bin) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv .bin/golangci-lint $@

generate:
	cd tools && go run ./gen

check-generated: generate
	git diff --exit-code -- $(GENERATED)

bench:
	go run ./internal/speed $(BENCH_FLAGS) $(BENCH_FILES)

fuzz:
	go test ./internal/simd -run '^$$' -fuzz FuzzKernelsAgree -fuzztime $(FUZZTIME)
	go test ./dom -run '^$$' -fuzz FuzzDocumentsAgreeWithEncodingJSON -fuzztime $(FUZZTIME)
