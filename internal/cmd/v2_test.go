//go:build go1.27 && (goexperiment.jsonv2 || go1.28)

package cmd

import (
	"testing"

	"github.com/marshalyard/yard/internal/lab"
)

func TestCheckFindsWhichCodecsKeepATypeOfGo127(t *testing.T) {
	o := typed(t, `{"total":1250,"city":"Oslo","note":"rush"}`, "check", "--type", shop+"/invoice.Invoice", "-")
	for _, name := range []string{"yard/json", "yard/cbor", "yard/msgpack", "yard/protobuf", "msgp", "protobuf-go+convert"} {
		if r := o.codecs[name]; r.Status != lab.OK || r.Fidelity != lab.Exact {
			t.Errorf("%s: got %+v", name, r)
		}
	}
	for _, name := range []string{"jsoniter/compatible", "easyjson", "fxamacker/cbor", "vmihailenco/msgpack"} {
		if r := o.codecs[name]; r.Fidelity != lab.Lossy {
			t.Errorf("%s: got %+v", name, r)
		}
	}
}
