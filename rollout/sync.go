package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"
)

const (
	// syncInterval is how often a switch reads its store, and syncTimeout how long one sync may take.
	syncInterval = 250 * time.Millisecond
	syncTimeout  = time.Second
	// refillTime is how long a new replica leaves the others to refill a store that may have lost its records.
	refillTime = 2 * time.Second
)

// startSyncing starts the goroutine that talks to the store. It waits a moment for the
// first sync, so that the fleet's policy usually holds from the first call.
func (s *Switch) startSyncing() {
	firstDone := make(chan struct{})
	go func() {
		defer close(s.fleet.stopped)
		ticker := time.NewTicker(syncInterval)
		defer ticker.Stop()
		y := syncer{s: s, fleet: s.fleet}
		y.sync()
		close(firstDone)
		for last := false; !last; {
			select {
			case <-ticker.C:
			case <-s.fleet.wake:
			case <-s.fleet.stop:
			}
			// After a slow sync the ticker is ready too, so the select does not tell whether to stop.
			s.mu.Lock()
			last = s.fleet.closed
			s.unlock()
			y.sync()
		}
	}()
	select {
	case <-firstDone:
	case <-time.After(syncTimeout):
	}
}

// Close makes a last sync with the store, so that a rollback just made is not lost, and then stops
// syncing. It returns that sync's error. The switch goes on serving calls. Without a store, Close does nothing.
func (s *Switch) Close() error {
	if s.fleet == nil {
		return nil
	}
	s.mu.Lock()
	if !s.fleet.closed {
		s.fleet.closed = true
		close(s.fleet.stop)
	}
	s.unlock()

	select {
	case <-s.fleet.stopped:
	case <-time.After(3 * syncTimeout): // That covers a sync under way, and the last one.
		return errors.New("rollout: the store does not answer")
	}
	if status := s.Status().Store; !status.Up {
		return fmt.Errorf("rollout: the last sync with the store failed: %s", status.Error)
	}
	return nil
}

// A syncer exchanges entries with the store.
type syncer struct {
	s     *Switch
	fleet *fleet
	// hasFailed is whether a read of the store has ever failed.
	hasFailed bool
	// doubtedSince is when an unbroken run of reads began that may have lacked records.
	doubtedSince time.Time
}

// sync makes one exchange, and notes how it went.
func (y *syncer) sync() {
	ctx, cancel := context.WithTimeout(context.Background(), syncTimeout)
	defer cancel()
	err := y.exchange(ctx)

	s, status := y.s, &y.fleet.status
	s.mu.Lock()
	defer s.unlock()
	wasDown := status.Error != ""
	if err != nil {
		status.Up, status.Error = false, err.Error()
		if !wasDown {
			s.log((*slog.Logger).Error, "the store failed; this replica keeps its last state", "reason", err.Error())
		}
		return
	}
	*status = StoreStatus{Up: true, LastSync: s.wallTime()}
	if wasDown {
		s.log((*slog.Logger).Info, "the store is back")
	}
}

// exchange learns what is in the store, and then makes the store hold exactly the current entries.
// That publishes this replica's changes, and also restores whatever the store has lost.
func (y *syncer) exchange(ctx context.Context) error {
	store := y.fleet.store
	records, err := store.Records(ctx)
	if err != nil {
		y.hasFailed, y.doubtedSince = true, time.Time{}
		return err
	}
	var stored []entry
	var unreadable error
	for _, record := range records {
		e, err := parseEntry(record)
		if err != nil {
			unreadable = cmp.Or(unreadable, err)
			continue
		}
		stored = append(stored, e)
	}
	// A record that cannot be read may be a rollback.
	isWhole := unreadable == nil && y.isWhole(stored)
	current := y.merge(stored, isWhole)

	// Sorting by kind puts the entry of wholeKind last.
	byKind := func(a, b entry) int { return cmp.Compare(a.Kind, b.Kind) }
	for _, e := range slices.SortedFunc(maps.Values(current), byKind) {
		if slices.Contains(records, e.record) {
			continue
		}
		if err := store.Add(ctx, e.record); err != nil {
			return err
		}
	}
	for _, e := range stored {
		if e.record == current[e.subject()].record {
			continue
		}
		if err := store.Remove(ctx, e.record); err != nil {
			return err
		}
	}
	return unreadable
}

// isWhole reports whether the store's entries can be taken for all that the fleet knows.
func (y *syncer) isWhole(stored []entry) bool {
	_, keepsRecords := y.fleet.store.(*FileStore)
	isMarked := slices.ContainsFunc(stored, func(e entry) bool { return e.Kind == wholeKind })
	// After an outage the mark proves nothing, since the others may have rolled back meanwhile and not yet said so.
	if !y.hasFailed && (keepsRecords || isMarked) {
		return true
	}
	if y.doubtedSince.IsZero() {
		y.doubtedSince = time.Now()
	}
	return time.Since(y.doubtedSince) >= refillTime
}

// merge hands the store's entries to the switch, and returns the current ones.
func (y *syncer) merge(stored []entry, isWhole bool) map[subject]entry {
	s := y.s
	s.mu.Lock()
	defer s.unlock()
	s.adopt(stored)
	if isWhole && !y.fleet.informed {
		y.fleet.informed = true
		y.fleet.learn(entry{Kind: wholeKind}.written())
		s.install(s.requested)
	}
	return maps.Clone(y.fleet.entries)
}
