package report

import (
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/cmd/cpuprofile"
)

func TestACallerIsNamedBriefly(t *testing.T) {
	for want, caller := range map[string]cpuprofile.Caller{
		"api.(*Server).List, through gin/codec/json": {Function: "example.com/shop/api.(*Server).List", Through: "github.com/gin-gonic/gin/codec/json"},
		"shop/v2.list, through log/slog":             {Function: "example.com/shop/v2.list", Through: "log/slog"},
		"main.get, through grpc/encoding/proto":      {Function: "main.get", Through: "google.golang.org/grpc/encoding/proto"},
	} {
		if got := callerName(caller); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAProfilesNamesStayTextOnThePage(t *testing.T) {
	r := sampleReport()
	library := cpuprofile.Library{Name: "encoding/json", Callers: []cpuprofile.Caller{{Function: "main.<script>\x1b[2J"}}}
	r.CPUProfile = &CPUProfile{Summary: cpuprofile.Summary{File: hostile, Libraries: []cpuprofile.Library{library}}}
	var page strings.Builder
	if err := r.WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	if got := page.String(); strings.Contains(got, "<script") || strings.Contains(got, "\x1b") || !strings.Contains(got, `main.&lt;script&gt;\x1b[2J`) {
		t.Errorf("got %s", got)
	}
}
