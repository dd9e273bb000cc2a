// Package mediatype knows the formats' media types, and their other spellings.
package mediatype

import (
	"slices"
	"strings"
)

// The types, as yard's own codecs give them.
const (
	JSON     = "application/json"
	CBOR     = "application/cbor"
	MsgPack  = "application/msgpack"
	Protobuf = "application/x-protobuf"
)

// ProtoJSON is Protobuf's own mapping to JSON. It names fields and writes values
// in other ways than JSON's codecs do, so it is a format of its own.
const ProtoJSON = "application/protobuf+json"

// Bare returns a content type in lower case, without its parameters.
func Bare(contentType string) string {
	name, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(name))
}

// Format returns whichever of the types above a content type stands for, by another name or by its
// suffix (RFC 6839). For any other it returns the result of Bare.
func Format(contentType string) string {
	name := Bare(contentType)
	subtype, ok := strings.CutPrefix(name, "application/")
	if plus := strings.LastIndexByte(name, '+'); plus >= 0 {
		switch name[:plus] {
		case "application/protobuf", "application/x-protobuf":
			if name[plus:] == "+json" {
				return ProtoJSON
			}
		case "application/grpc", "application/grpc-web", "application/grpc-web-text", "application/connect":
			return name // The suffix describes the messages, and the body has frames around them.
		}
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
	case "protobuf", "x-protobuf", "x-protobuffer", "proto", "vnd.google.protobuf":
		return Protobuf
	}
	return name
}

// Includes reports whether one of the content types stands for a format.
func Includes(contentTypes []string, format string) bool {
	return slices.ContainsFunc(contentTypes, func(contentType string) bool { return Format(contentType) == format })
}

// Among returns the format in which codecs with the known content types serve a content type. That is its
// Format, except that ProtoJSON serves JSON if nothing else does: it is often sent as application/json.
func Among(known []string, contentType string) string {
	format := Format(contentType)
	if format == JSON && !Includes(known, JSON) && Includes(known, ProtoJSON) {
		return ProtoJSON
	}
	return format
}

// IsForMessages reports whether a content type is one of Protobuf's two formats.
func IsForMessages(contentType string) bool {
	format := Format(contentType)
	return format == Protobuf || format == ProtoJSON
}

// Syntax is Format for a caller that looks only at the bytes and not at their meaning, so ProtoJSON is JSON.
func Syntax(contentType string) string {
	format := Format(contentType)
	if format == ProtoJSON {
		return JSON
	}
	return format
}
