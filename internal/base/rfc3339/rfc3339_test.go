package rfc3339_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/rfc3339"
	"github.com/marshalyard/yard/internal/testkit"
)

func writesAlike(t *testing.T, when time.Time) (written bool) {
	t.Helper()
	var out [rfc3339.Room]byte
	end := rfc3339.Put(mem.View(out[:]), 0, when)
	if end < 0 {
		return false
	}
	want, err := when.MarshalText()
	if err != nil || string(out[:end]) != string(want) {
		t.Fatalf("got %s, want %s (%v)", out[:end], want, err)
	}
	return true
}

func readsAlike(t *testing.T, text []byte) (read bool) {
	t.Helper()
	got, ok := rfc3339.ParseUTC(text)
	var want time.Time
	err := want.UnmarshalText(text)
	if ok && (err != nil || got != want) { // The two must be alike in every field.
		t.Fatalf("%q: got %v, want %v (%v)", text, got, want, err)
	}
	return ok
}

func TestDaysOfEveryYearAgreeWithPackageTime(t *testing.T) {
	for day := time.Date(1, 1, 1, 23, 59, 59, 0, time.UTC); day.Year() < 10_000; day = day.AddDate(0, 0, 13) {
		isLeapDay := day.Month() == time.February && day.Day() == 29
		if !writesAlike(t, day) || readsAlike(t, day.AppendFormat(nil, time.RFC3339)) == isLeapDay {
			t.Fatalf("%v took the wrong path", day)
		}
	}
}

func TestFractionsAndOffsetsAreWrittenAsByPackageTime(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range testkit.Cases(100_000) {
		unit := []int64{1, 10, 1e3, 1e6, 1e8, 1e9}[r.IntN(6)]
		zone := time.FixedZone("", (r.IntN(3000)-1500)*60+r.IntN(20)/19)
		writesAlike(t, time.Unix(r.Int64N(33e10)-7e10, r.Int64N(1e9)/unit*unit).In(zone))
	}
}

func TestDamagedTextIsLeftToPackageTime(t *testing.T) {
	for _, whole := range []string{"2023-02-28T23:59:59Z", "0001-12-31T00:00:00.123456789Z", "2024-04-30T19:50:50.5Z"} {
		if !readsAlike(t, []byte(whole)) {
			t.Errorf("%s is not read", whole)
		}
		for i := range whole {
			readsAlike(t, []byte(whole[:i]+whole[i+1:]))
			readsAlike(t, []byte(whole[:i]+"0"+whole[i:]))
			for c := range 256 {
				damaged := []byte(whole)
				damaged[i] = byte(c)
				readsAlike(t, damaged)
			}
		}
	}
}
