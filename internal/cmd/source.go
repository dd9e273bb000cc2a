package cmd

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/staging"
	"github.com/marshalyard/yard/internal/input"
)

const messagesHelp = inputHelp + `
A top-level array of objects or arrays counts as many messages.`

func workloadsHelp() string { return "\n\nWorkloads: " + strings.Join(staging.Workloads(), ", ") }

func sourceHelp() string {
	return messagesHelp + " With --type and no file, the\nvalues are filled from a seed." + workloadsHelp() +
		"\nCodecs: " + strings.Join(staging.Names(report.TypedMode), ", ") +
		"\nFor a generated Protobuf message: " + strings.Join(harness.MessageNames(), ", ")
}

// modesHelp is sourceHelp for a command that has --mode.
func modesHelp() string {
	return sourceHelp() + "\nDocument libraries: " + strings.Join(staging.Names(report.DocumentMode), ", ")
}

// addSourceFlags adds the flags of every command that works on a type.
func addSourceFlags(c *cobra.Command, source *staging.Source, host *staging.Host) {
	source.Input = input.Options{Split: input.SplitAuto, MaxSize: staging.DefaultMaxSize}
	addInputFlags(c, &source.Input)
	flags := c.Flags()
	flags.StringVar(&source.Type, "type", "", "use this Go `type` of your module, such as ./internal/order.Order")
	flags.StringVar(&source.Workload, "workload", "", "use the built-in messages of this `name`")
	flags.DurationVar(&host.Timeout, "timeout", time.Minute, "give up on a compiled program that is silent for this long")
}

// prepare completes the source and the host. Until done is called, a signal ends the
// context instead of the process, so that the run can clean up.
func prepare(c *cobra.Command, args []string, source *staging.Source, host *staging.Host, sources fs.FS) (ctx context.Context, done func(), err error) {
	if len(args) > 0 || source.Type == "" && source.Workload == "" && source.Capture == "" {
		if source.Files, err = inputNames(c, args, &source.Input); err != nil {
			return nil, nil, err
		}
	}
	return prepareHost(c, host, sources)
}

// prepareHost is prepare for a run that reads no messages.
func prepareHost(c *cobra.Command, host *staging.Host, sources fs.FS) (ctx context.Context, done func(), err error) {
	if host.Timeout <= 0 {
		return nil, nil, errors.New("--timeout must be above zero, such as 1m")
	}
	line := newProgress(c.ErrOrStderr())
	host.Sources, host.Progress, host.Building = sources, line.show, line.building
	host.Warn = func(warning string) {
		line.clear()
		c.PrintErrln("yard: warning:", warning)
	}
	ctx, stop := signal.NotifyContext(c.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	return ctx, func() { stop(); line.clear() }, nil
}
