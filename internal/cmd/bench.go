package cmd

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"github.com/marshalyard/yard/internal/cmd/bench"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab"
)

const maxGoroutines = 4096

func benchCommand(sources fs.FS) *cobra.Command {
	var (
		options = bench.Options{Ranking: lab.Ranking{Goal: lab.LeastCPU, Mix: lab.Mix{Encode: 1, Decode: 1}}}
		output  output
		against gateFlags
		profile bool
	)
	c := &cobra.Command{
		Use:   "bench [FILE...]",
		Short: "Find the best codec for your messages or Go type",
		Long: `Check and race codecs on your messages, and say which to adopt. The typed mode compiles a
program for your Go type, or for one inferred from the messages, and so needs Go. The document
mode races libraries that need no type. Both run unless --mode picks one.

A generated Protobuf message gets one answer for the wire and one for JSON. Its samples may be
Protobuf's JSON or binary.

With --capture, or --type more than once, every type is measured and weighed by its traffic, and
there is one answer for them all. Name one file or folder for each --type, in the same order.

` + modesHelp(),
		Example: `  yard bench events.ndjson
  yard bench --details events.ndjson
  yard bench --type ./internal/order.Order --mix 1:4 --cpu-share 60 orders.ndjson
  yard bench --type ./internal/order.Order --baseline vmihailenco/msgpack orders.ndjson
  yard bench --type go.opentelemetry.io/proto/otlp/trace/v1.TracesData traces.binpb
  yard bench --type ./order.Order orders.ndjson --type '[]./user.User' users.ndjson
  yard bench --capture captured
  yard bench --cpu-profile cpu.pprof
  yard bench --type ./internal/order.Order --codecs yard/json --against old/report.json orders.ndjson
  yard bench --workload profile --goroutines 1,4,16 --out report --profile
  yard bench --mode document --at data.items --codecs yard,fastjson response.json`,
		RunE: func(c *cobra.Command, args []string) error {
			switch {
			case c.Flags().Changed("time") && options.Time <= 0:
				return errors.New("--time must be above zero, such as 30s")
			case !(options.CPUShare >= 0 && options.CPUShare <= 100):
				return errors.New("--cpu-share is a percentage, from 0 to 100")
			case slices.ContainsFunc(options.Goroutines, func(n int) bool { return n < 1 || n > maxGoroutines }):
				return errors.New("--goroutines takes numbers from 1 to 4096, such as 1,4,16")
			case profile && output.folder == "":
				return errors.New("--profile writes files: add --out DIR")
			case options.Mode == report.DocumentMode && (profile || len(options.Goroutines) > 0):
				return errors.New("--profile and --goroutines are for the typed mode")
			}
			var err error
			if options.CPUProfile, err = readCPUProfile(c); err != nil {
				return err
			}
			if options.CPUProfile != nil && !namesMessages(c, args) && !c.Flags().Changed("against") {
				return printCPUProfile(c, options.CPUProfile.Summary, output.asJSON)
			}
			if err := against.open(c, &options); err != nil {
				return err
			}
			if profile {
				options.Profiles = report.Folder(output.folder).Profiles()
			}
			output.text.Loads = len(options.Goroutines) > 0
			options.MixIsGiven = c.Flags().Changed("mix")
			if output.folder != "" && len(options.Goroutines) == 0 && !options.IsService() {
				options.Goroutines = []int{1} // The page needs this for its charts of latency and pauses.
			}
			return output.run(c, args, &options.Options, sources, func(ctx context.Context) (*report.Report, bool, error) {
				result, err := bench.Run(ctx, options)
				if err != nil {
					return nil, false, err
				}
				passed, err := against.judge(result)
				return result, passed, err
			})
		},
	}
	addCodecFlags(c, &options.Options, &output)
	addServiceFlags(c, &options.Source)
	addModeFlag(c, &options, report.BothModes)
	addBaselineFlag(c, &options)
	against.add(c)
	flags := c.Flags()
	flags.BoolVar(&output.text.Details, "details", false, "also print the times and allocations of each task, for both modes")
	flags.DurationVar(&options.Time, "time", 0, "how long to measure in all (default 32s for the typed mode and 8s for documents)")
	flags.Var((*mix)(&options.Mix), "mix", "messages encoded to messages decoded, such as 1:4")
	flags.Var(choice(&options.Goal, lab.LeastCPU, lab.LeastSize), "goal", "what to minimise")
	flags.Float64Var(&options.CPUShare, "cpu-share", 0, "project the saving for a service that spends this `percentage` of its CPU on the codec")
	flags.String(cpuProfileFlag, "", "find the serialization in this CPU profile `file`; with messages, fill in --cpu-share, --mix and --baseline")
	flags.IntSliceVar(&options.Goroutines, "goroutines", nil, "also measure throughput, latency and pauses on these `numbers` of goroutines")
	flags.StringVar(&output.folder, "out", "", "write report.html, report.json, bench.txt and the types to this `folder`")
	flags.BoolVar(&profile, "profile", false, "add a CPU and a heap profile of each codec to --out")
	explainMisplacedFiles(c)
	return c
}
