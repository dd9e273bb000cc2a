package capture

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/marshalyard/yard/adapter/gob"
	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/capturefile"
	"github.com/marshalyard/yard/internal/trust"
	"github.com/marshalyard/yard/rollout"
)

type user struct{ Name string }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t testing.TB, options Options) *Recorder {
	t.Helper()
	r, err := New(filepath.Join(t.TempDir(), "captured"), options)
	check(t, err)
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func finish(t *testing.T, r *Recorder) capturefile.File {
	t.Helper()
	check(t, r.Close())
	f, err := capturefile.Read(r.path)
	check(t, err)
	return f
}

func encode(t testing.TB, c codec.Codec, v any) {
	t.Helper()
	_, err := c.Marshal(v)
	check(t, err)
}

func TestSuccessfulCallsAreCountedAndSampledPrivately(t *testing.T) {
	r := start(t, Options{})
	c := r.Wrap(r.Wrap(stdjson.Codec()))
	encode(t, c, user{"Margaret"})
	out, err := c.Append([]byte("before"), &user{"Margaret"})
	if err != nil || string(out) != `before{"Name":"Margaret"}` {
		t.Errorf("got %s, %v", out, err)
	}
	check(t, c.Unmarshal([]byte(`{"Name":"Margaret"}`), new(*user)))
	if c.Unmarshal([]byte(`{"Name":1}`), new(user)) == nil {
		t.Error("the codec's error was lost")
	}
	f := finish(t, r)
	encode(t, c, user{})
	got := f.Traffic[0]
	if len(f.Traffic) != 1 || got.Encodes != 2 || got.Decodes != 1 || len(got.Samples) != 3 || !f.Closed || !f.Scrubbed {
		t.Fatalf("got %+v", f)
	}
	if got.Type.String() != "github.com/marshalyard/yard/capture.user" || got.ContentType != "application/json" {
		t.Errorf("got %+v", got)
	}
	for _, sample := range got.Samples {
		if !bytes.HasPrefix(sample.Data, []byte(`{"Name":"`)) || bytes.Contains(sample.Data, []byte("Margaret")) {
			t.Errorf("the sample is %s", sample.Data)
		}
	}
	for path, want := range map[string]os.FileMode{r.path: 0o600, filepath.Dir(r.path): 0o700} {
		info, err := os.Stat(path)
		check(t, err)
		if info.Mode().Perm() != want && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
	}
}

func TestAnUnknownFormatIsOnlyCountedUnlessPrivacyIsOff(t *testing.T) {
	for _, raw := range []bool{false, true} {
		r := start(t, Options{Raw: raw})
		encode(t, r.Wrap(gob.Codec()), user{"Margaret"})
		got := finish(t, r).Traffic[0]
		data, err := os.ReadFile(r.path)
		check(t, err)
		if got.Encodes != 1 || bytes.Contains(data, []byte("Margaret")) != raw || (got.CountsOnly == "") != raw {
			t.Errorf("with Raw %v, got %q", raw, data)
		}
	}
}

func TestTheSampleIsEvenUnderEitherLimit(t *testing.T) {
	for _, options := range []Options{{Samples: 1000}, {Samples: 1 << 20, MaxBytes: 1000 * (sampleOverhead + 5)}} {
		r := start(t, options)
		c := r.Wrap(json.Default())
		for i := range 40_000 {
			encode(t, c, 10_000+i)
		}
		var quarters [4]int
		samples := finish(t, r).Traffic[0].Samples
		for _, sample := range samples {
			n, err := strconv.Atoi(string(sample.Data))
			check(t, err)
			quarters[n/10_000-1]++
		}
		for _, n := range quarters {
			if len(samples) != 1000 || n < 160 || n > 340 { // That is over six standard deviations.
				t.Fatalf("%+v gave %v", options, quarters)
			}
		}
	}
}

func TestSizesAndTypesAreBounded(t *testing.T) {
	r := start(t, Options{MaxBytes: 5000, MaxMessageSize: 600, MaxTypes: 2})
	c := r.Wrap(json.Default())
	encode(t, c, 1)
	for range 100 {
		encode(t, c, strings.Repeat("a", 500))
		encode(t, c, strings.Repeat("a", 700))
		encode(t, c, true)
	}
	f := finish(t, r)
	rare, common := f.Traffic[0], f.Traffic[1]
	if f.Untracked != 100 || len(rare.Samples) != 1 || len(common.Samples) != 8 || common.TooLarge != 100 || common.Encodes != 200 {
		t.Errorf("got %+v", f)
	}
	for _, options := range []Options{{Samples: -1}, {MaxBytes: 32}} {
		if _, err := New(t.TempDir(), options); err == nil {
			t.Errorf("%+v passed", options)
		}
	}
}

// idle does no work, so that all that a test sees is the wrapper's.
type idle struct{ codec.Codec }

func (idle) Append(dst []byte, _ any) ([]byte, error) { return dst, nil }
func (idle) Unmarshal([]byte, any) error              { return nil }

func TestACallThatIsNotSampledNeitherAllocatesNorLocks(t *testing.T) {
	r := start(t, Options{})
	c := r.Wrap(idle{json.Default()})
	v := &user{}
	check(t, c.Unmarshal(nil, v))
	r.mu.Lock() // A call that took the lock would never return.
	defer r.mu.Unlock()
	r.streams[0].threshold.Store(0)
	allocations := testing.AllocsPerRun(100, func() {
		_, _ = c.Append(nil, v)
		_ = c.Unmarshal(nil, v)
	})
	if allocations != 0 {
		t.Errorf("got %v allocations", allocations)
	}
}

func TestAFailedWriteKeepsTheLastFileAndIsRetried(t *testing.T) {
	r := start(t, Options{MaxFolderBytes: 5000, Interval: time.Millisecond, Logger: slog.New(slog.DiscardHandler)})
	c := r.Wrap(json.Default())
	other := filepath.Join(filepath.Dir(r.path), "other"+capturefile.Extension)
	check(t, os.WriteFile(other, make([]byte, 5000), 0o600))
	encode(t, c, user{})
	if err := r.Flush(); err == nil || !strings.Contains(err.Error(), "MaxFolderBytes") {
		t.Errorf("a full folder gave %v", err)
	}
	_, err := capturefile.Read(r.path)
	check(t, err)
	encode(t, c, user{})
	check(t, os.Remove(other))
	if got := finish(t, r).Traffic[0]; got.Encodes != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestAFullFolderDoesNotKeepAServiceFromStarting(t *testing.T) {
	folder := t.TempDir()
	old := filepath.Join(folder, "old"+capturefile.Extension)
	check(t, os.WriteFile(old, make([]byte, 5000), 0o600))
	var log bytes.Buffer
	r, err := New(folder, Options{MaxFolderBytes: 5000, Interval: time.Hour, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	check(t, err)
	if !strings.Contains(log.String(), "MaxFolderBytes") {
		t.Errorf("the log has %q", &log)
	}
	if _, err := New(old, Options{}); err == nil {
		t.Error("a file passed for a folder")
	}
	encode(t, r.Wrap(json.Default()), user{})
	check(t, os.RemoveAll(folder))
	if got := finish(t, r).Traffic[0]; got.Encodes != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestAPointerInsideAnAnyGivesTheType(t *testing.T) {
	r := start(t, Options{})
	c := r.Wrap(stdjson.Codec())
	for _, v := range []any{new(user), nil} {
		check(t, c.Unmarshal([]byte(`{"Name":"Margaret"}`), &v))
	}
	if got := finish(t, r).Traffic; len(got) != 2 || got[0].Type.Name != "user" || got[1].Type.Name != "any" {
		t.Errorf("got %+v", got)
	}
}

type explosive struct{ Name string }

func (*explosive) UnmarshalJSON([]byte) error { panic("boom") }

func TestAPanicInCapturingNeverReachesTheCaller(t *testing.T) {
	r := start(t, Options{})
	c := r.Wrap(stdjson.Codec())
	encode(t, c, explosive{"Margaret"})
	c.(*wrapper).source.streams.Store(nil)
	encode(t, c, user{})
	if err := r.Flush(); err == nil || !strings.Contains(err.Error(), "panic") {
		t.Errorf("got %v", err)
	}
	if got := finish(t, r).Traffic[0]; got.Discarded != 1 || len(got.Samples) != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestConcurrentRecordersShareAFolderAndLoseNoCall(t *testing.T) {
	folder := t.TempDir()
	var recorders sync.WaitGroup
	for range 3 {
		r, err := New(folder, Options{Samples: 10, Interval: time.Millisecond})
		check(t, err)
		recorders.Go(func() {
			var callers sync.WaitGroup
			for range 4 {
				callers.Go(func() {
					c := r.Wrap(json.Default())
					for i := range 500 {
						_, _ = c.Marshal([]user{{fmt.Sprint("name", i)}})
					}
				})
			}
			callers.Wait()
			if err := r.Close(); err != nil {
				t.Error(err)
			}
		})
	}
	recorders.Wait()
	files, err := capturefile.ReadFolder(folder)
	check(t, err)
	for _, f := range files {
		if got := f.Traffic[0]; len(files) != 3 || got.Encodes != 2000 || len(got.Samples) != 10 {
			t.Errorf("one of %d files has %+v", len(files), got)
		}
	}
}

func TestASwitchTreatsAWrappedCodecAsTheOneInside(t *testing.T) {
	r := start(t, Options{})
	own, foreign := r.Wrap(json.Default()), r.Wrap(stdjson.Codec())
	if !trust.IsStrict(own) || trust.IsStrict(foreign) || trust.IsStrict(idle{own}) {
		t.Error("trust does not follow the codec inside")
	}
	for _, c := range []codec.Codec{own, foreign} {
		s, err := rollout.New(rollout.Policy{Stable: c.Name()}, []codec.Codec{own, foreign}, rollout.Options{})
		check(t, err)
		data, contentType, err := s.Marshal("key", &user{"Margaret"})
		check(t, err)
		check(t, s.Unmarshal("key", contentType, data, new(user)))
		check(t, s.Close())
	}
	if err := trust.Guarded(foreign, codec.Limits{}).Unmarshal([]byte("{}"), new(explosive)); !errors.Is(err, codec.ErrPanic) {
		t.Errorf("the guard gave %v", err)
	}
	f := finish(t, r)
	for _, got := range f.Traffic {
		if len(f.Traffic) != 2 || got.Encodes != 1 || got.Decodes != 1 {
			t.Errorf("got %+v", f)
		}
	}
}

func BenchmarkOverhead(b *testing.B) {
	bare := idle{json.Default()}
	for name, c := range map[string]codec.Codec{"bare": bare, "wrapped": start(b, Options{}).Wrap(bare)} {
		b.Run(name, func(b *testing.B) {
			v := &user{}
			for b.Loop() {
				_ = c.Unmarshal(nil, v)
			}
		})
	}
}
