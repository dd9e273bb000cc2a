package convert

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func list(texts ...string) []string { return texts }

// saved returns the name of a new file with the text.
func saved(t *testing.T, name, text string) string {
	t.Helper()
	name = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

// reported is run, and also returns the warnings and the reports of bad messages.
func reported(options Options, from Format, data string) (out, reports string, err error) {
	var b strings.Builder
	options.Reports = &b
	out, err = run(options, from, JSON, data)
	return out, b.String(), err
}

const userProto = `syntax = "proto3"; import "google/protobuf/any.proto";
message User { int32 id = 1; string password = 2; repeated User friends = 3; google.protobuf.Any extra = 4; }`

func users(t *testing.T, options Options) Options {
	options.Protos, options.Message, options.Framing = list(saved(t, "user.proto", userProto)), "User", Delimited
	return options
}

func TestTheFlagsApplyInOrderToEveryFormat(t *testing.T) {
	const text = `{"id":1,"password":"a","friends":[]} {"id":2,"password":"b","friends":[{"id":3,"password":"c","friends":[]}]}`
	for want, options := range map[string]Options{
		`{"copy":"[REDACTED]","n":2,"friends.0.password":"[REDACTED]"}`: {
			Where:  list(`@.password == "b"`, "$.friends[*]"),
			Redact: list("$..password"),
			Patch: list(saved(t, "1.json", `[{"op":"copy","from":"/password","path":"/first"}]`),
				saved(t, "2.json", "\ufeff"+`[{"op":"move","from":"/first","path":"/copy"},{"op":"add","path":"/n","value":0}]`)),
			Merge: list(saved(t, "3.json", `{"n":1,"id":null}`), saved(t, "4.json", `{"n":2}`)),
			Pick:  list("copy,n", "friends.0.password,n"),
		},
		"[1,\"a\"]\n[2,3,\"b\"]": {Query: list("$..id", "$.password")},
		"[]\n[{\"id\":3}]":       {Get: "friends", Query: list("$[*]"), Pick: list("id")},
		"[null,null]":            {Where: list("@.id < 2"), Redact: list("$.id", "$[?$.id == 1]"), RedactWith: list("null"), Query: list("$[ 'id', 'password' ]")},
	} {
		for _, from := range Formats {
			var writing Options
			reading := options
			if from == Protobuf {
				writing, reading = users(t, writing), users(t, reading)
			}
			data, err := run(writing, JSON, from, text)
			if err != nil {
				t.Fatal(err)
			}
			if got, reports, err := reported(reading, from, data); got != want || reports != "" || err != nil {
				t.Errorf("from %s: got %s, %q, %v; want %s", from, got, reports, err, want)
			}
		}
	}
}

func TestARedactionReachesRepeatedAndEscapedKeys(t *testing.T) {
	options := Options{Redact: list("$.u.pw"), RedactWith: list("0")}
	got, _, err := reported(options, JSON, `{"u":{"pw":1,"p\u0077":2},"\u0075":{"pw":3}}`)
	if got != `{"u":{"pw":0,"p\u0077":0},"\u0075":{"pw":0}}` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestARedactionRefusesAnAnyThatItCannotSearch(t *testing.T) {
	data, err := run(users(t, Options{}), JSON, Protobuf, `{"extra":{"@type":"x/User","password":"secret"}}`)
	if err != nil {
		t.Fatal(err)
	}
	options := users(t, Options{Redact: list("$..password")})
	_, _, err = reported(options, Protobuf, data)
	wantError(t, "an Any", err, "cannot search the bytes of an Any: add --protojson")
	options.ProtoJSON = true
	if got, _, err := reported(options, Protobuf, data); got != `{"extra":{"@type":"x/User","password":"[REDACTED]"}}` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAFlagThatNeverFindsAnythingGetsAWarning(t *testing.T) {
	for want, options := range map[string]Options{
		"--redact '$..pasword' selected nothing": {Redact: list("$..pasword")},
		"--redact '$.b' selected nothing":        {Redact: list("$.a", "$.b")},
		"--pick 'b,c' found nothing":             {Pick: list(`a,b\,c`)},
		"leave out the $[? and ]":                {Where: list("$[?@.a == 1]")},
		"a pattern that can never match":         {Where: list(`match(@.a, '\\d')`)},
		"for a JSON Patch, use --patch":          {Merge: list(saved(t, "p.json", `[{"op":"remove","path":"/a"}]`))},
	} {
		_, reports, err := reported(options, JSON, `{"z":0} {"a":1}`)
		if err != nil || strings.Count(reports, "\n") != 1 || !strings.Contains(reports, want) {
			t.Errorf("got %q, %v; want %s", reports, err, want)
		}
	}
}

func TestAnArrayOfRecordsGetsTheAdviceToSplitIt(t *testing.T) {
	for _, options := range []Options{{Where: list("@.a")}, {Redact: list("$.a")}, {Merge: list(saved(t, "m.json", "{}"))}} {
		_, reports, err := reported(options, JSON, `[{"a":1}]`)
		if err != nil || !strings.Contains(reports, "add --split always") {
			t.Errorf("got %q, %v", reports, err)
		}
	}
}

func TestABadFlagIsRefusedBeforeAnyInput(t *testing.T) {
	for want, options := range map[string]Options{
		"--query '$.a b': line 1, column 4": {Query: list("$.a b")},
		"--where '': line 1, column 1":      {Where: list("")},
		"--redact '$': the query $ selects": {Redact: list("$.a", "$")},
		"a pattern that can never match":    {Redact: list(`$[?match(@, '\\d')]`)},
		"--redact-with takes JSON":          {Redact: list("$.a"), RedactWith: list("***")},
		"--redact-with is given twice":      {Redact: list("$.a"), RedactWith: list("1", "2")},
		"has a path that is empty":          {Pick: list("a,,b")},
		"bad.json:1:7: trailing comma":      {Merge: list(saved(t, "bad.json", `{"a":1,}`))},
		"for a merge patch, use --merge":    {Patch: list(saved(t, "p.json", `{"a":1}`))},
		"frobnicate":                        {Patch: list(saved(t, "p.json", `[{"op":"remove","path":"/a"},{"op":"frobnicate","path":""}]`))},
		"a file, and not the patch itself":  {Merge: list(`{"a":1}`)},
	} {
		_, _, err := reported(options, JSON, "not JSON")
		wantError(t, want, err, want)
	}
}

func TestKeepGoingReportsEachBadMessageAndWritesTheRest(t *testing.T) {
	options := Options{KeepGoing: true, Patch: list(saved(t, "p.json", `[{"op":"remove","path":"/x"}]`)), Get: "a"}
	for _, c := range []struct {
		from       Format
		data, want string
		places     []string
	}{
		{JSON, "{\"a\":1,\"x\":0}\n{\"a\":\n{\"a\":2}\n{\"x\":0}\n{\"a\":3,\"x\":0}", "1\n3", list(":2:6: unexpected end", ":3:1: --patch", ":4:1: no member")},
		{CBOR, "\xa0" + "\x61\xff" + "\xa2aa\x01ax\x00" + "\x82\x01", "1", list("record 1,", "record 2,", "the rest of the file is left out")},
	} {
		got, reports, err := reported(options, c.from, c.data)
		lines := strings.Split(strings.TrimSpace(reports), "\n")
		if got != c.want || !errors.Is(err, ErrSkipped) || len(lines) != len(c.places) {
			t.Fatalf("from %s: got %q, %v and\n%s", c.from, got, err, reports)
		}
		for i, place := range c.places {
			if !strings.Contains(lines[i], place) {
				t.Errorf("%q lacks %q", lines[i], place)
			}
		}
	}
}

func TestABadByteNeedNotCostItsLine(t *testing.T) {
	for _, keepGoing := range []bool{false, true} {
		options := Options{ReplaceInvalidUTF8: true, KeepGoing: keepGoing, Redact: list("$.pw")}
		got, _, err := reported(options, JSON, "{\"m\":\"caf\xe9\",\"pw\":\"\xff\"}\n")
		if got != "{\"m\":\"caf\ufffd\",\"pw\":\"[REDACTED]\"}" || err != nil {
			t.Errorf("got %s, %v", got, err)
		}
	}
	_, _, err := reported(Options{}, JSON, "\"\xe9\"")
	wantError(t, "a bad byte", err, "--replace-invalid-utf8")
}
