//go:build linux || darwin

package httpx

import (
	"net"

	"golang.org/x/sys/unix"
)

// limitBacklog makes the system take new bytes only while few are waiting to be sent. Those
// in flight do not count, so unlike a small send buffer this does not slow a distant client.
func limitBacklog(conn *net.TCPConn) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return
	}
	// A system that refuses the option keeps its usual backlog.
	_ = raw.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, sendStep)
	})
}
