// Package prom shows a rollout switch and arena pools to Prometheus.
//
//	prometheus.MustRegister(prom.NewCollector(s), prom.NewArenaCollector(map[string]*arena.Pool{"requests": &pool}))
//	mux.Handle("/rollout", prom.StatusHandler(s))
//
// Every label is a codec's or a pool's name, a fixed word, one of a few dozen paths
// for each codec, or one of a hundred Go types. For several switches, tell them apart with prometheus.WrapRegistererWith.
package prom

import (
	"cmp"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/marshalyard/yard/rollout"
)

// A metric is a description with its type.
type metric struct {
	*prometheus.Desc
	kind prometheus.ValueType
}

// A family is the metrics of one collector.
type family []*prometheus.Desc

func (f *family) add(kind prometheus.ValueType, name, help string, labels ...string) metric {
	m := metric{prometheus.NewDesc("yard_"+name, help, labels, nil), kind}
	*f = append(*f, m.Desc)
	return m
}

// Describe implements part of prometheus.Collector.
func (f *family) Describe(out chan<- *prometheus.Desc) {
	for _, description := range *f {
		out <- description
	}
}

func (m metric) send(out chan<- prometheus.Metric, value float64, labels ...string) {
	sample, err := prometheus.NewConstMetric(m.Desc, m.kind, value, labels...)
	if err != nil { // A label's value is not UTF-8.
		sample = prometheus.NewInvalidMetric(m.Desc, err)
	}
	out <- sample
}

const counter, gauge = prometheus.CounterValue, prometheus.GaugeValue

var (
	switchFamily family

	calls       = switchFamily.add(counter, "codec_calls_total", "Calls that a codec served.", "codec", "operation")
	sizes       = switchFamily.add(counter, "codec_bytes_total", "Encoded bytes in those calls.", "codec", "operation")
	failures    = switchFamily.add(counter, "codec_errors_total", "Failed calls, by cause: input, codec, panic, or a reader's report.", "codec", "operation", "cause")
	durations   = switchFamily.add(prometheus.UntypedValue, "codec_duration_seconds", "Time taken by a sample of the calls.", "codec", "operation")
	comparisons = switchFamily.add(counter, "shadow_comparisons_total", "Runs of a candidate in the shadow, by result.", "codec", "result")
	shadowTime  = switchFamily.add(counter, "shadow_seconds_total", "Time taken in a candidate's comparisons, by side.", "codec", "side")
	mismatches  = switchFamily.add(counter, "shadow_mismatches_total", "Comparisons that differed at a path.", "codec", "path", "what")
	rollbacks   = switchFamily.add(counter, "rollout_rollbacks_total", "Times that a candidate was rolled back.", "codec")
	state       = switchFamily.add(gauge, "rollout_state", "1 for the rollout's state, and 0 for the others.", "state")
	info        = switchFamily.add(gauge, "rollout_info", "The policy's codecs.", "stable", "candidate")
	canary      = switchFamily.add(gauge, "rollout_canary_ratio", "The share of keys that the candidate serves.", "operation")
	shadow      = switchFamily.add(gauge, "rollout_shadow_ratio", "The share of the stable codec's calls that are compared.")
	refused     = switchFamily.add(counter, "rollout_refused_policies_total", "Policies that were not applied.")
	typeState   = switchFamily.add(gauge, "rollout_type_state", "1 for the state of a Go type's approval.", "type", "operation", "state")
	typeCount   = switchFamily.add(gauge, "rollout_types", "How many Go types are in a state of approval.", "operation", "state")
	storeUp     = switchFamily.add(gauge, "rollout_store_up", "1 if the last sync with the store succeeded.")
)

type collector struct {
	*family
	s *rollout.Switch
}

// NewCollector returns the collector for a switch. It costs nothing between scrapes.
func NewCollector(s *rollout.Switch) prometheus.Collector { return collector{&switchFamily, s} }

func (c collector) Collect(out chan<- prometheus.Metric) {
	status := c.s.Status()
	for _, each := range []rollout.State{rollout.Stable, rollout.Shadowing, rollout.Canary, rollout.RolledBack, rollout.Waiting} {
		state.send(out, oneIf(each == status.State), string(each))
	}
	info.send(out, 1, status.Policy.Stable, status.Policy.Candidate)
	canary.send(out, status.Encode.CanaryPercent/100, "encode")
	canary.send(out, status.Decode.CanaryPercent/100, "decode")
	shadowRatio := status.Policy.ShadowPercent / 100
	if status.State == rollout.RolledBack || status.State == rollout.Waiting {
		shadowRatio = 0
	}
	shadow.send(out, shadowRatio)
	refused.send(out, float64(status.RefusedPolicies))
	if status.Store != nil {
		storeUp.send(out, oneIf(status.Store.Up))
	}
	collectTypes(out, status.Types)

	for _, codec := range status.Codecs {
		collectCalls(out, codec.Encode, codec.Name, "encode")
		collectCalls(out, codec.Decode, codec.Name, "decode")
		s := codec.Shadow
		for result, n := range map[string]uint64{"clean": s.Clean, "mismatch": s.Mismatched, "error": s.Failed, "skipped": s.Skipped} {
			comparisons.send(out, float64(n), codec.Name, result)
		}
		shadowTime.send(out, s.StableTime.Seconds(), codec.Name, "stable")
		shadowTime.send(out, s.CandidateTime.Seconds(), codec.Name, "candidate")
		for _, m := range codec.Mismatches {
			mismatches.send(out, float64(m.Count), codec.Name, m.Path, m.What)
		}
		rollbacks.send(out, float64(codec.Rollbacks), codec.Name)
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// maxTypes is how many Go types get a label. The others are only counted.
const maxTypes = 100

func collectTypes(out chan<- prometheus.Metric, types []rollout.TypeStatus) {
	// The types that need attention come first, so that they are sure of a label.
	rank := func(t rollout.TypeStatus) float64 { return oneIf(t.Encode.Mismatches+t.Decode.Mismatches == 0) }
	slices.SortStableFunc(types, func(a, b rollout.TypeStatus) int { return cmp.Compare(rank(a), rank(b)) })

	for _, operation := range []string{"encode", "decode"} {
		counts := map[rollout.TypeState]float64{rollout.Pending: 0, rollout.Approved: 0, rollout.Lossy: 0, rollout.Disputed: 0}
		for i, t := range types {
			progress := t.Encode
			if operation == "decode" {
				progress = t.Decode
			}
			if progress.State == "" {
				continue
			}
			counts[progress.State]++
			if i < maxTypes {
				typeState.send(out, 1, t.Name, operation, string(progress.State))
			}
		}
		for state, count := range counts {
			typeCount.send(out, count, operation, string(state))
		}
	}
}

func collectCalls(out chan<- prometheus.Metric, c rollout.Counters, codec, operation string) {
	calls.send(out, float64(c.Calls), codec, operation)
	sizes.send(out, float64(c.Bytes), codec, operation)
	for cause, n := range map[string]uint64{"input": c.BadInput, "codec": c.Errors, "panic": c.Panics, "report": c.Reported} {
		failures.send(out, float64(n), codec, operation, cause)
	}
	buckets := make(map[float64]uint64, len(c.Within))
	for bound, n := range c.Within {
		buckets[bound.Seconds()] = n
	}
	histogram, err := prometheus.NewConstHistogram(durations.Desc, c.Timed, c.Time.Seconds(), buckets, codec, operation)
	if err == nil { // A bad label has been reported with the counters above.
		out <- histogram
	}
}
