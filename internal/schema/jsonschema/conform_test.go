package jsonschema

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func load(t *testing.T, text string, others ...string) (*Schema, error) {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "my #1 schemas")
	if err := os.Mkdir(folder, 0o755); err != nil {
		t.Fatal(err)
	}
	for pair := range slices.Chunk(append(others, "s.json", text), 2) {
		if err := os.WriteFile(filepath.Join(folder, pair[0]), []byte(pair[1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Load(filepath.Join(folder, "s.json"))
}

func TestEachBrokenRuleIsCountedWithItsFirstExample(t *testing.T) {
	s, err := load(t, "\ufeff"+`{"required":["id"], "properties":{"id":{"maximum":9007199254740992}, "at":{"format":"date-time"},
		"lines":{"items":{"anyOf":[{"type":"null"},{"$ref":"line.json"}]}}}}`, "line.json", `{"properties":{"a/b":{"type":"string"}}}`)
	if err != nil {
		t.Fatal(err)
	}
	var tally Validation
	for _, message := range []string{`{"id":1}`, `{"id":9007199254740993}`, `{"lines":[null,{"a/b":1}]}`, `{"at":"soon"}`, `{"id":NaN}`} {
		s.Validate([]byte(message), &tally)
	}
	for i := range tally.Violations {
		tally.Violations[i].What = ""
	}
	want := []Violation{
		{"/properties/id/maximum", 1, 2, "/id", ""},
		{"/required", 2, 3, "", ""},
		{"line.json#/properties/a~1b/type", 1, 3, "/lines/1/a~1b", ""},
		{"/properties/at/format", 1, 4, "/at", ""},
		{"", 1, 5, "", ""},
	}
	if tally.Messages != 5 || tally.Invalid != 4 || !slices.Equal(tally.Violations, want) {
		t.Errorf("got %+v", tally)
	}
}

func TestNoRemoteReferenceIsFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Error("fetched", r.URL) }))
	defer server.Close()
	for _, text := range []string{
		`{"$ref":"URL/a.json"}`, `{"$schema":"URL/meta"}`, `{"$id":"URL/s.json","$ref":"a.json"}`, `{"$ref":"file://localhost/a.json"}`,
	} {
		if _, err := load(t, strings.ReplaceAll(text, "URL", server.URL)); err == nil || !strings.Contains(err.Error(), "fetches no remote reference") {
			t.Errorf("%s: %v", text, err)
		}
	}
	if _, err := load(t, `{"$schema":"http://json-schema.org/draft-07/schema#"}`); err != nil {
		t.Errorf("a draft's own schema is built in: %v", err)
	}
}

func TestABadSchemaIsRefusedWithItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		`{"type":"object",}`:                  "s.json:1:17: trailing comma",
		`{} {}`:                               "holds 2 JSON values",
		`{"properties":{"a":{"type":"int"}}}`: "s.json is no valid JSON Schema: at /properties/a/type",
		`{"$ref":"#/$defs/absent"}`:           "#/$defs/absent",
		`{"$ref":"#"}`:                        "go round in a circle",
		`{"pattern":"(?!x)"}`:                 "Go's regular expressions cannot read",
		`{"$ref":"absent.json"}`:              "absent.json",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
