//go:build zmq

package zmq

import (
	"cmp"
	"errors"
	"time"

	"github.com/pebbe/zmq4"

	"github.com/marshalyard/yard/transport"
	"github.com/marshalyard/yard/transport/internal/envelope"
)

// SuggestedChunk is a value for Options.Chunk.
const SuggestedChunk = 16 << 10

// Options say where a socket is, and how it writes.
type Options struct {
	transport.Options
	// One of these has the endpoints, such as "tcp://host:5555", "tcp://[::1]:5555", "ipc:///run/orders"
	// or "inproc://orders". A connection is made in the background, and made again whenever it breaks.
	Bind, Connect []string

	// Chunk sends a larger payload in frames of this size; 0 means never.
	Chunk int
	// Bare writes the payload alone, as BareType, for a peer that knows nothing of yard.
	// Such messages are always read.
	Bare bool
	// HighWaterMark is how many messages may queue for each peer; 0 means 1,000. Past it a
	// Publisher drops, and the others wait.
	HighWaterMark int
	// Curve encrypts the connection, if its SecretKey is set.
	Curve Curve
}

// Curve holds keys in Z85, as NewKeyPair gives them. A server needs only SecretKey, and
// admits any client that knows its public key.
type Curve struct {
	PublicKey, SecretKey string
	// ServerKey is the server's public key. It makes this socket a client.
	ServerKey string
}

// NewKeyPair returns keys for Curve.
func NewKeyPair() (publicKey, secretKey string, err error) { return zmq4.NewCurveKeypair() }

// pollInterval is how long libzmq may block before the context is checked again.
const pollInterval = 20 * time.Millisecond

// frameLimit is libzmq's own limit, past which it drops the peer. It is well above
// MaxSize, so that a message that is merely too large costs no other.
func (o *Options) frameLimit() int64 { return 4*int64(o.MaxSize) + 64<<10 }

func (o *Options) resolve() (err error) {
	o.Options, err = envelope.Resolve(o.Options)
	switch {
	case err != nil:
		return err
	case (len(o.Bind) == 0) == (len(o.Connect) == 0):
		return errors.New("give endpoints in either Bind or Connect")
	case o.Chunk < 0 || o.HighWaterMark < 0:
		return errors.New("Chunk and HighWaterMark cannot be negative") //nolint:staticcheck // They are names.
	case o.Bare && (o.Chunk > 0 || o.Compression != transport.None):
		return errors.New("a bare message cannot say that it is in chunks or compressed")
	}
	return nil
}

func (o *Options) configure(s *zmq4.Socket) error {
	mark := cmp.Or(o.HighWaterMark, 1000)
	return errors.Join(
		s.SetSndhwm(mark), s.SetRcvhwm(mark), s.SetMaxmsgsize(o.frameLimit()), s.SetLinger(0),
		s.SetSndtimeo(pollInterval), s.SetRcvtimeo(pollInterval), s.SetReconnectIvlMax(time.Second),
		// ZeroMQ's own heartbeats would drop a peer that is only pushing back.
		s.SetTcpKeepalive(1), s.SetTcpKeepaliveIdle(30), s.SetTcpKeepaliveIntvl(10),
		o.Curve.configure(s),
	)
}

func (c Curve) configure(s *zmq4.Socket) error {
	const keyLength = 40
	isClient := c.ServerKey != ""
	lacksClientKeys := isClient && (len(c.ServerKey) != keyLength || len(c.PublicKey) != keyLength)
	switch {
	case c == Curve{}:
		return nil
	case len(c.SecretKey) != keyLength || lacksClientKeys:
		return errors.New("a CURVE key has 40 characters: a server needs SecretKey, and a client all three")
	case !zmq4.HasCurve():
		return errors.New("this libzmq was built without CURVE")
	case !isClient:
		return errors.Join(s.SetCurveServer(1), s.SetCurveSecretkey(c.SecretKey))
	}
	return s.ClientAuthCurve(c.ServerKey, c.PublicKey, c.SecretKey)
}
