package dom_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Reading a document is up to a fifth slower if one of these stops being inlined.
func TestHotFunctionsAreInlined(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the compiler")
	}
	build := exec.Command("go", "build", "-gcflags=-m", ".", "../internal/base/decimal", "../internal/wire/simd")
	build.Env = append(os.Environ(), "GOARCH=amd64")
	out, err := build.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, name := range []string{
		"Value.Kind", "Value.Bytes", "Value.Members", "Value.Members.func1", "Value.Elements", "Value.Elements.func1",
		"Value.onTape", "child", "Tiny", "Sixteen", "skipDigits", "NeedsCheck",
	} {
		if !strings.Contains(string(out), "can inline "+name+"\n") {
			t.Errorf("%s is not inlined", name)
		}
	}
}
