//go:build zmq

package zmq

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pebbe/zmq4"

	"github.com/marshalyard/yard/internal/base/display"
)

// A watcher looks for peers that libzmq has dropped, which it does without an error when
// a frame passes its limit or a handshake fails. A connecting socket shows that by not trying to connect again,
// as it does after any other break. A bound socket cannot tell it from a peer that has left.
type watcher struct {
	*socket
	events *zmq4.Socket
	// broken has when each connection broke, until libzmq tries to make it again.
	broken   map[string]time.Time
	messages uint
}

// A grace is how long a connection may stay broken before the watcher takes it for dropped and
// connects again. That discards what is unread, so a busy socket waits longer.
const (
	idleGrace = 100 * time.Millisecond
	busyGrace = 5 * time.Second
	sendGrace = 500 * time.Millisecond
)

func watch(s *socket) (_ *watcher, err error) {
	const address = "inproc://events"
	w := &watcher{socket: s, broken: map[string]time.Time{}}
	if err := s.zmq.Monitor(address, zmq4.EVENT_DISCONNECTED|zmq4.EVENT_CONNECT_RETRIED); err != nil {
		return nil, err
	}
	if w.events, err = s.context.NewSocket(zmq4.PAIR); err != nil {
		return nil, err
	}
	// A full queue of events would block libzmq's own thread.
	return w, errors.Join(w.events.SetRcvhwm(0), w.events.SetLinger(0), w.events.Connect(address))
}

func (w *watcher) close() {
	_ = w.zmq.Monitor("", 0)
	_ = w.events.Close()
}

// countMessage is called for each message, and checks the connections at every 256th.
func (w *watcher) countMessage() error {
	w.messages++
	if w.messages%256 != 0 {
		return nil
	}
	return w.check(busyGrace)
}

func (w *watcher) report(err error) {
	if err != nil {
		w.options.Report(err)
	}
}

// patrol checks the connections until the socket is closed. It is for a socket that only sends,
// which may have no call for a long time.
func (w *watcher) patrol() {
	ticker := time.NewTicker(idleGrace)
	defer ticker.Stop()
	for w.acquire(w.life) == nil {
		w.report(w.check(sendGrace))
		w.release()
		select {
		case <-ticker.C:
		case <-w.life.Done():
		}
	}
}

// finalCheck returns an error if libzmq has given up on a connection, and so on its queue.
func (w *watcher) finalCheck() error {
	w.report(w.check(time.Hour))
	for address := range w.broken {
		return fmt.Errorf("%w: libzmq dropped %s", ErrPossibleLoss, address)
	}
	return nil
}

// check reads libzmq's events. If a connection has been broken for longer than grace, it connects
// again and returns ErrPossibleLoss.
func (w *watcher) check(grace time.Duration) error {
	limit := func() string { return display.Size(w.options.frameLimit()) }
	for {
		event, address, _, err := w.events.RecvEvent(zmq4.DONTWAIT)
		if err != nil {
			break
		}
		_, known := w.broken[address]
		switch {
		case len(w.options.Bind) > 0 && w.kind == zmq4.PUB:
			// Subscribers come and go.
		case len(w.options.Bind) > 0:
			w.options.Report(fmt.Errorf("%w: a peer of %s has left, or was dropped for a frame of over %s", ErrPossibleLoss, address, limit()))
		case event == zmq4.EVENT_DISCONNECTED:
			w.broken[address] = time.Now()
		case known:
			delete(w.broken, address)
			w.options.Report(fmt.Errorf("%w: %s has gone; connecting again", ErrPossibleLoss, address))
		}
	}
	for address, since := range w.broken {
		if time.Since(since) >= grace {
			delete(w.broken, address)
			loss := fmt.Errorf("%w: libzmq dropped %s, as it does for wrong keys or a frame of over %s; connecting again", ErrPossibleLoss, address, limit())
			return errors.Join(loss, w.reconnect(address))
		}
	}
	return nil
}

func (w *watcher) reconnect(address string) (err error) {
	// An event may have an IP address where the endpoint has a host's name. If none matches, all are made again.
	endpoints := w.endpoints
	if slices.Contains(endpoints, address) {
		endpoints = []string{address}
	}
	for _, endpoint := range endpoints {
		_ = w.zmq.Disconnect(endpoint) // libzmq may have forgotten it already.
		err = errors.Join(err, w.zmq.Connect(endpoint))
	}
	return err
}
