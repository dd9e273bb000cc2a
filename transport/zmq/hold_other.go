//go:build zmq && !unix

package zmq

import (
	"errors"
	"time"
)

// Only Unix can duplicate libzmq's descriptors. Elsewhere nothing is held, and Close says that it could not wait.

func (heldSockets) add(int) error         { return errors.ErrUnsupported }
func (heldSockets) remove(int)            {}
func (heldSockets) drain(time.Time) error { return nil }
