package cmd

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/cmd/report"
)

func TestTheMatrixRefusesInputOfItsUser(t *testing.T) {
	for args, want := range map[string]string{
		"x.json":                         "leave out the files",
		"-":                              "leave out the files",
		"--type a.B":                     "leave out --type",
		"--workload order":               "leave out --workload",
		"--timeout 0s":                   "--timeout must be above zero",
		"--mode typed --codecs fastjson": `"fastjson" needs --mode document`,
	} {
		if status, stdout, stderr := yard(t, "", strings.Fields("check --matrix "+args)...); status != 2 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d, output %q, error %q", args, status, stdout, stderr)
		}
	}
}

func TestTheMatrixReadsNothingAndExitsWithZero(t *testing.T) {
	t.Parallel()
	compiles(t)
	var stdout, stderr strings.Builder
	stdin := strings.NewReader("{}")
	status := Run(t.Context(), os.DirFS(module), strings.Fields("check --matrix --json --mode typed --codecs yard/msgpack"), stdin, &stdout, &stderr)
	var m report.Matrix
	if err := json.Unmarshal([]byte(stdout.String()), &m); err != nil || status != 0 || stdin.Len() != 2 {
		t.Fatalf("status %d, %d bytes of input left, %v: %s", status, stdin.Len(), err, &stderr)
	}
	if m.Version != report.Version || m.Input.Messages == 0 || len(m.Results) != 2*len(m.Cases) {
		t.Errorf("version %d, %d messages, %d results of %d cases", m.Version, m.Input.Messages, len(m.Results), len(m.Cases))
	}
}
