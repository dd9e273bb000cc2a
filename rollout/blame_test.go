package rollout

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/marshalyard/yard/adapter/fxamacker"
	"github.com/marshalyard/yard/adapter/jsoniter"
	stdcodec "github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/adapter/vmihailenco"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	compatcbor "github.com/marshalyard/yard/compat/cbor"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

type purchase struct {
	ID       string   `json:"id,omitempty" yard:"1,required"`
	Quantity int32    `json:"quantity" yard:"2"`
	Price    float64  `json:"price" yard:"3"`
	Tags     []string `json:"tags,omitempty" yard:"4"`
}

type annotated struct {
	ID   string             `json:"id,omitempty" yard:"1,required"`
	Note stdjson.RawMessage `json:"note,omitempty" yard:"2"`
}

// A request is a client's message, and a pointer whose type it is decoded to.
type request struct {
	contentType string
	data        []byte
	like        any
}

// oddRequests returns messages in a format that no honest client sends, or that only some codecs accept.
func oddRequests(format codec.Codec, random *rand.Rand) (good request, odd []request) {
	valid, _ := format.Marshal(&purchase{"p1", 3, 1.5, []string{"a", "b"}})
	add := func(like any, data []byte) { odd = append(odd, request{format.ContentType(), data, like}) }
	addValue := func(v any) {
		if data, err := format.Marshal(v); err == nil {
			add(new(purchase), data)
		}
	}
	addValue(struct {
		ID       string `json:"id" yard:"1"`
		Quantity uint64 `json:"quantity" yard:"2"`
	}{"p1", math.MaxUint64})
	addValue(struct {
		Quantity int `json:"quantity" yard:"2"`
	}{3})
	for _, quantity := range []any{1 << 32, -1 << 40, 1.5, 2.0, "3", nil, true, []int{3}} {
		addValue(map[string]any{"id": "p1", "quantity": quantity})
	}
	addValue(map[string]any{"ID": "p1", "unknown": []any{map[string]any{}}})
	addValue(map[string]any{"id": []byte("p1"), "price": 1})
	addValue([]any{"p1", 3, 1.5, nil})
	add(new(purchase), bytes.Replace(valid, []byte("p1"), []byte("p\xff"), 1))
	add(new(purchase), bytes.Replace(valid, []byte("tags"), []byte("\xfe\xffgs"), 1))
	add(new(purchase), append(slices.Clone(valid), valid...))
	add(new(purchase), nil)
	for _, opening := range []string{"[", "\x81", "\x91", "\x0b"} {
		add(new(purchase), []byte(strings.Repeat(opening, 20_000)))
	}
	for range 150 {
		damaged := slices.Clone(valid)
		damaged[random.IntN(len(damaged))] = byte(random.Uint32())
		add(new(purchase), damaged[:len(damaged)-random.IntN(8)/7])
	}
	if format.ContentType() == mediatype.JSON {
		add(new(purchase), []byte(`{"id":"a","id":"\ud800","quantity":1,"quantity":2}`))
		for _, note := range []string{"\"\xff\"", `"\ud800"`, `{"a":1,"a":2}`, `1e400`, `-0`, `123456789012345678901234567890`, ` [ 1.0 ] `} {
			add(new(annotated), []byte(`{"id":"a","note":`+note+`}`))
		}
	}
	return request{format.ContentType(), valid, new(purchase)}, odd
}

const refused = "refused"

// answer is what a service that echoes the request would tell its client.
func answer(s *Switch, r request) string {
	v := newLike(r.like)
	if err := s.Unmarshal("", r.contentType, r.data, v); err != nil {
		return refused
	}
	_, _, _ = s.Marshal("", v) // Whether a format can carry the value is no part of the answer, but must cause no rollback.
	return fmt.Sprintf("%#v", reflect.ValueOf(v).Elem())
}

func TestHostileAndOddRequestsCauseNoRollbackAndNoChangedAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 0))
	var good, odd []request
	for _, format := range []codec.Codec{json.Default(), cbor.Default(), msgpack.Default(), protobuf.Default()} {
		one, more := oddRequests(format, random)
		good, odd = append(good, one), append(odd, more...)
	}
	all := []codec.Codec{
		stdcodec.Codec(), json.Default(), cbor.Default(), msgpack.Default(), protobuf.Default(),
		fxamacker.Codec(), compatcbor.Codec(), vmihailenco.Codec(), jsoniter.Compatible(),
	}
	options := Options{Logger: slog.New(slog.DiscardHandler), Now: func() time.Time { return time.Unix(0, 0) }}

	for _, pair := range [][2]string{
		{"encoding/json", "yard/cbor"}, {"encoding/json", "yard/msgpack"}, {"encoding/json", "yard/protobuf"}, {"encoding/json", "yard/json"},
		{"yard/json", "encoding/json"}, {"yard/json", "jsoniter/compatible"}, {"yard/cbor", "fxamacker/cbor"}, {"yard/msgpack", "vmihailenco/msgpack"},
		{"yard/json", "fxamacker/cbor"}, {"yard/json", "yard/compat-cbor"}, {"yard/json", "vmihailenco/msgpack"}, {"yard/protobuf", "yard/json"},
	} {
		for _, shadow := range []float64{0, 100} {
			policy := Policy{Stable: pair[0], Candidate: pair[1], ShadowPercent: shadow, CanaryPercent: 100, CleanComparisons: new(3), MinCalls: 3, MaxErrorPercent: new(0.0)}
			before, errBefore := New(Policy{Stable: pair[0]}, all, options)
			during, errDuring := New(policy, all, options)
			if err := errors.Join(errBefore, errDuring); err != nil {
				t.Fatal(err)
			}
			for _, r := range slices.Concat(good, good, good, good, odd) {
				if _, isRaw := r.like.(*annotated); isRaw && pair[0] == "yard/msgpack" {
					continue // These two really disagree on every RawMessage: the library writes it as bytes.
				}
				want, got := answer(before, r), answer(during, r)
				// Only the shadow can see that two libraries both accept a message, and read it differently.
				mayDiffer := shadow == 0 && during.trial.sameFormat && during.trial.candidate.wrapsNumbers && got != refused && want != refused
				if got != want && !mayDiffer {
					t.Errorf("%v, shadow %v, %s %.60q: got %s, want %s", pair, shadow, r.contentType, r.data, got, want)
				}
				if status := during.Status(); status.State == RolledBack {
					t.Errorf("%v, shadow %v, %s %.60q: %+v", pair, shadow, r.contentType, r.data, status.Rollbacks)
					break
				}
			}
		}
	}
}

func TestANumberThatDoesNotFitIsNotServedByACodecThatWrapsIt(t *testing.T) {
	tooLarge := []byte("\x82\xa2id\xa2p1\xa8quantity\xcf\xff\xff\xff\xff\xff\xff\xff\xff")
	for _, codecs := range [][]codec.Codec{
		{stdcodec.Codec(), msgpack.Default(), vmihailenco.Codec()},
		{vmihailenco.Codec(), msgpack.Default()},
	} {
		s := between(t, Policy{CanaryPercent: 100, MinCalls: 3}, codec.Limits{}, codecs...)
		for range 10 {
			var got purchase
			if err := s.Unmarshal("", mediatype.MsgPack, tooLarge, &got); !errors.Is(err, codec.ErrRange) || got.ID != "" {
				t.Fatalf("got %+v, %v", got, err)
			}
		}
		if seen := s.Status().Codecs[1].Decode; seen.BadInput != 10 || seen.Errors != 0 {
			t.Errorf("got %+v", seen)
		}
	}
}

func TestALenientStandInDoesNotServeWhatTheBenchedCodecRefuses(t *testing.T) {
	s := between(t, Policy{CanaryPercent: 100, MinCalls: 1}, codec.Limits{}, stdcodec.Codec(), msgpack.Default(), vmihailenco.Codec())
	if s.ReportFailure("", mediatype.MsgPack); s.Status().State != RolledBack {
		t.Fatal("no rollback")
	}
	var got purchase
	tooLarge := []byte("\x82\xa2id\xa2p1\xa8quantity\xcf\xff\xff\xff\xff\xff\xff\xff\xff")
	if err := s.Unmarshal("", mediatype.MsgPack, tooLarge, &got); !errors.Is(err, codec.ErrRange) || got.ID != "" {
		t.Errorf("got %+v, %v", got, err)
	}
	data, contentType, _ := s.AppendOneOf(nil, "", &purchase{ID: "p1", Quantity: 3}, []string{mediatype.MsgPack})
	if err := s.Unmarshal("", contentType, data, &got); err != nil || got.Quantity != 3 || s.Status().Codecs[2].Decode.Calls != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestWhatOnlyABinaryFormatPutsInAnInterfaceCausesNoRollback(t *testing.T) {
	const unknownTag, integerKey, bignum = "\xd8\x63\x01", "\xa1\x01\x01", "\xc2\x49\x01\x00\x00\x00\x00\x00\x00\x00\x01"
	for _, candidate := range []codec.Codec{json.Default(), msgpack.Default()} {
		for _, shadow := range []float64{0, 100} {
			s := between(t, Policy{ShadowPercent: shadow, CleanComparisons: new(1), CanaryPercent: 100, MinCalls: 1}, codec.Limits{}, cbor.Default(), candidate)
			for _, payload := range []string{"\xf5", unknownTag, integerKey, bignum} {
				got := answer(s, request{mediatype.CBOR, []byte("\xa1\x67Payload" + payload), new(envelope)})
				if status := s.Status(); got == refused || status.State != Canary {
					t.Fatalf("%s, shadow %v, %x: got %s and %+v", candidate.Name(), shadow, payload, got, status.Rollbacks)
				}
			}
			if _, contentType, _ := s.Marshal("", &envelope{true}); contentType != candidate.ContentType() {
				t.Errorf("%s, shadow %v: the envelope has left the canary", candidate.Name(), shadow)
			}
			isDisputed := func(status TypeStatus) bool { return status.Encode.State == Disputed }
			if types := s.Status().Types; shadow > 0 && !slices.ContainsFunc(types, isDisputed) {
				t.Errorf("%s: got %+v", candidate.Name(), types)
			}
		}
	}
}

func TestAComparedValueThatTheStableCodecRefusesIsNotRepairedByTheCandidate(t *testing.T) {
	policy := Policy{ShadowPercent: 100, CleanComparisons: new(1), CanaryPercent: 100}
	s := between(t, policy, codec.Limits{}, cbor.Default(), stdcodec.Codec())
	if got := formatsOf(t, s, "valid", 2); got != "cj" {
		t.Fatalf("got %s", got)
	}
	if data, _, err := s.Marshal("", "\xff"); err == nil {
		t.Errorf("got %q", data)
	}
}

func TestASilentDifferenceOnAnOddMessageKeepsTheTypeWithTheStableCodec(t *testing.T) {
	s := newStage(t, mediatype.JSON, Policy{ShadowPercent: 100, CleanComparisons: new(1), CanaryPercent: 100, MinCalls: 1})
	s.candidate.Codec = caseSensitive{stdcodec.Codec()}
	for _, text := range []string{`{"N":1}`, `{"N":1}`, `{"n":1}`, `{"N":1}`} {
		var got common
		if err := s.Unmarshal("", mediatype.JSON, []byte(text), &got); err != nil || got.N != 1 {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	if status := s.Status(); status.State != Canary || status.Types[0].Decode.State != Disputed || s.seen().Decode.Calls != 1 {
		t.Errorf("got %+v", status)
	}
}

// caseSensitive passes over the key "n".
type caseSensitive struct{ codec.Codec }

func (c caseSensitive) Unmarshal(data []byte, v any) error {
	return c.Codec.Unmarshal(bytes.ReplaceAll(data, []byte(`"n"`), []byte(`"unknown"`)), v)
}

func TestABrokenDecoderIsBlamedHoweverTheMessageIsSpelled(t *testing.T) {
	for _, policy := range []Policy{{CanaryPercent: 100, MinCalls: 3}, {ShadowPercent: 100, MinCalls: 3}} {
		s := newStage(t, mediatype.JSON, policy)
		breakCodec(s.candidate, "errs")
		for range 3 {
			if err := s.Unmarshal("", mediatype.JSON, []byte(` { "n": 1, "more": [] } `), new(common)); err != nil {
				t.Fatal(err)
			}
		}
		if len(s.rollbacks) != 1 {
			t.Errorf("%+v: no rollback", policy)
		}
	}
}

// A dropsID codec leaves out a purchase's required field.
type dropsID struct{ codec.Codec }

func (dropsID) Name() string { return "drops the ID" }

func (d dropsID) Marshal(v any) ([]byte, error) {
	return d.Codec.Marshal(map[string]int32{"quantity": v.(*purchase).Quantity})
}

func TestACandidateThatDropsARequiredFieldIsBlamedUnlessTheFieldIsEmpty(t *testing.T) {
	for _, stable := range []codec.Codec{json.Default(), cbor.Default()} {
		for id, want := range map[string]State{"p1": RolledBack, "": Shadowing} {
			s := between(t, Policy{ShadowPercent: 100, MinCalls: 3}, codec.Limits{}, stable, dropsID{cbor.Default()})
			formatsOf(t, s, &purchase{ID: id, Quantity: 3}, 3)
			if got := s.Status().State; got != want {
				t.Errorf("%s, ID %q: got %s", stable.Name(), id, got)
			}
		}
	}
}

func TestACanarysOwnDialectIsNotTakenForAMissingField(t *testing.T) {
	type renamed struct {
		ID int `json:"id" cbor:"i" yard:",required"`
	}
	p := Policy{Stable: "encoding/json", Candidate: "yard/compat-cbor", CanaryPercent: 100, MinCalls: 1}
	s, err := New(p, []codec.Codec{stdcodec.Codec(), cbor.Default(), compatcbor.Codec()}, Options{Logger: quiet.Logger, Now: func() time.Time { return time.Unix(0, 0) }})
	if err != nil {
		t.Fatal(err)
	}
	data, contentType, _ := s.Marshal("", renamed{7})
	for _, state := range []State{Canary, RolledBack} {
		var got renamed
		if err := s.Unmarshal("", contentType, data, &got); err != nil || got.ID != 7 || s.Status().State != state {
			t.Errorf("%s: got %+v, %v", state, got, err)
		}
		s.ReportFailure("", contentType)
	}
}
