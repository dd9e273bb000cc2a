package report

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"html/template"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
)

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{"flagsApart": flagsApart}).Parse(pageSource))

// A phrase is a part of a sentence. The page keeps a flag on one line, where a browser would break it at a hyphen.
type phrase struct {
	Text   string
	IsFlag bool
}

var flagPattern = regexp.MustCompile(`\B--[a-z][a-z-]{1,20}\b`)

func flagsApart(text string) []phrase {
	var phrases []phrase
	done := 0
	for _, span := range flagPattern.FindAllStringIndex(text, -1) {
		phrases = append(phrases, phrase{Text: text[done:span[0]]}, phrase{Text: text[span[0]:span[1]], IsFlag: true})
		done = span[1]
	}
	return append(phrases, phrase{Text: text[done:]})
}

// A webPage is what the template shows.
type webPage struct {
	Title             string
	Answers           []answer
	Warnings, Context []string
	Overview          []table
	Charts            []chart
	Findings          []finding
	Details           []table
	Notes             []string
	Setup             []table
}

// WriteHTML writes one page that loads nothing and runs no script.
func (r *Report) WriteHTML(w io.Writer) error {
	charts, err := r.charts()
	if err != nil {
		return err
	}
	return pageTemplate.Execute(w, webPage{
		Title: r.pageTitle(), Answers: r.answers(), Warnings: r.Warnings, Context: r.context(), Overview: append(r.Gate.tables(), r.overview()...),
		Charts: charts, Findings: r.findings(allExamples), Details: r.details(), Notes: r.Notes,
		Setup: setup(r.Machine, r.Options, r.Versions),
	})
}

// pageTitle names the command and what it measured, so that the tabs of several reports can be told apart.
func (r *Report) pageTitle() string {
	command := "yard " + cmp.Or(map[Mode]string{PipelineMode: "pipeline", SoakMode: "soak"}[r.Mode], "bench")
	var subject string
	switch files := r.Input.Files; {
	case r.Service != nil:
		subject = r.Service.title()
	case r.Input.Workload != "":
		subject = "the workload " + r.Input.Workload
	case r.Typed != nil && r.Typed.Inferred && len(files) > 0:
		subject = r.Typed.Type + ", inferred from " + filepath.Base(files[0].Name) + andOthers(len(files)-1, "file")
	case r.Typed != nil:
		subject = r.Typed.Type
	case len(files) > 0:
		subject = filepath.Base(files[0].Name) + andOthers(len(files)-1, "file")
	default:
		return command
	}
	return command + ": " + display.Printable(subject)
}

// title names the types that have the most calls.
func (s *Service) title() string {
	const mostNamed = 2
	var names []string
	for _, t := range s.Types {
		if t.Unmeasured == "" {
			names = append(names, t.Name)
		}
	}
	if len(names) <= mostNamed+1 {
		return list(names)
	}
	return strings.Join(names[:mostNamed], ", ") + andOthers(len(names)-mostNamed, "type")
}

func andOthers(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return " and " + counted(n, "other "+noun)
}

func setup[Settings any](m Machine, settings Settings, versions map[string]string) []table {
	machine := table{Title: "Machine", Columns: columns("<what", "<value"), Rows: [][]string{
		{"Go", m.Go}, {"platform", m.Platform}, {"processor", m.CPU}, {"cores", strconv.Itoa(m.Cores)}, {"yard's kernel", m.Kernel},
	}}
	// The options appear under their names in the JSON report.
	options := table{Title: "Options", Columns: columns("<option", "<value")}
	var values map[string]json.RawMessage
	data, _ := json.Marshal(settings)
	_ = json.Unmarshal(data, &values)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		options.add(name, strings.NewReplacer(`"`, "", ",", ", ", ":", " ").Replace(strings.Trim(string(values[name]), "[]{}")))
	}
	libraries := table{Title: "Versions", Columns: columns("<module", "<version")}
	for _, module := range slices.Sorted(maps.Keys(versions)) {
		libraries.add(module, versions[module])
	}
	return slices.DeleteFunc([]table{libraries, options, machine}, func(t table) bool { return len(t.Rows) == 0 })
}
