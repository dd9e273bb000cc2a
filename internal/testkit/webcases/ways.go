package webcases

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"testing"

	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/capture"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	compat "github.com/marshalyard/yard/compat/json"
	"github.com/marshalyard/yard/internal/capturefile"
	"github.com/marshalyard/yard/rollout"
)

// Foreign is a third-party codec that has encoding/json's bytes and values, and errors of its own.
type Foreign struct{}

// Name implements codec.Codec, as do the other methods.
func (Foreign) Name() string                       { return "foreign" }
func (Foreign) ContentType() string                { return "application/json" }
func (f Foreign) Marshal(v any) ([]byte, error)    { return f.Append(nil, v) }
func (Foreign) Unmarshal(data []byte, v any) error { return reword(stdjson.Codec().Unmarshal(data, v)) }

func (Foreign) Append(dst []byte, v any) ([]byte, error) {
	out, err := stdjson.Codec().Append(dst, v)
	return out, reword(err)
}

func reword(err error) error {
	if err != nil {
		return errors.New("foreign: no")
	}
	return nil
}

// Codecs returns codecs under which a framework must answer as it does by itself, by name.
func Codecs(t *testing.T) map[string]codec.Codec {
	t.Helper()
	recorder, _ := NewRecorder(t)
	return map[string]codec.Codec{
		"compat/json":            compat.Codec(),
		"codec/json":             json.Default(),
		"foreign":                Foreign{},
		"recorded encoding/json": recorder.Wrap(stdjson.Codec()),
		"recorded foreign":       recorder.Wrap(Foreign{}),
	}
}

// Switches returns such switches, by name. The test fails if one of them rolls back while it is in use.
func Switches(t *testing.T) map[string]*rollout.Switch {
	t.Helper()
	switches := map[string]*rollout.Switch{}
	for _, policy := range []rollout.Policy{
		{Stable: "encoding/json"},
		{Stable: "yard/compat-json"},
		{Stable: "encoding/json", Candidate: "yard/compat-json", ShadowPercent: 100},
		{Stable: "encoding/json", Candidate: "yard/compat-json", ShadowPercent: 50, CanaryPercent: 50, CleanComparisons: new(1)},
		{Stable: "encoding/json", Candidate: "yard/compat-json", CanaryPercent: 100},
		{Stable: "encoding/json", Candidate: "yard/json", CanaryPercent: 100},
		{Stable: "foreign", Candidate: "yard/json", CanaryPercent: 50},
		{Stable: "encoding/json", Candidate: "yard/cbor", CanaryPercent: 100},
	} {
		name := fmt.Sprintf("%s to %q, shadow %v, canary %v", policy.Stable, policy.Candidate, policy.ShadowPercent, policy.CanaryPercent)
		switches[name] = NewSwitch(t, policy)
	}
	switches["rolled back"] = RolledBack(t, stdjson.Codec(), compat.Codec())
	// This has no codec left that may write JSON.
	switches["rolled back to CBOR"] = RolledBack(t, cbor.Default(), compat.Codec())
	return switches
}

// RolledBack returns a switch of two codecs, whose candidate has had all the calls and has then been rolled back.
func RolledBack(t *testing.T, stable, candidate codec.Codec) *rollout.Switch {
	t.Helper()
	policy := rollout.Policy{Stable: stable.Name(), Candidate: candidate.Name(), CanaryPercent: 100, MinCalls: 1, MaxSlowdown: 1e6}
	s, err := rollout.New(policy, []codec.Codec{stable, candidate}, rollout.Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	_, contentType, err := s.Marshal("", Item{})
	s.ReportFailure("", contentType)
	if state := s.Status().State; err != nil || state != rollout.RolledBack {
		t.Fatalf("the switch is %v: %v", state, err)
	}
	return s
}

// NewSwitch returns a switch that does not judge speed. The test fails if it rolls back.
func NewSwitch(t *testing.T, policy rollout.Policy) *rollout.Switch {
	t.Helper()
	policy.MaxSlowdown = 1e6
	codecs := []codec.Codec{stdjson.Codec(), compat.Codec(), json.Default(), Foreign{}, cbor.Default()}
	s, err := rollout.New(policy, codecs, rollout.Options{
		Logger:     slog.New(slog.DiscardHandler),
		OnRollback: func(r rollout.Rollback) { t.Errorf("the switch rolled back: %+v", r) },
	})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// NewRecorder returns a recorder, and a function that closes it and returns a line for each codec and type that it saw.
func NewRecorder(t *testing.T) (recorder *capture.Recorder, summary func() []string) {
	t.Helper()
	folder := t.TempDir()
	recorder, err := capture.New(folder, capture.Options{Samples: 2})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := recorder.Close(); err != nil {
			t.Error(err)
		}
	})
	return recorder, func() []string { return summarize(t, recorder, folder) }
}

func summarize(t *testing.T, recorder *capture.Recorder, folder string) (lines []string) {
	t.Helper()
	if err := recorder.Close(); err != nil {
		t.Fatal(err)
	}
	files, err := capturefile.ReadFolder(folder)
	if err != nil {
		t.Fatal(err)
	}
	for _, traffic := range files[0].Traffic {
		lines = append(lines, fmt.Sprintf("%s %s: %d encodes, %d decodes, %d samples",
			traffic.Codec, traffic.Type.Name, traffic.Encodes, traffic.Decodes, len(traffic.Samples)))
	}
	slices.Sort(lines)
	return lines
}

// Calls returns how many encodes and decodes one of a switch's codecs has served.
func Calls(s *rollout.Switch, name string) (encodes, decodes uint64) {
	codecs := s.Status().Codecs
	c := codecs[slices.IndexFunc(codecs, func(c rollout.CodecStatus) bool { return c.Name == name })]
	return c.Encode.Calls, c.Decode.Calls
}
