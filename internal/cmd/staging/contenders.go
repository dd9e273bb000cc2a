package staging

import (
	"fmt"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/lab/docbench"
	"github.com/marshalyard/yard/internal/worker"
)

// Contenders are the names that were asked for in each mode that runs. The baseline runs in any case.
type Contenders map[report.Mode][]string

// Names lists a mode's contenders, less those that take only generated messages.
func Names(mode report.Mode) []string {
	if mode == report.DocumentMode {
		return docbench.Names()
	}
	return harness.Names()
}

// Choose returns, for each mode that has any, the names that the words of --codecs select.
// names lists what there is to choose from; it is usually [Names].
func Choose(modes []report.Mode, words []string, names func(report.Mode) []string) (Contenders, error) {
	chosen := Contenders{}
	var all []string
	for _, mode := range modes {
		all = append(all, names(mode)...)
		if len(words) == 0 {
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
				return nil, wrongMode{word, other}
			}
		}
		if !found && len(matches(harness.AllNames(), word)) > 0 {
			return nil, unfitCodec(word, all)
		}
		if !found {
			return nil, fmt.Errorf("unknown codec %q: choose from %s", word, strings.Join(slices.Compact(slices.Sorted(slices.Values(all))), ", "))
		}
	}
	return chosen, nil
}

// unfitCodec returns the error for a word that names only contenders for generated messages, when none is among those offered.
func unfitCodec(word string, offered []string) error {
	if slices.Contains(offered, harness.ProtoJSON) {
		return fmt.Errorf("the codec %q only decodes, so only yard bench and yard check run it", word)
	}
	return fmt.Errorf("the codec %q takes only generated Protobuf messages: name one with --type, in the typed mode", word)
}

// A wrongMode is the error for a word of --codecs that names only contenders of a mode that does not run.
type wrongMode struct {
	word string
	mode report.Mode
}

func (e wrongMode) Error() string { return fmt.Sprintf("the codec %q needs --mode %s", e.word, e.mode) }

// dropInMark is in the names of the codecs that replace another library.
const dropInMark = "compat-"

// matches returns the names that are the word, with or without a part after a plus
// sign. Only if there are none does it return those that contain it. The baseline's adapter must be
// asked for with its suffix, since its library's name means the baseline.
func matches(names []string, word string) []string {
	word = strings.ToLower(strings.TrimSpace(word))
	if !strings.HasSuffix(word, worker.TunedSuffix) {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.HasSuffix(name, worker.TunedSuffix) })
	}
	exact := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name != word && !strings.HasPrefix(name, word+"+") })
	if len(exact) > 0 || word == "" {
		return exact
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		// The drop-ins keep their libraries' losses, so a word such as "yard" or "cbor" must not make a check fail for them.
		isUnaskedDropIn := strings.Contains(name, dropInMark) && !strings.Contains(word, dropInMark)
		return isUnaskedDropIn || !strings.Contains(name, word)
	})
}

// Has reports whether the name was asked for in that mode.
func (c Contenders) Has(mode report.Mode, name string) bool { return slices.Contains(c[mode], name) }

// WithBaseline returns a mode's contenders in their usual order, after the baseline.
func (r *Run) WithBaseline(mode report.Mode, baseline string) []string {
	others := slices.DeleteFunc(r.Names(mode), func(name string) bool { return name == baseline || !r.Contenders.Has(mode, name) })
	return append([]string{baseline}, others...)
}

func (c Contenders) mode() report.Mode {
	for mode := range c {
		if len(c) == 1 {
			return mode
		}
	}
	return report.BothModes
}

// Passes reports whether each word of --codecs names some codec that was not skipped, and only good ones.
func Passes(r *report.Report, words []string, good func(report.Result) bool) bool {
	for _, word := range words {
		named := slices.DeleteFunc(slices.Clone(r.Results), func(result report.Result) bool {
			return result.Status == lab.Skipped || !slices.Contains(matches(append(Names(result.Mode), result.Codec), word), result.Codec)
		})
		if len(named) == 0 || slices.ContainsFunc(named, func(result report.Result) bool { return !good(result) }) {
			return false
		}
	}
	return true
}
