package rollout

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/marshalyard/yard/adapter/fxamacker"
	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

// A forgetful codec loses the values of one type, when it writes or when it reads.
type forgetful struct {
	codec.Codec
	lost      reflect.Type
	whenReads bool
}

func (f forgetful) Name() string                  { return "forgetful" }
func (f forgetful) Marshal(v any) ([]byte, error) { return f.Append(nil, v) }

func (f forgetful) Append(dst []byte, v any) ([]byte, error) {
	if e, ok := v.(*envelope); ok && reflect.TypeOf(e.Payload) == reflect.PointerTo(f.lost) {
		v = &envelope{newLike(e.Payload)}
	}
	if !f.whenReads && reflect.TypeOf(v) == reflect.PointerTo(f.lost) {
		v = newLike(v)
	}
	return f.Codec.Append(dst, v)
}

func (f forgetful) Unmarshal(data []byte, v any) error {
	if f.whenReads && reflect.TypeOf(v) == reflect.PointerTo(f.lost) {
		return nil
	}
	return f.Codec.Unmarshal(data, v)
}

type (
	envelope struct{ Payload any }
	common   struct{ N int }
	scarce   struct{ N int }
)

// fiftyTypes returns struct types with one integer each, and a function that draws one.
// The first is drawn once in 2 times, and the last once in 5,000.
func fiftyTypes(random *rand.Rand) (types []reflect.Type, draw func() reflect.Type) {
	var chances []float64
	for i := range 50 {
		types = append(types, reflect.StructOf([]reflect.StructField{{Name: fmt.Sprint("N", i), Type: reflect.TypeFor[int]()}}))
		chances = append(chances, math.Pow(250, float64(49-i)/48)/5000)
	}
	return types, func() reflect.Type {
		left := random.Float64()
		for i := len(types) - 1; i > 0; i-- {
			if left -= chances[i]; left < 0 {
				return types[i]
			}
		}
		return types[0]
	}
}

func TestOneLossyTypeAmongFiftyNeverReachesACaller(t *testing.T) {
	for _, canary := range []float64{1, 50, 100} {
		for _, candidate := range []forgetful{{Codec: cbor.Default()}, {Codec: json.Default()}, {Codec: json.Default(), whenReads: true}} {
			// The second policy forgives the mismatches, so that the canary goes on beside the lossy type.
			for _, tolerance := range []float64{0, 50} {
				types, draw := fiftyTypes(rand.New(rand.NewPCG(1, uint64(canary))))
				candidate.lost = types[49]
				policy := Policy{ShadowPercent: 1, CanaryPercent: canary, MaxMismatchPercent: tolerance}
				s := between(t, policy, codec.Limits{}, json.Default(), candidate)
				for i, lossyCalls := 0, 0; lossyCalls < 3; i++ {
					want := reflect.New(draw())
					if i < 1000 { // The frequent type opens the canary first.
						want = reflect.New(types[0])
					}
					want.Elem().Field(0).SetInt(7)
					if want.Elem().Type() == candidate.lost {
						lossyCalls++
					}
					got := newLike(want.Interface())
					data, contentType, err := s.Marshal(strconv.Itoa(i), want.Interface())
					if err = errors.Join(err, s.Unmarshal(strconv.Itoa(i), contentType, data, got)); err != nil || !reflect.DeepEqual(got, want.Interface()) {
						t.Fatalf("%+v, call %d: got %+v, %v", policy, i, got, err)
					}
				}
				status := s.Status()
				wantState := map[float64]State{0: RolledBack, 50: Canary}[tolerance]
				if status.State != wantState || status.Codecs[1].Encode.Calls == 0 {
					t.Errorf("%+v: %s after %d calls", policy, status.State, status.Codecs[1].Encode.Calls)
				}
				if tolerance == 0 && !slices.Equal(status.Rollbacks[0].Types, []string{"struct { N49 int }"}) {
					t.Errorf("got %+v", status.Rollbacks)
				}
			}
		}
	}
}

// formatsOf encodes v several times, and returns the first letter of each answer's format.
func formatsOf(t *testing.T, s *Switch, v any, times int) (letters string) {
	t.Helper()
	for range times {
		_, contentType, err := s.Marshal("", v)
		if err != nil {
			t.Fatal(err)
		}
		letters += contentType[len("application/"):][:1]
	}
	return letters
}

var fiveClean = Policy{ShadowPercent: 1e-6, CleanComparisons: new(5), CanaryPercent: 100}

func TestARareTypeGraduatesOnItsOwnFirstCalls(t *testing.T) {
	s := between(t, fiveClean, codec.Limits{}, stdjson.Codec(), cbor.Default())
	if got := formatsOf(t, s, &common{1}, 7) + " " + formatsOf(t, s, scarce{1}, 3); got != "jjjjjcc jjj" {
		t.Errorf("got %s", got)
	}
	want := []TypeStatus{
		{Name: "rollout.common", Encode: TypeProgress{State: Approved, CleanComparisons: 5}},
		{Name: "rollout.scarce", Encode: TypeProgress{State: Pending, CleanComparisons: 3}},
	}
	if got := s.Status().Types; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
	if got := formatsOf(t, s, &scarce{1}, 3); got != "jjc" {
		t.Errorf("behind a pointer: %s", got)
	}

	stricter := s.Status().Policy
	stricter.CleanComparisons = new(7)
	if err := s.Apply(stricter); err != nil || formatsOf(t, s, &common{1}, 3) != "jjc" {
		t.Errorf("under a stricter policy: %+v, %v", s.Status().Types, err)
	}
}

func TestAnEnvelopeDoesNotVouchForWhatItCarries(t *testing.T) {
	policy := fiveClean
	policy.MaxMismatchPercent = 50
	s := between(t, policy, codec.Limits{}, stdjson.Codec(), forgetful{Codec: cbor.Default(), lost: reflect.TypeFor[scarce]()})
	if got := formatsOf(t, s, &envelope{&common{1}}, 7) + " " + formatsOf(t, s, &envelope{&scarce{1}}, 7); got != "jjjjjcc jjjjjjj" {
		t.Errorf("got %s", got)
	}
}

func TestHeldTypesAreFoundWhereACodecWouldComeToThem(t *testing.T) {
	type embedded struct{ Shown any }
	type outer struct {
		*embedded
		Skipped any `json:"-"`
		private any
		Lists   map[int][1]fmt.Stringer
	}
	v := &outer{&embedded{map[string]any{"a": []any{1.5, &common{}, common{}}}}, scarce{}, scarce{}, map[int][1]fmt.Stringer{1: {decoding}, 2: {}}}
	if got := heldTypes(v); !slices.Equal(got, []reflect.Type{reflect.TypeFor[common](), reflect.TypeFor[operation]()}) {
		t.Errorf("got %v", got)
	}
	cycle := []any{nil, nil}
	cycle[0], cycle[1] = cycle, cycle
	if got := heldTypes(cycle); got != nil {
		t.Errorf("got %v", got)
	}
}

func TestACanaryCallThatIsFoundLossyIsServedByTheStableCodec(t *testing.T) {
	policy := Policy{ShadowPercent: 100, CleanComparisons: new(5), CanaryPercent: 100, MinCalls: 5}
	for _, format := range []string{mediatype.JSON, mediatype.CBOR} {
		s := newStage(t, format, policy)
		for i := range 20 {
			s.write(i)
		}
		s.candidate.encodes = func(any) (any, error) { return struct{}{}, nil }
		if s.write(0) != mediatype.JSON || s.seen().Encode.Calls != 15 || len(s.rollbacks) != 1 {
			t.Errorf("%s: %+v", format, s.Status())
		}
	}

	s := newStage(t, mediatype.JSON, policy)
	for i := range 20 {
		s.read(i)
	}
	s.candidate.decoded = func(v any) error { reflect.ValueOf(v).Elem().SetZero(); return nil }
	if s.read(0); s.seen().Decode.Calls != 15 || len(s.rollbacks) != 1 {
		t.Errorf("got %+v", s.Status())
	}
}

func TestAReaderOfOnlyTheCandidatesFormatGetsNoChangedValue(t *testing.T) {
	lossy := forgetful{Codec: cbor.Default(), lost: reflect.TypeFor[scarce]()}
	want, _ := cbor.Marshal(&scarce{1})
	for _, cborCodecs := range [][]codec.Codec{{lossy}, {lossy, cbor.Default()}, {cbor.Default(), lossy}} {
		policy := fiveClean
		policy.Stable, policy.Candidate, policy.MaxMismatchPercent = "encoding/json", "forgetful", 100
		s, err := New(policy, append(cborCodecs, stdjson.Codec()), quiet)
		if err != nil {
			t.Fatal(err)
		}
		for range 20 {
			if _, _, err := s.AppendOneOf(nil, "", &common{1}, []string{mediatype.CBOR}); err != nil {
				t.Fatal(err)
			}
			data, _, err := s.AppendOneOf(nil, "", &scarce{1}, []string{mediatype.CBOR})
			if len(cborCodecs) == 1 && !errors.Is(err, ErrContentType) || len(cborCodecs) == 2 && !slices.Equal(data, want) {
				t.Fatalf("%d codecs: got %x, %v", len(cborCodecs), data, err)
			}
		}
		if types := s.Status().Types; types[0].Encode.State != Approved || types[1].Encode.State != Lossy {
			t.Errorf("got %+v", types)
		}
	}
}

// fxamacker/cbor knows an abbreviated's field only as "c". yard/cbor writes it as "count", and reads both names.
type abbreviated struct {
	Count int `json:"count" cbor:"c"`
}

// besideJSON returns a switch in a canary, whose stable codec is JSON and whose other two share a format.
func besideJSON(t *testing.T, incumbent, candidate codec.Codec) *Switch {
	t.Helper()
	policy := fiveClean
	policy.Stable, policy.Candidate = "encoding/json", candidate.Name()
	s, err := New(policy, []codec.Codec{stdjson.Codec(), incumbent, candidate}, quiet)
	if err != nil {
		t.Fatal(err)
	}
	if got := formatsOf(t, s, common{1}, 7); got != "jjjjjcc" {
		t.Fatalf("got %s", got)
	}
	return s
}

func TestTheCandidateDoesNotWriteWhatItsFormatsIncumbentMisreads(t *testing.T) {
	s := besideJSON(t, fxamacker.Codec(), cbor.Default())
	for range 10 {
		if data, _, err := s.AppendOneOf(nil, "", abbreviated{7}, []string{mediatype.CBOR}); err != nil || string(data) != "\xa1\x61c\x07" {
			t.Fatalf("got %q, %v", data, err)
		}
	}
	if status := s.Status(); status.State != Canary || status.Types[1].Encode.State != Disputed {
		t.Errorf("got %s and %+v", status.State, status.Types)
	}
}

func TestTheCandidateReadsATypeAloneOnlyOnceItsFormatsIncumbentAgrees(t *testing.T) {
	thirdParty := struct{ codec.Codec }{cbor.Default()} // The switch does not know that it is strict.
	s := besideJSON(t, thirdParty, fxamacker.Codec())
	for range 10 {
		var got abbreviated
		if err := s.Unmarshal("", mediatype.CBOR, []byte("\xa1\x65count\x07"), &got); err != nil || got.Count != 7 {
			t.Fatalf("got %+v, %v", got, err)
		}
		if err := s.Unmarshal("", mediatype.CBOR, []byte("\xa1\x61N\x07"), new(common)); err != nil {
			t.Fatal(err)
		}
	}
	if types := s.Status().Types; types[0].Decode.State != Approved || types[1].Decode.State != Disputed {
		t.Errorf("got %+v", types)
	}
}

func TestATypeThatCannotBeApprovedStopsCostingEveryCall(t *testing.T) {
	s := between(t, fiveClean, codec.Limits{}, stdjson.Codec(), cbor.Default())
	formatsOf(t, s, "\xff", 500)
	if skipped := s.Status().Codecs[1].Shadow.Skipped; skipped != 5*triesForEachNeeded {
		t.Errorf("%d comparisons", skipped)
	}
}

func TestTypesOfOneNameAreToldApart(t *testing.T) {
	s := between(t, fiveClean, codec.Limits{}, stdjson.Codec(), cbor.Default())
	formatsOf(t, s, common{}, 1)
	type common struct{}
	formatsOf(t, s, common{}, 1)
	if types := s.Status().Types; len(types) != 2 || types[1].Name != "rollout.common#2" {
		t.Errorf("got %+v", types)
	}
}
