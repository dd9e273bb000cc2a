package httpx

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/lab/workload"
	"github.com/marshalyard/yard/rollout"
)

func TestAClientFallsBackOn415AndRemembers(t *testing.T) {
	var sent []string
	old := echo(Server{Switch: newSwitch(t, rollout.Policy{Stable: "encoding/json"}, stdjson.Codec())})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent = append(sent, r.Header.Get("Content-Type"))
		old(w, r)
	}))
	defer server.Close()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, nil)
	for remember, want := range map[*Client][]string{
		{}:             {mediatype.CBOR, mediatype.JSON, mediatype.JSON},
		{Remember: -1}: {mediatype.CBOR, mediatype.JSON, mediatype.CBOR, mediatype.JSON},
	} {
		remember.Switch, sent = newSwitch(t, cborCanary, all...), nil
		for range 2 {
			var got workload.Order
			if _, err := remember.Do(request, "", &orders[0], &got); err != nil || !reflect.DeepEqual(got, orders[0]) {
				t.Fatal(err)
			}
		}
		if !slices.Equal(sent, want) {
			t.Errorf("sent %v", sent)
		}
	}

	client := Client{Switch: newSwitch(t, rollout.Policy{Stable: "yard/msgpack"}, all...)}
	_, err := client.Do(request, "", &orders[0], nil)
	if p, ok := errors.AsType[*Problem](err); !ok || p.Status != 415 || !slices.Equal(p.Accepted, []string{mediatype.JSON}) {
		t.Errorf("got %v", err)
	}
	client = Client{Switch: newSwitch(t, cborCanary, all...), MaxBody: 10}
	if _, err := client.Do(request, "", &orders[0], nil); !errors.Is(err, codec.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

var requestsFlag = flag.Int64("requests", 8000, "how many to send while the policy changes; make test sends 200000")

func TestEveryReplyIsRightWhileThePolicyChanges(t *testing.T) {
	const clients, changes = 16, 100
	requests := *requestsFlag
	policies := []rollout.Policy{
		{Stable: "encoding/json", Candidate: "yard/cbor", CanaryPercent: 25},
		{Stable: "encoding/json", Candidate: "yard/json", CanaryPercent: 50, ShadowPercent: 20, CleanComparisons: new(5)},
		{Stable: "yard/msgpack", Candidate: "yard/protobuf", CanaryPercent: 10, ShadowPercent: 10, CleanComparisons: new(5)},
		{Stable: "yard/protobuf"},
	}
	for i := range policies {
		policies[i].MaxSlowdown = 1e6 // the test is not about the machine's load
	}
	serving, sending := newSwitch(t, policies[0], all...), newSwitch(t, policies[0], all...)
	server := httptest.NewServer(echo(Server{Switch: serving, Key: func(r *http.Request) string { return r.Header.Get("Key") }}))
	defer server.Close()
	server.Client().Transport.(*http.Transport).MaxIdleConnsPerHost = clients
	client := Client{Switch: sending, HTTP: server.Client()}

	var (
		next, applied, measured, inCanary atomic.Int64
		changing                          sync.RWMutex
		running                           sync.WaitGroup
	)
	for range clients {
		running.Go(func() {
			for i := next.Add(1); i <= requests && !t.Failed(); i = next.Add(1) {
				if i%(requests/changes) == 0 {
					changing.Lock()
					n := applied.Load() + 1
					if err := errors.Join(serving.Apply(policies[n%4]), sending.Apply(policies[(n+n/4)%4])); err != nil {
						t.Error(err)
					}
					applied.Add(1)
					changing.Unlock()
				}
				request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, nil)
				request.Header.Set("Key", fmt.Sprint("user-", i))
				want, got, before := orders[i%int64(len(orders))], workload.Order{}, applied.Load()
				response, err := client.Do(request, "", &want, &got)
				if err != nil || !reflect.DeepEqual(got, want) {
					t.Errorf("request %d: got %+v, %v", i, got, err)
					return
				}
				changing.RLock()
				if before%4 == 0 && applied.Load() == before { // all of it was under the first policy
					if measured.Add(1); response.Header.Get("Content-Type") == mediatype.CBOR {
						inCanary.Add(1)
					}
				}
				changing.RUnlock()
			}
		})
	}
	running.Wait()
	n := float64(measured.Load())
	share := float64(inCanary.Load()) / n
	t.Logf("the canary served %.2f%% of %v requests", 100*share, n)
	if !(math.Abs(share-0.25) < 5*math.Sqrt(0.25*0.75/n)) || applied.Load() != changes || serving.Status().Rollbacks != nil || sending.Status().Rollbacks != nil {
		t.Errorf("share %v after %d changes; rollbacks %+v %+v", share, applied.Load(), serving.Status().Rollbacks, sending.Status().Rollbacks)
	}
}
