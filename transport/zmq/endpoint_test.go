//go:build zmq

package zmq

import (
	"context"
	"net/netip"
	"os"
	"strings"
	"testing"
)

// hosts is a resolver that asks no server.
type hosts map[string][]netip.Addr

func (h hosts) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	return h[host], nil
}

func TestIPv6IsUsedOnlyWhereThereIsNoIPv4(t *testing.T) {
	four, six := netip.MustParseAddr("127.0.0.1"), netip.IPv6Loopback()
	names := hosts{"four": {four}, "six": {six}, "both": {six, four}}
	for endpoint, want := range map[string]bool{
		"tcp://four:1":             false,
		"tcp://both:1":             false,
		"tcp://unknown:1":          false,
		"tcp://127.0.0.1:0;four:1": false,
		"tcp://six:1":              true,
		"tcp://[::1]:1":            true,
	} {
		got, err := tcpRoute(endpoint, false, names)
		if err != nil || got.ipv6 != want {
			t.Errorf("%s: got %+v, %v", endpoint, got, err)
		}
	}
}

func TestAPortThatLibzmqWouldMisreadIsRefused(t *testing.T) {
	for _, endpoint := range []string{"tcp://host", "tcp://host:70000", "tcp://host:55x5", "tcp://host:0", "tcp://host:*"} {
		if _, err := tcpRoute(endpoint, false, hosts{}); err == nil || !strings.Contains(err.Error(), "port") {
			t.Errorf("%s: got %v", endpoint, err)
		}
	}
}

func TestAnInprocNameIsBoundOnceAndLeavesNothingBehind(t *testing.T) {
	directory, err := os.MkdirTemp("", "zmq") //nolint:usetesting // A path with the test's name is too long for a socket.
	check(t, err)
	t.Setenv("TMPDIR", directory)
	r := opened(NewReceiver[int](bind("inproc://once")))(t)
	if _, err := NewReceiver[int](bind("inproc://once")); err == nil || !strings.Contains(err.Error(), "already in use") {
		t.Errorf("got %v", err)
	}
	check(t, r.Close(patient(t)))
	check(t, os.Remove(directory)) // This fails unless it is empty.
}
