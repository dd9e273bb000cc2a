package worker

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/marshalyard/yard/adapter/protobufgo"
	"github.com/marshalyard/yard/adapter/protojson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/lab"
)

const noCode = "it has no code of its own for this Go release or processor"

// authorities say what a generated message's bytes are in each format, whatever the user runs today.
var authorities = map[string]codec.Codec{mediatype.Protobuf: protobufgo.Codec(), mediatype.ProtoJSON: protojson.Codec()}

func (s *server[T]) check(job Job) (*lab.Result, error) {
	c := s.codec(job.Codec, job.Baseline)
	if c == nil {
		return &lab.Result{Codec: job.Codec, Status: lab.Skipped, Error: noCode}, nil
	}
	if job.Untyped {
		trees, err := s.trees(job)
		if err != nil {
			return &lab.Result{Codec: job.Codec, Status: lab.Skipped, Error: err.Error()}, nil
		}
		return new(lab.CheckUntyped(c, trees)), nil
	}
	baseline := s.codec(job.Baseline.Codec, job.Baseline)
	if baseline == nil {
		return nil, fmt.Errorf("the baseline, %s, cannot run: %s", job.Baseline.Codec, noCode)
	}
	scale := lab.NewStringScale(c)
	r, err := s.checkAgainst(job, c, baseline, func(v any) {
		if job.WeighStrings {
			scale.Add(v)
		}
	})
	if r.Status == lab.OK {
		r.KeptString = scale.Weigh()
	}

	authority, hasAuthority := authorities[c.ContentType()]
	needsAuthority := isMessage[T]() && hasAuthority && baseline.Name() != authority.Name()
	if err != nil || !needsAuthority || !r.Faithful() {
		return &r, err
	}
	strict, err := s.checkAgainst(job, c, authority, func(any) {})
	if strict.Fidelity == lab.Lossy {
		r.Fidelity, r.Differences = lab.Lossy, slices.Concat(strict.Differences, r.Differences)
	}
	return &r, err
}

// checkAgainst checks the codec on the job's messages, and shows each of them to observe.
func (s *server[T]) checkAgainst(job Job, c, reference codec.Codec, observe func(v any)) (lab.Result, error) {
	options := lab.CheckOptions{AllowOffsets: job.AllowOffsets, Reference: reference}
	options.MadeUp = job.Samples == "" && job.Workload == ""
	if isMessage[T]() {
		options.Generated = true
		options.Equal = func(want, got any) bool { return proto.Equal(want.(proto.Message), got.(proto.Message)) }
		const oneofProbes = 8
		for seed := range uint64(oneofProbes) {
			probe := any(new(T)).(proto.Message)
			fillMessage(probe, seed, true)
			options.Probes = append(options.Probes, probe)
		}
	}
	checker := lab.NewChecker[*T](c, options)
	err := s.each(job, func(v *T, _ []byte) {
		checker.Add(&v)
		observe(v)
	})
	return checker.Result(), err
}
