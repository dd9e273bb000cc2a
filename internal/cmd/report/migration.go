package report

import (
	"fmt"

	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/lab"
)

// A Configuration says how the baseline that the user named was set up.
type Configuration struct {
	Name string `json:"name"` // Name is Defaults, Tuned or Generated.
	// Description continues the sentence "The baseline is NAME, ".
	Description string `json:"description"`
}

// The names of the configurations.
const (
	Defaults  = "defaults"  // The library runs as it comes.
	Tuned     = "tuned"     // The library runs with the options of yard's adapter.
	Generated = "generated" // The library runs on code that yard generated for the run.
)

// migrates reports whether the user named the baseline, and so may have bytes that it wrote.
func (r *Report) migrates() bool { return r.Configuration != nil }

var formatNames = map[string]string{mediatype.JSON: "JSON", mediatype.CBOR: "CBOR", mediatype.MsgPack: "MessagePack", mediatype.Protobuf: "Protobuf"}

// baselineFormat returns the usual name of the baseline's format.
func (r *Report) baselineFormat() string {
	for _, check := range r.checks() {
		if name, ok := formatNames[check.ContentType]; ok && check.Codec == r.Baseline {
			return name
		}
	}
	if r.migrates() {
		return "the format"
	}
	return "JSON"
}

// sameFormat returns the checks of the other codecs whose bytes were tried with the baseline.
func (r *Report) sameFormat() []lab.Result {
	var found []lab.Result
	for _, check := range r.checksOf(r.races()[0]) {
		if check.Compatibility != nil && check.Codec != r.Baseline {
			found = append(found, check)
		}
	}
	return found
}

// migrationTables says which codecs can exchange messages with a baseline that the user named.
func (r *Report) migrationTables() []table {
	if !r.migrates() || len(r.sameFormat()) == 0 {
		return nil
	}
	t := table{
		Title:   "Moving from " + r.Baseline,
		Columns: columns("<codec", "<reads the baseline's bytes", "<the baseline reads its bytes"),
		Note: "The first is needed for what you have stored, and the second while old and new programs run together. " +
			"A codec of another format does neither.",
	}
	words := map[bool]string{true: "yes", false: "no"}
	for _, check := range r.sameFormat() {
		t.add(check.Codec, words[check.Compatibility.ReadsBaseline], words[check.Compatibility.BaselineReads])
	}
	return []table{t}
}

// migrationAnswers is the part of a check's verdict that is about the baseline's bytes.
func (r *Report) migrationAnswers() []answer {
	if !r.migrates() {
		return nil
	}
	checks := r.sameFormat()
	if len(checks) == 0 {
		return []answer{{Headline: fmt.Sprintf("No codec that was checked can exchange messages with %s.", r.Baseline),
			Detail: "None that ran has its format."}}
	}
	var compatible, cannotRead, cannotBeRead []string
	for _, check := range checks {
		if check.Compatible() {
			compatible = append(compatible, check.Codec)
		}
		if !check.Compatibility.ReadsBaseline {
			cannotRead = append(cannotRead, check.Codec)
		}
		if !check.Compatibility.BaselineReads {
			cannotBeRead = append(cannotBeRead, check.Codec)
		}
	}
	a := answer{Headline: fmt.Sprintf("%d of %s of that format can exchange messages with %s.", len(compatible), counted(len(checks), "other codec"), r.Baseline)}
	if len(compatible) > 0 {
		a.Detail = "In both directions: " + list(compatible) + ". "
	}
	if len(cannotRead) > 0 {
		a.Detail += fmt.Sprintf("%s cannot read the bytes of %s. ", list(cannotRead), r.Baseline)
	}
	if len(cannotBeRead) > 0 {
		a.Detail += fmt.Sprintf("%s cannot read the bytes of %s.", r.Baseline, list(cannotBeRead))
	}
	return []answer{a}
}
