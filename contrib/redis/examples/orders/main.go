// Command orders is yard's example service, with a rollout that its replicas share through Redis.
// Start it several times, each on its own port:
//
//	go run ./examples/orders -listen 127.0.0.1:8081 -policy policy.json -redis 127.0.0.1:6379
//
// If Redis needs a password, put it in the environment variable REDIS_PASSWORD.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/redis/go-redis/v9"

	yardredis "github.com/marshalyard/yard/contrib/redis"
	"github.com/marshalyard/yard/examples/orders/service"
)

func main() {
	var config service.Config
	config.AddFlags(flag.CommandLine)
	address := flag.String("redis", "127.0.0.1:6379", "the `address` of the Redis server")
	key := flag.String("key", "orders:rollout", "the `key` of the set that the replicas share")
	flag.Parse()

	client := redis.NewClient(&redis.Options{Addr: *address, Password: os.Getenv("REDIS_PASSWORD")})
	config.Store = yardredis.NewStore(client, *key)
	err := service.Run(config)
	if err := errors.Join(err, client.Close()); err != nil {
		fmt.Fprintln(os.Stderr, "orders:", err)
		os.Exit(1)
	}
}
