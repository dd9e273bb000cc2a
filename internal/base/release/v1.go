//go:build !go1.27 || (!goexperiment.jsonv2 && !go1.28)

package release

import (
	"encoding/json"
	"reflect"
)

// The declarations here are documented in v2.go and reader.go.
// No type has json/v2's methods in this build, so nothing calls them.

const V2 = false

var MarshalerTo, UnmarshalerFrom reflect.Type

func MarshalTo(any, Settings) (text []byte, declined bool, err error) { return nil, true, nil }

type Reader struct{}

func (*Reader) Start([]byte, Settings) {}

func (*Reader) Stop() {}

func (*Reader) FindValue() bool { return false }

func (*Reader) Enter() bool { return false }

func (*Reader) Skip() bool { return false }

func (*Reader) Call(any, bool) (Outcome, error) { return Declined, nil }

func StopsDecoding(error) bool { return true }

func NotAName(string, int64) string { return "" }

func SetCause(*json.UnmarshalTypeError, error) {}

func StringWriter(string) any { return nil }
