package protofile

import (
	"strings"
	"testing"
)

func TestWhatBreaksAnEnum(t *testing.T) {
	for _, c := range []struct{ old, now, want string }{
		{"A = 0; B = 1;", "A = 0; B = 1; C = 2;", ""},
		{"A = 0; B = 1;", "A = 0; reserved 1;", ""},
		{"A = 0; B = 1;", "E_A = 0; E_B = 1;", ""},
		{"option allow_alias = true; A = 0; B = 0;", "B = 0;", ""},
		{"A = 0; B = 1; C = 2;", "A = 0; B = 2; C = 1;", "E.B: its number changed from 1 to 2|E.C: its number changed from 2 to 1"},
		{"A = 0; B = 1;", "A = 0;", "E.B: it was removed, and its number 1 is not reserved"},
		{"A = 0; B = 1;", "A = 0; C = 1;", "E.B: C reuses its number 1"},
		{"A = 0; reserved 1;", "A = 0; C = 1;", "E: C reuses the reserved number 1"},
		{"A = 0; reserved -2 to -1;", "A = 0; reserved -2;", "E: the number -1 is no longer reserved"},
		{"A = 0; reserved 5 to max;", "A = 0; reserved 5 to max;", ""},
	} {
		expect(t, proto3+"enum E {"+c.old+"}", proto3+"enum E {"+c.now+"}", c.want)
	}
	expect(t, proto3+"enum E { A = 0; }", proto2+"enum E { A = 0; }", "E: it is now closed")
	expect(t, proto3+"enum E { A = 0; }", `edition = "2023"; enum E { option features.enum_type = CLOSED; A = 0; }`, "E: it is now closed")
	expect(t, proto3+"message M {} enum E { A = 0; }", proto3+"message M {}", "E: the new file has no such enum")
	expect(t, proto3+"message M { map<int32, Color> c = 1; } enum Color { COLOR_RED = 0; COLOR_BLUE = 1; }",
		proto3+"message M { map<int32, Hue> c = 1; } enum Hue { HUE_RED = 0; HUE_BLUE = 2; }", "Color.COLOR_BLUE: its number changed")
}

func TestWhatBreaksAnExtension(t *testing.T) {
	const m, x = "message M { extensions 10 to 19; } message N { extensions 10; } ", "extend M { optional int32 x = 10; }"
	for now, want := range map[string]string{
		m + "extend M { optional int64 x = 10; optional bool y = 11; }":                "",
		m + "message Scope { extend M { optional int32 x = 10; } }":                    "",
		"message M { reserved 10; extensions 11 to 19; } message N { extensions 10; }": "",
		m: "x: it was removed",
		"message M { optional int32 x = 10; extensions 11 to 19; } message N { extensions 10; }": "",
		"message M { optional bool x = 10; extensions 11 to 19; } message N { extensions 10; }":  "x: its type changed from int32 to bool",
		m + "extend M { optional string x = 10; }":                                               "x: its type changed from int32 to string",
		m + "extend M { optional int32 x = 10 [default = 1]; }":                                  "x: its default changed",
		m + "extend M { optional int32 x = 11; }":                                                "x: its number changed from 10 to 11",
		m + "extend M { optional int32 y = 10; }":                                                "x: y reuses its number 10",
		m + "extend N { optional int32 x = 10; }":                                                "x: it now extends N",
		strings.Replace(m, "19", "18", 1) + x:                                                    "M: the number 19 is no longer for extensions",
		"message M { optional bool y = 10; extensions 11 to 19; } message N { extensions 10; }":  "x: M.y reuses|M: the number 10 is no longer for",
	} {
		expect(t, proto2+m+x, proto2+now, want)
	}
	const option = `syntax = "proto3"; import "google/protobuf/descriptor.proto"; extend google.protobuf.FieldOptions `
	expect(t, option+"{ bool secret = 5000; }", option+"{ bool public = 5000; }", "secret: public reuses its number 5000")
}

func TestWhatBreaksAService(t *testing.T) {
	const messages = "message A { int32 n = 1; } message B { string s = 1; } message C { int32 n = 1; } "
	file := func(service string) string { return proto3 + messages + service }
	old := file("service S { rpc Get(A) returns (google.protobuf.Empty); }")
	for now, want := range map[string]string{
		"service S { rpc Get(C) returns (B); rpc Put(A) returns (A); }": "",
		"":                                      "S: the service was removed",
		"service S { rpc Got(A) returns (A); }": "S.Get: the method was removed",
		"service S { rpc Get(stream A) returns (stream B); }":          "S.Get: its request changed from A to stream A|S.Get: its response changed",
		"service S { rpc Get(B) returns (B); }":                        "A.n: s reuses its number|S.Get: its request changed from A to B",
		"service S { rpc Get(google.protobuf.Duration) returns (B); }": "S.Get: its request changed from A to Duration",
		"package v2; service S { rpc Get(A) returns (B); }":            `S: the service's package changed from "" to "v2"`,
	} {
		expect(t, old, file(now), want)
	}
}

func TestEveryMethodWhoseMessageChangedIsNamed(t *testing.T) {
	const messages = proto3 + "message A { int32 n = 1; } message B { string n = 1; } "
	expect(t,
		messages+"service S { rpc Get(A) returns (A); rpc Put(A) returns (B); }",
		messages+"service S { rpc Get(B) returns (B); rpc Put(B) returns (B); }",
		"A.n: its type changed|S.Get: its request changed|S.Get: its response changed|S.Put: its request changed")
}

func TestMessagesThatOnlyHoldEachOtherAreNotLostFromSight(t *testing.T) {
	expect(t, proto3+"message M {} message A { B b = 1; } message B { A a = 1; }", proto3+"message M {}", "A: the new file has no such message")
}

func TestAMessageIsNotPairedWithANamesakeInAnUnrelatedPackage(t *testing.T) {
	folder := func(sources ...string) *Version {
		v := new(Version)
		for _, source := range sources {
			v.Files = append(v.Files, version(t, proto3+source).Files...)
		}
		return v
	}
	c := NewComparison(folder("package a; message Kept {} message Gone {}", "package v1; message M { int32 n = 1; }"))
	c.AddVersion(folder("package a; message Kept {}", "package b; message Gone {}", "package v2; message M { int64 n = 1; }"), nil)
	if len(c.Findings) != 1 || c.Findings[0].Old.FullName() != "a.Gone" || len(c.Notes) != 1 || !strings.Contains(c.Notes[0], `"v2" is taken`) {
		t.Errorf("got %v and %q", c.Findings, c.Notes)
	}
}

func TestWhatWasNotPairedIsNamed(t *testing.T) {
	c := expect(t, proto3+"message M { Old o = 1; } message Old {}", proto3+"message M { reserved 1; }", "")
	if got := c.NotCompared(); !strings.HasPrefix(got[0], "Old, which nothing") {
		t.Errorf("got %q", got)
	}
}
