// Command orders is a small service whose codec can be changed while it runs.
// docs/rollout.md walks through a migration with it.
//
//	go run ./examples/orders -listen 127.0.0.1:8080 -policy policy.json
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/marshalyard/yard/examples/orders/service"
	"github.com/marshalyard/yard/rollout"
)

// Order is the service's message. The manual names it as --type ./examples/orders.Order.
type Order = service.Order

func main() {
	var config service.Config
	config.AddFlags(flag.CommandLine)
	folder := flag.String("store", "", "the `folder` in which to keep rollbacks and the policy, and share them with other replicas")
	flag.Parse()

	if *folder != "" {
		config.Store = rollout.NewFileStore(*folder)
	}
	if err := service.Run(config); err != nil {
		fmt.Fprintln(os.Stderr, "orders:", err)
		os.Exit(1)
	}
}
