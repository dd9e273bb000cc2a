package report

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/lab"
)

func TestThePageIsOneFileAndTextStaysText(t *testing.T) {
	var out bytes.Buffer
	if err := sampleReport().WriteHTML(&out); err != nil {
		t.Fatal(err)
	}
	page := out.String()
	if found := regexp.MustCompile(`<script|<link|<img|<\?xml| src=| href=|url\(|\x1b|NaN`).FindString(page); found != "" {
		t.Errorf("the page has %q", found)
	}
	for _, want := range []string{
		"<title>yard bench: Event, inferred from a\\x1b[2J.gz</title>", "Speed and size", "Allocations for one message", "Latency on 16 goroutines", "Collector pauses",
		"&lt;/li&gt;&lt;script&gt;", "0.1234567 became 0.123457", "v1.2.3", "<code>--sample-size</code> changes that.", "cpu_share", "A processor",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in the page", want)
		}
	}
	if n := strings.Count(page, "<svg"); n != 8 {
		t.Errorf("%d charts", n)
	}
}

func TestTheTitleNamesWhatWasMeasured(t *testing.T) {
	service := &Service{Types: []ServiceType{{Name: "api.Order"}, {Name: "api.Gone", Unmeasured: "no samples"}, {Name: "api.User"}, {Name: "C"}, {Name: "D"}}}
	for want, r := range map[string]*Report{
		"yard bench: order.Order":                           {Typed: &Typed{Type: "order.Order"}},
		"yard soak: the workload user":                      {Mode: SoakMode, Typed: &Typed{Type: "workload.User"}, Input: Input{Workload: "user"}},
		"yard bench: api.Order, api.User and 2 other types": {Typed: new(Typed), Service: service},
	} {
		if got := r.pageTitle(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAGradeDoesNotContradictItsCaveats(t *testing.T) {
	r := sampleReport()
	for i := range r.Results {
		if r.Results[i].Codec == "vtprotobuf+convert" {
			r.Results[i].Fidelity, r.Results[i].Caveats = lab.Exact, []string{"drops time offsets"}
		}
	}
	var text, page strings.Builder
	if err := errors.Join(r.WriteText(&text, TextOptions{}), r.WriteHTML(&page)); err != nil {
		t.Fatal(err)
	}
	for _, out := range []string{text.String(), page.String()} {
		heading := regexp.MustCompile(`vtprotobuf(\+|&#43;)convert: (<span>)?kept your messages, but has caveats`)
		if !heading.MatchString(out) || !strings.Contains(out, "exact*") || !strings.Contains(out, "marks a grade") {
			t.Errorf("got %s", out)
		}
	}
}
