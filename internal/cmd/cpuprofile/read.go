package cpuprofile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/pprof/profile"

	"github.com/marshalyard/yard/internal/base/display"
)

// The limits. Half a minute of a busy service is a megabyte or two after decompression.
const (
	maxSize = 32 << 20
	// maxFrames bounds the frames of all stacks together, which a small file can make many by sharing them.
	maxFrames = 1 << 25
)

// howToRecord ends the errors that a new profile would cure.
const howToRecord = "take one under load, from /debug/pprof/profile?seconds=30 or with pprof.StartCPUProfile"

// Read analyzes the CPU profile in a file. Its errors name the file, and say what it is if it is something else.
func Read(name string) (*Summary, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	summary, err := analyze(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", display.Printable(name), err)
	}
	summary.File = name
	return summary, nil
}

func analyze(r io.Reader) (*Summary, error) {
	data, err := decompress(r)
	if err != nil {
		return nil, err
	}
	p, err := parse(data)
	if err != nil {
		return nil, err
	}
	samples, err := cpuSamples(p)
	if err != nil {
		return nil, err
	}
	return summarize(samples)
}

// decompress does what the pprof package would, but with a limit.
func decompress(r io.Reader) (data []byte, err error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		r, err = gzip.NewReader(buffered)
	}
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(r, maxSize+1))
	}
	var unreadable *os.PathError
	switch {
	case errors.As(err, &unreadable):
		return nil, unreadable.Err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the file is truncated: its gzip stream ends early, so copy or record it again")
	case err != nil:
		return nil, fmt.Errorf("the file is damaged: %w", err)
	}
	return data, nil
}

// traceHeader starts what runtime/trace writes.
var traceHeader = regexp.MustCompile(`^go 1\.\d+ trace\x00`)

func parse(data []byte) (*profile.Profile, error) {
	head := data[:min(len(data), 512)]
	switch {
	case len(data) == 0:
		return nil, errors.New("the file is empty: a program writes its profile only when it calls pprof.StopCPUProfile, which os.Exit and log.Fatal skip")
	case traceHeader.Match(head):
		return nil, errors.New("this is an execution trace, not a CPU profile: " + howToRecord)
	case isText(head):
		line, _, _ := strings.Cut(strings.TrimSpace(string(head)), "\n")
		return nil, fmt.Errorf(`this is text, which starts "%s", and a CPU profile is binary: %s`, display.Excerpt(strings.TrimSpace(line)), howToRecord)
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return nil, errors.New("this is UTF-16 text, as PowerShell's > makes of any output, and a CPU profile is binary: save it with curl -o")
	case len(data) > maxSize:
		return nil, fmt.Errorf("the file holds more than %s, which is the limit for a profile: record for less time", display.Size(maxSize))
	}
	p, err := profile.ParseUncompressed(data)
	if err == nil {
		err = p.CheckValid()
	}
	if err != nil {
		return nil, fmt.Errorf("this is not a pprof profile, or it is truncated (%s): %s", display.Excerpt(err.Error()), howToRecord)
	}
	return p, nil
}

// isText reports whether the start of a file is UTF-8 with no control character but spacing. A profile has some among its first bytes.
func isText(head []byte) bool {
	for utf8.FullRune(head) {
		r, size := utf8.DecodeRune(head)
		if r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) {
			return false
		}
		head = head[size:]
	}
	return true
}

// otherKinds names a profile by a type of value that only it has.
var otherKinds = map[string]string{
	"alloc_space":   "a heap profile",
	"inuse_space":   "a heap profile",
	"contentions":   "a block or mutex profile",
	"goroutine":     "a goroutine profile",
	"goroutineleak": "a goroutine profile",
	"threadcreate":  "a profile of thread creation",
}

// A sample is a stack, with how often it was seen and the CPU time that stands for.
type sample struct {
	stack        []*frame // The outermost call comes first.
	count, nanos float64
}

// cpuSamples returns the samples of a CPU profile, and refuses any other kind.
func cpuSamples(p *profile.Profile) ([]sample, error) {
	timeColumn := slices.IndexFunc(p.SampleType, func(t *profile.ValueType) bool {
		return strings.HasPrefix(t.Type, "cpu") && t.Unit == "nanoseconds"
	})
	if timeColumn < 0 {
		return nil, fmt.Errorf("this is %s, not a CPU profile: %s", kindOf(p), howToRecord)
	}
	countColumn := slices.IndexFunc(p.SampleType, func(t *profile.ValueType) bool { return t.Type == "samples" })
	// Profiling services export only the time. Go takes a sample every 10 ms unless it is told otherwise.
	period := 10e6
	if p.Period > 1 {
		period = float64(p.Period)
	}

	known, framesLeft := frames{}, maxFrames
	samples := make([]sample, 0, len(p.Sample))
	for _, s := range p.Sample {
		if slices.Min(s.Value) < 0 {
			return nil, errors.New("this is the difference between two profiles, since it has negative times: give one of them")
		}
		for _, location := range s.Location {
			framesLeft -= len(location.Line)
		}
		if framesLeft < 0 {
			return nil, fmt.Errorf("its stacks have more than %d frames in all, which is the limit: record for less time", maxFrames)
		}
		nanos := float64(s.Value[timeColumn])
		count := nanos / period
		if countColumn >= 0 {
			count = float64(s.Value[countColumn])
		}
		if nanos > 0 {
			samples = append(samples, sample{known.stackOf(s), count, nanos})
		}
	}
	return samples, nil
}

// kindOf describes a profile that has no CPU times.
func kindOf(p *profile.Profile) string {
	var types []string
	for _, t := range p.SampleType {
		if kind := otherKinds[t.Type]; kind != "" {
			return kind
		}
		types = append(types, t.Type)
	}
	switch {
	case p.PeriodType != nil && p.PeriodType.Type == "wallclock":
		return "a wall-clock profile"
	case len(types) == 0:
		return "a file with no types of sample"
	}
	return "a profile of " + display.Excerpt(strings.Join(types, " and "))
}
