// Package traffic is the load on the shop: a fixed mix of requests, sent to a loopback address.
package traffic

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/marshalyard/yard/examples/shop/catalog"
	"github.com/marshalyard/yard/examples/shop/checkout"
)

// A Request is one call on the shop, with the status that it must get.
type Request struct {
	Method, Path string
	Body         []byte
	Status       int
}

// Mix returns a thousand requests, which are the same on every call. Most only browse.
func Mix() []Request {
	random := rand.New(rand.NewPCG(3, 4))
	requests := make([]Request, 1000)
	for i := range requests {
		switch percent := random.IntN(100); {
		case percent < 40:
			requests[i] = Request{http.MethodGet, "/products/" + catalog.ID(random.IntN(catalog.Size)), nil, http.StatusOK}
		case percent < 65:
			requests[i] = Request{http.MethodGet, fmt.Sprint("/products?offset=", 20*random.IntN(catalog.Size/20)), nil, http.StatusOK}
		case percent < 88:
			requests[i] = Request{http.MethodPost, "/events", encode(events(random)), http.StatusAccepted}
		case percent < 98:
			requests[i] = Request{http.MethodPost, "/orders", encode(cart(random)), http.StatusCreated}
		default:
			requests[i] = Request{http.MethodGet, "/products/withdrawn", nil, http.StatusNotFound}
		}
	}
	return requests
}

func encode(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // The values are this file's own.
	}
	return data
}

func cart(random *rand.Rand) checkout.Cart {
	c := checkout.Cart{
		Email:    fmt.Sprintf("customer%d@example.com", random.IntN(1e5)),
		Shipping: checkout.Address{Name: "A Customer", Street: fmt.Sprint("Hauptstraße ", 1+random.IntN(200)), City: "Köln", Postcode: "50667", Country: "DE"},
	}
	for range 1 + random.IntN(5) {
		c.Items = append(c.Items, checkout.Item{ProductID: catalog.ID(random.IntN(catalog.Size)), Quantity: 1 + random.IntN(3)})
	}
	return c
}

func events(random *rand.Rand) (batch []map[string]any) {
	kinds := []string{"view", "scroll", "click", "search"}
	session := fmt.Sprintf("%016x", random.Uint64())
	for range 1 + random.IntN(15) {
		batch = append(batch, map[string]any{
			"kind":       kinds[random.IntN(len(kinds))],
			"session":    session,
			"at":         time.UnixMilli(1_780_000_000_000 + random.Int64N(1e9)).UTC(),
			"properties": map[string]any{"product": catalog.ID(random.IntN(catalog.Size)), "position": random.IntN(40), "mobile": random.IntN(2) == 0},
		})
	}
	return batch
}

// Await waits for a shop that has only just been started. It gives up after ten seconds.
func Await(ctx context.Context, at netip.AddrPort) error {
	if err := checkLoopback(at); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for {
		conn, err := net.DialTimeout("tcp", at.String(), time.Second)
		if err == nil {
			return conn.Close()
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("no shop is listening: %w", err)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func checkLoopback(address netip.AddrPort) error {
	if !address.Addr().IsLoopback() {
		return fmt.Errorf("%s is not a loopback address", address)
	}
	return nil
}

// connections is how many requests are under way at once.
const connections = 8

// Send sends the Mix over and over, until it has sent count requests or the context ends.
// It returns how many were answered, and stops at the first that fails or gets another status than it should.
func Send(ctx context.Context, to netip.AddrPort, count int64) (answered int64, err error) {
	if err := checkLoopback(to); err != nil {
		return 0, err
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}, Timeout: time.Minute}
	defer client.CloseIdleConnections()
	mix := Mix()
	var started, finished atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range connections {
		group.Go(func() error {
			for n := started.Add(1); n <= count && ctx.Err() == nil; n = started.Add(1) {
				if err := mix[n%int64(len(mix))].send(client, to); err != nil {
					return err
				}
				finished.Add(1)
			}
			return nil
		})
	}
	err = group.Wait()
	return finished.Load(), err
}

func (r Request) send(client *http.Client, to netip.AddrPort) error {
	request, err := http.NewRequest(r.Method, "http://"+to.String()+r.Path, bytes.NewReader(r.Body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // It is only read.
	if response.StatusCode != r.Status {
		return fmt.Errorf("%s %s got the status %d, and should get %d", r.Method, r.Path, response.StatusCode, r.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
