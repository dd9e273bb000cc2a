//go:build go1.27 && (goexperiment.jsonv2 || go1.28)

package json

import std "encoding/json"

// Options is encoding/json's. As there, such options are for calls of encoding/json/v2, and no function here takes them.
type Options = std.Options

// DefaultOptionsV1 is encoding/json's.
func DefaultOptionsV1() Options { return std.DefaultOptionsV1() }

// CallMethodsWithLegacySemantics is encoding/json's.
func CallMethodsWithLegacySemantics(on bool) Options { return std.CallMethodsWithLegacySemantics(on) }

// FormatByteArrayAsArray is encoding/json's.
func FormatByteArrayAsArray(on bool) Options { return std.FormatByteArrayAsArray(on) }

// FormatBytesWithLegacySemantics is encoding/json's.
func FormatBytesWithLegacySemantics(on bool) Options { return std.FormatBytesWithLegacySemantics(on) }

// FormatDurationAsNano is encoding/json's.
func FormatDurationAsNano(on bool) Options { return std.FormatDurationAsNano(on) }

// MatchCaseSensitiveDelimiter is encoding/json's.
func MatchCaseSensitiveDelimiter(on bool) Options { return std.MatchCaseSensitiveDelimiter(on) }

// MergeWithLegacySemantics is encoding/json's.
func MergeWithLegacySemantics(on bool) Options { return std.MergeWithLegacySemantics(on) }

// OmitEmptyWithLegacySemantics is encoding/json's.
func OmitEmptyWithLegacySemantics(on bool) Options { return std.OmitEmptyWithLegacySemantics(on) }

// ParseBytesWithLooseRFC4648 is encoding/json's.
func ParseBytesWithLooseRFC4648(on bool) Options { return std.ParseBytesWithLooseRFC4648(on) }

// ParseTimeWithLooseRFC3339 is encoding/json's.
func ParseTimeWithLooseRFC3339(on bool) Options { return std.ParseTimeWithLooseRFC3339(on) }

// ReportErrorsWithLegacySemantics is encoding/json's.
func ReportErrorsWithLegacySemantics(on bool) Options { return std.ReportErrorsWithLegacySemantics(on) }

// StringifyWithLegacySemantics is encoding/json's.
func StringifyWithLegacySemantics(on bool) Options { return std.StringifyWithLegacySemantics(on) }

// UnmarshalArrayFromAnyLength is encoding/json's.
func UnmarshalArrayFromAnyLength(on bool) Options { return std.UnmarshalArrayFromAnyLength(on) }
