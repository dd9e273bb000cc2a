//go:build !go1.27 || (!goexperiment.jsonv2 && !go1.28)

package release

import (
	"encoding/json"
	"reflect"
)

// The declarations here are documented in v2.go. No type has json/v2's methods in this build, so nothing calls them.

const V2 = false

var MarshalerTo, UnmarshalerFrom reflect.Type

func MarshalTo(any, Settings) (text []byte, declined bool, err error) { return nil, true, nil }

func UnmarshalFrom(any, []byte, Settings) (declined bool, err error) { return true, nil }

func StopsDecoding(error) bool { return true }

func NotAName(string, int64) string { return "" }

func SetCause(*json.UnmarshalTypeError, error) {}

func StringWriter(string) any { return nil }
