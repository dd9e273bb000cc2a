package lab

import (
	"context"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/lab"
)

// CompareOptions say how to check, measure and rank.
type CompareOptions struct {
	CheckOptions
	// Time is how long to measure; 0 means a second.
	Time time.Duration
	// Goal is what the ranking minimises; "" means LeastCPU.
	Goal Goal
	// Mix weighs encoding against decoding in the ranking.
	Mix Mix
	// Goroutines lists loads to try with every core in use, which takes a third as long again.
	Goroutines []int
	// Untyped adds the tasks EncodeAny and DecodeAny.
	Untyped bool
	// Progress, if set, is told the step and the share of it that is done.
	Progress func(step string, done float64)
}

// A Goal is what a ranking minimises.
type Goal = lab.Goal

// The goals.
const (
	LeastCPU  = lab.LeastCPU
	LeastSize = lab.LeastSize // Sizes are taken before compression. CPU decides between those within 1%.
)

// A Mix says that Encode messages are encoded for every Decode that are decoded. The zero value is one for one.
type Mix = lab.Mix

// The tasks of Compare. An operation is one message.
const (
	Encode      = lab.Encode      // Encode calls Marshal, which returns new memory.
	EncodeReuse = lab.EncodeReuse // EncodeReuse calls Append on a buffer that is kept.
	Decode      = lab.Decode      // Decode calls Unmarshal on a value that is zeroed first.
	EncodeAny   = lab.EncodeAny   // EncodeAny calls Marshal on the maps and slices that encoding/json decodes into an any.
	DecodeAny   = lab.DecodeAny   // DecodeAny calls Unmarshal on an any.

	// What a request's handler does. yard's codecs and adapters use their own Encoder and Decoder, if they have them.
	// Any other codec uses Marshal and Write, or io.ReadAll and Unmarshal.
	EncodeStream = lab.EncodeStream // EncodeStream uses a new Encoder on an io.Writer.
	DecodeStream = lab.DecodeStream // DecodeStream uses a new Decoder on an io.Reader.

	// Three ways for encoding/json to put a message on an io.Writer:
	WritePrint   = lab.WritePrint   // WritePrint calls Marshal, and passes the result to Fprintln as a string.
	WriteEncoder = lab.WriteEncoder // WriteEncoder uses a new Encoder.
	WritePool    = lab.WritePool    // WritePool uses an Encoder on a pooled buffer, and calls Write once.
)

// Compare checks and measures the codecs in this process, against the reference codec,
// which need not be among them. A name that is taken gets a number, as in "gob #2".
// The notes on Race apply.
func Compare[T any](ctx context.Context, codecs []codec.Codec, values []T, options CompareOptions) (*Comparison, error) {
	return lab.Compare(ctx, codecs, values, lab.CompareOptions{
		CheckOptions: options.internal(),
		Untyped:      options.Untyped,
		MeasureOptions: lab.MeasureOptions{
			Time:       options.Time,
			Goroutines: options.Goroutines,
			Ranking:    lab.Ranking{Goal: options.Goal, Mix: options.Mix},
			Progress:   options.Progress,
		},
	})
}
