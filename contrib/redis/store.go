// Package redis lets the replicas of a service share their rollout's policy and rollbacks through Redis.
//
//	import (
//		"github.com/redis/go-redis/v9"
//
//		yardredis "github.com/marshalyard/yard/contrib/redis"
//	)
//
//	client := redis.NewClient(&redis.Options{Addr: address})
//	defer client.Close()
//	s, err := rollout.New(policy, codecs, rollout.Options{Store: yardredis.NewStore(client, "orders:rollout")})
//	defer s.Close()
//
// The store is one Redis set, and needs only the commands SMEMBERS, SADD and SREM on its key.
// The key has no expiry. Redis needs no persistence while a replica is running, since the
// replicas add back what it has lost. Turn persistence on if a rollback must outlive a restart
// of Redis and of every replica at once.
package redis

import (
	"context"
	"fmt"

	goredis "github.com/redis/go-redis/v9"

	"github.com/marshalyard/yard/rollout"
)

// A Store is a [rollout.Store] in one Redis set. It is safe for concurrent use.
//
// Each method returns as soon as its context ends, whatever the client's options.
// Redis may still carry out a command that was given up in this way.
type Store struct {
	client goredis.UniversalClient
	key    string
}

var _ rollout.Store = (*Store)(nil)

// NewStore returns the store in the set with the given key. It sends nothing yet, so Redis may be down.
//
// The client may be for a single server, a cluster or Sentinel, and may have other uses.
// It stays the caller's, to close after the switch. The replicas of one switch use the same key,
// and any other switch needs its own.
func NewStore(client goredis.UniversalClient, key string) *Store {
	return &Store{client: client, key: key}
}

// Records returns every record, in any order. A key that does not exist has none.
func (s *Store) Records(ctx context.Context) ([]string, error) {
	records, err := await(ctx, func() ([]string, error) { return s.client.SMembers(ctx, s.key).Result() })
	return records, s.explain("SMEMBERS", err)
}

// Add adds a record, unless it is there already.
func (s *Store) Add(ctx context.Context, record string) error {
	_, err := await(ctx, func() (int64, error) { return s.client.SAdd(ctx, s.key, record).Result() })
	return s.explain("SADD", err)
}

// Remove removes a record, if it is there.
func (s *Store) Remove(ctx context.Context, record string) error {
	_, err := await(ctx, func() (int64, error) { return s.client.SRem(ctx, s.key, record).Result() })
	return s.explain("SREM", err)
}

// explain adds the command and the key to an error. It returns nil for nil.
func (s *Store) explain(command string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("redis: %s %q: %w", command, s.key, err)
}

// await returns the result of a command, or the context's error if that ends first.
//
// go-redis heeds a context while it waits for a connection or for a retry. While it waits for
// a reply, it heeds the deadline only with the option ContextTimeoutEnabled, and never a
// cancellation. So a command runs in a goroutine, which the client's ReadTimeout or its Close ends.
// Each goroutine that is left behind holds a connection, so the size of the pool bounds their number.
func await[T any](ctx context.Context, command func() (T, error)) (T, error) {
	type reply struct {
		value T
		err   error
	}
	replied := make(chan reply, 1)
	go func() {
		value, err := command()
		replied <- reply{value, err}
	}()
	select {
	case r := <-replied:
		return r.value, r.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}
