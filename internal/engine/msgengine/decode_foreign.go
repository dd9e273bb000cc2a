package msgengine

import (
	"reflect"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/runtime/protoiface"
	"google.golang.org/protobuf/runtime/protoimpl"
)

// mustHandOver reports whether protobuf-go must decode the message from i to end, which is the value of holder.
func (d *decoder) mustHandOver(holder *readOp, i, end int) bool {
	p := holder.child
	if !p.layout.Recognized {
		return true
	}
	// The message at the top has been searched already.
	return holder != &p.readTop && p.mayStayUndecoded(d.data[i:end], &d.options)
}

// mayStayUndecoded reports whether protobuf-go might leave a lazy field of an encoded message as bytes. That saves more
// than decoding it quickly would. It stops at any group, since searching the same groups at each level is not linear.
func (p *plan) mayStayUndecoded(data []byte, options *proto.UnmarshalOptions) bool {
	isGlobal := options.Resolver == nil || options.Resolver == protoregistry.GlobalTypes
	if len(p.lazyNumbers) == 0 || options.NoLazyDecoding || options.DiscardUnknown || !isGlobal {
		return false
	}
	for len(data) > 0 {
		number, wire, n := protowire.ConsumeTag(data)
		if n < 0 || wire == protowire.EndGroupType {
			return false
		}
		if wire == protowire.StartGroupType || p.isLazy(number) {
			return true
		}
		data = data[n:]
		if n = protowire.ConsumeFieldValue(number, wire, data); n < 0 {
			return false
		}
		data = data[n:]
	}
	return false
}

// handOver has protobuf-go do the work of message.
func (d *decoder) handOver(message proto.Message, endTag uint64, i, end, depth int) int {
	data, n := d.data[i:end], end-i
	if endTag != 0 {
		data, n = protowire.ConsumeGroup(protowire.Number(endTag>>3), data)
		if n < 0 {
			return d.malformed()
		}
	}
	options, reflected := d.options, message.ProtoReflect()
	options.Merge, options.AllowPartial, options.RecursionLimit = true, true, 0
	// Protobuf-go starts counting levels afresh in a message that has reflection of its own, or has had to be wrapped.
	if info, ok := reflected.Type().(*protoimpl.MessageInfo); ok && info.GoReflectType == reflect.TypeOf(message) {
		if depth <= 0 {
			return d.fail(errTooDeep())
		}
		options.RecursionLimit = depth
	}
	result, err := options.UnmarshalState(protoiface.UnmarshalInput{Message: reflected, Buf: data})
	if err != nil {
		proto.Reset(message) // A lazy field in malformed input would panic when it is read.
		return d.fail(err)
	}
	d.mayBePartial = d.mayBePartial || result.Flags&protoiface.UnmarshalInitialized == 0
	return i + n
}
