//go:build zmq

package zmq

import (
	"errors"
	"testing"

	"github.com/pebbe/zmq4"

	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/testkit"
)

// BenchmarkAgainstBare sends 100-byte messages over PUSH/PULL on loopback, through this
// package and through pebbe/zmq4 alone, with the same codec. That reads either
// whole messages, as this package must, or single frames, which saves a call into libzmq.
func BenchmarkAgainstBare(b *testing.B) {
	b.Run("messages", func(b *testing.B) {
		race(b, func(s *zmq4.Socket) ([]byte, error) {
			frame, err := s.RecvBytes(0)
			if err == nil {
				_, err = s.GetRcvmore()
			}
			return frame, err
		})
	})
	b.Run("frames", func(b *testing.B) { race(b, func(s *zmq4.Socket) ([]byte, error) { return s.RecvBytes(0) }) })
}

func race(b *testing.B, receive func(*zmq4.Socket) ([]byte, error)) {
	r := opened(NewReceiver[testkit.Tick](bind(anyPort)))(b)
	s := opened(NewSender[testkit.Tick](connect(r)))(b)

	pull, err1 := zmq4.NewSocket(zmq4.PULL)
	other, err2 := zmq4.NewContext() // as ours have a context each
	check(b, errors.Join(err1, err2, pull.Bind(anyPort)))
	push, err1 := other.NewSocket(zmq4.PUSH)
	endpoint, err2 := pull.GetLastEndpoint()
	check(b, errors.Join(err1, err2, push.Connect(endpoint)))
	b.Cleanup(func() { _, _ = push.Close(), pull.Close() })

	var (
		buffer []byte
		got    testkit.Tick
	)
	ctx := b.Context()
	testkit.RaceLinks(b, 50_000,
		testkit.Link{
			Send:    func(v *testkit.Tick) error { return s.Send(ctx, "", v) },
			Receive: func() error { return r.Receive(ctx, &got) },
		},
		testkit.Link{
			Send: func(v *testkit.Tick) (err error) {
				if buffer, err = json.Append(buffer[:0], v); err == nil {
					_, err = push.SendBytes(buffer, 0)
				}
				return err
			},
			Receive: func() error {
				data, err := receive(pull)
				if got = (testkit.Tick{}); err == nil {
					err = json.Unmarshal(data, &got)
				}
				return err
			},
		})
}
