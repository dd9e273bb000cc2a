package rollout

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"
)

// largestPolicy keeps a wrong path from filling the memory.
const largestPolicy = 1 << 20

// ReadPolicy is ParsePolicy for a file.
func ReadPolicy(name string) (Policy, error) {
	data, err := readFile(name)
	return parseFile(name, data, err)
}

func readFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	data, err := io.ReadAll(io.LimitReader(file, largestPolicy+1))
	if len(data) > largestPolicy {
		return nil, fmt.Errorf("%s is over 1 MiB, and so is no policy", name)
	}
	return data, err
}

func parseFile(name string, data []byte, readErr error) (Policy, error) {
	if readErr != nil {
		return Policy{}, readErr
	}
	p, err := ParsePolicy(data)
	if err != nil {
		return p, fmt.Errorf("%s: %w", name, err)
	}
	return p, nil
}

// Watch applies the policy in a file, at once and whenever its content changes, until ctx
// ends. It reads the file at every interval (0 means a second), which works on any file
// system and follows a swap of symbolic links, such as Kubernetes makes for a ConfigMap.
// A file that is bad or missing is logged once, and the last good policy stays.
//
// With a store, the file's first content counts as set when the file was last modified.
// So a replica that restarts with an old file does not undo the fleet's newer policy.
func (s *Switch) Watch(ctx context.Context, name string, interval time.Duration) {
	if interval <= 0 {
		interval = time.Second
	}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	w := watcher{s: s, name: name}
	for {
		w.poll()
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

type watcher struct {
	s    *Switch
	name string
	// seen is what the last poll found, and handled is what was last applied or refused.
	// Each is the file's content together with any error from reading it.
	seen, handled string
}

// poll reads the file, and applies it if it has changed.
func (w *watcher) poll() {
	data, readErr := readFile(w.name)
	previous := w.seen
	w.seen = fmt.Sprint(readErr, string(data))
	if w.seen == w.handled {
		return
	}
	policy, err := parseFile(w.name, data, readErr)
	if err != nil && w.seen != previous {
		return // The file may be half written, so it is refused only if the next poll finds the same.
	}
	isFirst := w.handled == ""
	w.handled = w.seen

	s := w.s
	at := s.wallTime()
	if file, err := os.Stat(w.name); err == nil && isFirst {
		at = file.ModTime()
	}
	s.mu.Lock()
	defer s.unlock()
	switch {
	case err != nil:
		s.refuse(err)
	case isFirst && s.fleet != nil && s.fleet.policy().At.After(at):
		s.log((*slog.Logger).Info, "the store's policy is newer than the file, and stays", "file", w.name)
	default:
		_ = s.apply(policy, at) // apply logs a refusal.
	}
}
