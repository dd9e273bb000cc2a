package convert

import (
	"encoding/base64"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// parseScalar reads the text of a number, a string or a map's key. It reports false if the kind cannot hold it exactly.
func parseScalar(kind protoreflect.Kind, text string) (protoreflect.Value, bool) {
	switch kind {
	case protoreflect.StringKind:
		return protoreflect.ValueOfString(text), true
	case protoreflect.BoolKind:
		return protoreflect.ValueOfBool(text == "true"), text == "true" || text == "false"
	case protoreflect.FloatKind:
		f, ok := binwire.AsFloat(text, 32)
		return protoreflect.ValueOfFloat32(float32(f)), ok
	case protoreflect.DoubleKind:
		f, ok := binwire.AsFloat(text, 64)
		return protoreflect.ValueOfFloat64(f), ok
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		n, err := strconv.ParseUint(plainInteger(text), 10, 32)
		return protoreflect.ValueOfUint32(uint32(n)), err == nil
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		n, err := strconv.ParseUint(plainInteger(text), 10, 64)
		return protoreflect.ValueOfUint64(n), err == nil
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		n, err := strconv.ParseInt(plainInteger(text), 10, 64)
		return protoreflect.ValueOfInt64(n), err == nil
	case protoreflect.EnumKind:
		n, err := strconv.ParseInt(plainInteger(text), 10, 32)
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(n)), err == nil
	default:
		n, err := strconv.ParseInt(plainInteger(text), 10, 32)
		return protoreflect.ValueOfInt32(int32(n)), err == nil
	}
}

// maxIntegerDigits is the length of the longest integer that is converted: a Duration's nanoseconds.
const maxIntegerDigits = 21

// plainInteger rewrites a whole number, such as 1.5e+3, with neither a point nor an exponent.
// It returns "" for any other text, and for a number of more than maxIntegerDigits digits.
func plainInteger(text string) string {
	sign, unsigned := cutSign(text)
	mantissa, exponent, scientific := strings.Cut(strings.ToLower(unsigned), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	_, exponentDigits := cutSign(exponent)
	if whole == "" || !isDigits(whole+fraction+exponentDigits) || scientific && exponentDigits == "" {
		return ""
	}
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return "0"
	}
	// With no exponent this gives 0, and for one out of range it gives the nearest, which is refused below.
	power, _ := strconv.ParseInt(exponent, 10, 48)
	length := int64(len(digits)-len(fraction)) + power
	digits = strings.TrimRight(digits, "0")
	if length < int64(len(digits)) || length > maxIntegerDigits {
		return ""
	}
	return sign + digits + strings.Repeat("0", int(length)-len(digits))
}

// cutSign takes a plus or a minus from the start of text. It returns "-" for a minus, and otherwise "".
func cutSign(text string) (sign, rest string) {
	if rest, ok := strings.CutPrefix(text, "-"); ok {
		return "-", rest
	}
	return "", strings.TrimPrefix(text, "+")
}

func isDigits(text string) bool { return strings.TrimLeft(text, "0123456789") == "" }

// parseBase64 reads either alphabet, with or without padding.
func parseBase64(text string) ([]byte, error) {
	encoding := base64.StdEncoding
	if strings.ContainsAny(text, "-_") {
		encoding = base64.URLEncoding
	}
	if !strings.Contains(text, "=") {
		encoding = encoding.WithPadding(base64.NoPadding)
	}
	return encoding.DecodeString(text)
}

// maxDurationSeconds is the limit that duration.proto sets, which is 10,000 years.
const maxDurationSeconds = 315_576_000_000

// parseDuration reads a number of nanoseconds, or text with units.
func parseDuration(v dom.Value) (seconds int64, nanos int32, ok bool) {
	var total *big.Int
	if text, err := v.Text(); err == nil {
		total, ok = sumUnits(text)
	} else if numeral, err := v.Numeral(); err == nil {
		total, ok = new(big.Int).SetString(plainInteger(string(numeral)), 10)
	}
	if !ok {
		return 0, 0, false
	}
	whole, rest := new(big.Int).QuoRem(total, big.NewInt(1e9), new(big.Int))
	return whole.Int64(), int32(rest.Int64()), whole.CmpAbs(big.NewInt(maxDurationSeconds)) <= 0
}

// maxDurationText bounds the text of a duration, since exact arithmetic on it takes more than linear time.
const maxDurationText = 200

var amountAndUnit = regexp.MustCompile(`^([\d.]+)([^\d.]+)`)

// sumUnits returns the nanoseconds in text such as "1.5s" or "-2h45m". It has the syntax of
// time.ParseDuration, which ends at 292 years, and drops a fraction of a nanosecond.
func sumUnits(text string) (*big.Int, bool) {
	sign, rest := cutSign(text)
	if rest == "" || len(rest) > maxDurationText {
		return nil, false
	}
	if rest == "0" {
		return new(big.Int), true
	}
	total := new(big.Rat)
	for rest != "" {
		term := amountAndUnit.FindStringSubmatch(rest)
		if term == nil {
			return nil, false
		}
		amount, ok := new(big.Rat).SetString(term[1])
		unit, err := time.ParseDuration(sign + "1" + term[2])
		if !ok || err != nil {
			return nil, false
		}
		total.Add(total, amount.Mul(amount, big.NewRat(int64(unit), 1)))
		rest = rest[len(term[0]):]
	}
	return total.Num(), total.IsInt()
}
