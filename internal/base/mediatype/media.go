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

// Format returns the one of the four types that a content type stands for, by another
// name or by its suffix (RFC 6839). For any other it returns Bare.
func Format(contentType string) string {
	name := Bare(contentType)
	subtype, ok := strings.CutPrefix(name, "application/")
	if plus := strings.LastIndexByte(name, '+'); plus >= 0 {
		subtype, ok = name[plus+1:], true
	}
	switch {
	case !ok:
		return name
	case subtype == "json":
		return JSON
	case subtype == "cbor":
		return CBOR
	case subtype == "msgpack" || subtype == "x-msgpack" || subtype == "vnd.msgpack":
		return MsgPack
	case subtype == "protobuf" || subtype == "x-protobuf" || subtype == "proto" || subtype == "vnd.google.protobuf":
		return Protobuf
	}
	return name
}
