package decimal

import (
	"math"
	"strconv"
	"testing"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/testkit"
)

func TestNumbersAreWrittenAsByStrconv(t *testing.T) {
	var room [Room]byte
	out, source := mem.View(room[:]), testkit.NewSource(4)
	for i := range testkit.Cases(300_000) {
		u := source.Uint64() >> source.IntN(64)
		if i < 60 {
			u = tens[i/3] + uint64(i%3) - 1
		}
		if got := room[:PutUint(out, 0, u)]; string(got) != strconv.FormatUint(u, 10) {
			t.Fatalf("%d as %s", u, got)
		}
		if got := room[:PutInt(out, 0, -int64(u))]; string(got) != strconv.FormatInt(-int64(u), 10) {
			t.Fatalf("%d as %s", -int64(u), got)
		}
		parsed, _ := strconv.ParseFloat(source.Number(), 64)
		for _, f := range []float64{
			parsed, float64(u), float64(u) / 1000, math.Ldexp(source.Float64(), source.IntN(80)-22), math.Ldexp(1, i%80-22),
			math.Nextafter(math.Pow10(i%24-7), float64(i%5-2)*1e20),
		} {
			n := PutFloat(out, 0, f)
			if size := math.Abs(f); (n >= 0) != (f == 0 || size >= 1e-6 && size < 1e16) {
				t.Fatalf("%v gave %d", f, n)
			}
			if n >= 0 && string(room[:n]) != strconv.FormatFloat(f, 'f', -1, 64) {
				t.Fatalf("%v as %s", f, room[:n])
			}
		}
	}
}
