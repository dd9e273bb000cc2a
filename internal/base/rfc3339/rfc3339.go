// Package rfc3339 writes and reads the ordinary times of RFC 3339, several times as
// fast as package time does. It leaves any other to that package, errors included.
package rfc3339

import (
	"math/bits"
	"time"

	"github.com/marshalyard/yard/internal/base/decimal"
	"github.com/marshalyard/yard/internal/base/mem"
)

// Room is how many bytes Put may write.
const Room = 40

const (
	secondsPerDay = 24 * 60 * 60
	daysPerEra    = 146_097 // The calendar repeats after 400 years.

	// The arithmetic counts days from 1 March of the year 0, so that a leap day is the last of its year.
	daysBeforeUnix = 719_468

	// These are the start of the years 1 and 10000, in Unix time.
	firstSecond = -62_135_596_800
	endSecond   = 253_402_300_800
)

// Put writes at out[n:] what t.AppendText would, and returns where it ends. out[n:] must have Room
// bytes, and those past the end may be overwritten.
//
// It returns -1, and the caller must use package time, if the year is not from 1 to 9999 or the
// offset is not a whole number of minutes within a day.
func Put(out mem.Bytes, n int, t time.Time) int {
	_, offset := t.Zone()
	local := t.Unix() + int64(offset)
	if local < firstSecond || local >= endSecond {
		return -1
	}
	if offset%60 != 0 || offset <= -secondsPerDay || offset >= secondsPerDay {
		return -1
	}
	seconds := uint64(local + daysBeforeUnix*secondsPerDay)
	year, month, day := dateOf(uint32(seconds / secondsPerDay))
	clock := uint32(seconds % secondsPerDay)

	out.PutUint64(n, pair(year/100)|pair(year%100)<<16|'-'<<32|pair(month)<<40|'-'<<56)
	out.PutUint64(n+8, pair(day)|'T'<<16|pair(clock/3600)<<24|':'<<40|pair(clock/60%60)<<48)
	out.PutUint32(n+16, uint32(':'|pair(clock%60)<<8))
	n += len("2006-01-02T15:04:05")
	if nanos := uint32(t.Nanosecond()); nanos != 0 {
		n = putFraction(out, n, nanos)
	}
	return putOffset(out, n, offset/60)
}

// pair returns the two digits of a number below 100, the first in the low byte.
func pair(x uint32) uint64 { return uint64(x/10|x%10<<8) | '0' | '0'<<8 }

// dateOf returns the date of a day, which is counted as for daysBeforeUnix.
func dateOf(days uint32) (year, month, day uint32) {
	// Counting in quarter days makes all centuries equally long, and then all years.
	quarters := 4*days + 3
	century := quarters / daysPerEra
	quarters = quarters%daysPerEra | 3
	year = 100*century + quarters/1461
	dayOfYear := quarters % 1461 / 4

	// From March on, every five months have 153 days.
	month = (5*dayOfYear + 2) / 153
	day = dayOfYear - (153*month+2)/5 + 1
	if month >= 10 {
		return year + 1, month - 9, day
	}
	return year, month + 3, day
}

// putFraction writes the point and the nine digits, less the zeros at their end.
func putFraction(out mem.Bytes, n int, nanos uint32) int {
	rest := decimal.Spread(uint64(nanos % 1e8))
	out.Put(n, '.')
	out.Put(n+1, '0'+byte(nanos/1e8))
	out.PutUint64(n+2, rest|decimal.Zeros)
	return n + 2 + (bits.Len64(rest)+7)/8
}

func putOffset(out mem.Bytes, n, minutes int) int {
	if minutes == 0 {
		out.Put(n, 'Z')
		return n + 1
	}
	sign := uint64('+')
	if minutes < 0 {
		sign, minutes = '-', -minutes
	}
	out.PutUint64(n, sign|pair(uint32(minutes/60))<<8|':'<<24|pair(uint32(minutes%60))<<32)
	return n + len("+07:00")
}

// ParseUTC returns what Time.UnmarshalText makes of text that ends in Z. It returns
// false for any other text, for the year 0, and for 29 February.
func ParseUTC(text []byte) (time.Time, bool) {
	const whole = len("2006-01-02T15:04:05")
	if len(text) <= whole || text[len(text)-1] != 'Z' {
		return time.Time{}, false
	}
	in := mem.View(text)
	date, dateOK := digitsIn(in.Uint64(0), dateLayout)
	clock, clockOK := digitsIn(in.Uint64(11), clockLayout)
	middle, middleOK := digitsIn(in.Uint64(8), middleLayout)
	nanos, nanosOK := parseFraction(text[whole : len(text)-1])
	year, month, day := 100*pairAt(date, 0)+pairAt(date, 2), pairAt(date, 5), pairAt(middle, 0)
	hour, minute, second := pairAt(clock, 0), pairAt(clock, 3), pairAt(clock, 6)

	wellFormed := dateOK && clockOK && middleOK && nanosOK
	exists := year > 0 && month <= 12 && day-1 < daysInMonth[month&15] && hour < 24 && minute < 60 && second < 60
	if !wellFormed || !exists {
		return time.Time{}, false
	}
	days := int64(daysOf(year, month, day)) - daysBeforeUnix
	return time.Unix(days*secondsPerDay+int64(3600*hour+60*minute+second), nanos).UTC(), true
}

var daysInMonth = [16]uint32{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// A layout describes eight bytes of text.
type layout struct {
	zeros  uint64 // This is the text with every digit a zero.
	limits uint64 // Adding this takes a byte to 0x80 if it is further from zeros than it may be.
}

var dateLayout, middleLayout, clockLayout = layoutOf("0000-00-"), layoutOf("00T00:00"), layoutOf("00:00:00")

func layoutOf(text string) (l layout) {
	for i, c := range []byte(text) {
		largest := uint64(0)
		if c == '0' {
			largest = 9
		}
		l.zeros |= uint64(c) << (8 * i)
		l.limits |= (0x7F - largest) << (8 * i)
	}
	return l
}

// digitsIn returns the value of each digit in a word of text, and whether the text has the layout.
func digitsIn(word uint64, l layout) (uint64, bool) {
	digits := word ^ l.zeros
	return digits, (digits|(digits+l.limits))&0x8080808080808080 == 0
}

func pairAt(digits uint64, i int) uint32 {
	return 10*uint32(uint8(digits>>(8*i))) + uint32(uint8(digits>>(8*i+8)))
}

// parseFraction reads nothing, or a point and up to nine digits.
func parseFraction(text []byte) (nanos int64, ok bool) {
	if len(text) == 0 {
		return 0, true
	}
	if text[0] != '.' || len(text) == 1 || len(text) > 10 {
		return 0, false
	}
	for _, c := range text[1:] {
		if c-'0' > 9 {
			return 0, false
		}
		nanos = 10*nanos + int64(c-'0')
	}
	for range 10 - len(text) {
		nanos *= 10
	}
	return nanos, true
}

// daysOf undoes dateOf.
func daysOf(year, month, day uint32) uint32 {
	if month < 3 {
		year, month = year-1, month+12
	}
	return 365*year + year/4 - year/100 + year/400 + (153*(month-3)+2)/5 + day - 1
}
