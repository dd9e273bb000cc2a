package msglayout

import "google.golang.org/protobuf/proto"

// OwnCodec implements protomsg.OwnCodec for the codecs that rest on this package, which embed it.
type OwnCodec struct{}

// HandsToProtobufGo reports whether v is a message whose layout is not recognized.
func (OwnCodec) HandsToProtobufGo(v any) bool {
	m, ok := v.(proto.Message)
	if !ok {
		return false
	}
	layout, _ := Of(m)
	return layout == nil
}
