// Command load sends requests to the shop, until it reaches a count or a time.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net/netip"
	"time"

	"github.com/marshalyard/yard/examples/shop/traffic"
)

func main() {
	var to netip.AddrPort
	flag.TextVar(&to, "to", netip.MustParseAddrPort("127.0.0.1:8080"), "the shop's `address`, which must be a loopback one")
	count := flag.Int64("requests", 1_000_000, "the most requests to send")
	limit := flag.Duration("time", 5*time.Minute, "the longest time to send for")
	flag.Parse()

	ctx, cancel := context.WithTimeout(context.Background(), *limit)
	defer cancel()
	if err := traffic.Await(ctx, to); err != nil {
		log.Fatal(err)
	}
	answered, err := traffic.Send(ctx, to, *count)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answered, "requests were answered")
}
