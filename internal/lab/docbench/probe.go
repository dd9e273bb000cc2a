package docbench

import (
	"slices"

	"github.com/marshalyard/yard/internal/lab"
)

// The caveats. Each is found by running the task's own code on a probe.
const (
	SkipsValidation = "accepts malformed JSON"
	SkipsUTF8       = "accepts invalid UTF-8"
)

// ChecksNothing labels the trusted Picker, which skips without checking by design.
const ChecksNothing = "checks nothing that it skips"

// Each of these makes a probe's member "b" malformed. The probe's path leads to the member "a", so a
// library that reads only what it needs does not notice.
var malformed = []string{
	`01`, `1.`, `2.0.7`, `-`, `NaN`, `tru`, `[1,]`, `[1 2]`, `{"c"}`, `[1}`, `1} {`,
	`"\x"`, `"\u12"`, "\"\t\"", "\"\n\"",
}

// probeMessage returns a message whose member "b" has the given text.
func probeMessage(b string) *message {
	text := `{"a":"x","b":` + b + `}`
	return messageWithPath([]byte(text), "a")
}

// probe returns the caveats for a contender at a task, by trying it on malformed input and on numbers
// that are hard to keep. It leaves out rounding if the user's own messages showed that in seen.
func probe(c contender, task Task, seen lab.Findings) (caveats []string) {
	accepts := func(b string) bool {
		e, _ := c.start() // Bad input may leave an engine broken, so each probe gets a new one.
		return lab.Safely(runner(task, e, []*message{probeMessage(b)})) == nil
	}
	if c.name == TrustedPicker {
		caveats = append(caveats, ChecksNothing)
	}
	if slices.ContainsFunc(malformed, accepts) {
		caveats = append(caveats, SkipsValidation)
	} else if accepts("\"\xff\"") {
		caveats = append(caveats, SkipsUTF8)
	}

	rounds := func(f lab.Findings) bool {
		return slices.ContainsFunc(f.List(), func(d lab.Difference) bool { return d.What == RoundsNumbers })
	}
	var found lab.Findings
	verify, err := newCheck(task, probeMessage(`[9007199254740993, 123456789012345678901, 6.31E-4, 1.7976931348623157e308]`))
	e, _ := c.start()
	if err == nil {
		err = lab.Safely(func() error { return verify(e, &found) })
	}
	if err == nil && rounds(found) && !rounds(seen) {
		caveats = append(caveats, RoundsNumbers)
	}
	return caveats
}
