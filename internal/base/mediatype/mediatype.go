// Package mediatype knows the formats' media types, and their other spellings.
package mediatype

import "strings"

// The types, as yard's own codecs give them.
const (
	JSON     = "application/json"
	CBOR     = "application/cbor"
	MsgPack  = "application/msgpack"
	Protobuf = "application/x-protobuf"
)

// Bare returns a content type in lower case, without its parameters.
func Bare(contentType string) string {
	name, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(name))
}

// Format returns whichever of the four types a content type stands for, by another name or by its
// suffix (RFC 6839). For any other it returns the result of Bare.
func Format(contentType string) string {
	name := Bare(contentType)
	subtype, ok := strings.CutPrefix(name, "application/")
	if plus := strings.LastIndexByte(name, '+'); plus >= 0 {
		subtype, ok = name[plus+1:], true
	}
	if !ok {
		return name
	}
	switch subtype {
	case "json":
		return JSON
	case "cbor":
		return CBOR
	case "msgpack", "x-msgpack", "vnd.msgpack":
		return MsgPack
	case "protobuf", "x-protobuf", "proto", "vnd.google.protobuf":
		return Protobuf
	}
	return name
}
