//go:build unix

package redis_test

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	yardredis "github.com/marshalyard/yard/contrib/redis"
	"github.com/marshalyard/yard/rollout"
)

func wantRecords(t *testing.T, store rollout.Store, want ...string) {
	t.Helper()
	got, err := store.Records(t.Context())
	check(t, err)
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("the store has %q, want %q", got, want)
	}
}

// methods returns a call of each of a store's methods, by the command that it sends.
func methods(store rollout.Store) map[string]func(context.Context) error {
	return map[string]func(context.Context) error{
		"SMEMBERS": func(ctx context.Context) error {
			_, err := store.Records(ctx)
			return err
		},
		"SADD": func(ctx context.Context) error { return store.Add(ctx, "added") },
		"SREM": func(ctx context.Context) error { return store.Remove(ctx, "removed") },
	}
}

// clusterClient starts a cluster of one server, which has every slot.
func clusterClient(t *testing.T) redis.UniversalClient {
	node := startRedis(t, "--cluster-enabled", "yes", "--cluster-port", freePort(t), "--cluster-announce-ip", "127.0.0.1")
	admin := node.client()
	check(t, admin.ClusterAddSlotsRange(t.Context(), 0, 16383).Err())
	waitFor(t, "the cluster is up", func() bool { return strings.Contains(admin.ClusterInfo(t.Context()).Val(), "cluster_state:ok") })
	return redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{node.address}})
}

// sentinelClient starts a server, and a Sentinel that knows of it.
func sentinelClient(t *testing.T) redis.UniversalClient {
	host, port, err := net.SplitHostPort(startRedis(t).address)
	check(t, err)
	config := filepath.Join(t.TempDir(), "sentinel.conf")
	check(t, os.WriteFile(config, []byte("sentinel monitor main "+host+" "+port+" 1\n"), 0o644))
	sentinel := startRedis(t, config, "--sentinel")
	return redis.NewFailoverClient(&redis.FailoverOptions{MasterName: "main", SentinelAddrs: []string{sentinel.address}})
}

// userClient starts a server, and logs in with only the rights that the package's comment asks for.
func userClient(t *testing.T) redis.UniversalClient {
	s := startRedis(t)
	check(t, s.client().ACLSetUser(t.Context(), "orders", "on", ">secret", "~ours", "~theirs", "+smembers", "+sadd", "+srem").Err())
	return redis.NewClient(&redis.Options{Addr: s.address, Username: "orders", Password: "secret"})
}

func TestTheStoreIsASetWithEveryKindOfClient(t *testing.T) {
	for name, connect := range map[string]func(*testing.T) redis.UniversalClient{
		"one server": userClient,
		"a cluster":  clusterClient,
		"Sentinel":   sentinelClient,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, client := t.Context(), closeAtEnd(t, connect(t))
			store, other := yardredis.NewStore(client, "ours"), yardredis.NewStore(client, "theirs")
			wantRecords(t, store)
			check(t, store.Remove(ctx, "absent"))

			// Redis keeps a set of integers in a form of its own, so some records look like one number.
			records := []string{"7", "007", "+7", "", `{"reason":"深圳"}`, "a\r\nb\x00\xff", strings.Repeat("long", 1<<14)}
			for _, record := range slices.Concat(records, records) {
				check(t, store.Add(ctx, record))
			}
			wantRecords(t, store, records...)
			wantRecords(t, other)

			for i, record := range records {
				check(t, store.Remove(ctx, record))
				wantRecords(t, store, records[i+1:]...)
			}
		})
	}
}

func TestAKeyOfAnotherTypeIsAnErrorAndIsLeftAlone(t *testing.T) {
	t.Parallel()
	client := startRedis(t).client()
	check(t, client.Set(t.Context(), "taken", "a string", 0).Err())
	for command, call := range methods(yardredis.NewStore(client, "taken")) {
		want := "redis: " + command + ` "taken": WRONGTYPE`
		if err := call(t.Context()); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if value := client.Get(t.Context(), "taken").Val(); value != "a string" {
		t.Errorf("the key now has %q", value)
	}
}

// patientClient returns a client that would wait for a reply for ever. It has a connection open.
func patientClient(t *testing.T, s *server) *redis.Client {
	t.Helper()
	client := closeAtEnd(t, redis.NewClient(&redis.Options{Addr: s.address, ReadTimeout: -1}))
	check(t, client.Ping(t.Context()).Err())
	return client
}

// finish returns a call's error, and fails the test if the call hangs.
func finish(t *testing.T, call func() error) error {
	t.Helper()
	done := make(chan error, 1)
	go func() { done <- call() }()
	select {
	case err := <-done:
		return err
	case <-time.After(patience):
		t.Fatalf("the call has not returned after %v", patience)
		return nil
	}
}

func TestAHungServerHoldsNoCallPastItsContext(t *testing.T) {
	t.Parallel()
	s := startRedis(t)
	store := yardredis.NewStore(patientClient(t, s), "ours")
	s.freeze()
	for command, call := range methods(store) {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		if err := finish(t, func() error { return call(ctx) }); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s, past its deadline: %v", command, err)
		}
		cancel()

		ctx, cancel = context.WithCancel(t.Context())
		time.AfterFunc(50*time.Millisecond, cancel)
		if err := finish(t, func() error { return call(ctx) }); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, when cancelled: %v", command, err)
		}
	}

	// The late replies to those commands must not be taken for the replies to the next ones.
	s.thaw()
	check(t, store.Add(t.Context(), "added"))
	wantRecords(t, store, "added")
}

func TestASwitchReportsAHungServerAndStillCloses(t *testing.T) {
	t.Parallel()
	s := startRedis(t)
	options := rollout.Options{Store: yardredis.NewStore(patientClient(t, s), "ours"), Logger: slog.New(slog.DiscardHandler)}
	replica, err := rollout.New(rollout.Policy{Stable: "encoding/json"}, []codec.Codec{stdjson.Codec()}, options)
	check(t, err)
	waitFor(t, "the store is up", func() bool { return replica.Status().Store.Up })

	s.freeze()
	waitFor(t, "the store is down", func() bool { return !replica.Status().Store.Up })
	if reason := replica.Status().Store.Error; !strings.Contains(reason, `SMEMBERS "ours": context deadline exceeded`) {
		t.Errorf("the reason is %q", reason)
	}
	if err := finish(t, replica.Close); err == nil {
		t.Error("Close did not report that its last sync failed")
	}
}
