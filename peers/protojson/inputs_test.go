package protojson

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/marshalyard/yard/peers/messages"
)

// A generator makes random messages in which most well-known types have values that JSON can hold.
type generator struct{ messages.Generator }

func newGenerator(seed uint64) *generator {
	return &generator{messages.Generator{Rand: rand.New(rand.NewPCG(seed, 0)), Unknown: true, Invalid: true}}
}

func (g *generator) message(like proto.Message) proto.Message {
	m := g.Message(like)
	if g.Rand.IntN(8) == 0 {
		return m
	}
	// With no types to resolve, the walk stays out of each Any.
	walk := protorange.Options{Stable: true, Resolver: new(protoregistry.Types)}
	_ = walk.Range(m.ProtoReflect(), func(path protopath.Values) error { // This function returns no error.
		if inner, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			g.mend(inner.Interface())
		}
		return nil
	}, nil)
	return m
}

// mend gives a well-known type a value that JSON can hold.
func (g *generator) mend(m proto.Message) {
	nanos := []int32{0, 1e6 * g.Rand.Int32N(1e3), 1e3 * g.Rand.Int32N(1e6), g.Rand.Int32N(1e9)}[g.Rand.IntN(4)]
	switch m := m.(type) {
	case *timestamppb.Timestamp:
		m.Seconds, m.Nanos = g.Rand.Int64N(315_537_897_600)-62_135_596_800, nanos
	case *durationpb.Duration:
		m.Seconds, m.Nanos = g.Rand.Int64N(315_576_000_001)>>g.Rand.IntN(50), nanos
		if g.Rand.IntN(2) == 0 {
			m.Seconds, m.Nanos = -m.Seconds, -m.Nanos
		}
	case *fieldmaskpb.FieldMask:
		m.Paths = []string{"a", "user.display_name", "_x.y_z9"}[:g.Rand.IntN(4)]
	case *structpb.Value:
		if x := m.GetNumberValue(); m.GetKind() == nil || math.IsNaN(x) || math.IsInf(x, 0) {
			m.Kind = &structpb.Value_NullValue{}
		}
	case *anypb.Any:
		m.Reset()
		if g.Rand.IntN(3) > 0 {
			like := types[g.Rand.IntN(len(types))]
			inner := messages.New(like)
			if like.ProtoReflect().Descriptor().Fields().Len() < 10 {
				inner = g.message(like)
			}
			proto.Merge(m, g.pack(inner))
		}
	}
}

// pack returns m in an Any. If m cannot be marshalled, the Any holds as much as was written.
func (g *generator) pack(m proto.Message) *anypb.Any {
	value, _ := proto.MarshalOptions{AllowPartial: true, Deterministic: true}.Marshal(m)
	return &anypb.Any{TypeUrl: "type.googleapis.com/" + string(proto.MessageName(m)), Value: value}
}

// awkwardValues lie at the edges of what some type takes. A ␣ stands for a space.
var awkwardValues = func() []string {
	values := strings.Fields(`
	null true false "true" "false" "null" "" "␣" {} [] [null] [[]] {"a":null} {"a":1,"a":2} {"a":1,"\u0061":2} {"1":"?","1":"LOW"} {"1":"LOW","1":"?"}
	0 -0 1 -1 1.0 1.5 -0.0 1e2 1E+2 100e-2 101e-2 0.1e1 0.10e2 0e99999999999 1e99999999999 1e-99999999999 0.000000000000000000001e21 0.0000000000000000001e19
	1e 1e␣ 1.5e 0e+ 1e+ -0E- [1e,2] 1e1e 01 +1 1. .5 - 1e19 1e20 10000000000000000000000e-10
	2147483647 2147483648 -2147483648 -2147483649 4294967295 4294967296 9223372036854775807 9223372036854775808
	-9223372036854775808 -9223372036854775809 18446744073709551615 18446744073709551616 1.8446744073709551615e19
	3.4028235e38 3.4028236e38 1e-46 1e308 1e309 1e-400 1.00000005960464477539062500000001 16777217
	"0" "-0" "1" "-1" "+1" "01" "-" "␣1" "1␣" "1x" "1:" "/1" "1e2" "1e" "1.0" "1.5" "\u0031" "0x1" "1_0" "2147483648" "12345678a" "a2345678901234567"
	"9223372036854775808" "-9223372036854775808" "18446744073709551615" "18446744073709551616" "1e309" "\"1\""
	"NaN" "Infinity" "-Infinity" "nan" "Inf" "+Infinity" NaN
	"LOW" "SMALL" "low" "L\u004fW" "BELOW" "NULL_VALUE" "A_VALUE_WITH_A_NAME_OF_MORE_THAN_32_BYTES" "A_VALUE_WITH_A_NAME_OF_LESS_THAN_32_BYTES"
	"QQ==" "QQ" "QQ=" "Q" "QR==" "-_8" "-_8=" "+/8=" "+_8=" "QUJD\n" "QQ\n\n" "\n" "QUJDRA==QQ==" "===="
	"\ud83d\ude00" "\ud83d" "\ude00\ud83d" "\ud83dx" "\\ud83d" "\ud83d\u0041" "\u0000" "\x" "é"
	"1s" "-1.5s" "+1s" ".5s" "1.s" ".s" "-.s" "s" "-s" "+-1s" "01s" "0.000000001s" "0.0000000010s" "315576000000.999999999s" "315576000001s" "1S"
	"1970-01-01T00:00:00Z" "0001-01-01T00:00:00Z" "0000-12-31T23:59:59Z" "0000-12-31T23:59:59-01:00" "9999-12-31T23:59:59.999999999Z"
	"9999-12-31T23:59:59-00:01" "2024-02-29T01:02:03.4+05:30" "2023-02-29T00:00:00Z" "2024-01-01T1:00:00Z" "2024-01-01t00:00:00z"
	"2024-01-01T00:00:00,1234567891Z" "2024-01-01T00:00:00.1234567891Z" "2024-01-01T00:00:00.Z" "2024-01-01T00:00:60Z" "2024-01-01T00:00:00+24:00"
	"a,bC.dE" "␣a␣" "a,␣b" "a," "a_b" "A" "a..b" "1a"
	{"@type":""} {"@type":1} {"@type":"x/none"} {"value":1} {"@type":"x/mapping.Scalars","x":1} {"x":1,"\u0040type":"mapping.Scalars"}
	{"@type":"x/mapping.Scalars","@type":"x/mapping.Scalars"} {"@type":"x/mapping.Scalars","value":{}} {"@type":"x/kinds.proto2.Required"}
	{"@type":"x/mapping.Known","scalars":{"@type":"x/mapping.Scalars"}} {"@type":"x/google.protobuf.Empty"} {"@type":"x/google.protobuf.Empty","value":{}}
	{"@type":"x/google.protobuf.Empty","value":null} {"@type":"x/google.protobuf.Duration"} {"value":"1s","@type":"x/google.protobuf.Duration","b":1}
	{"@type":"x/google.protobuf.Value","value":null} {"@type":"x/google.protobuf.Value","value":1,"value":2}
	{"[kinds.proto2.note]":"a"} {"[kinds.proto2.note]":"a","[kinds.proto2.note]":null} {"[none]":1} {"[]":1} {"[":1} {"part":{}} {"Part":{}}
	{"chosenNull":null,"chosenLevel":1} {"chosenLevel":null,"chosenBytes":""} {"chosenLevel":"?","chosenBytes":""} {"one_bool":null,"oneBool":true}
	`)
	for i := range values {
		values[i] = strings.ReplaceAll(values[i], "␣", " ")
	}
	return append(values, "", "\"\xff\"", "\ufeff{}")
}()

var (
	scalars = regexp.MustCompile(`"(\\.|[^"\\])*"|[-+.\w]+`)
	members = regexp.MustCompile(`"\w+":("(\\.|[^"\\])*"|[-+.\w]+|\{[^{}]*\}),`)
)

// mutated returns a copy of data with one change, which often leaves it valid JSON.
func mutated(r *rand.Rand, data []byte) []byte {
	pick := func(pattern *regexp.Regexp) (from, to int) {
		all := pattern.FindAllIndex(data, -1)
		if len(all) == 0 {
			return 0, len(data)
		}
		match := all[r.IntN(len(all))]
		return match[0], match[1]
	}
	at := r.IntN(len(data))
	switch r.IntN(8) {
	case 0:
		return slices.Concat(data[:at], data[at+1:])
	case 1:
		const alphabet = `{}[]",:\ 0e-_.A`
		return slices.Concat(data[:at], []byte{alphabet[r.IntN(len(alphabet))]}, data[at+r.IntN(2):])
	case 2:
		from, to := pick(members)
		return slices.Concat(data[:to], data[from:])
	case 3:
		from, to := pick(members)
		return slices.Concat(data[:from], data[to:])
	default:
		from, to := pick(scalars)
		return slices.Concat(data[:from], []byte(awkwardValues[r.IntN(len(awkwardValues))]), data[to:])
	}
}
