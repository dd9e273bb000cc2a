package bench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab/docbench"
)

// A field is the contenders that were asked for in each mode that runs. The baseline runs in any case.
type field map[report.Mode][]string

// Names lists a mode's contenders.
func Names(mode report.Mode) []string {
	if mode == report.DocumentMode {
		return docbench.Names()
	}
	return harness.Names()
}

func choose(modes []report.Mode, words []string) (field, error) { return Choose(modes, words, Names) }

// Choose returns, for each mode that has any, the names that the words of --codecs select.
func Choose(modes []report.Mode, words []string, names func(report.Mode) []string) (map[report.Mode][]string, error) {
	chosen := field{}
	var all []string
	for _, mode := range modes {
		if all = append(all, names(mode)...); len(words) == 0 {
			chosen[mode] = names(mode)
		}
	}
	for _, word := range words {
		found := false
		for _, mode := range modes {
			if named := matches(names(mode), word); len(named) > 0 {
				chosen[mode], found = append(chosen[mode], named...), true
			}
		}
		for _, other := range []report.Mode{report.TypedMode, report.DocumentMode} {
			if !found && len(matches(names(other), word)) > 0 {
				return nil, fmt.Errorf("the codec %q needs --mode %s", word, other)
			}
		}
		if !found {
			return nil, fmt.Errorf("unknown codec %q: choose from %s", word, strings.Join(slices.Compact(slices.Sorted(slices.Values(all))), ", "))
		}
	}
	return chosen, nil
}

// matches returns the names that are the word, with or without a part after a plus
// sign. Only if there are none does it return those that contain it.
func matches(names []string, word string) []string {
	word = strings.ToLower(strings.TrimSpace(word))
	exact := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name != word && !strings.HasPrefix(name, word+"+") })
	if len(exact) > 0 || word == "" {
		return exact
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.Contains(name, word) })
}

func (f field) has(mode report.Mode, name string) bool { return slices.Contains(f[mode], name) }

// with returns a mode's contenders in their usual order, after the baseline.
func (f field) with(mode report.Mode, baseline string) []string {
	return append([]string{baseline}, slices.DeleteFunc(Names(mode), func(name string) bool { return name == baseline || !f.has(mode, name) })...)
}

func (f field) mode() report.Mode {
	for mode := range f {
		if len(f) == 1 {
			return mode
		}
	}
	return report.BothModes
}
