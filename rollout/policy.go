package rollout

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// A Policy says which codec serves which calls, and when to give up on the candidate.
// A field that is left out has the default in its comment.
type Policy struct {
	// Stable and Candidate are names of the switch's codecs. Without a candidate, nothing is rolled out.
	Stable    string `json:"stable"`
	Candidate string `json:"candidate,omitempty"`
	// Attempt clears a rollback of the candidate, when it is raised.
	Attempt int `json:"attempt,omitempty"`

	// ShadowPercent of the stable codec's calls also run the candidate, and compare.
	ShadowPercent float64 `json:"shadow_percent,omitempty"`
	// CleanComparisons (100) must have been made before the canary starts, if the shadow is on.
	CleanComparisons *int `json:"clean_comparisons,omitempty"`
	// AllowOffsets keeps a time that loses only its offset from being a mismatch.
	AllowOffsets bool `json:"allow_offsets,omitempty"`

	// CanaryPercent of the keys are served by the candidate.
	CanaryPercent float64 `json:"canary_percent,omitempty"`
	// Steps are the percentages that follow. Each is taken after a healthy StepInterval
	// (10m) in which the candidate served StepCalls (1,000).
	Steps        []float64 `json:"steps,omitempty"`
	StepInterval Duration  `json:"step_interval,omitempty"`
	StepCalls    int       `json:"step_calls,omitempty"`

	// The guardrails look at the last Window (1m), and each needs MinCalls (100) in it.
	Window   Duration `json:"window,omitempty"`
	MinCalls int      `json:"min_calls,omitempty"`
	// MaxErrorPercent (1) of the candidate's calls may fail.
	MaxErrorPercent *float64 `json:"max_error_percent,omitempty"`
	// MaxMismatchPercent (0) of the comparisons may differ. At 0 there is no window: one
	// mismatch stops the canary, and rolls back as soon as there have been MinCalls comparisons in all.
	MaxMismatchPercent float64 `json:"max_mismatch_percent,omitempty"`
	// MaxSlowdown (2) is how many times as long as the stable codec the candidate may take.
	MaxSlowdown float64 `json:"max_slowdown,omitempty"`
}

// A Duration is written as in "90s" or "10m".
type Duration time.Duration

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}

var strictJSON, _ = json.New(codec.Options{DisallowUnknownFields: true})

// ParsePolicy reads a policy as JSON. A field that is unknown or repeated is an error,
// since it is likely to be a mistake. Apply checks the rest.
func ParsePolicy(data []byte) (Policy, error) {
	data = bytes.TrimPrefix(data, []byte(jsonwire.ByteOrderMark))
	var p Policy
	root, err := dom.ParseJSON(nil, data)
	if err == nil {
		err = strictJSON.Unmarshal(data, &p)
	}
	if isAboutDuration(err) {
		return Policy{}, fmt.Errorf(`%w; write a time such as "90s"`, err)
	}
	if err != nil {
		return Policy{}, err
	}
	seen := map[string]bool{}
	// In these fields of a Policy, zero stands for the default, so a zero in the file would not mean what it says.
	zero := map[string]bool{
		"window":        p.Window == 0,
		"step_interval": p.StepInterval == 0,
		"min_calls":     p.MinCalls == 0,
		"step_calls":    p.StepCalls == 0,
		"max_slowdown":  p.MaxSlowdown == 0,
	}
	for key, value := range root.Members() {
		name := strings.ToLower(string(key))
		switch {
		case seen[name]:
			return Policy{}, fmt.Errorf("the field %q is there twice", key)
		case value.Kind() == dom.Null || zero[name]:
			return Policy{}, fmt.Errorf("%s cannot be %v: leave it out for its default", key, value)
		}
		seen[name] = true
	}
	return p, nil
}

// isAboutDuration reports whether a decoding error lies in one of the policy's durations.
func isAboutDuration(err error) bool {
	e, ok := errors.AsType[*codec.Error](err)
	return ok && (e.Path == "/window" || e.Path == "/step_interval")
}

// withDefaults returns a copy that shares no memory with p, and has no nil field.
func (p Policy) withDefaults() Policy {
	p.CleanComparisons = new(*cmp.Or(p.CleanComparisons, new(100)))
	p.MaxErrorPercent = new(*cmp.Or(p.MaxErrorPercent, new(1.0)))
	p.Steps = append([]float64(nil), p.Steps...)
	p.StepInterval = cmp.Or(p.StepInterval, Duration(10*time.Minute))
	p.StepCalls = cmp.Or(p.StepCalls, 1000)
	p.Window = cmp.Or(p.Window, Duration(time.Minute))
	p.MinCalls = cmp.Or(p.MinCalls, 100)
	p.MaxSlowdown = cmp.Or(p.MaxSlowdown, 2)
	return p
}

// percents returns the canary's share at each step.
func (p Policy) percents() []float64 { return append([]float64{p.CanaryPercent}, p.Steps...) }

// check returns what is wrong with a policy for a switch whose codecs have the given names.
// The policy must have its defaults.
func (p Policy) check(names []string) error {
	choice := "choose from " + strings.Join(names, ", ")
	active := p.ShadowPercent > 0 || p.CanaryPercent > 0
	anyNegative := min(p.Attempt, *p.CleanComparisons, p.StepCalls, p.MinCalls) < 0 || min(p.StepInterval, p.Window) < 0
	switch {
	case !slices.Contains(names, p.Stable):
		return fmt.Errorf("stable is %q: %s", p.Stable, choice)
	case p.Candidate != "" && !slices.Contains(names, p.Candidate):
		return fmt.Errorf("candidate is %q: %s", p.Candidate, choice)
	case p.Candidate == p.Stable:
		return errors.New("candidate is the stable codec: leave it out")
	case p.Candidate == "" && (active || len(p.Steps) > 0):
		return errors.New("there is a shadow or a canary, but no candidate")
	case len(p.Steps) > 0 && !active:
		return errors.New("steps would never start: set shadow_percent or canary_percent")
	case anyNegative:
		return errors.New("attempt, clean_comparisons, step_interval, step_calls, window and min_calls cannot be negative")
	case p.Window < Duration(time.Second):
		return fmt.Errorf("window is %v: use a second or more, or it would never hold min_calls", time.Duration(p.Window))
	case p.MaxSlowdown < 1 || math.IsNaN(p.MaxSlowdown) || math.IsInf(p.MaxSlowdown, 0):
		return fmt.Errorf("max_slowdown is %v: use a ratio of 1 or more", p.MaxSlowdown)
	}
	err := cmp.Or(
		checkPercent("shadow_percent", p.ShadowPercent),
		checkPercent("max_error_percent", *p.MaxErrorPercent),
		checkPercent("max_mismatch_percent", p.MaxMismatchPercent),
		checkPercent("canary_percent", p.CanaryPercent),
	)
	for _, step := range p.Steps {
		err = cmp.Or(err, checkPercent("a step", step))
	}
	if err != nil {
		return err
	}
	// A first step may repeat canary_percent.
	if !slices.IsSorted(p.percents()) {
		return fmt.Errorf("steps are %v: they must rise from canary_percent", p.Steps)
	}
	return nil
}

func checkPercent(name string, percent float64) error {
	if percent >= 0 && percent <= 100 {
		return nil
	}
	return fmt.Errorf("%s is %v: use 0 to 100", name, percent)
}
