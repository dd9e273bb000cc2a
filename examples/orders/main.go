// Command orders is a small service whose codec can be changed while it runs.
// docs/rollout.md walks through a migration with it.
//
//	go run ./examples/orders -listen 127.0.0.1:8080 -policy policy.json
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/marshalyard/yard/rollout"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:8080", "the `address` to serve on")
	policy := flag.String("policy", "", "the policy `file` to watch; without one, encoding/json is stable")
	profile := flag.Bool("pprof", false, "serve profiles under /debug/pprof/")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *listen, *policy, *profile)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "orders:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, address, policyFile string, profile bool) (err error) {
	policy := rollout.Policy{Stable: "encoding/json"}
	if policyFile != "" {
		if policy, err = rollout.ReadPolicy(policyFile); err != nil {
			return err
		}
	}
	s, err := rollout.New(policy, codecs(), rollout.Options{})
	if err != nil {
		return err
	}
	if policyFile != "" {
		go s.Watch(ctx, policyFile, 200*time.Millisecond)
	}

	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	slog.Info("listening", "url", "http://"+listener.Addr().String())
	server := &http.Server{Handler: routes(s, profile), ReadTimeout: 30 * time.Second, IdleTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		grace, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		return errors.Join(server.Shutdown(grace), server.Close())
	}
}
