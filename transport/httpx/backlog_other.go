//go:build !linux && !darwin

package httpx

import "net"

// limitBacklog does nothing, since only Linux and macOS have the option.
func limitBacklog(*net.TCPConn) {}
