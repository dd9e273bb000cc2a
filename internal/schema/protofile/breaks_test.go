package protofile

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"
)

func version(t *testing.T, source string) *Version {
	t.Helper()
	file, err := Parse(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	v := &Version{Files: []protoreflect.FileDescriptor{file}}
	v.addImports(file, map[string]bool{}, func(string) (string, bool) { return "", false })
	return v
}

// expect compares two files. want has the start of each finding, with bars between them.
func expect(t *testing.T, old, now, want string) *Comparison {
	t.Helper()
	c := NewComparison(version(t, old))
	c.AddVersion(version(t, now), nil)
	var got []string
	for _, f := range c.Findings {
		got = append(got, ShortName(f.Old)+map[bool]string{false: " (no break)"}[f.Breaks]+": "+f.What)
	}
	if !slices.EqualFunc(got, strings.FieldsFunc(want, func(r rune) bool { return r == '|' }), strings.HasPrefix) {
		t.Errorf("from %s\nto %s\ngot %q, want %q", old, now, got, want)
	}
	return c
}

const (
	imports = `import "google/protobuf/timestamp.proto"; import "google/protobuf/duration.proto"; import "google/protobuf/empty.proto"; `
	proto2  = `syntax = "proto2"; ` + imports
	proto3  = `syntax = "proto3"; ` + imports
)

func TestWhatBreaksAMessage(t *testing.T) {
	for _, c := range []struct{ old, now, want string }{
		{"int32 a = 1;", "int32 a = 1; string b = 2;", ""},
		{"int32 a = 1; string b = 2;", "int32 a = 1; reserved 2;", ""},
		{"int32 a = 1; uint32 b = 2; string c = 3;", "optional int64 a = 1; int64 b = 2; bytes c = 3;", ""},
		{"E e = 1; enum E { X = 0; }", "int32 e = 1;", ""},
		{"int64 created_at = 1;", "int64 createdAt = 1;", ""},
		{"M next = 1; A a = 2; message A { bool on = 1; }", "M next = 1; B a = 2; message B { bool on = 1; }", ""},

		{"int32 a = 1;", "int32 a = 2; reserved 1;", "M.a: its number changed from 1 to 2"},
		{"int32 a = 1; int32 b = 2;", "int32 a = 2; int32 b = 1;", "M.a: its number changed from 1 to 2, and b reuses 1|M.b: its number changed"},
		{"int32 a = 1;", "int32 b = 1;", "M.a: b reuses its number 1"},
		{"int32 id = 1; int32 I_D = 2;", "int32 id = 1;", "M.I_D: it was removed"},
		{"reserved 3 to 5;", "int32 a = 4; reserved 3, 5;", "M: a reuses the reserved number 4"},
		{"int32 a = 1;", "", "M.a: it was removed, and its number 1 is not reserved"},
		{"reserved 3;", "", "M: the number 3 is no longer reserved"},
		{"reserved 5 to 9;", "reserved 5 to 6, 7, 9;", "M: the number 8 is no longer reserved"},
		{"reserved 5 to max;", "reserved 2 to max;", ""},
		{"reserved 100 to max;", "", "M (no break): the number 100 is no longer reserved"},

		{`int32 X = 1 [json_name = "甲"]; int32 X2 = 2 [json_name = "乙"];`, `int32 X = 2 [json_name = "乙"]; reserved 1;`, ""},
		{`int32 X = 1 [json_name = "甲"];`, `int32 X = 1 [json_name = "乙"];`, `M.X: X ("乙") reuses its number 1`},
		{`int32 a = 1 [json_name = "first"];`, "int32 a = 1;", ""},

		{"int64 a = 1;", "int64 a = 1; // yard: unix\n", ""},
		{"int64 a = 1; // yard: unix\n", "int64 a = 1; // yard: unixmilli\n", "M.a: its time changed from unix to unixmilli"},
		{"", "int32 a = 1; // yard: required\n", "M: a is new and required"},
		{"int32 a = 1; // not required\n", "int32 a = 1; // yard: required\n", "M.a: it is now required"},
		{"int32 a = 1; // yard: required\n", "int32 a = 1;", "M.a: it is no longer required"},
		{"int32 a = 1; // yard: required\n", "reserved 1;", "M.a: it was removed, and old readers require it"},

		{"int64 a = 1;", "int32 a = 1;", "M.a: its type changed from int64 to int32"},
		{"int64 a = 1;", "uint64 a = 1;", "M.a: its type changed from int64 to uint64"},
		{"sint64 a = 1;", "int64 a = 1;", "M.a: its type changed from sint64"},
		{"float a = 1;", "double a = 1;", "M.a: its type changed from float"},
		{"bytes a = 1;", "string a = 1;", "M.a: its type changed from bytes"},
		{"string a = 1;", "repeated string a = 1;", "M.a: its type changed from string to repeated string"},
		{"map<string, int64> a = 1;", "map<string, string> a = 1;", "M.a: its type changed from map<string, int64> to map<string, string>"},
		{"google.protobuf.Timestamp a = 1;", "google.protobuf.Duration a = 1;", "M.a: its type changed from Timestamp to Duration"},
		{"map<int32, A> a = 1; message A { bool on = 1; }", "map<int32, B> a = 1; message B { string on = 1; }", "M.A.on: its type changed from bool to string"},

		{"google.protobuf.Empty a = 1;", "A a = 1; message A { int32 n = 1; }", ""},
		{"google.protobuf.Empty a = 1;", "A a = 1; message A { int32 n = 1; // yard: required\n}", "M.a: its type changed from Empty to A"},
		{"A a = 1; message A { int32 n = 1; }", "google.protobuf.Empty a = 1;", "M.A.n: it was removed"},

		{`int32 b = 1; int32 B2 = 2 [json_name = "B"];`, "int32 B = 2; reserved 1;", ""},
		{"int32 B = 2;", `int32 b = 1; int32 B2 = 2 [json_name = "B"];`, ""},
		{"int32 b = 1; int32 B2 = 2;", "int32 B = 2; reserved 1;", ""},
		{"int32 b = 1;", "int32 B = 2; reserved 1;", ""},
		{`int32 b = 1; int32 B2 = 2 [json_name = "B"];`, `int32 B = 1; int32 b2 = 2 [json_name = "b"];`, "M.b: its number changed|M.B2: its number changed"},
		{`int32 user_id = 1 [json_name = "user_id"]; int32 userId2 = 2 [json_name = "userId"];`, "int32 userId = 2; reserved 1;", ""},
		{"int32 line2 = 1;", "int32 line = 1;", "M.line2: line reuses its number"},

		{"int32 a = 1; int32 b = 2;", "oneof o { int32 a = 1; int32 c = 3; } int32 b = 2;", ""},
		{"oneof o { int32 a = 1; int32 b = 2; }", "oneof renamed { int32 b = 2; int32 a = 1; }", ""},
		{"int32 a = 1; optional int32 b = 2;", "oneof o { int32 a = 1; int32 b = 2; }", "M.b: it now shares the oneof o with a"},
		{"oneof o { int32 a = 1; } oneof p { int32 b = 2; }", "oneof o { int32 a = 1; int32 b = 2; }", "M.b: it now shares"},
		{"oneof o { int32 a = 1; int32 b = 2; }", "int32 a = 1; oneof o { int32 b = 2; }", "M.b: it no longer shares the oneof o with a"},
	} {
		expect(t, proto3+"message M {"+c.old+"}", proto3+"message M {"+c.now+"}", c.want)
	}
}

func TestAChangedDefaultIsABreak(t *testing.T) {
	for _, c := range []struct{ old, now, want string }{
		{"int32 a = 1 [default = 7];", "int64 a = 1 [default = 7];", ""},
		{"int32 a = 1 [default = 0];", "int32 a = 1;", ""},
		{"double a = 1 [default = nan];", "double a = 1 [default = nan];", ""},
		{`string a = 1 [default = "x"];`, `bytes a = 1 [default = "x"];`, ""},
		{"string a = 1;", "bytes a = 1;", ""},
		{"int32 a = 1 [default = 7];", "int32 a = 1;", "M.a: its default changed from 7 to 0"},
		{"string a = 1;", `string a = 1 [default = "x"];`, `M.a: its default changed from "" to "x"`},
		{"E a = 1; enum E { X = 1; Y = 2; }", "E a = 1; enum E { Y = 2; X = 1; }", "M.a: its default changed from 1 to 2"},
		{"E a = 1; enum E { X = 1; Y = 2; }", "E a = 1 [default = X]; enum E { Y = 2; X = 1; }", ""},
		{"E a = 1; enum E { X = 1; }", "int32 a = 1;", "M.a: its default changed from 1 to 0"},
		{"int32 a = 1;", "E a = 1; enum E { X = 0; }", "M.a: its type changed from int32 to closed enum E"},
	} {
		expect(t, proto2+"message M { optional "+c.old+"}", proto2+"message M { optional "+c.now+"}", c.want)
	}
}
