//go:build zmq

package pipeline

import (
	"context"
	"errors"

	"github.com/marshalyard/yard/transport/zmq"
)

func init() { drivers[ZMQ] = driver{listenZMQ, dialZMQ} }

const zmqTopic = "m"

func listenZMQ(l Link, c *cargo, deliver func(*packet, error)) (string, error) {
	ctx, options := context.Background(), zmq.Options{Options: optionsFor(l, c), Bind: []string{"tcp://127.0.0.1:*"}}
	loop := func(receive func(*packet) error) {
		for p := new(packet); ; {
			if err := receive(p); !errors.Is(err, zmq.ErrPossibleLoss) {
				deliver(p, err)
			}
		}
	}
	switch l.Pattern {
	case ReqRep:
		s, err := zmq.NewServer[packet, packet](options)
		if err != nil {
			return "", err
		}
		go func() {
			deliver(nil, s.Serve(ctx, func(_ context.Context, p *packet) (*packet, error) {
				deliver(p, nil)
				return &packet{ack: true}, nil
			}))
		}()
		return s.Endpoints()[0], nil
	case PubSub:
		s, err := zmq.NewSubscriber[packet](options, zmqTopic)
		if err != nil {
			return "", err
		}
		go loop(func(p *packet) error { _, err := s.Receive(ctx, p); return err })
		return s.Endpoints()[0], nil
	default:
		r, err := zmq.NewReceiver[packet](options)
		if err != nil {
			return "", err
		}
		go loop(func(p *packet) error { return r.Receive(ctx, p) })
		return r.Endpoints()[0], nil
	}
}

func dialZMQ(l Link, c *cargo) (outlet, error) {
	ctx, options := context.Background(), zmq.Options{Options: optionsFor(l, c), Connect: []string{l.Address}, Chunk: l.Chunk}
	switch l.Pattern {
	case ReqRep:
		client, err := zmq.NewClient[packet, packet](options)
		reply := new(packet)
		return outlet{send: func(p *packet) error { return client.Call(ctx, "", p, reply) }, bytes: func() uint64 { return client.BytesSent() }}, err
	case PubSub:
		out, err := zmq.NewPublisher[packet](options)
		return outlet{send: func(p *packet) error { return out.Publish(ctx, zmqTopic, "", p) }, bytes: func() uint64 { return out.BytesSent() }}, err
	default:
		out, err := zmq.NewSender[packet](options)
		return outlet{send: func(p *packet) error { return out.Send(ctx, "", p) }, bytes: func() uint64 { return out.BytesSent() }}, err
	}
}
