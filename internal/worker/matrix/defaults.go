package matrix

import (
	"strings"

	"github.com/tinylib/msgp/msgp"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/worker"
	_ "github.com/marshalyard/yard/internal/worker/defaults" // It fills worker.Defaults.
)

// MsgpDefaults is the row that needs msgp's methods on edgecases.Message itself.
const MsgpDefaults = "msgp" + worker.DefaultsSuffix

var msgpDefaults = &adapterutil.Codec{
	MediaType:   mediatype.MsgPack,
	MarshalFunc: func(v any) ([]byte, error) { return v.(msgp.Marshaler).MarshalMsg(nil) },
	UnmarshalFunc: func(data []byte, v any) error {
		_, err := v.(msgp.Unmarshaler).UnmarshalMsg(data) // To msgp, bytes that are left over are no error.
		return err
	},
}

// withDefaults returns the codec for a row that has none of its adapter's options, or nil for any other row.
func withDefaults(row string) codec.Codec {
	if row == MsgpDefaults {
		return msgpDefaults
	}
	if library, ok := strings.CutSuffix(row, worker.DefaultsSuffix); ok {
		return worker.Defaults[library]
	}
	return nil
}

// HasDefaults reports whether a contender has such a row.
func HasDefaults(name string) bool { return withDefaults(name+worker.DefaultsSuffix) != nil }
