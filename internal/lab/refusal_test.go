package lab

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/marshalyard/yard/adapter/gob"
	"github.com/marshalyard/yard/adapter/vmihailenco"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/internal/lab/randvalue"
)

// A voucher validates in methods that encoding/json never calls.
type voucher string

func (v voucher) MarshalBinary() ([]byte, error) { return []byte(v), nil }

func (v *voucher) UnmarshalBinary(data []byte) error {
	if !strings.HasPrefix(string(data), "V-") {
		return errors.New("a voucher starts with V-")
	}
	*v = voucher(data)
	return nil
}

// A rating validates when it is written as CBOR.
type rating int

func (rating) MarshalCBOR() ([]byte, error) { return nil, errors.New("no such rating") }

type basket struct {
	Vouchers map[string][]voucher
	Rating   rating
}

func TestACodecIsNotFailedForAMadeUpValueThatTheTypeRefuses(t *testing.T) {
	madeUp := []*basket{randvalue.New(reflect.TypeFor[basket](), randvalue.Varied, 1).(*basket)}
	for c, want := range map[codec.Codec]string{
		gob.Codec():         "a method of lab.voucher refuses a made-up value: a voucher starts with V-: name a file of samples",
		vmihailenco.Codec(): "a method of lab.voucher refuses",
		cbor.Default():      "a method of lab.rating refuses a made-up value: no such rating",
	} {
		if r := Check(c, madeUp, CheckOptions{MadeUp: true}); r.Status != Skipped || !strings.HasPrefix(r.Error, want) {
			t.Errorf("%s: got %+v", c.Name(), r)
		}
		if r := Check(c, madeUp, CheckOptions{}); r.Status != Failed {
			t.Errorf("%s, on real samples: got %+v", c.Name(), r)
		}
	}
}

func TestACodecsOwnFailureOnAMadeUpValueIsStillAFailure(t *testing.T) {
	broken := altered("broken", func(*reading) {})
	broken.UnmarshalFunc = func([]byte, any) error { return errors.New("out of order") }
	if r := Check(broken, []basket{{Vouchers: map[string][]voucher{"a": {"bad"}}}}, CheckOptions{MadeUp: true}); r.Status != Failed {
		t.Errorf("got %+v", r)
	}
}

func TestAProbeThatTheTypeRefusesIsNotHeldAgainstACodec(t *testing.T) {
	r := Check(vmihailenco.Codec(), []struct{ Voucher voucher }{{"V-1"}}, CheckOptions{})
	if !slices.Equal(r.Caveats, []string{"not fully probed, since the type refuses made-up values"}) {
		t.Errorf("got %q", r.Caveats)
	}
}
