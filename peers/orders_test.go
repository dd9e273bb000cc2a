package peers

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/testkit"
)

// startOrders runs the example service until the test ends, and returns its URL.
func startOrders(t *testing.T) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "orders")
	build := exec.Command("go", "build", "-o", program, "./examples/orders")
	build.Dir = ".."
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	service := exec.CommandContext(t.Context(), program, "-listen", "127.0.0.1:0", "-policy", "../examples/orders/policy.json")
	logs, err := service.StderrPipe()
	check(t, err)
	check(t, service.Start())
	t.Cleanup(func() { _ = service.Wait() })
	line, _ := bufio.NewReader(logs).ReadString('\n')
	_, url, ok := strings.Cut(strings.TrimSpace(line), "url=")
	if !ok {
		t.Fatalf("it said %q", line)
	}
	return url
}

func tool(t *testing.T, variable string) string {
	t.Helper()
	path := os.Getenv(variable)
	if path == "" {
		t.Skipf("%s is not set; `make test` fetches the tool and sets it", variable)
	}
	return path
}

func TestNodeReadsTheServicesCBORAndPromtoolItsMetrics(t *testing.T) {
	node, promtool, url := tool(t, "YARD_NODE"), tool(t, "YARD_PROMTOOL"), startOrders(t)
	client := exec.Command(node, "node/orders.mjs", url)
	client.Stdin = bytes.NewReader(testkit.Documents(t, "../examples/orders.ndjson")[0])
	if out, err := client.CombinedOutput(); err != nil || string(out) != "1000\n" {
		t.Errorf("%v\n%s", err, out)
	}

	response, err := http.Get(url + "/metrics")
	check(t, err)
	metrics, err := io.ReadAll(response.Body)
	check(t, err)
	check(t, response.Body.Close())
	lint := exec.Command(promtool, "check", "metrics")
	lint.Stdin = bytes.NewReader(metrics)
	if out, err := lint.CombinedOutput(); err != nil || !bytes.Contains(metrics, []byte(`yard_codec_calls_total{codec="yard/cbor",operation="decode"} 1`)) {
		t.Errorf("%v\n%s", err, out)
	}
}
