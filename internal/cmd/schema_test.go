package cmd

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/testkit"
)

func save(t *testing.T, folder, name, text string) string {
	t.Helper()
	name = filepath.Join(folder, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
	return name
}

func succeed(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	status, stdout, stderr := yard(t, stdin, args...)
	if status != 0 {
		t.Fatalf("yard %v: status %d: %s%s", args, status, stdout, stderr)
	}
	return stdout
}

func TestSamplesInEachLanguage(t *testing.T) {
	const samples = `[{"id":1,"at":"2024-05-06T07:08:09Z","lines":[{"price":1.5}],"ref":7},{"id":2,"at":"2024-05-06T07:08:09Z","lines":[],"ref":"x","note":null}]`
	for language, pkg := range map[string]string{"go": "shop", "proto": "shop.v1", "jsonschema": ""} {
		testkit.Golden(t, "schema."+language+".txt", []byte(succeed(t, samples, "schema", "--as", language, "--name", "News", "--package="+pkg)))
	}
}

func TestTagsThenAProtoThenABreak(t *testing.T) {
	compiles(t)
	t.Parallel()
	folder := t.TempDir()
	save(t, folder, "go.mod", "module till\n\ngo 1.26\n")
	source := save(t, folder, "sale.go", "package till\n\ntype Sale struct {\n\tID    string\n\tCents int64\n\tNote  string\n}\n")
	schema := []string{"schema", "--type", folder + ".Sale"}

	if got := succeed(t, "", append(schema, "--write-tags")...); !strings.HasSuffix(got, "sale.go:6:2: Sale.Note is 3\n") {
		t.Errorf("got %s", got)
	}
	if got := succeed(t, "", append(schema, "--write-tags")...); got != "Every field has a number already.\n" {
		t.Errorf("a second run: %s", got)
	}
	status, proto, notes := yard(t, "", append(schema, "--as", "proto")...)
	if status != 0 || strings.Contains(notes, "note:") {
		t.Fatalf("the codec misses a number: %s", notes)
	}
	against := append(schema, "--against", save(t, folder, "old.proto", proto))
	succeed(t, "", against...)

	save(t, folder, "sale.go", strings.NewReplacer("int64", "int32", "\tNote  string `yard:\"3\"`\n", "").Replace(string(testkit.ReadFile(t, source))))
	status, breaks, _ := yard(t, "", against...)
	if status != 1 || !strings.Contains(breaks, "old.proto:7:3: Sale.Cents: its type changed") || !strings.Contains(breaks, "old.proto:8:3: Sale.Note: it was removed") {
		t.Errorf("status %d: %s", status, breaks)
	}
}

func TestTwoProtoFilesAreComparedMessageByMessage(t *testing.T) {
	folder := t.TempDir()
	var utf16 strings.Builder // as PowerShell saves it
	for _, c := range "syntax = 'proto3'; package a;\r\nmessage A { int32 n = 1; }\r\nmessage B { int32 n = 1; }" {
		utf16.WriteString(string(c) + "\x00")
	}
	old := save(t, folder, "old.proto", "\xff\xfe"+utf16.String())
	now := save(t, folder, "now.proto", "syntax = 'proto3'; package b; message B { int32 n = 2; } message A { int32 n = 1; }")
	if status, got, _ := yard(t, "", "schema", "--against", old, now); status != 1 || got != old+":3:13: B.n: its number changed from 1 to 2: put it back\n" {
		t.Errorf("status %d: %s", status, got)
	}
	succeed(t, "", "schema", "--against", old, "--message", "A", now)
}

func TestWhatOnlyTagsSayIsComparedToo(t *testing.T) {
	compiles(t)
	t.Parallel()
	folder := t.TempDir()
	save(t, folder, "go.mod", "module till\n\ngo 1.26\n")
	save(t, folder, "sale.go", strings.ReplaceAll(`package till; import "time"
		type Old struct { At map[string]time.Time 'yard:"1,unix"'; _ int 'yard:"reserved=2"' }
		type Finer struct { At map[string]time.Time 'yard:"1,unixmilli"'; _ int 'yard:"reserved=2"'; N int 'yard:"3,required"' }
		type Reusing struct { N int 'yard:"2"'; _ int 'yard:"reserved=2"' }`, "'", "`"))
	old := save(t, folder, "old.proto", succeed(t, "", "schema", "--type", folder+".Old", "--as", "proto"))
	for name, wants := range map[string][]string{
		"Finer":   {"Old.At: its time changed from unix to unixmilli", "N is new and required"},
		"Reusing": {"field N of till.Reusing has the reserved number 2"},
	} {
		status, got, _ := yard(t, "", "schema", "--type", folder+"."+name, "--against", old)
		for _, want := range wants {
			if status != 1 || !strings.Contains(got, want) {
				t.Errorf("status %d, and no %q in %s", status, want, got)
			}
		}
	}
}

func TestNoOldRootGoesUncompared(t *testing.T) {
	folder := t.TempDir()
	const item = "syntax = 'proto3'; message Item { string sku = 1; } "
	old := save(t, folder, "old.proto", item+"message Order { Item item = 1; }")
	for now, want := range map[string]string{
		"message Purchase { Item item = 1; }":              "Compatible",
		"message Purchase { Item item = 7; }":              "Order.item: its number changed",
		"message Purchase { Item item = 1; } message B {}": "Order: the new file has no such message",
	} {
		for _, message := range []string{"", "Order"} {
			status, got, _ := yard(t, "", "schema", save(t, folder, "now.proto", item+now), "--against", old, "--message", message)
			if !strings.Contains(got, want) || (status == 0) != (want == "Compatible") {
				t.Errorf("%s: status %d: %s", now, status, got)
			}
		}
	}
}

func TestEachSideImportsFromItsOwnTree(t *testing.T) {
	folder := t.TempDir()
	const order = "syntax = 'proto3'; import 'shop/money.proto'; message Order { Money total = 1; }"
	for tree, cents := range map[string]string{"old": "int64", "now": "string"} {
		save(t, folder, tree+"/shop/order.proto", order)
		save(t, folder, tree+"/shop/money.proto", "syntax = 'proto3'; message Money { "+cents+" cents = 1; }")
	}
	t.Chdir(filepath.Join(folder, "now"))
	status, got, _ := yard(t, "", "schema", "shop/order.proto", "--against", "../old/shop/order.proto")
	if want := filepath.FromSlash("../old/shop/money.proto:1:36: Money.cents: its type changed"); status != 1 || !strings.HasPrefix(got, want) {
		t.Errorf("status %d: %s", status, got)
	}
	if _, _, notes := yard(t, "", "schema", "shop/order.proto", "--against", save(t, folder, "lone.proto", order)); !strings.Contains(notes, "the same shop/money.proto") {
		t.Errorf("got %s", notes)
	}
	bad := save(t, folder, "old/bad.proto", "message {")
	if status, _, problem := yard(t, "", "schema", "shop/order.proto", "--against", bad); status != 2 || !strings.Contains(problem, bad+":1:9") {
		t.Errorf("status %d: %s", status, problem)
	}
}

func TestFoldersAreComparedWhereverADeclarationHasMoved(t *testing.T) {
	folder := t.TempDir()
	const head = "syntax = 'proto3'; package shop; "
	const order = head + "import 'shop/money.proto'; message Order { Money total = 1; } "
	const service = "service Orders { rpc Get(Order) returns (Order); }"
	save(t, folder, "old/shop/money.proto", head+"message Money { int64 cents = 1; } enum Unit { EUR = 0; }")
	save(t, folder, "old/shop/order.proto", order+service)
	save(t, folder, "now/shop/money.proto", head+"message Money { int64 cents = 1; }")
	save(t, folder, "now/shop/unit.proto", head+"enum Unit { EUR = 0; USD = 1; }")
	save(t, folder, "now/shop/order.proto", order+service)
	t.Chdir(folder)
	for _, args := range [][]string{{"now", "--against", "old"}, {"now/shop", "--against", "old/shop"}, {"-I", ".", "-I", "now", "now", "--against", "old"}} {
		got := succeed(t, "", append([]string{"schema"}, args...)...)
		if !strings.Contains(got, "Messages compared: 2. Enums: 1. Services: 1.\nNot compared: names in JSON") {
			t.Errorf("%v: %s", args, got)
		}
	}
	got := succeed(t, "", "schema", "now", "--against", "old", "--message", "Money")
	if !strings.Contains(got, "Not compared: Unit, Order, Orders,") {
		t.Errorf("got %s", got)
	}

	save(t, folder, "now/shop/money.proto", head+"message Money { int32 cents = 1; }")
	save(t, folder, "now/shop/order.proto", order)
	status, got, notes := yard(t, "", "schema", "now", "--against", "old")
	lines := strings.Split(filepath.ToSlash(got), "\n")
	if status != 1 || len(lines) != 3 || !strings.HasPrefix(lines[0], "old/shop/money.proto:1:50: Money.cents: its type changed") ||
		!strings.Contains(lines[1], "Orders: the service was removed") || !strings.Contains(notes, "Not compared") {
		t.Errorf("status %d: %s%s", status, got, notes)
	}
	if status, _, problem := yard(t, "", "schema", t.TempDir(), "--against", "old"); status != 2 || !strings.Contains(problem, "has no .proto file") {
		t.Errorf("status %d: %s", status, problem)
	}
}

func TestDescriptorProtoItselfCanBeCompared(t *testing.T) {
	folder := t.TempDir()
	const head = "syntax = 'proto2'; package google.protobuf; message FileOptions { optional bool a = 1"
	old := save(t, folder, "old/google/protobuf/descriptor.proto", head+"; }")
	now := save(t, folder, "now/google/protobuf/descriptor.proto", head+" [default = true]; }")
	if status, got, problem := yard(t, "", "schema", now, "--against", old); status != 1 || !strings.Contains(got, "FileOptions.a: its default changed") {
		t.Errorf("status %d: %s%s", status, got, problem)
	}
}

func TestCheckHoldsEachJSONCodecToASchema(t *testing.T) {
	t.Parallel()
	const samples = `{"weight":0.0000001} {"weight":2}`
	schema := save(t, t.TempDir(), "s.json", `{"properties":{"weight":{"exclusiveMinimum":0}}}`)
	o := typed(t, samples, "check", "--schema", schema, "--codecs", "jsoniter,yard/cbor")
	invalid := map[string]int{}
	for _, r := range o.Results {
		if r.Schema != nil {
			invalid[r.Codec] = r.Schema.Invalid
		}
	}
	// jsoniter/fastest writes six decimals, which makes that weight 0.
	if o.status != 1 || len(invalid) != 3 || invalid["jsoniter/fastest"] != 1 || invalid["jsoniter/compatible"] != 0 || len(o.Warnings) > 0 {
		t.Errorf("status %d, invalid %v, warnings %v", o.status, invalid, o.Warnings)
	}
	succeed(t, samples, "check", "--schema", schema, "--codecs", "jsoniter/compatible")
	if status, _, _ := yard(t, samples, "check", "--schema", ""); status != 2 {
		t.Errorf("an empty --schema: status %d", status)
	}
	status, text, _ := yard(t, samples+` {"weight":-1}`, "check", "--schema", schema, "--codecs", "jsoniter/compatible")
	for _, want := range []string{"0 of 2 JSON codecs wrote only", "The samples themselves break the schema, 1 of 3", "at /weight of message 3"} {
		if status != 1 || !strings.Contains(text, want) {
			t.Errorf("status %d, and no %q in\n%s", status, want, text)
		}
	}
}
