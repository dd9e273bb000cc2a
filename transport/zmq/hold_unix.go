//go:build zmq && unix

package zmq

import (
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

func (h heldSockets) add(descriptor int) error {
	duplicate, err := unix.FcntlInt(uintptr(descriptor), unix.F_DUPFD_CLOEXEC, 0)
	switch {
	case err == nil:
		h[descriptor] = duplicate
	case errors.Is(err, unix.EBADF):
		return nil // The connection has just broken, and an event says so.
	}
	return err
}

func (h heldSockets) remove(descriptor int) {
	if duplicate, ok := h[descriptor]; ok {
		_ = unix.Close(duplicate)
		delete(h, descriptor)
	}
}

// drain ends each stream without hanging up, and waits for its peer to read to the end and close.
// A peer that closes any sooner resets the connection.
func (h heldSockets) drain(giveUp time.Time) (err error) {
	for _, duplicate := range h {
		_ = unix.Shutdown(duplicate, unix.SHUT_WR) // It fails only if the peer has closed.
	}
	for _, duplicate := range h {
		connection := os.NewFile(uintptr(duplicate), "ipc")
		readErr := connection.SetReadDeadline(giveUp)
		if readErr == nil {
			_, readErr = io.Copy(io.Discard, connection)
		}
		err = errors.Join(err, readErr, connection.Close())
	}
	return err
}
