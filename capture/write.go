package capture

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/marshalyard/yard/capture/internal/scrub"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/capturefile"
)

var errFolderFull = errors.New("the folder is full")

// isOutOfRoom reports whether a write failed for lack of space, which can come and go while a service runs.
func isOutOfRoom(err error) bool {
	const windowsDiskFull = syscall.Errno(112)
	if runtime.GOOS == "windows" && errors.Is(err, windowsDiskFull) {
		return true
	}
	causes := []error{errFolderFull, syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}
	return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
}

func panicError(cause any) error { return fmt.Errorf("capture: recovered from a panic: %v", cause) }

// write scrubs the new samples and replaces the file.
func (r *Recorder) write(isLast bool) (err error) {
	r.writing.Lock()
	defer r.writing.Unlock()
	if isLast {
		defer r.release()
	} else if r.isClosed.Load() {
		return nil
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = panicError(cause)
		}
	}()

	r.mu.Lock()
	streams := slices.Clone(r.streams)
	panicked := r.panicked
	r.panicked = nil
	r.mu.Unlock()

	f := capturefile.File{Started: r.started, Closed: isLast, Scrubbed: !r.options.Raw, Untracked: r.untracked.Load()}
	if build, ok := debug.ReadBuildInfo(); ok {
		f.Program = build.Path
	}
	for i, samples := range r.snapshot(streams) {
		f.Traffic = append(f.Traffic, r.traffic(streams[i], samples))
	}
	f.Written = time.Now().UTC()
	if err := r.save(f); err != nil {
		return errors.Join(panicked, fmt.Errorf("capture: %w", err))
	}
	return panicked
}

// snapshot returns the samples of each stream at one moment, so that together they are within MaxBytes.
func (r *Recorder) snapshot(streams []*stream) [][]*sample {
	r.mu.Lock()
	defer r.mu.Unlock()
	samples := make([][]*sample, len(streams))
	for i, s := range streams {
		samples[i] = slices.Clone(s.samples)
	}
	return samples
}

// traffic returns a stream's counts, with those of the samples that may be written.
func (r *Recorder) traffic(s *stream, samples []*sample) capturefile.Traffic {
	traffic := capturefile.Traffic{
		Type:        capturefile.TypeOf(s.goType),
		Codec:       s.source.codec,
		ContentType: s.source.contentType,
		Encodes:     s.encodes.Load(),
		Decodes:     s.decodes.Load(),
		CountsOnly:  s.countsOnly,
		TooLarge:    s.tooLarge.Load(),
	}
	for _, m := range samples {
		if r.options.Raw || s.scrub(m) {
			traffic.Samples = append(traffic.Samples, capturefile.Sample{Decoded: m.decoded, Data: m.data})
		} else {
			r.discard(s, m)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	traffic.Discarded = s.discarded
	return traffic
}

// scrub makes a sample private, and reports whether it could.
func (s *stream) scrub(m *sample) bool {
	if m.isScrubbed {
		return true
	}
	if s.scrubber == nil {
		decode := func(data []byte) error { return s.source.decoder.Unmarshal(data, reflect.New(s.goType).Interface()) }
		s.scrubber = scrub.New(mediatype.Format(s.source.contentType), s.goType, decode)
	}
	data, err := s.scrubber.Message(m.data)
	m.data = data
	m.isScrubbed = err == nil
	return m.isScrubbed
}

// save writes the file, if the folder has room for it.
func (r *Recorder) save(f capturefile.File) error {
	data, err := capturefile.Encode(f)
	if err != nil {
		return err
	}
	folder, ownName := filepath.Split(r.path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	total := int64(len(data))
	for _, entry := range entries {
		// Temporary files count too, since a crash can leave one.
		if entry.Name() == ownName || !strings.Contains(entry.Name(), capturefile.Extension) {
			continue
		}
		if info, err := entry.Info(); err == nil { // Another recorder may have just renamed it.
			total += info.Size()
		}
	}
	if total > r.options.MaxFolderBytes {
		const advice = "remove old captures, or raise MaxFolderBytes"
		return fmt.Errorf("%w: %s would hold %d bytes, and its limit is %d: %s", errFolderFull, folder, total, r.options.MaxFolderBytes, advice)
	}
	return capturefile.Write(r.path, data)
}
