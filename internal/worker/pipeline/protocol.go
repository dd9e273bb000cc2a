// Package pipeline is one end of a pipeline, inside a measuring program: it sends numbered
// messages over a transport, or receives them and compares each with what was sent.
package pipeline

import (
	"time"

	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/worker"
	"github.com/marshalyard/yard/transport"
)

// Op is the extension's kind of request.
const Op worker.Op = "pipeline"

// A Transport is a way to carry messages, and a Pattern one of ZeroMQ's.
type (
	Transport string
	Pattern   string
)

// The transports and patterns.
const (
	ZMQ   Transport = "zmq"
	Kafka Transport = "kafka"
	HTTP  Transport = "http"

	PushPull Pattern = "push-pull"
	ReqRep   Pattern = "req-rep"
	PubSub   Pattern = "pub-sub"
)

// A Link is how the two ends are joined.
type Link struct {
	Transport   Transport
	Pattern     Pattern
	Compression transport.Compression
	Chunk       int
	Batch       int // Batch is the number of values in one message.
	Brokers     []string
	Security    Security
	Topic       string
	// Address is the receiver's. The end that is given one is the sender.
	Address string
}

// A Spell is a run of messages.
type Spell struct {
	First, Count int
	// With a Rate, message i is due (i-First)/Rate seconds after Start. Without, they go as fast as they can.
	Rate  float64
	Start time.Time
}

func (s Spell) due(number int) time.Time {
	return s.Start.Add(time.Duration(float64(number-s.First) / s.Rate * float64(time.Second)))
}

// A Request has one field set, or none to ask only for the Reply's totals.
type Request struct {
	Open   *Link
	Expect *Spell
	Send   *Spell
	// Collect waits for the spell's last message, or until none has come for this long.
	Collect time.Duration
	Leave   bool // Leave asks the receiver to leave its Kafka group.
}

// A Reply has the fields that its request fills.
type Reply struct {
	Address string
	// These are since the process began.
	CPU   time.Duration
	Bytes uint64

	Sent, Received, Corrupt int
	Fault                   string    // Fault says what was wrong with the first corrupt message.
	At                      time.Time // At is when the first message was sent, or the last received.
	Latency                 lab.Percentiles
}
