package pipeline

import (
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/rollout"
	"github.com/marshalyard/yard/transport/httpx"
)

func switchFor(c *cargo) (*rollout.Switch, error) {
	return rollout.New(rollout.Policy{Stable: c.Name()}, []codec.Codec{c}, rollout.Options{})
}

func listenHTTP(_ Link, c *cargo, deliver func(*packet, error)) (string, error) {
	s, err := switchFor(c)
	if err != nil {
		return "", err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	server := httpx.Server{Switch: s, MaxBody: codec.MaxSize}
	var mu sync.Mutex
	go func() {
		deliver(nil, http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			var p packet
			err := server.Read(w, r, &p)
			deliver(&p, err)
			if err == nil {
				w.WriteHeader(http.StatusNoContent)
			}
		})))
	}()
	return "http://" + listener.Addr().String(), nil
}

type countingConn struct {
	net.Conn
	written *atomic.Uint64
}

func (c countingConn) Write(data []byte) (int, error) {
	n, err := c.Conn.Write(data)
	c.written.Add(uint64(n))
	return n, err
}

func dialHTTP(l Link, c *cargo) (outlet, error) {
	s, err := switchFor(c)
	if err != nil {
		return outlet{}, err
	}
	var written atomic.Uint64
	client := &httpx.Client{Switch: s, HTTP: &http.Client{Transport: &http.Transport{
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, address)
			return countingConn{conn, &written}, err
		},
	}}}
	request, err := http.NewRequest(http.MethodPost, l.Address, nil)
	return outlet{send: func(p *packet) error { _, err := client.Do(request, "", p, nil); return err }, bytes: written.Load}, err
}
