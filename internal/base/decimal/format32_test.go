package decimal

import (
	"flag"
	"math"
	"strconv"
	"testing"

	"github.com/marshalyard/yard/internal/base/mem"
)

var stride = flag.Uint("stride", 2003, "the distance between the float32s that are tested; 1 tests them all")

func TestFloat32sAreWrittenAsByStrconv(t *testing.T) {
	var room, want [Room]byte
	check := func(f float32) {
		n := PutFloat32(mem.View(room[:]), 0, f)
		size := float32(math.Abs(float64(f)))
		isSmallPowerOfTwo := math.Float32bits(f)<<9 == 0 && size < 1e-2
		if inRange := f == 0 || size >= 1e-6 && size < 1<<24; (n >= 0) != inRange && !isSmallPowerOfTwo {
			t.Fatalf("%v gave %d", f, n)
		}
		if n >= 0 && string(room[:n]) != string(strconv.AppendFloat(want[:0], float64(f), 'f', -1, 32)) {
			t.Fatalf("%v as %s", f, room[:n])
		}
	}
	for raw := math.Float32bits(9e-7); raw < math.Float32bits(1<<24+100); raw += uint32(*stride) {
		check(math.Float32frombits(raw))
	}
	for exponent := range uint32(512) {
		for _, mantissa := range []uint32{0, 1, 1 << 22, 1<<23 - 1} {
			check(math.Float32frombits(exponent<<23 | mantissa))
		}
	}
}
