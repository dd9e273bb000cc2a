package cmd

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/capturefile"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/testkit"
)

const (
	orderPackage = "example.com/shop/internal/order"
	routePackage = "example.com/shop/post/internal/route"
)

func named(pkg, name string) capturefile.Type {
	return capturefile.Type{Kind: capturefile.Named, Package: pkg, Name: name}
}

func jsonTraffic(t capturefile.Type, encodes, decodes uint64, samples ...string) capturefile.Traffic {
	traffic := capturefile.Traffic{Type: t, Codec: "encoding/json", ContentType: mediatype.JSON, Encodes: encodes, Decodes: decodes}
	for _, sample := range samples {
		traffic.Samples = append(traffic.Samples, capturefile.Sample{Data: []byte(sample)})
	}
	return traffic
}

func encodeCapture(t *testing.T, traffic ...capturefile.Traffic) []byte {
	t.Helper()
	data, err := capturefile.Encode(capturefile.File{Program: "example.com/shop/cmd/till", Traffic: traffic})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// captureFolder returns a folder with a capture's file for each of the contents.
func captureFolder(t *testing.T, contents ...[]byte) string {
	t.Helper()
	folder := t.TempDir()
	for i, content := range contents {
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprint(i, capturefile.Extension)), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func typesByName(o outcome) map[string]report.ServiceType {
	types := map[string]report.ServiceType{}
	for _, each := range o.Service.Types {
		types[each.Name] = each
	}
	return types
}

func TestACaptureGivesOneAnswerForAllItsTypes(t *testing.T) {
	t.Chdir(shop)
	line := named(orderPackage, "Line")
	shadow := jsonTraffic(line, 30, 10, `{"sku":"a","weight":1}`)
	shadow.Codec = "yard/json"
	replica := encodeCapture(t, shadow, jsonTraffic(line, 300, 100, `{"sku":"blue-teapot","weight":1}`))
	folder := captureFolder(t, replica, replica, encodeCapture(t,
		jsonTraffic(capturefile.Type{Kind: capturefile.Slice, Elem: &line}, 40, 0, `[{"sku":"a"},{"sku":"b"}]`),
		jsonTraffic(named("main", "receipt"), 0, 30, `{"cents":5,"tip":1}`),
		jsonTraffic(named(routePackage, "Stop"), 20, 0, `{"lat":0.123456789}`),
		jsonTraffic(named(routePackage, "labelled[time.Month,main.receipt]"), 10, 0, `{"label":1,"value":{"cents":5}}`),
		jsonTraffic(named(routePackage, "reply"), 40, 0, `{"OK":true}`),
		jsonTraffic(named(orderPackage, "Gone"), 20, 0, `{}`),
		jsonTraffic(named(orderPackage, "Extras"), 10, 0, `{"Note":1}`),
		jsonTraffic(named(orderPackage, "Pair"), 10, 0),
		jsonTraffic(named("example.com/shop/broken", "Order"), 10, 0, `{}`),
		jsonTraffic(named(orderPackage, "Line]() }; func init() { panic(1"), 10, 0, `{}`),
	))
	out := t.TempDir()
	o := typed(t, "", "bench", "--capture", folder, "--codecs", "yard/json,jsoniter/fastest,easyjson", "--cpu-share", "50", "--out", out)

	types := typesByName(o)
	if got := types["order.Line"]; got.Encodes != 600 || got.Decodes != 200 || got.Type != orderPackage+".Line" {
		t.Errorf("two replicas with a shadow: %v encodes and %v decodes of %s", got.Encodes, got.Decodes, got.Type)
	}
	if o.Service.Calls != 1000 || o.Service.Coverage != 0.9 || o.Options.Mix != (lab.Mix{Encode: 2.91, Decode: 1}) {
		t.Errorf("%v calls, coverage %v, mix %v", o.Service.Calls, o.Service.Coverage, o.Options.Mix)
	}
	cpu := 0.0
	for _, name := range []string{"order.Line", "[]order.Line", "main.receipt", "route.Stop", "route.labelled[time.Month,main.receipt]"} {
		own := lab.Comparison{Results: types[name].Results}
		r := own.Result("easyjson", lab.Decode)
		if r.Timing == nil || len(r.Rounds) != len(o.codecs["easyjson"].Rounds) || len(r.Yardsticks) != len(r.Rounds) || r.Wire == 0 {
			t.Errorf("%s (%s): %+v", name, types[name].Unmeasured, r)
		}
		if isLossy := own.Result("jsoniter/fastest", lab.Encode).Fidelity == lab.Lossy; isLossy != (name == "route.Stop") {
			t.Errorf("%s: lossy is %v", name, isLossy)
		}
		cpu += types[name].CPUShare
	}
	if math.Abs(cpu-1) > 1e-9 || o.lossy() != "jsoniter/fastest" || o.Typed.Standing("jsoniter/fastest").Rank != 0 {
		t.Errorf("the shares add up to %v; lossy: %s", cpu, o.lossy())
	}
	if ours, usual := o.codecs["yard/json"].KeptString, o.codecs["encoding/json"].KeptString; !ours.FarAbove(usual) {
		t.Errorf("a string that yard cuts from a block holds %+v, and encoding/json's %+v", ours, usual)
	}
	if notes := strings.Join(o.Notes, " "); strings.Contains(notes, "yard number") {
		t.Errorf("no Protobuf codec ran, but: %s", notes)
	}
	for _, a := range o.Recommendation.Advice {
		if a.CPUShare >= 50 {
			t.Errorf("the saving counts traffic that was not measured: %+v", a)
		}
	}
	page := string(testkit.ReadFile(t, filepath.Join(out, "report.html")))
	for _, want := range []string{
		"This holds for 5 types, with 90% of the calls", "Where the CPU goes", "for route.Stop, cuts digits", "reply is declared inside a function",
		"That concerns main.receipt.", "has no type Gone", "a sample does not fit it", "the capture has no sample of it", "undefined: Missing", "it is not the name of a Go type",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestACapturedCodecReadsItsSamplesAndIsTheBaseline(t *testing.T) {
	t.Chdir(shop)
	sample, err := cbor.Marshal(map[string]int{"cents": 5, "tip": 1})
	if err != nil {
		t.Fatal(err)
	}
	receipts := jsonTraffic(named("main", "receipt"), 3, 0, string(sample))
	receipts.Codec, receipts.ContentType = "yard/cbor", mediatype.CBOR
	needy := receipts
	needy.Type, needy.Encodes = named("example.com/shop/needy", "Settings"), 1
	folder := captureFolder(t, encodeCapture(t, receipts, needy))

	o := typed(t, "", "check", "--capture", folder, "--codecs", "yard/cbor")
	if o.status != 1 || o.Baseline != "yard/cbor" || o.codecs["yard/cbor"].Fidelity != lab.Exact || o.Input.Bytes != int64(len(sample)) {
		t.Errorf("with a type that is not checked: status %d, baseline %s, %+v", o.status, o.Baseline, o.codecs)
	}
	if losses := typesByName(o)["main.receipt"].Losses; !slices.ContainsFunc(losses, func(d lab.Difference) bool { return d.Path == "/tip" }) {
		t.Errorf("a field that the type lacks is not among %+v", losses)
	}
	if why := typesByName(o)["needy.Settings"].Unmeasured; !strings.Contains(why, "imports example.com/shop/needy crashed: panic: no database") {
		t.Errorf("a package that cannot start: %q", why)
	}
	o = typed(t, "", "check", "--capture", folder, "--codecs", "yard/cbor", "--type", "*./cmd/till.receipt")
	if o.status != 0 || len(o.Service.Types) != 1 || o.Service.Coverage != 0.75 {
		t.Errorf("with --type: status %d, %+v", o.status, o.Service)
	}
}

func TestEachNamedTypeHasItsOwnFile(t *testing.T) {
	t.Parallel()
	o := typed(t, `[{"sku":"a"},{"sku":"b"},{"sku":"c"}]`, "check", "--codecs", "yard/json",
		"--type", "[]"+shop+"/internal/order.Line", "-", "--type", shop+"/internal/order.Order", shop+"/orders.ndjson")
	types := typesByName(o)
	if lines, orders := types["[]order.Line"], types["order.Order"]; o.status != 0 || lines.Calls() != 1 || orders.Calls() != 2 || len(orders.Losses) != 1 {
		t.Errorf("status %d: %+v", o.status, o.Service)
	}
}

func TestAnUnusableCaptureIsRefusedWithItsCause(t *testing.T) {
	compiles(t)
	t.Chdir(shop)
	good := encodeCapture(t, jsonTraffic(named(orderPackage, "Line"), 1, 0, `{}`))
	refused := func(want string, args ...string) {
		t.Helper()
		status, stdout, stderr := yard(t, "", append([]string{"bench", "--capture"}, args...)...)
		if status != exitUsage || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("want %q, got status %d: %s", want, status, stderr)
		}
	}
	refused("the capture is truncated", captureFolder(t, good, good[:len(good)-4]))
	refused("it ends after 0 bytes", captureFolder(t, nil))
	refused("it has version 2", captureFolder(t, bytes.Replace(good, []byte(" 1\n"), []byte(" 2\n"), 1)))
	refused("its line ends were changed", captureFolder(t, bytes.ReplaceAll(good, []byte("\n"), []byte("\r\n"))))
	refused("more follows its last line", captureFolder(t, bytes.Repeat(good, 2)))
	refused("orders.ndjson: not a yard capture", "orders.ndjson")
	refused("has no .yardcapture file", t.TempDir())
	refused("has no calls: send", captureFolder(t, encodeCapture(t)))
	refused("has no calls on "+orderPackage+".Order: choose from", captureFolder(t, good), "--type", "./internal/order.Order")
	elsewhere := encodeCapture(t, jsonTraffic(named("example.com/shop/other", "Line"), 1, 0, `{}`))
	refused("can be measured:\n  other.Line: its package cannot be loaded", captureFolder(t, elsewhere))
}
