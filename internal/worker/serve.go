package worker

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/engine/pbengine"
	"github.com/marshalyard/yard/internal/lab"
)

// An answerer is the server of one type.
type answerer interface {
	answer(r Request, reply *Reply) error
	send(reply Reply)
}

// The program's packages fill these when they are imported.
var (
	sharedCodecs []codec.Codec
	newServers   = map[string]func(out io.Writer) answerer{}
)

// Share adds codecs that take every type of the program.
func Share(codecs ...[]codec.Codec) { sharedCodecs = append(sharedCodecs, slices.Concat(codecs...)...) }

// Register adds a type to the program, with the codecs that take only that type. A Request names it by id.
func Register[T any](id string, codecs ...[]codec.Codec) {
	newServers[id] = func(out io.Writer) answerer {
		return &server[T]{codecs: numberedInOrder(append(slices.Concat(codecs...), sharedCodecs...)), out: out}
	}
}

// Main serves the command until it closes standard input.
func Main() {
	runtime.GOMAXPROCS(1)
	runtime.MemProfileRate = 0
	servers := map[string]answerer{}
	for id, newServer := range newServers {
		servers[id] = newServer(os.Stdout)
	}
	os.Stdout = os.Stderr

	// Reading apart from the work lets a process whose codec hangs see its input end.
	requests := make(chan Request)
	go func() {
		for in := json.NewDecoder(os.Stdin); ; {
			var r Request
			if in.Decode(&r) != nil {
				os.Exit(0)
			}
			requests <- r
		}
	}()
	for r := range requests {
		var reply Reply
		s := servers[r.Type]
		if err := lab.Safely(func() error { return s.answer(r, &reply) }); err != nil {
			reply = Reply{Error: err.Error()}
		}
		s.send(reply)
	}
}

// numberedInOrder replaces yard's Protobuf codec with one that accepts fields that have no number yet.
func numberedInOrder(codecs []codec.Codec) []codec.Codec {
	inOrder := pbengine.NewInOrderCodec()
	for i, c := range codecs {
		if c.Name() == inOrder.Name() {
			codecs[i] = inOrder
		}
	}
	return codecs
}

type server[T any] struct {
	codecs    []codec.Codec
	out       io.Writer
	sent      time.Time
	subject   *lab.LocalSubject
	extension Extension
}

func (s *server[T]) send(reply Reply) {
	writeMarked(s.out, reply)
	s.sent = time.Now()
}

func writeMarked[Answer any](out io.Writer, answer Answer) {
	data, err := json.Marshal(answer)
	if err == nil {
		_, err = fmt.Fprintf(out, "\n%s%s\n", Mark, data)
	}
	if err != nil {
		panic(err)
	}
}

// alive keeps a long input from being taken for a hang.
func (s *server[T]) alive() {
	if time.Since(s.sent) > time.Second {
		s.send(Reply{Alive: true})
	}
}

func (s *server[T]) answer(r Request, reply *Reply) (err error) {
	switch r.Op {
	case Inspect:
		reply.Inspection, err = s.inspect(r.Job)
	case Check:
		reply.Check, err = s.check(r.Job)
	case Write:
		err = s.write(r.Job, r.Output)
	case Prepare:
		reply.Work, err = s.prepare(r.Job)
	case Load:
		err = s.load(r.Job)
	case Time:
		reply.Cost = new(lab.Cost)
		*reply.Cost, err = s.subject.Time(r.Task, r.Runs)
	case Waits:
		reply.Waits, err = s.subject.Waits(r.Task)
	case Stress:
		reply.Burst = new(lab.Burst)
		*reply.Burst, err = s.subject.Stress(r.Goroutines, r.Length)
	case Profile:
		if _, err = s.prepare(r.Job); err == nil {
			err = profile(s.subject, r)
		}
	default:
		reply.Extra, err = s.extend(r)
	}
	return err
}

func (s *server[T]) write(job Job, file string) error {
	spool, err := NewSpool(file)
	if err != nil {
		return err
	}
	c := s.codec(job.Codec, job.Baseline)
	var failed error
	err = s.each(job, func(v *T, _ []byte) {
		data, err := c.Marshal(v)
		failed = cmp.Or(failed, err, spool.Add(data))
	})
	return errors.Join(err, failed, spool.Close())
}

func (s *server[T]) values(job Job) (values []*T, err error) {
	err = s.each(job, func(v *T, _ []byte) { values = append(values, v) })
	return values, err
}

func (s *server[T]) trees(job Job) ([]any, error) {
	values, err := s.values(job)
	if err != nil {
		return nil, err
	}
	return lab.Untyped(values)
}

func (s *server[T]) prepare(job Job) (*lab.Work, error) {
	if err := s.newSubject(job); err != nil {
		return nil, err
	}
	work, err := s.subject.Prepare()
	runtime.GC() // Collect now, so that no turn pays for the loading.
	return &work, err
}

// load is prepare for a job whose work is known already.
func (s *server[T]) load(job Job) error {
	if err := s.newSubject(job); err != nil {
		return err
	}
	defer runtime.GC()
	return s.subject.Load()
}

func (s *server[T]) newSubject(job Job) error {
	c := s.codec(job.Codec, job.Baseline)
	if job.Untyped {
		trees, err := s.trees(job)
		s.subject = lab.NewUntypedSubject(c, trees)
		return err
	}
	values, err := s.values(job)
	s.subject = lab.NewSubject(c, values)
	return err
}
