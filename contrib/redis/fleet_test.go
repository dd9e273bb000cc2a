//go:build unix

package redis_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/marshalyard/yard/examples/orders/service"
	"github.com/marshalyard/yard/rollout"
)

const (
	// The candidate writes six decimals, so it keeps one of these prices and rounds the other.
	candidate  = "jsoniter/fastest"
	plainPrice = 2.25
	longPrice  = 0.123456789
	// This user is inside a canary of 50%, and must get the long price back unchanged all the same.
	canaryUser = 0

	// The load on each replica is one request at a time, at most this often and at most this many.
	requestInterval = 10 * time.Millisecond
	mostRequests    = 10_000
)

// policyWith returns a policy under which only a mismatch rolls back, however busy the machine is.
func policyWith(canaryPercent float64, attempt int) rollout.Policy {
	return rollout.Policy{
		Stable: "encoding/json", Candidate: candidate, Attempt: attempt,
		ShadowPercent: 100, CleanComparisons: new(10), CanaryPercent: canaryPercent,
		MinCalls: 10, MaxSlowdown: 1e9,
	}
}

var httpClient = &http.Client{Timeout: patience, Transport: &http.Transport{}}

// A replica is a process of the example service, with its own policy file. It is under load whenever it runs.
type replica struct {
	*process
	url      string
	stopLoad func()
	answered atomic.Int64 // It counts over all of the replica's runs.
}

var listening = regexp.MustCompile(`listening url=(\S+)\n`)

// start runs the service, and sends the first request as soon as it listens.
func (r *replica) start() {
	r.t.Helper()
	earlier := len(listening.FindAllString(r.output(), -1))
	r.process.start()
	var urls [][]string
	waitFor(r.t, "the replica listens", func() bool {
		urls = listening.FindAllStringSubmatch(r.output(), -1)
		return len(urls) > earlier
	})
	r.url = urls[earlier][1]

	stop := make(chan struct{})
	var load sync.WaitGroup
	load.Go(func() { r.load(stop) })
	r.stopLoad = sync.OnceFunc(func() {
		close(stop)
		load.Wait()
	})
	r.t.Cleanup(r.stopLoad)
}

// restart takes the replica's traffic away, as a load balancer would, and then kills it and starts it again.
func (r *replica) restart() {
	r.t.Helper()
	r.stopLoad()
	r.kill()
	r.start()
}

func (r *replica) load(stop <-chan struct{}) {
	for user := range mostRequests {
		if err := r.post(user, plainPrice); err != nil {
			r.t.Error(err)
			return
		}
		select {
		case <-stop:
			return
		case <-time.After(requestInterval):
		}
	}
}

// post sends an order, and returns an error unless the same order comes back.
func (r *replica) post(user int, price float64) error {
	sent := service.Order{
		ID: "ORD-1", UserID: strconv.Itoa(user), TotalPrice: price, CreatedAt: 1_700_000_000,
		Items:   []service.Item{{ProductID: "PROD-1", Name: "Notebook", Quantity: 1, Price: price}},
		Address: service.Address{City: "深圳"},
	}
	body, err := json.Marshal(sent)
	if err != nil {
		return err
	}
	request, err := http.NewRequest(http.MethodPost, r.url+"/orders", bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-User-Id", sent.UserID)
	got, err := fetch[service.Order](request)
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(got, sent) {
		return fmt.Errorf("%s changed %+v to %+v", r.url, sent, got)
	}
	r.answered.Add(1)
	return nil
}

// fetch sends a request, and decodes its answer with encoding/json.
func fetch[T any](request *http.Request) (answer T, err error) {
	response, err := httpClient.Do(request)
	if err != nil {
		return answer, err
	}
	body, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return answer, err
	}
	if response.StatusCode != http.StatusOK {
		return answer, fmt.Errorf("%s answered %s: %s", request.URL, response.Status, body)
	}
	err = json.Unmarshal(body, &answer)
	return answer, err
}

func (r *replica) status() rollout.Status {
	r.t.Helper()
	request, err := http.NewRequest(http.MethodGet, r.url+"/rollout", nil)
	check(r.t, err)
	status, err := fetch[rollout.Status](request)
	check(r.t, err)
	return status
}

// setPolicy replaces the file that the replica watches.
func (r *replica) setPolicy(policy rollout.Policy) {
	r.t.Helper()
	text, err := json.Marshal(policy)
	check(r.t, err)
	file := filepath.Join(r.folder, "policy.json")
	check(r.t, os.WriteFile(file+".new", text, 0o644))
	check(r.t, os.Rename(file+".new", file))
}

// answerMore waits until the replica has answered some more requests.
func (r *replica) answerMore(requests int64) {
	r.t.Helper()
	goal := r.answered.Load() + requests
	waitFor(r.t, "more requests are answered", func() bool { return r.answered.Load() >= goal })
}

// candidateCalls returns how many calls the candidate has served, and how many it has repeated in the shadow.
func candidateCalls(status rollout.Status) (served, compared uint64) {
	c := status.Codecs[slices.IndexFunc(status.Codecs, func(c rollout.CodecStatus) bool { return c.Name == candidate })]
	return c.Encode.Calls + c.Decode.Calls, c.Shadow.Clean + c.Shadow.Mismatched + c.Shadow.Failed + c.Shadow.Skipped
}

// wantCandidateUnused fails the test if the candidate has had a call since the replica last started.
func (r *replica) wantCandidateUnused() {
	r.t.Helper()
	r.answerMore(30)
	if served, compared := candidateCalls(r.status()); served+compared > 0 {
		r.t.Fatalf("since its restart, %s has had the candidate serve %d calls and repeat %d", r.url, served, compared)
	}
}

type fleet []*replica

// startFleet builds the example service, and starts replicas of it that have the same policy.
func startFleet(t *testing.T, size int, redis *server, policy rollout.Policy) fleet {
	t.Helper()
	program := filepath.Join(t.TempDir(), "orders")
	if out, err := exec.Command("go", "build", "-ldflags=-w", "-o", program, "./examples/orders").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	f := make(fleet, size)
	for i := range f {
		f[i] = &replica{process: newProcess(t, program, "-listen", "127.0.0.1:0", "-policy", "policy.json", "-redis", redis.address)}
		f[i].setPolicy(policy)
		f[i].start()
	}
	return f
}

// waitFor waits until a condition has held on each replica, and returns how long that took.
func (f fleet) waitFor(what string, holds func(rollout.Status) bool) (took time.Duration) {
	f[0].t.Helper()
	for _, r := range f {
		took += waitFor(r.t, what+" on "+r.url, func() bool { return holds(r.status()) })
	}
	return took
}

// wantCandidateStopped fails the test unless every replica is rolled back, and answers more requests without the candidate.
func (f fleet) wantCandidateStopped() {
	f[0].t.Helper()
	for _, r := range f {
		r.answerMore(2) // A request that is under way may have chosen its codec already.
		servedBefore, comparedBefore := candidateCalls(r.status())
		r.answerMore(15)
		status := r.status()
		served, compared := candidateCalls(status)
		if status.State != rollout.RolledBack || served != servedBefore || compared != comparedBefore {
			r.t.Fatalf("%s is in the state %s, and the candidate served %d more calls and repeated %d",
				r.url, status.State, served-servedBefore, compared-comparedBefore)
		}
	}
}

func isRolledBack(status rollout.Status) bool { return status.State == rollout.RolledBack }

func candidateServes(status rollout.Status) bool {
	served, _ := candidateCalls(status)
	return status.State == rollout.Canary && served > 0
}

func TestARollbackOnOneOfFiveReplicasStopsAllAndOutlivesRestarts(t *testing.T) {
	redis := startRedis(t)
	// Each replica's own file names the candidate throughout, so only the store can keep it out after a restart.
	f := startFleet(t, 5, redis, policyWith(25, 0))
	f.waitFor("the candidate serves", candidateServes)

	f[0].setPolicy(policyWith(50, 0))
	took := f.waitFor("the new policy holds", func(s rollout.Status) bool { return s.Policy.CanaryPercent == 50 })
	t.Logf("a policy in one replica's file reached all five in %v", took)

	// Only one replica sees a price that the candidate would round.
	start := time.Now()
	check(t, f[1].post(canaryUser, longPrice))
	f.waitFor("the candidate is rolled back", isRolledBack)
	took = time.Since(start)
	t.Logf("a mismatch on one replica rolled all five back in %v", took)
	if took > 2*time.Second {
		t.Errorf("the rollback took %v to reach every replica, and two seconds are promised", took)
	}
	f.wantCandidateStopped()
	rollback := f[1].status().Rollbacks[0]
	if rollback.Guardrail != rollout.Mismatches || !slices.Contains(rollback.Paths, "/total_price") {
		t.Fatalf("the rollback is %+v", rollback)
	}

	t.Log("restarting the replica that rolled back")
	f[1].restart()
	f.waitFor("the rollback is known", isRolledBack)
	f[1].wantCandidateUnused()

	t.Log("killing Redis, and restarting a replica while it is down")
	redis.kill()
	f.waitFor("the store is down", func(s rollout.Status) bool { return !s.Store.Up && s.Store.Error != "" })
	f.wantCandidateStopped()
	f[2].restart()
	f[2].wantCandidateUnused()
	if state := f[2].status().State; state != rollout.Waiting {
		t.Fatalf("a replica that has not heard from the store is in the state %s", state)
	}

	t.Log("starting Redis empty, and restarting another replica at that moment")
	redis.start()
	f[3].restart()
	took = f.waitFor("the store is up and the rollback is known", func(s rollout.Status) bool { return s.Store.Up && isRolledBack(s) })
	t.Logf("all five had caught up after %v", took)
	f[2].wantCandidateUnused()
	f[3].wantCandidateUnused()
	f.wantCandidateStopped()
	for _, r := range f {
		status := r.status()
		if len(status.Rollbacks) != 1 || status.Rollbacks[0].Reason != rollback.Reason || !status.Rollbacks[0].At.Equal(rollback.At) {
			t.Errorf("%s has the rollbacks %+v, want %+v", r.url, status.Rollbacks, rollback)
		}
		if status.Policy.CanaryPercent != 50 {
			t.Errorf("%s has gone back to the policy %+v", r.url, status.Policy)
		}
	}

	t.Log("raising the attempt on one replica")
	f[4].setPolicy(policyWith(50, 1))
	f.waitFor("the candidate serves again", candidateServes)

	var answered int64
	for _, r := range f {
		r.stopLoad()
		answered += r.answered.Load()
	}
	t.Logf("%d requests were answered unchanged", answered)
}
