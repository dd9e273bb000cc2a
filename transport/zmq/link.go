//go:build zmq

package zmq

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/pebbe/zmq4"

	"github.com/marshalyard/yard/internal/base/display"
)

// A link is a libzmq socket and what its events have told. It has all the endpoints of Bind, or
// one of Connect. Those cannot share a socket, since an event does not identify its endpoint:
// libzmq names a host at first, and later the address that the host last had.
//
// libzmq drops a peer without an error when a frame passes its limit or a handshake fails. A
// connecting link shows that by not trying to connect again, as it does after any other break.
// A bound link cannot tell it from a peer that has left.
type link struct {
	owner  *socket
	zmq    *zmq4.Socket
	events *zmq4.Socket
	// endpoint is as the user wrote it, and address as libzmq has it. Both are "" in a bound link.
	endpoint, address string
	// connected is set from the end of a handshake until the connection breaks.
	connected bool
	// brokenAt is when the connection broke. It is zero once libzmq tries to make it again.
	brokenAt time.Time
	// attempts counts the attempts to connect since the last handshake.
	attempts int
	// unixSockets has the descriptors of the open ipc connections.
	unixSockets map[int]bool

	// used is set once a message has been queued, and unsent while one waits for a connection.
	used, unsent bool
	// full is set while a bound sender finds no room in any peer's queue.
	full bool
	// droppedAt is when a publisher last reported a slow subscriber.
	droppedAt time.Time
	// discarded is the error for a queue that libzmq has thrown away. Close returns it.
	discarded error
}

// A grace is how long a connection may stay broken before it is taken for dropped and made
// again. That discards what is unread, so a busy socket waits longer.
const (
	idleGrace = 100 * time.Millisecond
	busyGrace = 5 * time.Second
	sendGrace = 500 * time.Millisecond
)

// established is the event after which a connection carries messages.
var established = func() zmq4.Event {
	major, minor, _ := zmq4.Version()
	if major == 4 && minor < 3 {
		return zmq4.EVENT_CONNECTED // There is none for the handshake.
	}
	return zmq4.EVENT_HANDSHAKE_SUCCEEDED
}()

// addLink opens a link without endpoints. Even after an error, end releases it.
func (s *socket) addLink(prepare func(*zmq4.Socket) error) (*link, error) {
	raw, err := s.context.NewSocket(s.kind)
	if err != nil {
		return nil, err
	}
	l := &link{owner: s, zmq: raw, unixSockets: map[int]bool{}}
	s.links = append(s.links, l)
	if err := s.options.configure(raw); err != nil {
		return nil, err
	}
	if prepare != nil {
		if err := prepare(raw); err != nil {
			return nil, err
		}
	}
	address := fmt.Sprint("inproc://events", len(s.links))
	wanted := established | zmq4.EVENT_CONNECTED | zmq4.EVENT_ACCEPTED | zmq4.EVENT_DISCONNECTED |
		zmq4.EVENT_CONNECT_RETRIED | zmq4.EVENT_CLOSED | zmq4.EVENT_MONITOR_STOPPED
	if err := raw.Monitor(address, wanted); err != nil {
		return nil, err
	}
	if l.events, err = s.context.NewSocket(zmq4.PAIR); err != nil {
		return nil, err
	}
	// A full queue of events would block libzmq's own thread.
	return l, errors.Join(l.events.SetRcvhwm(0), l.events.SetLinger(0), l.events.SetRcvtimeo(pollInterval), l.events.Connect(address))
}

// route prepares the link for an endpoint, and returns the address to give libzmq.
func (l *link) route(endpoint string, binds bool) (address string, err error) {
	r := route{address: endpoint}
	switch {
	case strings.HasPrefix(endpoint, "tcp://"):
		r, err = tcpRoute(endpoint, binds, net.DefaultResolver)
	case strings.HasPrefix(endpoint, "inproc://"):
		var leave func()
		r, leave, err = inprocRoute(endpoint, binds)
		if err == nil {
			l.owner.atEnd = append(l.owner.atEnd, leave)
		}
	}
	if err != nil {
		return "", err
	}
	// Each endpoint keeps the options that the socket had when it was added.
	return r.address, l.zmq.SetIpv6(r.ipv6)
}

func (l *link) connect(endpoint string) (err error) {
	l.endpoint = endpoint
	if l.address, err = l.route(endpoint, false); err != nil {
		return err
	}
	return l.zmq.Connect(l.address)
}

// bind returns the endpoint with any * filled in.
func (l *link) bind(endpoint string) (string, error) {
	address, err := l.route(endpoint, true)
	if err != nil {
		return "", err
	}
	if err := l.zmq.Bind(address); err != nil {
		return "", err
	}
	if strings.HasPrefix(endpoint, "inproc://") {
		return endpoint, nil
	}
	return l.zmq.GetLastEndpoint()
}

func (l *link) isBound() bool { return l.address == "" }

func isIPC(address string) bool { return strings.HasPrefix(address, "ipc://") }

// name says where the link is, for an error.
func (l *link) name() string {
	if l.isBound() {
		return strings.Join(l.owner.endpoints, ", ")
	}
	return l.endpoint
}

// An event is what libzmq says of a connection. Its descriptor means something only if the connection opened or broke.
type event struct {
	kind       zmq4.Event
	address    string
	descriptor int
}

func (l *link) nextEvent(flags zmq4.Flag) (_ event, ok bool) {
	kind, address, value, err := l.events.RecvEvent(flags)
	return event{kind, address, value}, err == nil
}

// readEvents notes every event that is waiting.
func (l *link) readEvents() {
	for {
		e, ok := l.nextEvent(zmq4.DONTWAIT)
		if !ok {
			return
		}
		l.note(e)
	}
}

func (l *link) note(e event) {
	if e.kind == established {
		l.connected, l.attempts = true, 0
		l.unsent, l.full = false, false
	}
	switch e.kind {
	case zmq4.EVENT_CONNECTED, zmq4.EVENT_ACCEPTED:
		if isIPC(e.address) {
			l.unixSockets[e.descriptor] = true
		}
	case zmq4.EVENT_DISCONNECTED:
		delete(l.unixSockets, e.descriptor)
		if l.isBound() {
			l.notePeerLeft()
		} else {
			l.connected, l.brokenAt = false, time.Now()
		}
	case zmq4.EVENT_CONNECT_RETRIED:
		l.noteRetry()
	}
}

func (l *link) noteRetry() {
	if !l.brokenAt.IsZero() {
		l.brokenAt = time.Time{}
		l.owner.report(fmt.Errorf("%w: %s has gone; connecting again", ErrPossibleLoss, l.name()))
	}
	// libzmq tries for ever, even if the host does not exist. Its fifth attempt comes after about two seconds.
	const patience = 5
	l.attempts++
	if l.attempts == patience {
		l.owner.report(fmt.Errorf("zmq: cannot connect to %s yet; still trying", l.name()))
	}
}

// noteFull records that a message found no room.
func (l *link) noteFull() {
	if l.isBound() && l.owner.kind == zmq4.PUSH {
		l.readEvents() // A peer that has already left is the reason, and its queue need not have been full.
		l.full = true
	}
}

func (l *link) notePeerLeft() {
	s := l.owner
	if s.kind == zmq4.PUB {
		return // Subscribers come and go.
	}
	// libzmq discards the peer's queue. It shows how long that was only by refusing to add to it.
	if l.used && l.full {
		l.discarded = fmt.Errorf("%w: a peer of %s left while its queue was full", ErrPossibleLoss, l.name())
	}
	limit := display.Size(s.options.frameLimit())
	s.report(fmt.Errorf("%w: a peer of %s has left, or was dropped for a frame of over %s", ErrPossibleLoss, l.name(), limit))
}

// noteDropped returns the error for a connection that libzmq has given up, along with its queue.
func (l *link) noteDropped() error {
	limit := display.Size(l.owner.options.frameLimit())
	loss := fmt.Errorf("%w: libzmq dropped %s, as it does for wrong keys or a frame of over %s", ErrPossibleLoss, l.name(), limit)
	if l.used {
		l.discarded = loss
	}
	l.brokenAt, l.unsent = time.Time{}, false
	return loss
}

// check reads the events. If the connection has been broken for longer than grace, it connects
// again and returns ErrPossibleLoss.
func (l *link) check(grace time.Duration) error {
	l.readEvents()
	if l.brokenAt.IsZero() || time.Since(l.brokenAt) < grace {
		return nil
	}
	loss := fmt.Errorf("%w; connecting again", l.noteDropped())
	_ = l.zmq.Disconnect(l.address) // libzmq may have forgotten it already.
	return errors.Join(loss, l.zmq.Connect(l.address))
}

// check checks every link.
func (s *socket) check(grace time.Duration) (err error) {
	s.checkedAt = time.Now()
	for _, l := range s.links {
		err = errors.Join(err, l.check(grace))
	}
	return err
}

// countMessage is called for each message, and checks the links at every 256th.
func (s *socket) countMessage() error {
	s.messages++
	if s.messages%256 != 0 {
		return nil
	}
	return s.check(busyGrace)
}

// patrol checks the links until the socket is closed. It is for a socket that only sends,
// which may have no call for a long time.
func (s *socket) patrol() {
	ticker := time.NewTicker(idleGrace)
	defer ticker.Stop()
	for s.acquire(s.life) == nil {
		s.report(s.check(sendGrace))
		s.release()
		select {
		case <-ticker.C:
		case <-s.life.Done():
		}
	}
}
