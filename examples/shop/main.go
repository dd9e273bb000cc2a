// Command shop is a small Gin service, on which docs/walkthrough.md goes from a CPU profile to an adopted codec.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	_ "net/http/pprof" // It adds its routes to http.DefaultServeMux.
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/marshalyard/yard/capture"
	yardgin "github.com/marshalyard/yard/contrib/gin"
)

var (
	address       = flag.String("listen", "127.0.0.1:8080", "the `address` to serve on, which must be a loopback one")
	logFile       = flag.String("log", os.DevNull, "the `file` for a line about each request")
	captureFolder = flag.String("capture", "", "the `folder` to capture messages in")
	adopt         = flag.Bool("adopt", false, "use yard in place of encoding/json")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	if *adopt {
		yardgin.Adopt()
	}
	if *captureFolder == "" {
		return serve(ctx)
	}
	recorder, err := capture.New(*captureFolder, capture.Options{})
	if err != nil {
		return err
	}
	yardgin.Capture(recorder)
	return errors.Join(serve(ctx), recorder.Close())
}

// serve prints its address, and answers requests until the context ends.
func serve(ctx context.Context) error {
	requests, err := os.OpenFile(*logFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer requests.Close() //nolint:errcheck // Nothing is buffered.
	http.Handle("/", newRouter(slog.New(slog.NewTextHandler(requests, nil))))

	local, err := net.ResolveTCPAddr("tcp", *address)
	if err != nil {
		return err
	}
	if !local.IP.IsLoopback() {
		return fmt.Errorf("-listen %s is not a loopback address, and the service lets anyone profile it", *address)
	}
	listener, err := net.ListenTCP("tcp", local)
	if err != nil {
		return err
	}
	fmt.Println(listener.Addr())

	// Each request gets the context, so that a CPU profile which is under way ends with the service.
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		patience, cancel := context.WithTimeout(context.Background(), 30*time.Second)
		defer cancel()
		return server.Shutdown(patience)
	}
}
