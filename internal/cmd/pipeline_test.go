package cmd

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/testkit"
)

// Every other message has a float that jsoniter's fastest configuration cuts.
const twoPoints = `{"x":0.5,"name":"the first of the two"} {"x":0.123456789,"name":"the second of the two"}`

func piped(t *testing.T, args string) (r report.Report, status int) {
	t.Helper()
	compiles(t)
	status, stdout, stderr := yard(t, twoPoints, strings.Fields("pipeline --json --count 200 --codecs fastest,vtprotobuf+convert "+args)...)
	if err := json.Unmarshal([]byte(stdout), &r); err != nil {
		t.Fatalf("status %d: %s", status, stderr)
	}
	for _, result := range r.Results {
		d := result.Delivery
		if d == nil || d.Sent != 200 || d.Received+d.Lost != 200 || d.Lost > 0 && !strings.Contains(args, "pub-sub") ||
			(d.Corrupt > 0) != (result.Codec == "jsoniter/fastest") || d.Latency.P50 <= 0 || d.CPU <= 0 || result.Wire < 20 {
			t.Errorf("%s, %s: %s %+v", args, result.Codec, result.Error, d)
		}
	}
	return r, status
}

func needsLibzmq(t *testing.T) {
	t.Helper()
	if exec.Command("pkg-config", "--exists", "libzmq").Run() != nil {
		t.Skip("libzmq is not installed; `make test` installs it")
	}
}

func TestAPipelineCountsWhatArrives(t *testing.T) {
	t.Parallel()
	for _, args := range []string{"--transport http", "--transport kafka --compress gzip", "--pattern req-rep", "--pattern pub-sub"} {
		t.Run(args, func(t *testing.T) {
			if strings.Contains(args, "pattern") {
				needsLibzmq(t)
			}
			if r, status := piped(t, args); len(r.Results) != 4 || r.Results[3].Codec != report.NoCodec || r.Results[1].Corrupt != 100 && r.Results[1].Lost == 0 || status != 1 {
				t.Errorf("status %d, %+v", status, r.Results[1].Delivery)
			}
		})
	}
}

func TestASweepRunsWithAndWithoutCompressionAndChunks(t *testing.T) {
	t.Parallel()
	needsLibzmq(t)
	out := t.TempDir()
	r, _ := piped(t, "--sizes 1k,4k --chunk 2k --out "+out)
	var names []string
	for _, task := range r.Tasks {
		names = append(names, strings.TrimPrefix(task.Name, "push-pull-"))
	}
	if strings.Join(names, " ") != "1KiB 1KiB-zstd 4KiB 4KiB-chunked 4KiB-zstd 4KiB-zstd-chunked" {
		t.Fatal(names)
	}
	if whole, chunked, packed := r.Results[2*4].Wire, r.Results[3*4].Wire, r.Results[4*4].Wire; whole < 4000 || chunked <= whole || packed > whole/4 {
		t.Errorf("%d, %d and %d bytes", whole, chunked, packed)
	}
	if page := string(testkit.ReadFile(t, filepath.Join(out, "report.html"))); strings.Count(page, "<svg") != 12 {
		t.Error("the page lacks charts")
	}
}

func TestAPipelineRemovesItsTopicsFromACluster(t *testing.T) {
	t.Parallel()
	cluster := kfake.MustCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "theirs"))
	defer cluster.Close()
	piped(t, "--transport kafka --brokers "+cluster.ListenAddrs()[0])
	admin, err := kadm.NewOptClient(kgo.SeedBrokers(cluster.ListenAddrs()...))
	if err != nil {
		t.Fatal(err)
	}
	defer admin.Close()
	topics, _ := admin.ListTopics(t.Context())
	if groups, err := admin.ListGroups(t.Context()); err != nil || len(topics) != 1 || !topics.Has("theirs") || len(groups) > 0 {
		t.Errorf("left %v and %v: %v", topics.Names(), groups.Groups(), err)
	}
}

func TestWithoutLibzmqThePipelineSaysWhatToInstall(t *testing.T) {
	t.Setenv("PKG_CONFIG_LIBDIR", t.TempDir())
	t.Setenv("PKG_CONFIG_PATH", "")
	if status, _, stderr := yard(t, "{}", "pipeline"); status != 2 || !strings.Contains(stderr, "apt install libzmq3-dev") {
		t.Errorf("status %d: %s", status, stderr)
	}
}

func TestASoakSaysWhoseMemoryGrows(t *testing.T) {
	t.Parallel()
	compiles(t)
	out := t.TempDir()
	status, stdout, stderr := yard(t, "", "soak", "--type", shop+"/internal/order.Sieve", "--codecs", "yard/cbor,msgp", "--time", "2400ms", "--out", out)
	if status != 1 || !strings.HasPrefix(stdout, "Memory is growing with yard/cbor, in") {
		t.Fatalf("status %d:\n%s%s", status, stdout, stderr)
	}
	rows, page := string(testkit.ReadFile(t, filepath.Join(out, "soak.csv"))), string(testkit.ReadFile(t, filepath.Join(out, "report.html")))
	if strings.Count(rows, "\n") != 1+3*25 || strings.Count(page, "<svg") != 3 {
		t.Errorf("got:\n%s", rows)
	}
}
