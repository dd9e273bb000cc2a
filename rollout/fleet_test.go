package rollout

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

// A memoryStore hangs while it is down, and loses its records when it comes back.
type memoryStore struct {
	mu      sync.Mutex
	records map[string]bool // It is nil while the store is down.
}

func newMemoryStore() *memoryStore { return &memoryStore{records: map[string]bool{}} }

func (m *memoryStore) set(records map[string]bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.records = records
}

func (m *memoryStore) do(ctx context.Context, work func()) error {
	m.mu.Lock()
	if m.records == nil {
		m.mu.Unlock()
		<-ctx.Done()
		return ctx.Err()
	}
	defer m.mu.Unlock()
	work()
	return nil
}

func (m *memoryStore) Records(ctx context.Context) (records []string, err error) {
	err = m.do(ctx, func() { records = slices.Sorted(maps.Keys(m.records)) })
	return records, err
}

func (m *memoryStore) Add(ctx context.Context, record string) error {
	return m.do(ctx, func() { m.records[record] = true })
}

func (m *memoryStore) Remove(ctx context.Context, record string) error {
	return m.do(ctx, func() { delete(m.records, record) })
}

var allCBOR = Policy{Stable: "encoding/json", Candidate: "yard/cbor", CanaryPercent: 100, MinCalls: 1}

func newReplica(t *testing.T, store Store, p Policy) *Switch {
	t.Helper()
	s, err := New(p, []codec.Codec{stdjson.Codec(), cbor.Default()}, Options{Logger: slog.New(slog.DiscardHandler), Store: store})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// pass lets time go by on the bubble's clock.
func pass(span time.Duration) {
	time.Sleep(span)
	synctest.Wait()
}

func forceRollback(t *testing.T, s *Switch) {
	t.Helper()
	if s.ReportFailure("", mediatype.CBOR); s.Status().State != RolledBack {
		t.Fatalf("got %+v", s.Status())
	}
}

// wantState checks what the replicas say, and that only those in a canary write CBOR.
func wantState(t *testing.T, want State, replicas ...*Switch) {
	t.Helper()
	for i, s := range replicas {
		_, contentType, err := s.Marshal("", 1)
		if got := s.Status().State; got != want || err != nil || (contentType == mediatype.CBOR) != (want == Canary) {
			t.Fatalf("replica %d is in the state %s, not %s, and wrote %s, %v", i, got, want, contentType, err)
		}
		if err := s.Unmarshal("", mediatype.CBOR, []byte{1}, new(int)); err != nil {
			t.Fatal(err)
		}
	}
}

// twoReplicas returns replicas in a canary.
func twoReplicas(t *testing.T) (store *memoryStore, a, b *Switch) {
	t.Helper()
	store = newMemoryStore()
	a, b = newReplica(t, store, allCBOR), newReplica(t, store, allCBOR)
	wantState(t, Waiting, a, b)
	pass(refillTime + syncInterval)
	wantState(t, Canary, a, b)
	return store, a, b
}

func TestARollbackAndItsEndReachEveryReplica(t *testing.T) {
	raised := allCBOR
	raised.Attempt = 1
	for _, lift := range []func(*Switch) error{
		func(s *Switch) error { s.Clear(); return nil },
		func(s *Switch) error { return s.Apply(raised) },
	} {
		synctest.Test(t, func(t *testing.T) {
			store, a, b := twoReplicas(t)
			forceRollback(t, a)
			pass(2 * syncInterval)
			wantState(t, RolledBack, a, b, newReplica(t, store, allCBOR))

			if err := lift(b); err != nil {
				t.Fatal(err)
			}
			pass(2 * syncInterval)
			wantState(t, Canary, a, b, newReplica(t, store, allCBOR))

			forceRollback(t, b)
			pass(2 * syncInterval)
			wantState(t, RolledBack, a, b)
			if records, _ := store.Records(t.Context()); len(records) > 3 {
				t.Errorf("old records stay: %q", records)
			}
		})
	}
}

func TestReplicasKeepTheirStateWhileTheStoreIsDownAndThenRefillIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, a, b := twoReplicas(t)
		store.set(nil)
		start := time.Now()
		forceRollback(t, a)
		if time.Since(start) != 0 {
			t.Error("a call waited for the store")
		}
		restarted := newReplica(t, store, allCBOR)
		pass(time.Minute)
		wantState(t, RolledBack, a)
		wantState(t, Canary, b)
		wantState(t, Waiting, restarted)
		if status := b.Status().Store; status.Up || !strings.Contains(status.Error, "deadline") || status.LastSync.After(start) {
			t.Errorf("got %+v", status)
		}

		store.set(map[string]bool{})
		for restarted.Status().State == Waiting {
			pass(time.Millisecond)
		}
		wantState(t, RolledBack, restarted)
		pass(syncTimeout + 2*syncInterval)
		wantState(t, RolledBack, a, b, restarted)
		if status := b.Status().Store; !status.Up || status.Error != "" {
			t.Errorf("got %+v", status)
		}
	})
}

func TestANewReplicaDoesNotTrustAStoreThatHasLostItsRecords(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, a, _ := twoReplicas(t)
		forceRollback(t, a)
		pass(2*syncInterval + time.Millisecond)
		store.set(map[string]bool{})
		restarted := newReplica(t, store, allCBOR)
		wantState(t, Waiting, restarted)
		for restarted.Status().State == Waiting {
			pass(time.Millisecond)
		}
		wantState(t, RolledBack, restarted)
	})
}

func TestAReplicaThatStartsDuringAnOutageWaitsForTheOthersToCatchUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, a, _ := twoReplicas(t)
		kept, _ := store.Records(t.Context())
		store.set(nil)
		restarted := newReplica(t, store, allCBOR)
		pass(syncTimeout * 9 / 10)
		forceRollback(t, a)
		store.set(map[string]bool{kept[0]: true})
		for restarted.Status().State == Waiting {
			pass(time.Millisecond)
		}
		wantState(t, RolledBack, restarted)
	})
}

func TestARolledBackCodecDoesNotBecomeStableThroughAReplicaThatMissedTheRollback(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, a, b := twoReplicas(t)
		forceRollback(t, a)
		pass(2 * syncInterval)
		promoted := Policy{Stable: "yard/cbor"}
		wantState(t, RolledBack, newReplica(t, store, promoted))

		store.set(nil)
		restarted := newReplica(t, store, allCBOR)
		if err := restarted.Apply(promoted); err != nil {
			t.Fatal(err)
		}
		store.set(map[string]bool{})
		pass(5 * time.Second)
		wantState(t, RolledBack, a, b, restarted)

		a.Clear()
		pass(2 * syncInterval)
		for _, s := range []*Switch{a, b, restarted} {
			if _, contentType, _ := s.Marshal("", 1); contentType != mediatype.CBOR {
				t.Errorf("after Clear, got %s", contentType)
			}
		}
	})
}

func TestAHigherAttemptInOneProgramDoesNotReleaseTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, a, b := twoReplicas(t)
		forceRollback(t, a)
		pass(2 * syncInterval)
		mended := allCBOR
		mended.Attempt = 1
		newer := newReplica(t, store, mended)
		pass(time.Second)
		wantState(t, Canary, newer)
		wantState(t, RolledBack, a, b)
	})
}

func TestTheLatestPolicyWinsAndAnOldFileDoesNotUndoIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "policy.json")
		if err := errors.Join(os.WriteFile(file, allCBOR.encoded(), 0o644), os.Chtimes(file, time.Now(), time.Now())); err != nil {
			t.Fatal(err)
		}
		store, a, b := twoReplicas(t)
		if err := a.Apply(Policy{Stable: "encoding/json"}); err != nil {
			t.Fatal(err)
		}
		pass(2 * syncInterval)
		restarted := newReplica(t, store, allCBOR)
		go restarted.Watch(t.Context(), file, time.Second)
		pass(3 * time.Second)
		wantState(t, Stable, a, b, restarted)

		if err := os.WriteFile(file, append(allCBOR.encoded(), '\n'), 0o644); err != nil {
			t.Fatal(err)
		}
		pass(3 * time.Second)
		wantState(t, Canary, a, b, restarted)
	})
}

func TestAPolicyThatAReplicaCannotFollowIsRefusedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, a, _ := twoReplicas(t)
		record := `{"version":1,"kind":"policy","at":"2001-01-01T00:00:00Z","policy":{"stable":"unheard-of"}}`
		_ = store.Add(t.Context(), record)
		pass(time.Minute)
		wantState(t, Canary, a)
		if records, _ := store.Records(t.Context()); a.Status().RefusedPolicies != 1 || !slices.Contains(records, record) {
			t.Errorf("got %+v and %q", a.Status(), records)
		}
	})
}

func TestARecordThatCannotBeReadIsKeptAndReported(t *testing.T) {
	for record, want := range map[string]string{`{"version":2,"kind":[]}`: "upgrade", `{"version":1,`: "damaged", `{}`: "damaged"} {
		synctest.Test(t, func(t *testing.T) {
			store := newMemoryStore()
			_ = store.Add(t.Context(), record)
			s := newReplica(t, store, allCBOR)
			pass(time.Minute)
			wantState(t, Waiting, s)
			if err := s.Close(); err == nil || !strings.Contains(err.Error(), want) || !store.records[record] {
				t.Errorf("%s: got %v", record, err)
			}
		})
	}
}

func TestVersionOneOfTheRecordsIsRead(t *testing.T) {
	store := newMemoryStore()
	store.set(map[string]bool{
		`{"version":1,"kind":"whole"}`: true,
		`{"version":1,"kind":"policy","at":"2026-01-02T03:04:05Z","policy":{"stable":"encoding/json","candidate":"yard/cbor","attempt":2}}`: true,
		`{"version":1,"kind":"codec","codec":"yard/cbor","attempt":2,"clears":1,"rollback":{"stable":"encoding/json","candidate":"yard/cbor",` +
			`"attempt":2,"guardrail":"mismatches","reason":"why","paths":["/a"],"types":["shop.Order"],"at":"2026-01-02T03:04:06Z"}}`: true,
	})
	status := newReplica(t, store, Policy{Stable: "encoding/json"}).Status()
	if status.State != RolledBack || status.Policy.Attempt != 2 || status.Rollbacks[0].Types[0] != "shop.Order" {
		t.Errorf("got %+v", status)
	}
}

func TestAFileStoreCarriesARollbackAcrossARestart(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "not yet there")
	first := newReplica(t, NewFileStore(folder), allCBOR)
	wantState(t, Canary, first)
	forceRollback(t, first)
	if err := errors.Join(first.Close(), os.WriteFile(filepath.Join(folder, "notes.txt"), []byte("x"), 0o644)); err != nil {
		t.Fatal(err)
	}
	wantState(t, RolledBack, newReplica(t, NewFileStore(folder), allCBOR))

	s := newReplica(t, NewFileStore(filepath.Join(folder, "notes.txt")), allCBOR)
	if wantState(t, Waiting, s); s.Close() == nil {
		t.Error("a file passes for a folder")
	}
}

func TestCloseEndsTheSyncingThoughTheStoreHangs(t *testing.T) {
	for range 20 { // A select chooses at random.
		synctest.Test(t, func(t *testing.T) {
			s := newReplica(t, new(memoryStore), allCBOR)
			pass(syncTimeout / 2)
			start := time.Now()
			if err := s.Close(); !strings.Contains(fmt.Sprint(err), "deadline") || time.Since(start) > 2*syncTimeout {
				t.Errorf("got %v after %v", err, time.Since(start))
			}
		})
	}
}
