package cmd

import (
	"strings"
	"testing"
)

func TestTheShellIsOfferedCommandsAndValues(t *testing.T) {
	for typed, want := range map[string]string{
		"sch":                        "schema\t",
		"schema --as j":              "jsonschema\n",
		"soak --workload u":          "user\ta small flat struct\n",
		"check --allow o":            "offsets\n",
		"bench --codecs gob,yard/cb": "gob,yard/cbor\n:4",
	} {
		if got := succeed(t, "", append([]string{"__complete"}, strings.Fields(typed)...)...); !strings.Contains(got, want) {
			t.Errorf("yard %s: %s", typed, got)
		}
	}
	for shell := range completionExamples {
		if script := succeed(t, "", "completion", shell); !strings.Contains(script, "__complete") {
			t.Errorf("%s: %s", shell, script)
		}
	}
}
