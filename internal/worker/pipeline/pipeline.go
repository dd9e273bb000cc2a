package pipeline

import (
	"fmt"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/lab/clock"
	"github.com/marshalyard/yard/internal/worker"
	"github.com/marshalyard/yard/transport"
)

func init() {
	worker.Extensions[Op] = func(s worker.Session) (worker.Extension, error) {
		c, err := newCargo(s)
		return worker.Extend((&end{cargo: c}).answer), err
	}
}

// An outlet is the sending end of a transport.
type outlet struct {
	send  func(*packet) error
	flush func() error // flush may be nil.
	bytes func() uint64
}

// A driver opens the ends of one transport. They last as long as the process.
type driver struct {
	listen func(l Link, c *cargo, deliver func(*packet, error)) (address string, err error)
	dial   func(l Link, c *cargo) (outlet, error)
}

// drivers has ZeroMQ's only with the build tag.
var drivers = map[Transport]driver{Kafka: {listenKafka, dialKafka}, HTTP: {listenHTTP, dialHTTP}}

type end struct {
	cargo *cargo
	outlet
	inbox inbox
}

func (e *end) answer(r Request) (reply Reply, err error) {
	switch {
	case r.Open != nil:
		reply.Address, err = e.open(*r.Open)
	case r.Expect != nil:
		e.inbox.expect(*r.Expect)
	case r.Send != nil:
		reply.At, err = time.Now(), e.sendSpell(*r.Send)
		reply.Sent = r.Send.Count
	case r.Leave:
		leave()
	case r.Collect > 0:
		reply = e.inbox.collect(r.Collect)
		if failure := consumerFailure.Load(); failure != nil {
			err = *failure
		}
	}
	reply.CPU = clock.CPU()
	if e.bytes != nil {
		reply.Bytes = e.bytes()
	}
	return reply, err
}

func (e *end) open(l Link) (address string, err error) {
	d, ok := drivers[l.Transport]
	e.cargo.batch = l.Batch
	if !ok {
		return "", fmt.Errorf("this program was built without %s", l.Transport)
	}
	if l.Address == "" {
		return d.listen(l, e.cargo, e.inbox.deliver)
	}
	e.outlet, err = d.dial(l, e.cargo)
	return "", err
}

func (e *end) sendSpell(s Spell) error {
	p := new(packet)
	for p.number = s.First; p.number < s.First+s.Count; p.number++ {
		if s.Rate > 0 {
			clock.SleepUntil(s.due(p.number))
		}
		if err := e.send(p); err != nil {
			return err
		}
	}
	if e.flush != nil {
		return e.flush()
	}
	return nil
}

func optionsFor(l Link, c *cargo) transport.Options {
	return transport.Options{Codecs: transport.Use(c), Compression: l.Compression, CompressAbove: 1, MaxSize: codec.MaxSize, Report: func(error) {}}
}
