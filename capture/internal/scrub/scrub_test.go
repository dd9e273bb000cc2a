package scrub

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/big"
	"net/netip"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/marshalyard/yard/adapter/fxamacker"
	"github.com/marshalyard/yard/adapter/protobufgo"
	"github.com/marshalyard/yard/adapter/protojson"
	"github.com/marshalyard/yard/adapter/vmihailenco"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/testkit"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func attempt[T any](c codec.Codec, data []byte) ([]byte, error) {
	decode := func(data []byte) error { return c.Unmarshal(data, new(T)) }
	return New(mediatype.Format(c.ContentType()), reflect.TypeFor[T](), decode).Message(data)
}

// scrubbed returns a scrubbed message and its value. It must have the size of the original, and none of the secrets.
func scrubbed[T any](t *testing.T, c codec.Codec, data []byte, secrets ...string) ([]byte, *T) {
	t.Helper()
	out, err := attempt[T](c, data)
	if err != nil || len(out) != len(data) {
		t.Fatalf("%s: %.200q gave %d bytes, %v", c.Name(), data, len(out), err)
	}
	for _, secret := range secrets {
		if bytes.Contains(out, []byte(secret)) {
			t.Errorf("%s: %q is readable in %.600q", c.Name(), secret, out)
		}
	}
	v := new(T)
	check(t, c.Unmarshal(out, v))
	return out, v
}

func marshal(t *testing.T, c codec.Codec, v any) []byte {
	t.Helper()
	data, err := c.Marshal(v)
	check(t, err)
	return data
}

// census counts the values in a document, and collects the runs of letters that are too long to come back by chance.
func census(v any, words map[string]bool) (values int) {
	switch v := v.(type) {
	case string:
		for _, word := range longWords.FindAllString(v, -1) {
			words[word] = true
		}
	case []any:
		for _, element := range v {
			values += census(element, words)
		}
	case map[string]any:
		for key, element := range v {
			values += census(key, words) + census(element, words)
		}
	}
	return values + 1
}

var longWords = regexp.MustCompile(`[a-zA-Z]{9,}|\p{Han}{3,}|\p{Hiragana}{7,}`)

func TestTheCorpusKeepsItsShapeAndLosesItsWords(t *testing.T) {
	for _, name := range testkit.CorpusFiles(t) {
		documents := testkit.Documents(t, name)
		if testing.Short() && len(documents[0]) > 100_000 {
			continue
		}
		for _, document := range documents[:min(len(documents), 10)] {
			var original any
			check(t, stdjson.Unmarshal(document, &original))
			before := map[string]bool{}
			want := census(original, before)
			for _, c := range []codec.Codec{json.Default(), cbor.Default(), msgpack.Default()} {
				data := document
				if c.ContentType() != mediatype.JSON {
					data = marshal(t, c, original)
				}
				_, v := scrubbed[any](t, c, data)
				after := map[string]bool{}
				if got := census(*v, after); got != want {
					t.Errorf("%s, %s: %d values became %d", name, c.Name(), want, got)
				}
				for word := range after {
					if before[word] {
						t.Errorf("%s, %s: %q is readable", name, c.Name(), word)
					}
				}
			}
		}
	}
}

func TestEscapesAndScriptsAreKept(t *testing.T) {
	out, _ := scrubbed[string](t, json.Default(), []byte(`"Привет\n\u0416\u0436\/東京都\ud840\udc00 ü😀\ud83d\ude00\ud800 \u0041b-42\""`), "Привет", "東京都")
	want := `^"\p{Lu}\p{Cyrillic}{5}\\n(\\u0[45]..){2}\\/\p{Han}{3}\\ud8..\\ud[c-f].. \p{Latin}😀\\ud83d\\ude00\\ud800 \\u00[45].[a-z]-\d\d\\""$`
	if !regexp.MustCompile(want).Match(out) {
		t.Errorf("got %s", out)
	}
}

type account struct {
	Holder string `json:"holder" yard:"1"`
	Age    int    `json:"age" yard:"2"`
}

func TestOnlyAFieldInItsOwnStructKeepsItsName(t *testing.T) {
	type message struct {
		account
		ByName map[string]account
	}
	input := `{"HOLDER":"margaret","ByName":{"holder":{"age":1},"holder":{"age":2}},"passport":{"holder":"hamilton"}}`
	out, v := scrubbed[message](t, json.Default(), []byte(input), "margaret", `"holder"`, "passport", "hamilton")
	if len(v.Holder) != 8 || len(v.ByName) != 1 || bytes.Count(out, []byte(`"age"`)) != 2 {
		t.Errorf("got %s", out)
	}
}

func TestKeysStayDistinctWhenEveryOneIsTaken(t *testing.T) {
	dense := map[int]bool{}
	for i := range 1000 {
		dense[i] = true
	}
	if _, v := scrubbed[map[int]bool](t, json.Default(), marshal(t, json.Default(), dense)); len(*v) != 1000 {
		t.Errorf("%d keys are left", len(*v))
	}
}

func TestEveryKindOfFieldDecodesInEveryFormat(t *testing.T) {
	type message struct {
		Accounts map[string][]account `yard:"1"`
		Bytes    []byte               `yard:"2"`
		Born     time.Time            `yard:"3,rfc3339"`
		Address  netip.Addr           `yard:"4"`
		Level    slog.Level           `yard:"5"`
		Card     int64                `yard:"6" json:",string"`
		Numbers  []int                `yard:"7"`
		Any      any                  `yard:"8"`
		Wait     time.Duration        `yard:"9"`
		Names    [][]string           `yard:"10"`
		Seen     *time.Time           `yard:"11"`
		ID       [8]byte              `yard:"12"`
		Amount   stdjson.Number       `yard:"13"`
		Raw      stdjson.RawMessage   `yard:"14"`
	}
	born := time.Date(1936, 8, 17, 1, 2, 3, 0, time.UTC)
	v := message{
		Accounts: map[string][]account{"margaret": {{"hamilton", 33}}},
		Bytes:    []byte("password"), Born: born, Address: netip.MustParseAddr("203.0.113.254"), Level: slog.LevelWarn,
		Card: 9111111111111111111, Numbers: []int{97, 98, 300}, Any: map[string]any{"apollo": "guidance"}, Wait: time.Minute,
		Names: [][]string{{"eagles"}}, Seen: &born, ID: [8]byte([]byte("identity")),
		Amount: "12.50", Raw: stdjson.RawMessage(`{"mission":"landing"}`),
	}
	for _, c := range []codec.Codec{json.Default(), cbor.Default(), msgpack.Default(), protobuf.Default(), fxamacker.Codec(), vmihailenco.Codec()} {
		secrets := []string{"margaret", "hamilton", "password", "cGFzc3dv", "1936-", "203.0", "9111111111", "apollo", "guidance", "eagles", "identity", "landing"}
		_, got := scrubbed[message](t, c, marshal(t, c, &v), secrets...)
		for _, accounts := range got.Accounts {
			if accounts[0].Age != 33 || len(accounts[0].Holder) != 8 {
				t.Errorf("%s: got %+v", c.Name(), accounts)
			}
		}
		if len(got.Accounts) != 1 || !reflect.DeepEqual(got.Numbers, v.Numbers) || got.Level != v.Level || got.Wait != v.Wait {
			t.Errorf("%s: got %+v", c.Name(), got)
		}
	}
}

func TestUnknownProtobufFieldsAndStringsInPiecesAreScrubbed(t *testing.T) {
	inner := marshal(t, protobuf.Default(), account{Holder: "hamilton"})
	scrubbed[account](t, protobuf.Default(), fmt.Appendf(nil, "\x1a\x08margaret\x22%c%s\x2b\x0a\x06apollo\x2c", len(inner), inner), "margaret", "hamilton", "apollo")
	scrubbed[any](t, cbor.Default(), []byte("\xbf\x7f\x66apollo\xff\x5f\x48margaret\xff\xff"), "margaret", "apollo")
}

func TestGeneratedMessagesKeepTheirFieldsAndEnums(t *testing.T) {
	file := protodesc.ToFileDescriptorProto(descriptorpb.File_google_protobuf_descriptor_proto)
	object, err := structpb.NewStruct(map[string]any{"fields": []any{"margaret", 1.5}})
	check(t, err)
	packed, err := anypb.New(&descriptorpb.FieldDescriptorProto{JsonName: proto.String("margaret")})
	check(t, err)
	for _, c := range []codec.Codec{protobufgo.Codec(), protojson.Codec()} {
		_, got := scrubbed[descriptorpb.FileDescriptorProto](t, c, marshal(t, c, file), "FileDescriptorSet", "google")
		if proto.Size(got) != proto.Size(file) || got.MessageType[1].Field[0].GetType() != file.MessageType[1].Field[0].GetType() {
			t.Errorf("%s: %d bytes became %d", c.Name(), proto.Size(file), proto.Size(got))
		}
		scrubbed[structpb.Struct](t, c, marshal(t, c, object), "margaret", "fields")
		scrubbed[anypb.Any](t, c, marshal(t, c, packed), "margaret")
		scrubbed[durationpb.Duration](t, c, marshal(t, c, durationpb.New(123456789*time.Millisecond)), "123456")
		scrubbed[timestamppb.Timestamp](t, c, marshal(t, c, timestamppb.New(time.Unix(0, 0))), "1970")
	}
}

// validated accepts the strings that match one of several rules, as the types of a service do.
type validated string

var rules = regexp.MustCompile(`^(active|closed|cus_\w+|\w+@corp\.example|\w+\.corp\.example|\d+h\d+m|[0-9a-f]{8}-[0-9a-f]{4}|\d{11}7)$`)

func (v *validated) UnmarshalText(text []byte) error {
	if !rules.Match(text) {
		return errors.New("invalid")
	}
	*v = validated(text)
	return nil
}

func TestAValidatedStringKeepsOnlyWhatItMust(t *testing.T) {
	type message struct {
		State  validated
		Note   string
		Others []validated
		Big    *big.Int
	}
	input := `{"State":"active","Note":"active","Others":["cus_margaret","123456h30m","deadbeef-12ab","411111111117"],"Big":12}`
	_, got := scrubbed[message](t, json.Default(), []byte(input), "margaret", "123456", "deadbeef", "411111111117")
	if got.State != "active" || got.Note == "active" {
		t.Errorf("got %+v", got)
	}
	for _, input := range []string{`"margaret1@corp.example"`, `"margaret.corp.example"`} {
		if out, err := attempt[validated](json.Default(), []byte(input)); out != nil || !errors.Is(err, errRefused) {
			t.Errorf("%s gave %s, %v", input, out, err)
		}
	}
}

func TestFieldsThatMustMatchAreReplacedTogether(t *testing.T) {
	c, err := json.New(codec.Options{Validate: func(v any) error {
		if pair := v.(*[2]string); pair[0] != pair[1] {
			return errors.New("the passwords differ")
		}
		return nil
	}})
	check(t, err)
	scrubbed[[2]string](t, c, []byte(`["swordfish","swordfish"]`), "swordfish")
}

func TestAMessageThatCannotBeWalkedIsRefused(t *testing.T) {
	tooMany := "[" + strings.Repeat(`"a",`, maxStrings) + `"margaret"]`
	for _, input := range []string{`{"a":"b"`, `"a" "b"`, tooMany, strings.Repeat("[", 300) + strings.Repeat("]", 300)} {
		out, err := New(mediatype.JSON, reflect.TypeFor[any](), func([]byte) error { return nil }).Message([]byte(input))
		if out != nil || err == nil {
			t.Errorf("%.20s gave %.20s", input, out)
		}
	}
}

func TestValuesOfRandomTypesStillDecode(t *testing.T) {
	leaves := []reflect.Type{reflect.TypeFor[time.Time](), reflect.TypeFor[any](), reflect.TypeFor[testkit.ID](), reflect.TypeFor[testkit.Decimal]()}
	universe := testkit.Universe{Leaves: leaves, Options: []string{"", "omitempty"}}
	for _, c := range []codec.Codec{json.Default(), cbor.Default(), msgpack.Default(), protobuf.Default()} {
		const cases = 300
		scrubbed := 0
		for seed := range uint64(cases) {
			source := testkit.NewSource(seed)
			goType := source.Struct(universe, 3)
			decode := func(data []byte) error { return c.Unmarshal(data, reflect.New(goType).Interface()) }
			out, err := New(c.ContentType(), goType, decode).Message(marshal(t, c, source.Value(goType)))
			if err == nil {
				check(t, decode(out))
				scrubbed++
			}
		}
		// Replacements are random, and can run out for the keys of a map with small integers.
		if scrubbed < cases*98/100 {
			t.Errorf("%s: only %d of %d were scrubbed", c.Name(), scrubbed, cases)
		}
	}
}

func TestLettersThatUnicodeDoesNotCallLettersAreReplaced(t *testing.T) {
	// They are circled, in Braille, for private use in both lengths, and unassigned in each length.
	for _, letters := range []string{"ⓜⓐ", "⠍⠁", "\ue001\ue002", "\U000f0001", "\u0378\u0379", "\u2fe0", "\U0003f000"} {
		name := strings.Repeat(letters, 10)
		scrubbed[string](t, json.Default(), []byte(`"`+name+`"`), name)
	}
}

func TestAnEmbeddedTimeInItsBinaryFormIsReplaced(t *testing.T) {
	type timestamp struct{ time.Time }
	born := time.Date(1936, 8, 17, 1, 2, 3, 4, time.FixedZone("", -6*3600))
	c := vmihailenco.Codec()
	_, got := scrubbed[[2]timestamp](t, c, marshal(t, c, &[2]timestamp{{born}}))
	if _, offset := got[0].Zone(); got[0].Year() < 2001 || got[0].Year() > 2033 || offset != -6*3600 || !got[1].IsZero() {
		t.Errorf("got %v", got)
	}
}
