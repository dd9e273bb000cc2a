//go:build go1.27 && (goexperiment.jsonv2 || go1.28)

package rollout

import (
	"testing"

	"github.com/marshalyard/yard/adapter/jsoniter"
	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/adapter/vmihailenco"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/internal/testkit"
)

func TestTheShadowSeesACandidateGoRoundTheNewMethods(t *testing.T) {
	type bill struct{ Total testkit.Amount }
	type login struct{ Password testkit.Password }
	for _, c := range []struct {
		candidate codec.Codec
		v         any
		want      string
	}{
		{json.Default(), &testkit.SampleInvoice, ""},
		{msgpack.Default(), &testkit.SampleInvoice, ""},
		{msgpack.Default(), &login{"hunter2"}, ""},
		{jsoniter.Compatible(), &bill{testkit.Cents(5)}, "/Total changes values"},
		{jsoniter.Compatible(), &login{"hunter2"}, "/Password changes values"},
		{vmihailenco.Codec(), &bill{testkit.Cents(5)}, "/Total changes values"},
		{vmihailenco.Codec(), &login{"hunter2"}, "/Password writes text that a type's own marshaler hides"},
	} {
		if got := shadowOnce(t, stdjson.Codec(), c.candidate, c.v, false); got != c.want {
			t.Errorf("%s, %T: got %q, want %q", c.candidate.Name(), c.v, got, c.want)
		}
	}
}
