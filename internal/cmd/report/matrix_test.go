package report

import (
	"bytes"
	"io"
	"testing"

	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/lab/edgecases"
	"github.com/marshalyard/yard/internal/testkit"
)

func sampleMatrix() *Matrix {
	m := &Matrix{
		Version: Version, Input: MatrixInput{Messages: 3}, Caps: MatrixCaps{MemoryBytes: 2 << 30, CPUSeconds: 20},
		Machine: Machine{Go: "go1.26.0", Platform: "linux/amd64", Cores: 8, Kernel: "AVX2"},
		Cases: []edgecases.Case{
			{Name: "pair", Topic: "Text", Sent: "a pair"}, {Name: "lone", Topic: "Text", Sent: "half of one"},
			{Name: "cycle", Topic: "Hostile input", Sent: "a cycle", Lethal: true},
		},
	}
	add := func(mode Mode, codec string, outcomes ...edgecases.Outcome) {
		for i, o := range outcomes {
			r := MatrixResult{Mode: mode, Codec: codec, Case: m.Cases[i].Name, Status: lab.OK, Cell: edgecases.Cell{Outcome: o}, Changed: o.ChangesData()}
			switch {
			case o == "":
				r.Status, r.Error = lab.Failed, "does not compile"
			case o == edgecases.NotApplicable:
				r.Status, r.Detail = lab.Skipped, "a reason"
			case o.Fatal():
				r.Status, r.Error = lab.Failed, "killed"
			}
			m.Results = append(m.Results, r)
		}
	}
	add(TypedMode, "encoding/json", edgecases.Kept, edgecases.Replaced, edgecases.Refused)
	add(TypedMode, "binary+defaults", edgecases.NotApplicable, edgecases.NotApplicable, edgecases.StackOverflow)
	add(TypedMode, "broken", "", "", "")
	add(DocumentMode, "yard/dom", edgecases.Kept, edgecases.Replaced, edgecases.NotApplicable)
	return m
}

func TestAMatrixAsTextAndJSON(t *testing.T) {
	m := sampleMatrix()
	for name, write := range map[string]func(io.Writer) error{"testdata/matrix.txt": m.WriteText, "testdata/matrix.json": m.WriteJSON} {
		var out bytes.Buffer
		if err := write(&out); err != nil {
			t.Fatal(err)
		}
		testkit.Golden(t, name, out.Bytes())
	}
}
