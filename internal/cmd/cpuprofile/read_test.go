package cpuprofile

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"
)

func TestAnyOtherFileGetsAMessageThatNamesTheCause(t *testing.T) {
	good := stacks{"main.get > encoding/json.Marshal": 200}
	changed := func(change func(*profile.Profile)) []byte {
		p := good.profile()
		change(p)
		return encoded(t, p)
	}
	written := func(name string, debug int) []byte {
		var out bytes.Buffer
		if err := pprof.Lookup(name).WriteTo(&out, debug); err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	var traced, plain, huge bytes.Buffer
	if err := trace.Start(&traced); err != nil {
		t.Fatal(err)
	}
	trace.Stop()
	compressor, _ := gzip.NewWriterLevel(&huge, gzip.BestSpeed)
	_, _ = compressor.Write(make([]byte, maxSize+1))
	_ = compressor.Close()
	_ = good.profile().WriteUncompressed(&plain)
	whole := encoded(t, good.profile())

	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "the file is empty"},
		{written("heap", 0), "this is a heap profile"},
		{written("allocs", 0), "this is a heap profile"},
		{written("block", 0), "this is a block or mutex profile"},
		{written("mutex", 0), "this is a block or mutex profile"},
		{written("goroutine", 0), "this is a goroutine profile"},
		{written("goroutine", 1), `this is text, which starts "goroutine profile: total`},
		{[]byte("404 page not found\n"), `this is text, which starts "404 page not found"`},
		{[]byte("\xff\xfe\x1f\x00"), "UTF-16"},
		{traced.Bytes(), "this is an execution trace"},
		{whole[:1], "not a pprof profile"},
		{whole[:5], "truncated"},
		{whole[:len(whole)-1], "truncated"},
		{plain.Bytes()[:plain.Len()/2], "truncated"},
		{append(slices.Clone(whole[:len(whole)-8]), make([]byte, 8)...), "damaged"},
		{[]byte("\x7fELF\x02\x01\x01\x00"), "not a pprof profile"},
		{huge.Bytes(), "more than 32 MiB"},
		{encoded(t, stacks{idle: 99}.profile()), "too few samples, 99,"},
		{encoded(t, stacks{}.profile()), "too few samples, 0,"},
		{changed(func(p *profile.Profile) { p.SampleType[1].Type = "\x1b[2J" }), `a profile of samples and \x1b[2J`},
		{changed(func(p *profile.Profile) { p.Sample[0].Value[1] = -1 }), "difference between two profiles"},
		{changed(func(p *profile.Profile) { p.Location[0].Line, p.Location[1].Line = nil, nil }), "no function names"},
		{changed(func(p *profile.Profile) {
			p.Location[0].Line = slices.Repeat(p.Location[0].Line, 1<<13)
			p.Sample[0].Location = slices.Repeat(p.Location[:1], 1<<13)
		}), "frames in all"},
	} {
		name := filepath.Join(t.TempDir(), "cpu.pprof")
		if err := os.WriteFile(name, c.data, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(name); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "cpu.pprof") {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestAnExportWithOnlyTimesAndNoCompressionIsRead(t *testing.T) {
	p := stacks{"main.get > encoding/json.Marshal": 50, idle: 150}.profile()
	p.SampleType = p.SampleType[1:]
	for _, s := range p.Sample {
		s.Value = s.Value[1:]
	}
	var plain bytes.Buffer
	_ = p.WriteUncompressed(&plain)
	s, err := analyze(&plain)
	if err != nil || s.Samples != 200 || s.Share != 25 {
		t.Errorf("got %+v, %v", s, err)
	}
}

// The test records until it has seen both directions, so a busy machine only makes it longer.
func TestTheRuntimesOwnProfileIsUnderstood(t *testing.T) {
	value := slices.Repeat([]map[string]float64{{"price": 12.5, "weight": 0.25}}, 100)
	var samples []sample
	for range 100 {
		var out bytes.Buffer
		if err := pprof.StartCPUProfile(&out); err != nil {
			t.Skip(err) // The test binary is itself being profiled.
		}
		for start := time.Now(); time.Since(start) < 500*time.Millisecond; {
			data, _ := json.Marshal(value)
			_ = json.Unmarshal(data, new([]map[string]float64))
		}
		pprof.StopCPUProfile()
		p, err := profile.Parse(&out)
		if err != nil {
			t.Fatal(err)
		}
		more, err := cpuSamples(p)
		if err != nil {
			t.Fatal(err)
		}
		samples = append(samples, more...)
		s, err := summarize(samples)
		if err != nil || len(s.Libraries) == 0 || s.Libraries[0].Encode == 0 || s.Libraries[0].Decode == 0 {
			continue
		}
		if l := s.Libraries[0]; len(s.Libraries) != 1 || l.Baseline != "encoding/json" {
			t.Errorf("got %+v", s)
		}
		return
	}
	t.Errorf("%d stacks show no encoding and decoding", len(samples))
}
