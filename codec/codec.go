// Package codec is what yard's codecs share: their interface, options and errors.
//
// The codecs are in the packages below this one: json, cbor, msgpack and protobuf.
// One plain struct means the same in all four, and encoding/json defines what that is.
// The yard tag adds what its tag lacks:
//
//	type Order struct {
//		ID      string    `json:"id" yard:"1,required"`
//		Created time.Time `json:"created" yard:"2,unixmilli"`
//		_       struct{}  `yard:"reserved=3,4"`
//	}
//
// The number is the Protobuf field number. A required field is always written, and
// decoding fails without it. A time can travel as unix, unixmilli or rfc3339.
package codec

// A Codec turns Go values into one format's bytes and back. It is safe for concurrent use.
type Codec interface {
	// Name identifies the implementation, such as "yard/cbor".
	Name() string
	// ContentType is the format's media type.
	ContentType() string
	// Marshal returns the encoding of v in new memory.
	Marshal(v any) ([]byte, error)
	// Append adds the encoding of v to dst, whose spare capacity it may use as
	// scratch. On an error it returns dst as it was.
	Append(dst []byte, v any) ([]byte, error)
	// Unmarshal decodes exactly one value into what v points at. Nothing in the
	// result shares memory with data.
	Unmarshal(data []byte, v any) error
}
