// Package rollout changes a live service's codec, and backs out by itself.
//
// A Switch holds named codecs and a Policy. The candidate first runs in the shadow of
// the stable codec, where its results are compared and thrown away, and then serves a
// share of the calls. If it errs, changes data or is slow, the switch rolls back.
//
//	policy, err := rollout.ReadPolicy("policy.json")
//	s, err := rollout.New(policy, []codec.Codec{stdjson.Codec(), cbor.Default()}, rollout.Options{})
//	go s.Watch(ctx, "policy.json", time.Second)
//
//	data, contentType, err := s.Marshal(order.UserID, &order)
//	err = s.Unmarshal(order.UserID, contentType, data, &order)
//
// Each Go type is approved by its own comparisons. With a Store, replicas share their rollbacks and their policy.
//
// Nothing that a switch logs or counts holds a payload's values or a map's keys.
package rollout

// How the package works
//
// A Switch wraps each codec in a member, which adds its counters (meter.go). Every call
// starts by loading the current route (route.go): an immutable table that says which member
// reads and writes each format, and what shares the shadow and the canary have. A change of
// policy, a step or a rollback publishes a new route, so an ordinary call takes no lock.
//
// A call then goes through the same four stages, in encode.go or decode.go:
//
//  1. Choose a codec. The key's hash (share.go) picks the candidate or the stable codec.
//  2. Run it. On the fast path the codec is called directly, and one atomic add counts the
//     call. If the call is to be timed, or the shadow is on, it is packed into a call value
//     and takes the slow path: serve (call.go), or serveWithShadow or serveChecked (shadow.go).
//     AppendOneOf always takes the slow path.
//  3. If the codec failed, fall back to another one, unless the input was rightly refused.
//  4. Decide whether the failure was the codec's fault or the caller's (blame.go), and count it.
//
// The atomic add goes to a lane (meter.go). A lane is one of the 64 counters of calls and bytes
// that a member keeps for each operation. Each has its own cache line, and goroutines are spread
// over them so that they seldom contend. A lane's count also decides which calls are sampled for timing.
//
// While the shadow is on, some calls run on both codecs, so that the two results can be compared
// (compare.go). The caller gets the candidate's result only if the key is in the canary, the
// call's types are approved (approval.go), and the comparison, if there is one, is clean.
//
// A trial (trial.go) holds the errors, comparisons and times of the current candidate. A call
// that adds to the trial also runs review (guardrail.go), which rolls back or takes the
// canary's next step. The only background goroutine is the one that talks to a store (sync.go).
