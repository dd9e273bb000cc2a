package report

import (
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/marshalyard/yard/internal/base/display"
)

var english = message.NewPrinter(language.English)

// figure writes a measurement with no more decimals than matter.
func figure(x float64) string {
	switch {
	case x >= 10 || x == math.Round(x):
		return english.Sprintf("%.0f", x)
	case x < 0.05:
		return "<0.1"
	}
	return strconv.FormatFloat(x, 'f', 1, 64)
}

// short is figure in at most five characters.
func short(x float64) string {
	switch {
	case x >= 999_500:
		return strconv.FormatFloat(x/1e6, 'f', 1, 64) + "M"
	case x >= 9999.5:
		return strconv.FormatFloat(x/1e3, 'f', 0, 64) + "k"
	}
	return figure(x)
}

// duration writes nanoseconds to three digits.
func duration(ns float64) string {
	units := []string{"ns", "µs", "ms", "s"}
	for ns >= 999.5 && len(units) > 1 {
		ns, units = ns/1000, units[1:]
	}
	decimals := 0
	for limit := 99.95; ns < limit && decimals < 2 && units[0] != "ns"; limit /= 10 {
		decimals++
	}
	return strconv.FormatFloat(ns, 'f', decimals, 64) + " " + units[0]
}

func memory(bytes float64) string { return display.Size(int64(math.Round(bytes))) }

func percent(share float64) string { return strconv.FormatFloat(100*share, 'f', 0, 64) + "%" }

// list joins names as in a sentence.
func list(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

func ratio(x float64) string {
	if x < 1 {
		return strconv.FormatFloat(x, 'f', 2, 64)
	}
	return strconv.FormatFloat(x, 'f', 1, 64)
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return english.Sprintf("%d %ss", n, noun)
}
