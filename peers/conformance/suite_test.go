package conformance

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
)

// An outcome is what the runner reported of the binary and JSON cases.
type outcome struct {
	passed int
	failed map[string]string // The runner's account of each failure, by the name of the case.
}

var (
	// The runner prints the summary of the binary and JSON cases first, and then that of the text format's.
	summaryLine = regexp.MustCompile(`CONFORMANCE SUITE \w+: (\d+) successes, \d+ skipped, 0 expected failures, (\d+) unexpected failures`)
	failureLine = regexp.MustCompile(`(?m)^ERROR, test=([^\s:]+): (.*)$`)
)

// runSuite runs every case on the testee with one library.
func runSuite(t *testing.T, runner, testee, library string) outcome {
	cmd := exec.CommandContext(t.Context(), runner, "--enforce_recommended", "--maximum_edition", "2023", "--output_dir", t.TempDir(), testee)
	cmd.Env = append(os.Environ(), "LIBRARY="+library)
	// The runner exits with 1 if a case has failed, which some do with protobuf-go too.
	output, err := cmd.CombinedOutput()
	summary := summaryLine.FindSubmatch(output)
	if summary == nil {
		t.Fatalf("the runner did not finish with %s: %v\n%s", library, err, output)
	}

	result := outcome{failed: map[string]string{}}
	result.passed, err = strconv.Atoi(string(summary[1]))
	check(t, err)
	for _, line := range failureLine.FindAllSubmatch(output, -1) {
		result.failed[string(line[1])] = string(line[2])
	}
	if strconv.Itoa(len(result.failed)) != string(summary[2]) {
		t.Fatalf("%d failures with %s were found in this output, whose summary has %s:\n%s", len(result.failed), library, summary[2], output)
	}
	return result
}

func TestYardPassesEveryCaseThatProtobufGoPasses(t *testing.T) {
	folder := os.Getenv("YARD_CONFORMANCE")
	if folder == "" {
		t.Skip("YARD_CONFORMANCE is unset; make test-conformance fetches the runner and sets it")
	}
	runner := filepath.Join(folder, "runner")

	for _, apiLevel := range []string{"API_OPEN", "API_OPAQUE"} {
		t.Run(apiLevel, func(t *testing.T) {
			testee := buildTestee(t, filepath.Join(folder, "include"), apiLevel)
			theirs := runSuite(t, runner, testee, "protobuf-go")
			ours := runSuite(t, runner, testee, "yard")
			t.Logf("yard passes %d cases and fails %d; protobuf-go passes %d and fails %d", ours.passed, len(ours.failed), theirs.passed, len(theirs.failed))

			// A testee that is broken would fail the same cases with both libraries.
			if theirs.passed < 5000 || len(theirs.failed) > 50 {
				t.Fatalf("protobuf-go did too badly for the testee to be right: %v", theirs.failed)
			}
			if ours.passed < theirs.passed {
				t.Errorf("yard passes fewer cases than protobuf-go")
			}
			for _, name := range slices.Sorted(maps.Keys(ours.failed)) {
				if _, both := theirs.failed[name]; !both {
					t.Errorf("%s: %s", name, ours.failed[name])
				}
			}
		})
	}
}
