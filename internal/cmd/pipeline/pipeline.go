// Package pipeline is the work behind `yard pipeline`: for each codec, it has one process
// send messages to another over a real transport.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/staging"
	"github.com/marshalyard/yard/internal/worker/pipeline"
	"github.com/marshalyard/yard/transport"
)

// DefaultTransport carries the messages unless --transport names another.
const DefaultTransport = pipeline.ZMQ

// Transports returns the choices of --transport.
func Transports() []pipeline.Transport {
	return []pipeline.Transport{pipeline.ZMQ, pipeline.Kafka, pipeline.HTTP}
}

// Patterns returns the choices of --pattern.
func Patterns() []pipeline.Pattern {
	return []pipeline.Pattern{pipeline.PushPull, pipeline.ReqRep, pipeline.PubSub}
}

// DefaultCount is how many messages each codec sends, unless they would pass defaultBytes as JSON.
const (
	DefaultCount = 100_000
	defaultBytes = 256 << 20
)

// DefaultChunk is the size of a chunk in a sweep.
const DefaultChunk = 16 << 10

// sweepCodecs keep a sweep to a few minutes.
var sweepCodecs = []string{"yard/json", "yard/protobuf", "vtprotobuf+convert"}

// Options say what to send, and how.
type Options struct {
	staging.Options
	Transport pipeline.Transport
	Pattern   pipeline.Pattern
	Brokers   []string
	Access    Access
	Count     int     // A Count of 0 means the default.
	Rate      float64 // Rate is the rate at which latency is measured; 0 picks one that every codec can sustain.
	// Sizes are those to sweep, as JSON. A sweep runs both with and without Compression and Chunk.
	Sizes       []int
	Compression transport.Compression
	Chunk       int
}

// Run measures each codec, and the transport with none.
func Run(ctx context.Context, o Options) (*report.Report, error) {
	password, err := takePassword()
	if err != nil {
		return nil, err
	}
	if err := o.Access.check(o.Brokers); err != nil {
		return nil, err
	}
	if err := o.check(ctx); err != nil {
		return nil, err
	}
	build := harness.Options{Imports: []string{"internal/worker/pipeline"}}
	if o.Transport == pipeline.ZMQ {
		build.Tags = []string{"zmq"}
	}
	if len(o.Sizes) > 0 && len(o.Codecs) == 0 {
		o.Codecs = sweepCodecs
	}
	var kafka *cluster
	if o.Transport == pipeline.Kafka { // This comes before the build, which a wrong address would waste.
		security, err := o.Access.load(password)
		if err != nil {
			return nil, err
		}
		kafka, err = openCluster(ctx, o.Brokers, security)
		if err != nil {
			return nil, err
		}
		defer kafka.close()
	}
	return staging.WithStage(ctx, o.Options, report.PipelineMode, build, func(stage staging.Stage) error {
		out := stage.Report
		out.Options.Transport, out.Options.Brokers = string(o.Transport), o.Brokers
		if o.Transport == pipeline.ZMQ {
			out.Options.Pattern = string(o.Pattern)
		}
		if kafka != nil {
			out.Options.TLS, out.Options.SASL = kafka.security.TLS, string(kafka.security.Mechanism)
		}
		if o.Access.Mechanism == pipeline.Plain && !out.Options.TLS {
			out.Warnings = append(out.Warnings, "--sasl plain without --tls sent the password unencrypted.")
		}
		variants := o.variants(stage.MeanSize(), stage.Report.Input.Format())
		for i, v := range variants {
			r := race{variant: v, stage: stage, kafka: kafka, rate: o.Rate, progress: func(step string, done float64) {
				o.Progress(v.Title+": "+step, (float64(i)+done)/float64(len(variants)))
			}}
			results, err := r.run(ctx)
			if err != nil {
				return err
			}
			out.Tasks, out.Results = append(out.Tasks, v.Task), append(out.Results, results...)
		}
		return nil
	})
}

// Passed reports whether every codec that the options name delivered all that it should, unchanged.
func Passed(r *report.Report, o Options) bool {
	return staging.Passes(r, o.Codecs, func(result report.Result) bool {
		return result.Delivery != nil && result.Unchanged() && (result.Whole() || o.Pattern == pipeline.PubSub)
	})
}

func (o *Options) check(ctx context.Context) error {
	switch {
	case (o.Pattern != "" || o.Chunk > 0) && o.Transport != pipeline.ZMQ:
		return errors.New("--pattern and --chunk are for --transport zmq")
	case len(o.Brokers) > 0 && o.Transport != pipeline.Kafka:
		return errors.New("--brokers is for --transport kafka")
	case o.Compression != transport.None && o.Transport == pipeline.HTTP:
		return errors.New("--compress is for --transport zmq or kafka")
	case o.Transport != pipeline.ZMQ:
		return nil
	}
	o.Pattern = cmp.Or(o.Pattern, pipeline.PushPull)
	if _, err := exec.LookPath("go"); err != nil {
		return harness.ErrNoGo
	}
	cgo, _ := exec.CommandContext(ctx, "go", "env", "CGO_ENABLED").Output()
	if exec.CommandContext(ctx, "pkg-config", "--exists", "libzmq").Run() != nil || strings.TrimSpace(string(cgo)) != "1" {
		return cmp.Or(ctx.Err(), errors.New("ZeroMQ needs libzmq, pkg-config, a C compiler and CGO_ENABLED=1: "+
			"run 'apt install libzmq3-dev pkg-config gcc' or 'brew install zeromq pkg-config', or use --transport kafka or http"))
	}
	return nil
}

// A variant is one size and way of sending, for every codec.
type variant struct {
	report.Task
	link  pipeline.Link
	count int
}

// variants returns what to try for messages that have a mean size in the named format.
func (o *Options) variants(meanSize int, format string) (all []variant) {
	add := func(size int, compression transport.Compression, chunk int) {
		v := variant{link: pipeline.Link{Transport: o.Transport, Pattern: o.Pattern, Compression: compression, Chunk: chunk, Batch: max((size+meanSize/2)/meanSize, 1)}}
		actual := v.link.Batch * meanSize
		v.count = cmp.Or(o.Count, min(DefaultCount, max(defaultBytes/actual, rounds)))
		v.Mode, v.Name = report.PipelineMode, cmp.Or(string(o.Pattern), string(o.Transport))
		v.Title = fmt.Sprintf("Messages of %s as %s", display.Size(int64(actual)), format)
		if size > 0 {
			v.Name += "-" + strings.ReplaceAll(display.Size(int64(size)), " ", "")
		}
		if v.link.Batch > 1 {
			v.Title += fmt.Sprintf(", of %d values each", v.link.Batch)
		}
		if compression != transport.None {
			v.Name, v.Title = v.Name+"-"+string(compression), v.Title+", with "+string(compression)
		}
		if chunk > 0 {
			v.Name, v.Title = v.Name+"-chunked", v.Title+", in chunks of "+display.Size(int64(chunk))
		}
		// Sizes below one value's all come to the same.
		if !slices.ContainsFunc(all, func(other variant) bool { return other.Title == v.Title }) {
			all = append(all, v)
		}
	}
	if len(o.Sizes) == 0 {
		add(0, o.Compression, o.Chunk)
	}
	compressions := []transport.Compression{transport.None, cmp.Or(o.Compression, transport.Zstd)}
	if o.Transport == pipeline.HTTP {
		compressions = compressions[:1]
	}
	for _, size := range o.Sizes {
		for _, compression := range compressions {
			add(size, compression, 0)
			if chunk := cmp.Or(o.Chunk, DefaultChunk); o.Transport == pipeline.ZMQ && size > chunk {
				add(size, compression, chunk)
			}
		}
	}
	return all
}
