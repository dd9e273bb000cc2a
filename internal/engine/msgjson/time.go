package msgjson

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/marshalyard/yard/internal/base/decimal"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/rfc3339"
)

// The ranges that timestamp.proto and duration.proto give.
const (
	firstSecond     = -62_135_596_800 // This is 0001-01-01T00:00:00Z.
	lastSecond      = 253_402_300_799 // This is 9999-12-31T23:59:59Z.
	longestDuration = 315_576_000_000 // This is 10,000 years, in seconds.
	nanosPerSecond  = 1_000_000_000
	fractionDigits  = 9
)

// time writes a Timestamp or a Duration.
func (e *encoder) time(f form, seconds, nanos int64, n int) int {
	if f == formDuration {
		return e.duration(seconds, nanos, n)
	}
	if seconds < firstSecond || seconds > lastSecond || nanos < 0 || nanos >= nanosPerSecond {
		cause := fmt.Sprintf("google.protobuf.Timestamp out of range, with seconds %d and nanos %d", seconds, nanos)
		return e.refuse(cause, "the year must be from 1 to 9999, and nanos from 0 to 999999999")
	}
	out := e.Room(n, 0)
	out.Put(n, '"')
	zone := rfc3339.Put(out, n+1, time.Unix(seconds, 0).UTC()) - len("Z")
	return putFraction(out, zone, uint32(nanos), 'Z')
}

func (e *encoder) duration(seconds, nanos int64, n int) int {
	inRange := seconds >= -longestDuration && seconds <= longestDuration && nanos > -nanosPerSecond && nanos < nanosPerSecond
	signsDiffer := seconds > 0 && nanos < 0 || seconds < 0 && nanos > 0
	if !inRange || signsDiffer {
		cause := fmt.Sprintf("google.protobuf.Duration out of range, with seconds %d and nanos %d", seconds, nanos)
		return e.refuse(cause, "it may be at most 10,000 years, and nanos must be less than a second and have the same sign")
	}
	out := e.Room(n, 0)
	out.Put(n, '"')
	n++
	if seconds < 0 || nanos < 0 {
		out.Put(n, '-')
		n, seconds, nanos = n+1, -seconds, -nanos
	}
	return putFraction(out, decimal.PutUint(out, n, uint64(seconds)), uint32(nanos), 's')
}

// putFraction ends a time: with the fewest of 0, 3, 6 and 9 digits that hold nanos, and then a letter, a quote and a comma.
func putFraction(out mem.Bytes, n int, nanos uint32, letter byte) int {
	out.Put(n, '.')
	out.Put(n+1, '0'+byte(nanos/1e8))
	out.PutUint64(n+2, decimal.Spread(uint64(nanos%1e8))|decimal.Zeros)
	switch {
	case nanos == 0:
	case nanos%1e6 == 0:
		n += len(".123")
	case nanos%1e3 == 0:
		n += len(".123456")
	default:
		n += len(".123456789")
	}
	out.Put(n, letter)
	return putClosingQuote(out, n+1)
}

// time reads a Timestamp or a Duration. If the value at i is not one, it fails the decode.
func (d *decoder) time(f form, i int) (seconds int64, nanos int32, next int) {
	var text string
	if isString(d.Tape[i]) {
		text = d.borrow(i)
	}
	if f == formDuration {
		seconds, nanos, ok := parseDuration(text)
		if !ok {
			return 0, 0, d.mismatch(i, "google.protobuf.Duration", `a string such as "1.5s", of at most 315576000000 seconds`)
		}
		return seconds, nanos, d.skip(i)
	}
	seconds, nanos, ok := parseTimestamp(text)
	if !ok {
		return 0, 0, d.mismatch(i, "google.protobuf.Timestamp", `a string such as "2006-01-02T15:04:05.5Z", in the years 1 to 9999`)
	}
	return seconds, nanos, d.skip(i)
}

func parseTimestamp(text string) (seconds int64, nanos int32, ok bool) {
	t, ok := rfc3339.ParseUTC(mem.FromString(text))
	if !ok {
		var err error
		t, err = time.Parse(time.RFC3339Nano, text)
		// Package time drops the digits past a nanosecond.
		_, fraction, _ := strings.Cut(text, ".")
		ok = err == nil && leadingDigits(fraction) <= fractionDigits
	}
	seconds = t.Unix()
	return seconds, int32(t.Nanosecond()), ok && seconds >= firstSecond && seconds <= lastSecond
}

// parseDuration reads a sign, digits with no leading zero, a point with up to nine digits, and an s.
// Each of the first three may be missing, but not both the digits and the point.
func parseDuration(text string) (seconds int64, nanos int32, ok bool) {
	text, hasUnit := strings.CutSuffix(text, "s")
	text, isNegative := strings.CutPrefix(text, "-")
	if !isNegative {
		text = strings.TrimPrefix(text, "+")
	}
	whole, fraction, _ := strings.Cut(text, ".")
	wholeIsValid := leadingDigits(whole) == len(whole) && (len(whole) < 2 || whole[0] != '0')
	fractionIsValid := leadingDigits(fraction) == len(fraction) && len(fraction) <= fractionDigits
	if !hasUnit || text == "" || !wholeIsValid || !fractionIsValid {
		return 0, 0, false
	}
	if whole != "" {
		var err error
		seconds, err = strconv.ParseInt(whole, 10, 64)
		if err != nil || seconds > longestDuration {
			return 0, 0, false
		}
	}
	for i := range fractionDigits {
		nanos *= 10
		if i < len(fraction) {
			nanos += int32(fraction[i] - '0')
		}
	}
	if isNegative {
		return -seconds, -nanos, true
	}
	return seconds, nanos, true
}

// leadingDigits returns how many digits text starts with.
func leadingDigits(text string) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}
