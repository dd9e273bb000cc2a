package edgecases

import (
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"

	"github.com/marshalyard/yard/internal/wire/binwire"
)

func showInt(m Message) string  { return fmt.Sprint(m.Int) }
func showUint(m Message) string { return fmt.Sprint(m.Uint) }

func showAny(m Message) string {
	if x, ok := m.Any.(float64); ok {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return fmt.Sprint(m.Any)
}

func integerCases() []Case {
	const odd, pastUint64 = 1<<53 + 1, "30000000000000000000"
	rounds := changes{fmt.Sprint(int64(odd - 1)): Rounded}
	return []Case{{
		Name: "2^53+1", Sent: "9007199254740993 in an int64",
		typed: roundTrip(Message{Int: odd}, showInt, rounds), document: carrying(fmt.Sprint(int64(odd)), rounds),
	}, {
		Name: "in-any", Sent: "9007199254740993 in an any",
		typed: usesAny(roundTrip(Message{Any: int64(odd)}, showAny, rounds)),
	}, {
		Name: "2^64-1", Sent: "18446744073709551615 in a uint64",
		typed:    roundTrip(Message{Uint: math.MaxUint64}, showUint, nil),
		document: carrying(fmt.Sprint(uint64(math.MaxUint64)), changes{"18446744073709552000": Rounded}),
	}, {
		Name: "over-int8", Sent: "300, into an int8",
		typed: func(s subject) Cell {
			if kind := field(s.own(Message{}), "Int8").Kind(); kind != reflect.Int8 {
				return notApplicable(fmt.Sprintf("the generated field is an %v, which holds 300", kind))
			}
			return reading(one("Int8", integer(300)), func(m Message) string { return fmt.Sprint(m.Int8) }, changes{"44": Wrapped})(s)
		},
	}, {
		Name: "over-int32", Sent: "4294967340, into an int32",
		typed: reading(one("Int32", integer(1<<32+44)), func(m Message) string { return fmt.Sprint(m.Int32) }, changes{"44": Wrapped}),
	}, {
		Name: "over-uint64", Sent: pastUint64 + ", into a uint64: a bignum in CBOR, a float in MessagePack, a varint of 65 bits in Protobuf",
		typed: reading(one("Uint", bigInteger(pastUint64)), showUint, changes{"11553255926290448384": Wrapped}),
	}}
}

// bigInteger returns the value with the given digits, which must be too large for a uint64.
func bigInteger(digits string) value {
	n, _ := new(big.Int).SetString(digits, 10)
	x, _ := n.Float64()
	var varint []byte
	for rest := new(big.Int).Set(n); rest.Sign() > 0; rest.Rsh(rest, 7) {
		varint = append(varint, byte(rest.Bits()[0])|0x80)
	}
	varint[len(varint)-1] &^= 0x80
	const bignumTag = 2
	return value{what: "integer past 64 bits", spelled: map[format][]byte{
		jsonText: []byte(digits),
		cbor:     binwire.CBOR.AppendBytes(binwire.CBOR.AppendHead(nil, binwire.Tag, bignumTag), n.Bytes()),
		msgpack:  binwire.MsgPack.AppendFloat64(nil, x),
		protobuf: varint,
	}}
}

func floatCases() []Case {
	const long = "0.12345678901234566"
	trip := func(x float64, known changes) func(subject) Cell {
		return roundTrip(Message{Float: x}, func(m Message) string { return fmt.Sprint(m.Float) }, known)
	}
	return []Case{{
		Name: "nan", Sent: "NaN; for a document, that word",
		typed: trip(math.NaN(), nil), document: validating(document("NaN")),
	}, {
		Name: "+inf", Sent: "positive infinity; for a document, Inf",
		typed: trip(math.Inf(1), nil), document: validating(document("Inf")),
	}, {
		Name: "-inf", Sent: "negative infinity; for a document, -Inf",
		typed: trip(math.Inf(-1), nil), document: validating(document("-Inf")),
	}, {
		Name: "minus-zero", Sent: "-0",
		typed: trip(math.Copysign(0, -1), changes{"0": Zero}), document: carrying("-0", changes{"0": Zero}),
	}, {
		Name: "17-digits", Sent: long,
		typed: trip(0.12345678901234566, changes{"0.123457": Rounded}), document: carrying(long, nil),
	}, {
		Name: "tiny", Sent: "5e-324, the smallest float64",
		typed: trip(math.SmallestNonzeroFloat64, changes{"0": Zero}), document: carrying("5e-324", changes{"0": Zero}),
	}, {
		Name: "into-int", Sent: "1.5, into an int64",
		typed: reading(one("Int", float(1.5)), showInt, changes{"1": Rounded, "2": Rounded}),
	}}
}
