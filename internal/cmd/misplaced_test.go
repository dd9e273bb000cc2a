package cmd

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/capturefile"
)

func TestAFileInTheWrongPlaceIsToldItsFlag(t *testing.T) {
	folder := captureFolder(t, encodeCapture(t))
	for name, own := range map[string]string{
		folder: "--capture",
		filepath.Join(folder, "0"+capturefile.Extension): "--capture",
		writeProfile(t, "main.get", twoLibraries):        "--cpu-profile",
		"gate/testdata/released.json":                    "--against",
	} {
		for _, place := range []string{"--capture", "--cpu-profile", "--against", "--"} {
			isSample := own == "--against" && place == "--"
			if place == own || isSample {
				continue
			}
			status, _, stderr := yard(t, "{}", "bench", "--mode", "document", place, name)
			if status != exitUsage || !strings.HasSuffix(stderr, "give it to yard bench "+own+"\n") {
				t.Errorf("%s %s: status %d: %s", place, name, status, stderr)
			}
		}
	}
}
