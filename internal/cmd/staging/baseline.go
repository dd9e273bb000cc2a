package staging

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/worker"
)

// ErrBaseline begins an error that says why the baseline does not suit the messages.
var ErrBaseline = errors.New("the baseline")

// tunings has the libraries whose adapters set options that change the bytes, and says what those options do.
var tunings = map[string]string{
	"json/v2":             "encoding/json's meaning for nil, omitempty, durations and case",
	"fxamacker/cbor":      "times as text, and calls of text and JSON marshalers",
	"vmihailenco/msgpack": "json tags and compact integers",
}

// Baselines lists the values of --baseline.
func Baselines() []string {
	var names []string
	for _, name := range RoundTripNames() {
		names = append(names, name)
		if tunings[name] != "" {
			names = append(names, name+worker.TunedSuffix)
		}
	}
	return names
}

// RoundTripNames lists the typed contenders that both encode and decode.
func RoundTripNames() []string {
	return slices.DeleteFunc(harness.AllNames(), func(name string) bool { return harness.Lookup(name).IsReadOnly() })
}

// ParseBaseline returns the baseline that a word names. That is a whole name, or a part of just one.
// A library's plain name means its own defaults, since those are what most programs run.
func ParseBaseline(word string) (worker.Baseline, error) {
	name := strings.ToLower(strings.TrimSpace(word))
	name, isTuned := strings.CutSuffix(name, worker.TunedSuffix)
	name, saysDefaults := strings.CutSuffix(name, worker.DefaultsSuffix)
	named := matches(RoundTripNames(), name)
	if slices.Contains(named, name) {
		named = []string{name}
	}
	if len(named) > 1 {
		return worker.Baseline{}, fmt.Errorf("it could mean %s: name one", strings.Join(named, ", "))
	}
	if len(named) == 0 || isTuned && saysDefaults {
		return worker.Baseline{}, fmt.Errorf("choose from: %s", strings.Join(Baselines(), ", "))
	}
	name = named[0]
	hasTwo := tunings[name] != ""
	if !hasTwo && (isTuned || saysDefaults) {
		return worker.Baseline{}, fmt.Errorf("the baseline %s has only one configuration: write --baseline %s", name, name)
	}
	return worker.Baseline{Codec: name, Defaults: hasTwo && !isTuned}, nil
}

// Names lists what --codecs can choose from. If the user named a type, that may be a generated message.
func (o Options) Names(mode report.Mode) []string {
	if mode == report.TypedMode && (o.Type != "" || o.Capture != "") {
		return o.withTuned(mode, harness.AllNames())
	}
	return o.generalNames(mode)
}

// generalNames is Names for a type that is not a generated message.
func (o Options) generalNames(mode report.Mode) []string { return o.withTuned(mode, Names(mode)) }

// withTuned adds the baseline's adapter to a mode's names, if the baseline is a library with its defaults.
func (o Options) withTuned(mode report.Mode, names []string) []string {
	if mode != report.TypedMode || !o.Baseline.Defaults {
		return names
	}
	return slices.Insert(names, slices.Index(names, o.Baseline.Codec)+1, o.Baseline.Codec+worker.TunedSuffix)
}

// Imports returns the packages that the measuring program needs for the baseline.
func (o Options) Imports() []string {
	if o.Baseline.Defaults {
		return []string{"internal/worker/defaults"}
	}
	return nil
}

// describeBaseline says which configuration of a library the user has named.
func describeBaseline(b worker.Baseline, t *harness.Target) *report.Configuration {
	tuning := tunings[b.Codec]
	switch {
	case b.Defaults:
		return &report.Configuration{Name: report.Defaults, Description: fmt.Sprintf(
			"with the library's own defaults. If you run it with the options of yard's adapter (%s), write --baseline %s",
			tuning, b.Codec+worker.TunedSuffix)}
	case tuning != "":
		return &report.Configuration{Name: report.Tuned, Description: fmt.Sprintf(
			"with the options of yard's adapter (%s). If you run it with its own defaults, write --baseline %s", tuning, b.Codec)}
	case harness.Lookup(b.Codec).NeedsMirror(t):
		return &report.Configuration{Name: report.Generated, Description: "on code that yard generated from the type's JSON fields. " +
			"If you have generated code of your own, its bytes may differ: name its type with --type"}
	}
	return &report.Configuration{Name: report.Defaults, Description: "with no further options"}
}

// tagReaders names the library that reads each key of a struct tag.
var tagReaders = map[string]string{"cbor": "fxamacker/cbor", "msgpack": "vmihailenco/msgpack", "msg": "msgp"}

// tagNotes suggests a baseline for each of the other libraries whose tags the type has.
func tagNotes(typeName string, keys []string) []string {
	var notes []string
	for _, key := range keys {
		notes = append(notes, fmt.Sprintf("%s has %s tags, which %s reads. If that is what you run, add --baseline %[3]s to yard check or yard bench, "+
			"to learn which codecs read its bytes and withhold the same fields. This run does not say.", display.Printable(typeName), key, tagReaders[key]))
	}
	return notes
}
