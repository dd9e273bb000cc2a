package report

import (
	"bytes"
	"regexp"
	"strings"
	"testing"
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
		"Speed against size", "Allocations for one message", "Latency on 16 goroutines", "Collector pauses",
		"&lt;/li&gt;&lt;script&gt;", "0.1234567 became 0.123457", "v1.2.3", "cpu_share", "A processor",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in the page", want)
		}
	}
	if n := strings.Count(page, "<svg"); n != 7 {
		t.Errorf("%d charts", n)
	}
}
