// Package testkit holds what the tests of several packages need.
package testkit

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// DataVariable names the environment variable that points at the public test files.
const DataVariable = "YARD_TEST_DATA"

// DataFiles returns the public test files that match a pattern. It skips the test if
// DataVariable is unset, and fails it if nothing matches.
func DataFiles(t testing.TB, pattern string) []string {
	t.Helper()
	folder := os.Getenv(DataVariable)
	if folder == "" {
		t.Skipf("%s is not set; docs/testing.md says where the public test files come from", DataVariable)
	}
	files, err := filepath.Glob(filepath.Join(folder, pattern))
	if err != nil || len(files) == 0 {
		t.Fatalf("no %s in %s=%s", pattern, DataVariable, folder)
	}
	return files
}

// CorpusFiles returns the files of real JSON.
func CorpusFiles(t testing.TB) []string {
	t.Helper()
	return append(DataFiles(t, "corpus/*json"), DataFiles(t, "order.json")...)
}

// ReadFile returns a file's contents.
func ReadFile(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Documents returns the lines of a .ndjson file, or the whole of any other.
func Documents(t testing.TB, name string) [][]byte {
	t.Helper()
	data := ReadFile(t, name)
	if strings.HasSuffix(name, ".ndjson") {
		return bytes.Split(bytes.TrimSpace(data), []byte("\n"))
	}
	return [][]byte{data}
}

// Golden compares got with a file, or writes the file if YARD_UPDATE is set.
func Golden(t testing.TB, name string, got []byte) {
	t.Helper()
	if os.Getenv("YARD_UPDATE") != "" {
		if err := os.WriteFile(name, got, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(got, ReadFile(t, name)) {
		t.Errorf("%s differs; if that is intended, run the test with YARD_UPDATE=1. Got:\n%.3000s", name, got)
	}
}
