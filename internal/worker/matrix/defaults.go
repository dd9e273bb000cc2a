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
		MediaType:     mediatype.JSON,
		MarshalFunc:   func(v any) ([]byte, error) { return json.Marshal(v) },
		UnmarshalFunc: func(data []byte, v any) error { return json.Unmarshal(data, v) },
	},
	"fxamacker/cbor" + DefaultsSuffix:      &adapterutil.Codec{MediaType: mediatype.CBOR, MarshalFunc: cbor.Marshal, UnmarshalFunc: cbor.Unmarshal},
	"vmihailenco/msgpack" + DefaultsSuffix: &adapterutil.Codec{MediaType: mediatype.MsgPack, MarshalFunc: msgpack.Marshal, UnmarshalFunc: msgpack.Unmarshal},
	MsgpDefaults: &adapterutil.Codec{
		MediaType:   mediatype.MsgPack,
		MarshalFunc: func(v any) ([]byte, error) { return v.(msgp.Marshaler).MarshalMsg(nil) },
		UnmarshalFunc: func(data []byte, v any) error {
			_, err := v.(msgp.Unmarshaler).UnmarshalMsg(data) // the bytes that are left are no error to it
			return err
		},
	},
}

// HasDefaults reports whether a contender has such a row.
func HasDefaults(name string) bool { return defaults[name+DefaultsSuffix] != nil }
