package matrix

import (
	"github.com/fxamacker/cbor/v2"
	"github.com/go-json-experiment/json"
	"github.com/tinylib/msgp/msgp"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

// DefaultsSuffix ends the name of a library's row with none of its adapter's options.
const DefaultsSuffix = "+defaults"

// MsgpDefaults is the row that needs msgp's methods on edgecases.Message itself.
const MsgpDefaults = "msgp" + DefaultsSuffix

var defaults = map[string]codec.Codec{
	"json/v2" + DefaultsSuffix: &adapterutil.Codec{
		Format: mediatype.JSON,
		Fresh:  func(v any) ([]byte, error) { return json.Marshal(v) },
		Decode: func(data []byte, v any) error { return json.Unmarshal(data, v) },
	},
	"fxamacker/cbor" + DefaultsSuffix:      &adapterutil.Codec{Format: mediatype.CBOR, Fresh: cbor.Marshal, Decode: cbor.Unmarshal},
	"vmihailenco/msgpack" + DefaultsSuffix: &adapterutil.Codec{Format: mediatype.MsgPack, Fresh: msgpack.Marshal, Decode: msgpack.Unmarshal},
	MsgpDefaults: &adapterutil.Codec{
		Format: mediatype.MsgPack,
		Fresh:  func(v any) ([]byte, error) { return v.(msgp.Marshaler).MarshalMsg(nil) },
		Decode: func(data []byte, v any) error {
			_, err := v.(msgp.Unmarshaler).UnmarshalMsg(data) // the bytes that are left are no error to it
			return err
		},
	},
}

// HasDefaults reports whether a contender has such a row.
func HasDefaults(name string) bool { return defaults[name+DefaultsSuffix] != nil }
