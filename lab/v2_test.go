//go:build go1.27 && (goexperiment.jsonv2 || go1.28)

package lab_test

import (
	"slices"
	"testing"

	"github.com/marshalyard/yard/adapter/vmihailenco"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/lab"
)

func TestACodecThatGoesRoundTheNewMethodsIsFoundOut(t *testing.T) {
	type bill struct{ Total testkit.Amount }
	for _, sample := range []bill{{testkit.Cents(5)}, {}} {
		if r := lab.Check(vmihailenco.Codec(), []bill{sample}, lab.CheckOptions{}); r.Fidelity != lab.Lossy {
			t.Errorf("the amount %v: got %+v", sample.Total, r)
		}
	}
	type login struct{ Password testkit.Password }
	r := lab.Check(vmihailenco.Codec(), []login{{"hunter2"}}, lab.CheckOptions{})
	if !slices.Contains(r.Caveats, "writes text that a type's own marshaler hides") {
		t.Errorf("a password: got %+v", r)
	}
	if r := lab.Check(msgpack.Default(), []testkit.Invoice{testkit.SampleInvoice}, lab.CheckOptions{}); r.Fidelity != lab.Exact {
		t.Errorf("yard's own: got %+v", r)
	}
}
