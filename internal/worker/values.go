package worker

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/lab/randvalue"
	"github.com/marshalyard/yard/internal/lab/workload"
)

// Values are filled from a seed until there are this many, or this much JSON.
const (
	seededValues = 500
	seededBytes  = 1 << 20
)

// A misfit is a sample that the type cannot take.
type misfit struct {
	error
	number int
}

// each calls visit for every message of the job, with its sample if it has one.
func (s *server[T]) each(job Job, visit func(v *T, sample []byte)) error {
	if job.Samples != "" {
		decode, err := s.sampleDecoder(job)
		if err != nil {
			return err
		}
		number := 0
		return ReadSpool(job.Samples, func(sample []byte) error {
			number++
			v := new(T)
			if err := lab.Safely(func() error { return decode(sample, v) }); err != nil {
				return misfit{err, number}
			}
			visit(v, sample)
			s.alive()
			return nil
		})
	}
	if w, ok := workload.Find(job.Workload); ok {
		for _, v := range w.Values(job.Seed) {
			visit(v.(*T), nil)
		}
		return nil
	}
	for i, size := uint64(0), 0; i < seededValues && size < seededBytes; i++ {
		v := seeded[T](job.Seed*seededValues + i)
		size += jsonSize(v)
		visit(v, nil)
	}
	return nil
}

func jsonSize[T any](v *T) int {
	// A failure is for the check to report.
	var data []byte
	if isMessage[T]() {
		data, _ = protojson.Marshal(any(v).(proto.Message))
	} else {
		data, _ = json.Marshal(v)
	}
	return len(data)
}

func isMessage[T any]() bool {
	m, ok := any(new(T)).(proto.Message)
	// A struct that embeds a message has its methods too.
	return ok && lab.Safely(func() error {
		ok = reflect.TypeOf(m.ProtoReflect().Interface()) == reflect.TypeFor[*T]()
		return nil
	}) == nil && ok
}

// sampleDecoder returns the function that makes a value of each of the job's samples.
func (s *server[T]) sampleDecoder(job Job) (func(sample []byte, v *T) error, error) {
	if job.Reader == "" {
		return func(sample []byte, v *T) error { return decodeSample(sample, job.Binary, v) }, nil
	}
	reader := s.codec(job.Reader, Baseline{})
	if reader == nil {
		return nil, fmt.Errorf("%s, which wrote the samples, is not in the measuring program", job.Reader)
	}
	return func(sample []byte, v *T) error { return reader.Unmarshal(sample, v) }, nil
}

func decodeSample[T any](sample []byte, binary bool, v *T) error {
	if !isMessage[T]() {
		return json.Unmarshal(sample, v)
	}
	m := any(v).(proto.Message)
	if binary {
		return proto.Unmarshal(sample, m)
	}
	err := protojson.Unmarshal(sample, m)
	if err == nil {
		return nil
	}
	// Services also write generated messages with encoding/json.
	plain := json.NewDecoder(bytes.NewReader(sample))
	plain.DisallowUnknownFields()
	proto.Reset(m)
	if plain.Decode(v) == nil {
		return nil
	}
	return err
}

func seeded[T any](seed uint64) *T {
	if !isMessage[T]() {
		return randvalue.New(reflect.TypeFor[T](), randvalue.Varied, seed).(*T)
	}
	v := new(T)
	fillMessage(any(v).(proto.Message), seed, false)
	return v
}
