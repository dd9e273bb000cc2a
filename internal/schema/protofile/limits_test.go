package protofile

import (
	"encoding/json"
	"net/netip"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/marshalyard/yard/internal/engine/pbengine"
)

// described returns the file for a message M whose one field F has the type of zero.
func described(t *testing.T, zero any) string {
	t.Helper()
	goType := reflect.StructOf([]reflect.StructField{{Name: "F", Type: reflect.TypeOf(zero), Tag: `yard:"1"`}})
	text, err := pbengine.DescribeNamed(goType, "p", map[reflect.Type]string{goType: "M"})
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestAGoTypeThatTakesFewerValuesIsABreak(t *testing.T) {
	for _, c := range []struct {
		old, now any
		want     string
	}{
		{int32(0), int8(0), "numbers that fit int8"},
		{uint16(0), uint8(0), "numbers that fit uint8"},
		{[]int32{}, []int16{}, "numbers that fit int16"},
		{map[int32]bool{}, map[int8]bool{}, "keys that fit int8"},
		{map[bool]int32{}, map[bool]int8{}, "numbers that fit int8"},
		{[16]byte{}, [32]byte{}, "values of 32 bytes"},
		{[]byte{}, [16]byte{}, "values of 16 bytes"},
		{[]string{}, [2]string{}, "lists of 2 elements"},
		{[3]float64{}, [2]float64{}, "lists of 2 elements"},
		{"", netip.Addr{}, "text that netip.Addr can parse"},
		{netip.Prefix{}, netip.Addr{}, "text that netip.Addr can parse"},
		{map[string]bool{}, map[netip.Addr]bool{}, "keys that netip.Addr can parse"},
		{json.RawMessage{}, json.Number(""), "JSON that json.Number can read"},
	} {
		old, now := described(t, c.old), described(t, c.now)
		expect(t, old, now, "M.F: it now takes only "+c.want)
		expect(t, now, now, "")
	}
	expect(t, described(t, [][]int32{}), described(t, [][]int8{}), "MFList.wrapped: it now takes only")
	expect(t, proto3+"message M { int32 F = 1; }", described(t, int8(0)), "M.F: it now takes only")
}

func TestAGoTypeThatTakesMoreValuesIsNoBreak(t *testing.T) {
	for _, c := range [][2]any{
		{int8(0), int16(0)}, {int16(0), int64(0)}, {[16]byte{}, []byte{}}, {[2]string{}, []string{}},
		{netip.Addr{}, ""}, {int32(0), time.Month(0)}, {json.Number(""), json.RawMessage{}},
	} {
		expect(t, described(t, c[0]), described(t, c[1]), "")
	}
}

func TestAFileFromBeforeLimitsWereRecordedIsNoBreakAndSaysSo(t *testing.T) {
	now := described(t, [16]byte{})
	released := regexp.MustCompile(` // yard: .*`).ReplaceAllString(now, "")
	if got := expect(t, released, now, "").NotCompared(); !strings.HasPrefix(got[0], "the Go type's limits on M.F,") {
		t.Errorf("got %q", got)
	}
}
