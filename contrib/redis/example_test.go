package redis_test

import (
	"fmt"
	"log"
	"os"

	"github.com/redis/go-redis/v9"

	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/json"
	yardredis "github.com/marshalyard/yard/contrib/redis"
	"github.com/marshalyard/yard/rollout"
)

// Every replica of the service runs this. A rollback on any of them stops the candidate on all.
func ExampleNewStore() {
	client := redis.NewClient(&redis.Options{Addr: os.Getenv("REDIS_ADDRESS")})
	defer client.Close() //nolint:errcheck // The program is ending.

	policy := rollout.Policy{Stable: "encoding/json", Candidate: "yard/json", ShadowPercent: 10, CanaryPercent: 5}
	codecs := []codec.Codec{stdjson.Codec(), json.Default()}
	s, err := rollout.New(policy, codecs, rollout.Options{Store: yardredis.NewStore(client, "orders:rollout")})
	if err != nil {
		log.Fatal(err)
	}

	// No call waits for Redis. Until the switch has heard from it, the stable codec serves them all.
	data, contentType, err := s.Marshal("user-7", map[string]int{"quantity": 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(contentType, string(data))

	// Close gives Redis a last chance to hear of a rollback, so it comes before the client's.
	if err := s.Close(); err != nil {
		log.Print(err)
	}
}
