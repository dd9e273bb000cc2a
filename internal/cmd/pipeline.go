package cmd

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"github.com/marshalyard/yard/internal/cmd/pipeline"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/transport"
)

const maxMessages = 1_000_000_000

func pipelineCommand(sources fs.FS) *cobra.Command {
	var (
		options = pipeline.Options{Transport: pipeline.DefaultTransport}
		output  output
		sizes   []string
	)
	c := &cobra.Command{
		Use:   "pipeline [FILE...]",
		Short: "Measure codecs end to end, over ZeroMQ, Kafka or HTTP",
		Long: `For each codec, send your messages from one process to another on loopback. The receiver decodes
each and compares it with what was sent. The exit status is 1 if a codec in --codecs fails, or
has messages that are corrupt, or lost where the pattern should lose none.

` + sourceHelp(),
		Example: `  yard pipeline events.ndjson
  yard pipeline --workload order --sizes 1k,4k,16k,64k --out report
  yard pipeline --transport kafka --brokers localhost:9092 --codecs yard/protobuf events.ndjson`,
		RunE: func(c *cobra.Command, args []string) error {
			for _, text := range sizes {
				var n size
				if err := n.Set(text); err != nil {
					return errors.New("--sizes: " + err.Error())
				}
				options.Sizes = append(options.Sizes, int(n))
			}
			options.Sizes = slices.Compact(slices.Sorted(slices.Values(options.Sizes)))
			if c.Flags().Changed("count") && (options.Count < 1 || options.Count > maxMessages) {
				return errors.New("--count must be from 1 to a billion")
			}
			if err := checkRate(c, options.Rate); err != nil {
				return err
			}
			return output.run(c, args, &options.Options, sources, func(ctx context.Context) (*report.Report, bool, error) {
				result, err := pipeline.Run(ctx, options)
				return result, err == nil && pipeline.Passed(result, options), err
			})
		},
	}
	addCodecFlags(c, &options.Options, &output)
	flags := c.Flags()
	flags.Var(choice(&options.Transport, pipeline.Transports()...), "transport", "what carries the messages")
	flags.Var(choice(&options.Pattern, pipeline.Patterns()...), "pattern", "ZeroMQ's pattern (default push-pull)")
	flags.StringSliceVar(&options.Brokers, "brokers", nil, "use the Kafka at these `addresses`, on topics that are removed afterwards, and not an embedded one")
	access := &options.Access
	flags.BoolVar(&access.TLS, "tls", false, "reach the brokers over TLS; each --tls-... flag implies this")
	flags.StringVar(&access.CAFile, "tls-ca", "", "trust the authorities in this PEM `file`, and not the system's")
	flags.StringVar(&access.CertFile, "tls-cert", "", "show the brokers the client certificate in this PEM `file`")
	flags.StringVar(&access.KeyFile, "tls-key", "", "the PEM `file` with the key of --tls-cert")
	flags.Var(choice(&access.Mechanism, pipeline.Mechanisms()...), "sasl", "log in to the brokers with this mechanism")
	flags.StringVar(&access.User, "sasl-user", "", "the `name` to log in with")
	flags.StringVar(&access.PasswordFile, "sasl-password-file", "", "read the password from this `file`, and not from $"+pipeline.PasswordVariable)
	flags.IntVar(&options.Count, "count", 0, "the `number` of messages for each codec (default 100,000, or as many as make 256MiB)")
	flags.Float64Var(&options.Rate, "rate", 0, "take latency at this `number` of messages a second (default 2,000, or half the slowest codec's throughput)")
	flags.StringSliceVar(&sizes, "sizes", nil, "sweep these `sizes`, such as 1k,4k,16k,64k, with and without compression and chunks")
	flags.Var(choice(&options.Compression, transport.Gzip, transport.Zstd), "compress", "compress each message (in a sweep, zstd by default)")
	flags.Var((*size)(&options.Chunk), "chunk", "send a larger message in chunks of this size (in a sweep, 16KiB by default)")
	flags.StringVar(&output.folder, "out", "", "write report.html, report.json, bench.txt and the types to this `folder`")
	return c
}

func checkRate(c *cobra.Command, rate float64) error {
	if c.Flags().Changed("rate") && !(rate >= 1 && rate <= maxMessages) {
		return errors.New("--rate is in messages a second, and must be 1 or more")
	}
	return nil
}
