// Package capture keeps an even sample of a running service's messages, with counts of its encodes and decodes.
//
//	recorder, err := capture.New("captured", capture.Options{})
//	if err != nil {
//		return err
//	}
//	defer recorder.Close()
//	c := recorder.Wrap(stdjson.Codec())
//
// The letters and digits in strings are replaced before a sample is written. Numbers, field names and the shape of
// each message stay readable; docs/capture.md has the whole list.
package capture

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/marshalyard/yard/internal/capturefile"
)

// Options adjust a recorder. A zero field means the default, which is in brackets.
type Options struct {
	// Samples (100) is how many messages are kept for each Go type of each codec.
	Samples int
	// MaxMessageSize (4 MiB) is the size of the largest message that can be a sample. Larger ones are only counted.
	MaxMessageSize int
	// MaxBytes (32 MiB) bounds all the samples together. Past it, the type that holds the most keeps fewer.
	MaxBytes int
	// MaxFolderBytes (1 GiB) bounds the files in the folder, those of other recorders included. A write that would pass it fails.
	MaxFolderBytes int64
	// MaxTypes (1,000) is how many types are told apart. Calls on further types share one count.
	MaxTypes int
	// Interval (30s) is the time between writes, and so the most that a crash loses.
	Interval time.Duration
	// Raw turns privacy off: samples are written as they are, in any format, with every secret that they hold.
	Raw bool
	// Logger (slog.Default) is warned when writes start to fail.
	Logger *slog.Logger
}

func (o Options) withDefaults() (Options, error) {
	limits := []struct {
		name  string
		value int64
	}{
		{"Samples", int64(o.Samples)},
		{"MaxMessageSize", int64(o.MaxMessageSize)},
		{"MaxBytes", int64(o.MaxBytes)},
		{"MaxFolderBytes", o.MaxFolderBytes},
		{"MaxTypes", int64(o.MaxTypes)},
		{"Interval", int64(o.Interval)},
	}
	for _, limit := range limits {
		if limit.value < 0 {
			return o, fmt.Errorf("capture: %s is %d: use a positive value, or 0 for the default", limit.name, limit.value)
		}
	}
	if o.MaxBytes > 0 && o.MaxBytes <= sampleOverhead {
		return o, fmt.Errorf("capture: MaxBytes is %d, which holds no sample: it counts bytes, and must be over %d", o.MaxBytes, sampleOverhead)
	}
	o.Samples = cmp.Or(o.Samples, 100)
	o.MaxBytes = cmp.Or(o.MaxBytes, 32<<20)
	o.MaxMessageSize = min(cmp.Or(o.MaxMessageSize, 4<<20), o.MaxBytes-sampleOverhead)
	o.MaxFolderBytes = cmp.Or(o.MaxFolderBytes, 1<<30)
	o.MaxTypes = cmp.Or(o.MaxTypes, 1000)
	o.Interval = cmp.Or(o.Interval, 30*time.Second)
	o.Logger = cmp.Or(o.Logger, slog.Default())
	return o, nil
}

// A Recorder collects the messages of the codecs that it wraps, and keeps them in one file. It is safe for concurrent use.
type Recorder struct {
	options Options
	path    string
	started time.Time

	isClosed  atomic.Bool
	isFull    atomic.Bool // It says that there are MaxTypes streams.
	untracked atomic.Uint64

	// mu guards the fields in this group, and each stream's samples. It is never held during scrubbing or writing.
	mu        sync.Mutex
	sources   map[sourceName]*source
	streams   []*stream
	heldBytes int
	panicked  error // It is the first panic in sampling since the last write.

	writing sync.Mutex // It lets one write run at a time.
	stop    chan struct{}
	stopped chan struct{}
	finish  func() error
}

// New returns a recorder that writes to a new file in the folder. It makes the folder if that is missing, and fails
// if it may not write there. A full disk or folder is only logged, so that it cannot keep a service from starting.
// Any number of recorders and processes can share a folder.
func New(folder string, options Options) (*Recorder, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	folder, err = filepath.Abs(folder) // The program may change its working directory later.
	if err != nil {
		return nil, fmt.Errorf("capture: %w", err)
	}
	started := time.Now().UTC()
	// A process ID would not do, since containers that share a volume often have the same one.
	name := started.Format("20060102T150405Z-") + rand.Text()[:10] + capturefile.Extension
	r := &Recorder{
		options: options,
		path:    filepath.Join(folder, name),
		started: started,
		sources: map[sourceName]*source{},
		stop:    make(chan struct{}),
		stopped: make(chan struct{}),
	}
	r.finish = sync.OnceValue(func() error {
		r.isClosed.Store(true)
		close(r.stop)
		<-r.stopped
		return r.write(true)
	})
	err = r.Flush()
	if err != nil && !isOutOfRoom(err) {
		return nil, err
	}
	if err != nil {
		r.warn(err)
	}
	go r.flushPeriodically(err != nil)
	return r, nil
}

// Flush writes the file now. After an error the file is as it was, and the next write tries again.
// After Close it does nothing.
func (r *Recorder) Flush() error { return r.write(false) }

// Close writes the file for the last time, and frees the samples. The wrapped codecs keep working, and record nothing more.
// A second call returns the result of the first.
func (r *Recorder) Close() error { return r.finish() }

func (r *Recorder) flushPeriodically(wasFailing bool) {
	defer close(r.stopped)
	ticker := time.NewTicker(r.options.Interval)
	defer ticker.Stop()
	for {
		select {
		case <-r.stop:
			return
		case <-ticker.C:
		}
		err := r.Flush()
		if err != nil && !wasFailing {
			r.warn(err)
		}
		wasFailing = err != nil
	}
}

func (r *Recorder) warn(err error) {
	r.options.Logger.Warn("yard's capture is failing, and will keep trying", "error", err)
}
