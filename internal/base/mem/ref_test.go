package mem

import (
	"reflect"
	"testing"
)

func TestClearMissesNoByteOfAnySize(t *testing.T) {
	for _, size := range []int{1, 15, 16, 17, 31, 32, 33, 160, 255, 256, 257, 2048, 2049} {
		described := TypeOf(reflect.ArrayOf(size, reflect.TypeFor[byte]()))
		for at := range size {
			array := reflect.New(described.Go)
			array.Elem().Index(at).SetUint(1)
			r, _ := Target(array.Interface())
			if r.Clear(&described); !array.Elem().IsZero() {
				t.Fatalf("byte %d of %d is left", at, size)
			}
		}
	}
}
