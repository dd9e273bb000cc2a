package e2e

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/marshalyard/yard/internal/testkit"
)

// One lookup of a method by a variable, anywhere in a program, makes the linker keep all exported methods of all its types.
func TestTheCodecsLetTheLinkerDropUnusedMethods(t *testing.T) {
	compiles(t)
	program := filepath.Join(t.TempDir(), "linked")
	run(t, root, nil, "go", "build", "-o", program, "./e2e/testdata/linked")
	linked := testkit.ReadFile(t, program)
	if !bytes.Contains(linked, []byte("text of the method that is called")) {
		t.Fatal("the program lacks the text of the method that it calls")
	}
	if bytes.Contains(linked, []byte("text of the method that is never called")) {
		t.Error("the linker kept an unused method; to find the cause, build with -ldflags=-dumpdep and look for <ReflectMethod>")
	}
}
