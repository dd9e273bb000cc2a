package cmd

import (
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/cmd/staging"
	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/worker"
)

const inputHelp = `Input is a file, several files, a folder, or standard input ("-" or no name). It may be one
document, JSON Lines or concatenated values, in UTF-8 or UTF-16, plain or under gzip or zstd.`

// addInputFlags adds the flags of every command that reads messages.
func addInputFlags(c *cobra.Command, options *input.Options) {
	c.Flags().StringVar(&options.At, "at", "", "take the messages from this `path` in a wrapper, such as data.items")
	c.Flags().Var(choice(&options.Split, input.SplitAuto, input.SplitAlways, input.SplitNever), "split",
		"whether an array's elements are the messages")
	c.Flags().Var((*size)(&options.MaxSize), "max-size", "refuse a larger message; at most 1GiB")
}

// inputNames returns what to read, which is standard input if nothing is named.
func inputNames(c *cobra.Command, args []string, options *input.Options) ([]string, error) {
	options.Stdin = c.InOrStdin()
	if len(args) > 0 {
		return args, nil
	}
	if _, ok := terminal(options.Stdin); ok {
		return nil, fmt.Errorf("no input: name a file or pipe one in, as in '%s data.json'", c.CommandPath())
	}
	return []string{"-"}, nil
}

func terminal[Stream any](stream Stream) (*os.File, bool) {
	file, ok := any(stream).(*os.File)
	return file, ok && term.IsTerminal(int(file.Fd()))
}

// A oneOf is a flag with a few allowed values.
type oneOf[T ~string] struct {
	value   *T
	allowed []string
}

func choice[T ~string](value *T, allowed ...T) oneOf[T] {
	f := oneOf[T]{value: value}
	for _, a := range allowed {
		f.allowed = append(f.allowed, string(a))
	}
	return f
}

func (f oneOf[T]) String() string { return string(*f.value) }
func (f oneOf[T]) Type() string   { return strings.Join(f.allowed, "|") }

func (f oneOf[T]) choices() []string { return f.allowed }

func (f oneOf[T]) Set(s string) error {
	s = strings.ToLower(s)
	if !slices.Contains(f.allowed, s) {
		return errors.New("choose from: " + strings.Join(f.allowed, ", "))
	}
	*f.value = T(s)
	return nil
}

// A size is a flag in bytes. Its units are powers of 1024, however they are spelled.
type size int

var sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(?:([kmg])i?)?b?$`)

func (s *size) String() string {
	if *s == 0 {
		return "" // Help does not show an empty default.
	}
	return strings.ReplaceAll(display.Size(int64(*s)), " ", "")
}

func (s *size) Type() string { return "size" }

func (s *size) Set(text string) error {
	parts := sizePattern.FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return errors.New("write a size such as 512KiB, 64MiB or 1GiB")
	}
	n, _ := strconv.ParseFloat(parts[1], 64)
	n *= math.Pow(1024, float64(slices.Index([]string{"", "k", "m", "g"}, parts[2])))
	if n < 1 || n > fault.MaxSize {
		return errors.New("it must be between 1 byte and 1GiB")
	}
	*s = size(n)
	return nil
}

// A mix is a flag such as 1:4.
type mix lab.Mix

func (m *mix) String() string { return fmt.Sprintf("%v:%v", m.Encode, m.Decode) }
func (m *mix) Type() string   { return "encode:decode" }

func (m *mix) Set(text string) error {
	left, right, _ := strings.Cut(text, ":")
	encode, err1 := strconv.ParseFloat(left, 64)
	decode, err2 := strconv.ParseFloat(right, 64)
	sum := encode + decode
	usable := min(encode, decode) >= 0 && sum > 0 && !math.IsInf(sum, 0) // This is false for a NaN.
	if err1 != nil || err2 != nil || !usable {
		return errors.New("write two weights, such as 1:4 for a service that decodes four messages for each that it encodes")
	}
	*m = mix{encode, decode}
	return nil
}

// An allowance is the flag --allow, which has one value so far.
type allowance bool

func (a *allowance) String() string { return map[allowance]string{true: a.Type()}[*a] }
func (a *allowance) Type() string   { return "offsets" }

func (a *allowance) choices() []string { return []string{a.Type()} }

func (a *allowance) Set(text string) error {
	if *a = allowance(text == "offsets"); !*a {
		return errors.New("choose from: offsets")
	}
	return nil
}

// A baseline is the flag --baseline.
type baseline worker.Baseline

func (b *baseline) String() string { return b.Codec }
func (b *baseline) Type() string   { return "codec" }

func (b *baseline) choices() []string { return staging.Baselines() }

func (b *baseline) Set(text string) error {
	if b.Codec != "" {
		return errors.New("a run has one baseline, and this is the second")
	}
	parsed, err := staging.ParseBaseline(text)
	*b = baseline(parsed)
	return err
}
