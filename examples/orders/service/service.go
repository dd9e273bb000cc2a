// Package service is the example service, apart from its main function. The command in
// examples/orders runs it alone or on a file store, and the one in contrib/redis runs it on Redis.
//
// It is an example to read and to copy. Its API may change.
package service

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/marshalyard/yard/rollout"
	"github.com/marshalyard/yard/transport/httpx"
)

// Config is how one replica of the service runs.
type Config struct {
	Address    string
	PolicyFile string
	Profile    bool
	// Store is shared with the other replicas. It may be nil, and has no flag here.
	Store rollout.Store
}

// AddFlags declares the flags that fill in c.
func (c *Config) AddFlags(flags *flag.FlagSet) {
	flags.StringVar(&c.Address, "listen", "127.0.0.1:8080", "the `address` to serve on")
	flags.StringVar(&c.PolicyFile, "policy", "", "the policy `file` to watch; without one, encoding/json is stable")
	flags.BoolVar(&c.Profile, "pprof", false, "serve profiles under /debug/pprof/")
}

// Run serves until the process is interrupted or told to terminate.
func Run(config Config) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	policy := rollout.Policy{Stable: "encoding/json"}
	if config.PolicyFile != "" {
		if policy, err = rollout.ReadPolicy(config.PolicyFile); err != nil {
			return err
		}
	}
	s, err := rollout.New(policy, codecs(), rollout.Options{Store: config.Store})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if config.PolicyFile != "" {
		go s.Watch(ctx, config.PolicyFile, 200*time.Millisecond)
	}
	return serve(ctx, config.Address, routes(s, config.Profile))
}

// serve answers requests until ctx ends, and then gives those under way a few seconds to finish.
func serve(ctx context.Context, address string, handler http.Handler) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	slog.Info("listening", "url", "http://"+listener.Addr().String())
	server := &http.Server{Handler: handler, ReadTimeout: 30 * time.Second, IdleTimeout: time.Minute, ConnContext: httpx.ConnContext}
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
