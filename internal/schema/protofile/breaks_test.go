package protofile

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"
)

func message(t *testing.T, body string) protoreflect.MessageDescriptor {
	t.Helper()
	file, err := Parse(t.Context(), `syntax = "proto3"; import "google/protobuf/timestamp.proto"; import "google/protobuf/duration.proto";
		message M {`+body+`}`)
	if err != nil {
		t.Fatal(err)
	}
	return Messages(file)[0]
}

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
	} {
		var comparison Comparison
		comparison.Add(message(t, c.old), message(t, c.now))
		want := strings.FieldsFunc(c.want, func(r rune) bool { return r == '|' })
		if len(comparison.Findings) != len(want) {
			t.Errorf("from %s to %s: %v", c.old, c.now, comparison.Findings)
			continue
		}
		for i, f := range comparison.Findings {
			if got := string(f.Old.FullName()) + map[bool]string{false: " (no break)"}[f.Breaks] + ": " + f.What; !strings.HasPrefix(got, want[i]) {
				t.Errorf("from %s to %s: %s", c.old, c.now, got)
			}
		}
	}
}
