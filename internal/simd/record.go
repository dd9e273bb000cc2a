package simd

// A Dialect is a format that Record writes. The first two are numbered as in package binary.
type Dialect uint8

// The dialects.
const (
	CBOR Dialect = iota
	MsgPack
	JSON
	Protobuf
)

// HasRecord reports whether Record may be called. Its twin is the engines' plain encoder.
func HasRecord() bool { return active != Plain }
