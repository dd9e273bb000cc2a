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
// Nothing that a switch logs or counts holds a payload's values or a map's keys.
package rollout
