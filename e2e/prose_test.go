package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"
	"github.com/spf13/cobra"

	"github.com/marshalyard/yard/internal/cmd"
	"github.com/marshalyard/yard/internal/testkit"
)

var (
	commandLike = regexp.MustCompile(`^(\$|yard|go|make) `)
	link        = regexp.MustCompile(`(?m)(?:\]\(|^\[[^\]]+\]: +)([^)\s]+)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\pL\pN_ -]`)
	codeSpan    = regexp.MustCompile("`([^`]+)`")
	longFlag    = regexp.MustCompile(`(?:^|\s)--([\w-]+)`)
	makeTarget  = regexp.MustCompile(`(?m)^([\w-]+):`)
)

// blockProblems checks the blocks that are neither run nor compiled, and refuses an unknown kind.
func blockProblems(p page) (problems error) {
	for _, b := range p.blocks {
		var err error
		switch b.language {
		case "sh", "console", "go":
		case "text":
			if commandLike.MatchString(b.text) {
				err = errors.New("a text block is for output: put a command in sh or console")
			}
		case "json":
			err = json.Unmarshal([]byte(b.text), new(any))
		case "proto":
			_, err = parser.Parse("block", strings.NewReader(b.text), reporter.NewHandler(nil))
		default:
			err = fmt.Errorf("no test knows a %q block: use sh, console, go, json, proto or text", b.language)
		}
		if err != nil {
			problems = errors.Join(problems, fmt.Errorf("%s: %w", b.where, err))
		}
	}
	return problems
}

// anchors returns the names that GitHub gives to a page's headings.
func (p page) anchors() (names []string) {
	count := map[string]int{}
	p.find(heading, func(_ string, groups []string) {
		name := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(groups[1]), ""), " ", "-")
		if count[name]++; count[name] > 1 {
			name = fmt.Sprint(name, "-", count[name]-1)
		}
		names = append(names, name)
	})
	return names
}

func linkProblems(t *testing.T, p page) (problems error) {
	linked := p
	linked.prose = codeSpan.ReplaceAllStringFunc(p.prose, func(code string) string { return strings.Repeat("\n", strings.Count(code, "\n")) })
	linked.find(link, func(where string, groups []string) {
		if strings.Contains(groups[1], "://") {
			return
		}
		file, anchor, _ := strings.Cut(groups[1], "#")
		target := p
		if file != "" {
			file = path.Join(path.Dir(p.name), file)
			if _, err := os.Stat(filepath.Join(root, file)); err != nil {
				problems = errors.Join(problems, fmt.Errorf("%s: no file %s", where, file))
				return
			}
			if anchor != "" {
				target = readPage(t, file)
			}
		}
		if anchor != "" && !slices.Contains(target.anchors(), anchor) {
			problems = errors.Join(problems, fmt.Errorf("%s: no heading #%s in %s", where, anchor, target.name))
		}
	})
	return problems
}

// nameProblems checks the subcommands, flags and make targets that the prose names in code.
// A flag with no command before it may be any command's.
func nameProblems(t *testing.T, p page) (problems error) {
	yard := cmd.Root(nil)
	yard.InitDefaultHelpCmd()
	yard.InitDefaultCompletionCmd()
	targets := makeTarget.FindAllStringSubmatch(string(testkit.ReadFile(t, filepath.Join(root, "Makefile"))), -1)
	p.find(codeSpan, func(where string, groups []string) {
		fail := func(what, name string) {
			problems = errors.Join(problems, fmt.Errorf("%s: no %s %s, in %s", where, what, name, groups[0]))
		}
		words := append(strings.Fields(groups[1]), "", "")
		named := words[0] == "yard" && words[1] != "" && !strings.HasPrefix(words[1], "-")
		if named {
			words = words[1:]
		}
		commands := append([]*cobra.Command{yard}, yard.Commands()...)
		switch i := slices.IndexFunc(commands, func(c *cobra.Command) bool { return c.Name() == words[0] }); {
		case i >= 0:
			commands = commands[i : i+1]
		case named:
			fail("command", words[0])
			return
		case words[0] == "make" && words[1] != "" && !slices.ContainsFunc(targets, func(m []string) bool { return m[1] == words[1] }):
			fail("target", words[1])
			return
		case !strings.HasPrefix(words[0], "--"):
			return
		}
		for _, flag := range longFlag.FindAllStringSubmatch(groups[1], -1) {
			if !slices.ContainsFunc(commands, func(c *cobra.Command) bool {
				c.InitDefaultHelpFlag()
				c.InitDefaultVersionFlag()
				return c.Flag(flag[1]) != nil
			}) {
				fail("flag", "--"+flag[1])
			}
		}
	})
	return problems
}

func proseProblems(t *testing.T, p page) error {
	return errors.Join(blockProblems(p), linkProblems(t, p), nameProblems(t, p))
}

func TestTheManualsLinksNamesAndBlocksAreSound(t *testing.T) {
	for _, p := range manual(t) {
		if err := proseProblems(t, p); err != nil {
			t.Error(err)
		}
	}
}

func TestFalseProseIsFound(t *testing.T) {
	for text, want := range map[string]string{
		"´´´bash\nyard bench\n´´´":        `no test knows a "bash" block`,
		"´´´\nyard bench\n´´´":            `no test knows a "" block`,
		"´´´text\nyard bench\n´´´":        "a text block is for output",
		"´´´json\n{,}\n´´´":               "invalid character",
		"´´´proto\nmessage {}\n´´´":       "syntax error",
		"\n[a](absent.md)":                "docs/sample.md:2: no file docs/absent.md",
		"[a]: absent.md":                  "no file docs/absent.md",
		"[a](../README.md#absent)":        "no heading #absent in README.md",
		"# ´yard´, A\n[a](#yard-b)":       "no heading #yard-b",
		"# ´yard´, A\n[a](#yard-a)":       "",
		"´yard race´":                     "no command race",
		"´--fast´":                        "no flag --fast",
		"´yard convert --codecs a´":       "no flag --codecs",
		"´convert --to cbor\n--time 1s´":  "no flag --time",
		"´make tests´":                    "no target tests",
		"´yard --help´ ´git log --graph´": "",
	} {
		wantProblem(t, text, proseProblems(t, samplePage(t, text)), want)
	}
}
