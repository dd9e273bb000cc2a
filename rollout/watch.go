package rollout

import (
	"context"
	"fmt"
	"io"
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
func (s *Switch) Watch(ctx context.Context, name string, interval time.Duration) {
	if interval <= 0 {
		interval = time.Second
	}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for w := (watcher{s: s, name: name}); ; {
		w.look()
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
	// seen is what the last look found, and settled what was last acted on.
	seen, settled string
}

func (w *watcher) look() {
	data, err := readFile(w.name)
	last := w.seen
	if w.seen = fmt.Sprint(err, string(data)); w.seen == w.settled {
		return
	}
	// A file that cannot be parsed may be half written, so it gets one more look.
	if policy, err := parseFile(w.name, data, err); err == nil || w.seen == last {
		w.settled = w.seen
		_ = w.s.apply(policy, err) // which logs it
	}
}
