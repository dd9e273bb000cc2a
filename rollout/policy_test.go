package rollout

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/testkit"
)

func TestABadPolicyIsRefusedWithItsReason(t *testing.T) {
	s := newStage(t, mediatype.CBOR, Policy{CanaryPercent: 100})
	const pair = `"stable":"old","candidate":"new",`
	for text, want := range map[string]string{
		``:                                               "empty input",
		`null`:                                           `stable is ""`,
		`{"stable":"old",}`:                              "trailing comma",
		`{"stable":"nope"}`:                              "choose from new, old, yard/msgpack",
		`{"stable":"old","candidate":"old"}`:             "leave it out",
		`{"stable":"old","canary_percent":5}`:            "no candidate",
		`{"stable":"old","Stable":"new"}`:                "twice",
		`{` + pair + `"canary":5}`:                       `unknown field "canary"`,
		`{` + pair + `"canary_percent":"5"}`:             "/canary_percent",
		`{` + pair + `"canary_percent":101}`:             "canary_percent is 101",
		`{` + pair + `"shadow_percent":-1}`:              "shadow_percent is -1",
		`{` + pair + `"window":"soon"}`:                  "invalid duration",
		`{` + pair + `"window":60}`:                      `such as "90s"`,
		`{` + pair + `"window":"1ms"}`:                   "a second or more",
		`{` + pair + `"min_calls":0}`:                    "min_calls cannot be 0",
		`{` + pair + `"shadow_percent":null}`:            "shadow_percent cannot be null",
		`{` + pair + `"min_calls":-1}`:                   "cannot be negative",
		`{` + pair + `"max_slowdown":0.5}`:               "a ratio of 1 or more",
		`{` + pair + `"steps":[5]}`:                      "would never start",
		`{` + pair + `"canary_percent":9,"steps":[5]}`:   "must rise",
		`{` + pair + `"canary_percent":9,"steps":[500]}`: "a step is 500",
	} {
		policy, err := ParsePolicy([]byte(text))
		if err == nil {
			if err = s.Apply(policy); !errors.Is(err, ErrPolicy) {
				t.Errorf("%s: Apply gave %v", text, err)
			}
		}
		if err == nil || !strings.Contains(err.Error(), want) || s.write(0) != mediatype.CBOR {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestThePolicysFormatIsStable(t *testing.T) {
	want := Policy{
		Stable: "encoding/json", Candidate: "yard/cbor", Attempt: 2, ShadowPercent: 5, CleanComparisons: new(0), AllowOffsets: true,
		CanaryPercent: 0.5, Steps: []float64{10, 100}, StepInterval: Duration(90 * time.Second), StepCalls: 7,
		Window: Duration(time.Minute), MinCalls: 9, MaxErrorPercent: new(0.0), MaxMismatchPercent: 0.1, MaxSlowdown: 1.5,
	}
	written, _ := json.MarshalIndent(want, "", "  ")
	testkit.Golden(t, "testdata/policy.json", written)
	if got, err := ReadPolicy("testdata/policy.json"); err != nil || !reflect.DeepEqual(got.withDefaults(), want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
