package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/testkit"
)

// A page is a Markdown file of the manual.
type page struct {
	name   string // from the module's root
	prose  string // with a blank line for each line of a block
	blocks []block
}

// A block is fenced code.
type block struct {
	where    string // the file and line of its first line
	language string
	text     string
}

var fence = regexp.MustCompile("^( *)(```+|~~~+)(.*)")

func parsePage(name, text string) (page, error) {
	p := page{name: name}
	var opening []string
	for i, line := range strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		mark := fence.FindStringSubmatch(line)
		switch {
		case opening == nil && mark == nil:
			if afterBlank := strings.HasSuffix(p.prose, "\n\n"); afterBlank && (strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")) ||
				strings.Contains(line, "```") || strings.Contains(line, "<pre") {
				return p, fmt.Errorf("%s:%d: code that no test would see: put it between plain fences", name, i+1)
			}
			p.prose += line
		case opening == nil:
			opening = mark
			p.blocks = append(p.blocks, block{where: fmt.Sprintf("%s:%d", name, i+2), language: strings.TrimSpace(mark[3])})
		case mark != nil && mark[2] == opening[2] && mark[3] == "":
			opening = nil
		default:
			p.blocks[len(p.blocks)-1].text += strings.TrimPrefix(line, opening[1]) + "\n"
		}
		p.prose += "\n"
	}
	if opening != nil {
		return p, fmt.Errorf("%s: the block has no end", p.blocks[len(p.blocks)-1].where)
	}
	return p, nil
}

func readPage(t *testing.T, name string) page {
	t.Helper()
	p, err := parsePage(name, string(testkit.ReadFile(t, filepath.Join(root, name))))
	check(t, err)
	return p
}

// manual returns the README and every page under docs.
func manual(t *testing.T) []page {
	t.Helper()
	pages := []page{readPage(t, "README.md")}
	check(t, fs.WalkDir(os.DirFS(root), "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			pages = append(pages, readPage(t, name))
		}
		return err
	}))
	return pages
}

// find calls found with the position and the groups of each match in the prose.
func (p page) find(pattern *regexp.Regexp, found func(where string, groups []string)) {
	all := pattern.FindAllStringSubmatch(p.prose, -1)
	for i, at := range pattern.FindAllStringIndex(p.prose, -1) {
		found(fmt.Sprintf("%s:%d", p.name, 1+strings.Count(p.prose[:at[0]], "\n")), all[i])
	}
}

// wantProblem holds a check to account: it must find fault, in words that contain want,
// or find none if want is empty.
func wantProblem(t *testing.T, text string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("for\n%s\ngot %v, want %q", text, err, want)
	}
}

func samplePage(t *testing.T, text string) page {
	t.Helper()
	p, err := parsePage("docs/sample.md", strings.ReplaceAll(text, "´", "`"))
	check(t, err)
	return p
}

func TestCodeOutsidePlainFencesIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"Run:\n\n    yard bench\n":           "a.md:3: code that no test would see",
		"> ```sh\n> yard bench\n> ```\n":     "a.md:1: code that no test would see",
		"```sh\nyard bench\n":                "a.md:2: the block has no end",
		"- Run:\n\n  ~~~sh\n  yard\n  ~~~\n": "",
	} {
		_, err := parsePage("a.md", text)
		wantProblem(t, text, err, want)
	}
}
