package report

import (
	"fmt"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/lab"
)

// A Gate is the outcome of holding a run against an earlier report.
type Gate struct {
	// Against is the earlier report's file, and Origin says when that was made.
	Against string `json:"against"`
	Origin
	// Threshold is the percentage by which a time had to rise. It is 0 if no time was compared.
	Threshold float64 `json:"threshold"`
	// Codecs names those that were compared.
	Codecs      []string     `json:"codecs"`
	Regressions []Regression `json:"regressions"`
	// Limits says what could not be compared, and why.
	Limits []string `json:"limits,omitempty"`
}

// Passed reports whether nothing got worse.
func (g *Gate) Passed() bool { return len(g.Regressions) == 0 }

// A Worsening is a way in which a codec can get worse.
type Worsening string

// The worsenings, most serious first.
const (
	Fails          Worsening = "fails"
	BecameLossy    Worsening = "became lossy"
	Grew           Worsening = "grew"
	Allocates      Worsening = "allocates more often"
	AllocatesBytes Worsening = "allocates more bytes"
	Slower         Worsening = "got slower"
)

// A Regression is one thing that got worse.
type Regression struct {
	What Worsening `json:"what"`
	Type string    `json:"type,omitempty"`
	// Codec is empty if the type itself loses data. Task is empty if the regression is not about one.
	Codec string `json:"codec,omitempty"`
	Task  string `json:"task,omitempty"`
	// Old and New are bytes or allocations for one message.
	Old float64 `json:"old,omitempty"`
	New float64 `json:"new,omitempty"`
	// Time is the new time divided by the old, for a task that got Slower.
	Time *lab.Estimate `json:"time,omitempty"`
	// Why is the error or the loss.
	Why string `json:"why,omitempty"`
}

func (x Regression) detail() string {
	switch x.What {
	case Grew, AllocatesBytes:
		return fmt.Sprintf("%s, from %s to %s bytes", x.What, figure(x.Old), figure(x.New))
	case Allocates:
		return fmt.Sprintf("%s, from %.1f to %.1f times a message", x.What, x.Old, x.New)
	case Slower:
		return fmt.Sprintf("%s, by %s (%s to %s)", x.What, percent(x.Time.Median-1), percent(x.Time.Low-1), percent(x.Time.High-1))
	}
	return string(x.What) + ": " + display.Printable(x.Why)
}

func (g *Gate) answer() answer {
	against := display.Printable(g.Against)
	a := answer{Headline: "The gate passes: nothing is worse than in " + against + "."}
	if !g.Passed() {
		a.Headline = fmt.Sprintf("The gate fails: %s since %s.", counted(len(g.Regressions), "regression"), against)
	}
	details := []string{"It compared " + counted(len(g.Codecs), "codec") + "."}
	if origin := g.when(); origin != "" {
		details = append(details, "That report was made "+origin+".")
	}
	if g.Threshold > 0 {
		details = append(details, fmt.Sprintf("A time counts if all of its interval is more than %v%% up.", g.Threshold))
	}
	a.Detail = strings.Join(append(details, g.Limits...), " ")
	return a
}

// tables returns the table of regressions, if there are any. g may be nil.
func (g *Gate) tables() []table {
	if g == nil || g.Passed() {
		return nil
	}
	t := table{
		Title:   "Regressions",
		Columns: columns("<type", "<codec", "<task", "<change"),
		Note:    "If these are intended, keep this run's report.json in place of the old one.",
	}
	for _, x := range g.Regressions {
		t.add(display.Printable(x.Type), x.Codec, x.Task, x.detail())
	}
	return []table{t}
}
