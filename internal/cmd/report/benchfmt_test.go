package report

import (
	"bytes"
	"testing"

	"golang.org/x/perf/benchfmt"
)

func TestBenchstatsReaderTakesEveryRound(t *testing.T) {
	var out bytes.Buffer
	if err := sampleReport().WriteBenchmarks(&out); err != nil {
		t.Fatal(err)
	}
	seconds := map[string]float64{}
	for in := benchfmt.NewReader(&out, "bench.txt"); in.Scan(); {
		line, ok := in.Result().(*benchfmt.Result)
		if !ok {
			t.Fatalf("got %v", in.Result())
		}
		seconds[line.Name.String()], _ = line.Value("sec/op")
	}
	if got := seconds["Yard/mode=typed/task=decode/codec=encoding-json"]; len(seconds) != 4*6+3 || got < 11.99e-6 || got > 12.01e-6 {
		t.Errorf("got %v", seconds)
	}
}
