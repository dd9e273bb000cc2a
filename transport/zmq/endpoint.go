//go:build zmq

package zmq

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A route is an endpoint as libzmq is to be given it.
type route struct {
	address string
	// ipv6 is set only where it is needed. With it libzmq takes a name's IPv6 address, even if
	// the peer listens on the IPv4 one, and opens a * to both families.
	ipv6 bool
}

// A resolver looks up a host's addresses. *net.Resolver is one.
type resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// tcpRoute checks a TCP endpoint, and finds its address family.
func tcpRoute(endpoint string, binds bool, names resolver) (route, error) {
	target := strings.TrimPrefix(endpoint, "tcp://")
	target = target[strings.LastIndexByte(target, ';')+1:] // A source address may come first.
	colon := strings.LastIndexByte(target, ':')
	if colon < 0 {
		return route{}, errors.New("it has no port")
	}
	host, port := target[:colon], target[colon+1:]
	// libzmq reads the port's leading digits modulo 65,536, and so would use another port.
	number, err := strconv.ParseUint(port, 10, 16)
	isFixed := err == nil && number > 0
	isAny := binds && (port == "*" || port == "0")
	if !isFixed && !isAny {
		return route{}, fmt.Errorf("the port %q is not a number from 1 to 65535", port)
	}
	ipv6 := strings.Contains(host, ":")
	if !ipv6 && !binds {
		ipv6 = hasOnlyIPv6(host, names)
	}
	return route{address: endpoint, ipv6: ipv6}, nil
}

// hasOnlyIPv6 is false for a name that cannot be looked up yet. libzmq looks it up again at each attempt.
func hasOnlyIPv6(host string, names resolver) bool {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	addresses, _ := names.LookupNetIP(ctx, "ip", host)
	isIPv4 := func(a netip.Addr) bool { return a.Unmap().Is4() }
	return len(addresses) > 0 && !slices.ContainsFunc(addresses, isIPv4)
}

// inproc has the inproc:// endpoints that this process is using. Each is carried by a Unix
// socket in a private directory. libzmq's own inproc never connects again, has no events, and
// does not linger, so it would lose messages unnoticed whenever one side closed.
var inproc = struct {
	sync.Mutex
	byName map[string]*inprocEndpoint
}{byName: map[string]*inprocEndpoint{}}

type inprocEndpoint struct {
	directory string
	users     int
	bound     bool
}

// inprocRoute returns the route of an inproc:// endpoint. The caller must call leave once its socket is closed.
func inprocRoute(name string, binds bool) (_ route, leave func(), _ error) {
	inproc.Lock()
	defer inproc.Unlock()
	e := inproc.byName[name]
	if e == nil {
		directory, err := os.MkdirTemp("", "yard-zmq")
		if err != nil {
			return route{}, nil, err
		}
		e = &inprocEndpoint{directory: directory}
		inproc.byName[name] = e
	}
	if binds && e.bound {
		return route{}, nil, errors.New("address already in use")
	}
	e.users++
	e.bound = e.bound || binds
	leave = func() {
		inproc.Lock()
		defer inproc.Unlock()
		e.users--
		e.bound = e.bound && !binds
		if e.users == 0 {
			delete(inproc.byName, name)
			_ = os.RemoveAll(e.directory)
		}
	}
	return route{address: "ipc://" + filepath.Join(e.directory, "s")}, leave, nil
}
