package randvalue

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/marshalyard/yard/internal/typeinfo"
)

const oddText = "<a href=\"x\">&</a> \\ \t\n\x00\x7f é 中文 \u2028 😀"

var words = strings.Fields(`amber basket cedar delta ember fabric garden harbor island jasper kernel lantern meadow
	nickel orchid pepper quartz ribbon saddle timber umber velvet walnut yarrow café 東京`)

func (f *filler) scalar(t *typeinfo.Type, v reflect.Value) {
	if f.style == Zeros && t.Kind != typeinfo.Number {
		return
	}
	bits := 8 * int(t.Size)
	switch t.Kind {
	case typeinfo.Bool:
		v.SetBool(f.style != Varied || f.random.IntN(2) == 0)
	case typeinfo.Int:
		switch f.style {
		case Largest:
			v.SetInt(math.MaxInt64 >> (64 - bits))
		case Smallest:
			v.SetInt(math.MinInt64 >> (64 - bits))
		default:
			v.SetInt(int64(f.count(bits)))
		}
	case typeinfo.Uint:
		v.SetUint(f.count(bits))
		if f.style == Largest {
			v.SetUint(math.MaxUint64 >> (64 - bits))
		}
	case typeinfo.Float32, typeinfo.Float64:
		v.SetFloat(f.float())
	case typeinfo.Number:
		v.SetString(strconv.FormatUint(f.count(64), 10))
		if f.style == Largest {
			v.SetString("30000000000000000001")
		}
	case typeinfo.String:
		v.SetString(f.text())
	case typeinfo.Time:
		v.Set(reflect.ValueOf(f.time()))
	default:
	}
}

// count returns a positive number that fits in the given bits. It is more often short than long.
func (f *filler) count(bits int) uint64 {
	if f.style != Varied {
		return 1
	}
	return 1 + f.random.Uint64N(1<<(1+f.random.IntN(min(bits-2, 24))))
}

func (f *filler) float() float64 {
	switch f.style {
	case Varied:
		return float64(f.random.IntN(100_000)) / 100
	case LongFloats:
		return 0.12345678901234568
	case NegativeZero:
		return math.Copysign(0, -1)
	default:
		return 1.5
	}
}

func (f *filler) text() string {
	word := func() string { return words[f.random.IntN(len(words))] }
	switch name := strings.ToLower(f.name); {
	case f.secret:
		return Secret
	case f.style == OddText:
		return oddText
	case f.style != Varied:
		return "text"
	case strings.HasSuffix(name, "id"):
		return fmt.Sprintf("%012x", f.random.Uint64()>>16)
	case strings.Contains(name, "mail"):
		return fmt.Sprintf("user%d@example.com", f.random.IntN(100_000))
	case strings.Contains(name, "url"):
		return "https://example.com/" + word() + "/" + word()
	case name == "":
		return word()
	}
	text := word()
	for range f.random.IntN(4) {
		text += " " + word()
	}
	return text
}

func (f *filler) time() time.Time {
	t := time.Date(2024, time.March, 9, 14, 30, 15, 0, time.UTC)
	switch f.style {
	case Varied:
		return t.Add(time.Duration(f.random.Int64N(365*24*3600*1000)) * time.Millisecond)
	case Offsets:
		// No place keeps this offset, so it is never the machine's own.
		return t.In(time.FixedZone("", 8*3600+15*60))
	case Nanoseconds:
		return t.Add(123_456_789)
	default:
		return t
	}
}

// guesses returns JSON that a custom type may accept: a decimal, a UUID, a time, an address and so on.
func (f *filler) guesses() []string {
	r := f.random
	return []string{
		fmt.Sprintf(`"%d.%d"`, r.IntN(1000), 11+2*r.IntN(44)),
		fmt.Sprintf(`"%08x-%04x-4%03x-8%03x-%012x"`, r.Uint32(), r.IntN(1<<16), r.IntN(1<<12), r.IntN(1<<12), r.Uint64()>>16),
		strconv.Quote(f.time().Format(time.RFC3339)), strconv.Quote(f.time().Format(time.DateOnly)),
		fmt.Sprintf(`"192.0.2.%d"`, r.IntN(256)), `"192.0.2.0/24"`, `"1m30s"`, `"https://example.com/"`, strconv.Quote(f.text()),
		strconv.FormatUint(f.count(32), 10), "1", "true", `["text"]`, "[1]", `{"key":"text"}`,
	}
}
