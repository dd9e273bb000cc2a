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

// Reconnecting discards what is unread, so a busy socket waits longer.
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

// now is called for each message, and looks at every so many.
func (w *watcher) now() error {
	if w.messages++; w.messages%256 != 0 {
		return nil
	}
	return w.look(busyGrace)
}

func (w *watcher) report(err error) {
	if err != nil {
		w.options.Report(err)
	}
}

// patrol looks on behalf of a socket that only sends, and so may have no call for a long time.
func (w *watcher) patrol() {
	ticker := time.NewTicker(idleGrace)
	defer ticker.Stop()
	for w.acquire(w.life) == nil {
		w.report(w.look(sendGrace))
		w.release()
		select {
		case <-ticker.C:
		case <-w.life.Done():
		}
	}
}

// last returns an error if libzmq has given up on a connection, and so on its queue.
func (w *watcher) last() error {
	w.report(w.look(time.Hour))
	for address := range w.broken {
		return fmt.Errorf("%w: libzmq dropped %s", ErrPossibleLoss, address)
	}
	return nil
}

func (w *watcher) idle() error { return w.look(idleGrace) }

func (w *watcher) look(grace time.Duration) error {
	limit := func() string { return display.Size(w.options.frameLimit()) }
	for {
		event, address, _, err := w.events.RecvEvent(zmq4.DONTWAIT)
		if err != nil {
			break
		}
		switch _, known := w.broken[address]; {
		case len(w.options.Bind) > 0 && w.kind == zmq4.PUB: // subscribers come and go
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
			return errors.Join(fmt.Errorf("%w: libzmq dropped %s, as it does for wrong keys or a frame of over %s; connecting again", ErrPossibleLoss, address, limit()), w.reconnect(address))
		}
	}
	return nil
}

func (w *watcher) reconnect(address string) (err error) {
	endpoints := w.endpoints // an event may have an address where the endpoint has a name
	if slices.Contains(endpoints, address) {
		endpoints = []string{address}
	}
	for _, endpoint := range endpoints {
		_ = w.zmq.Disconnect(endpoint) // libzmq may have forgotten it already
		err = errors.Join(err, w.zmq.Connect(endpoint))
	}
	return err
}
