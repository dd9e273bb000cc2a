package protofile

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// service finds what became of an old service. A call names the package, the service and the method, so none may change.
func (c *Comparison) service(old protoreflect.ServiceDescriptor) {
	c.begin(old, old, &c.Counts.Services)
	now, found := counterpart(c, old)
	if !found {
		c.broken(old, "the service was removed or renamed, so old clients cannot call it: keep it")
		return
	}
	if now.FullName() != old.FullName() {
		c.broken(old, "the service's package changed from %q to %q, so old clients cannot call it: put it back", old.ParentFile().Package(), now.ParentFile().Package())
	}
	for _, method := range all(old.Methods()) {
		c.method(method, now.Methods().ByName(method.Name()))
	}
}

// method compares a method with its namesake, which may be nil.
func (c *Comparison) method(old, now protoreflect.MethodDescriptor) {
	if now == nil {
		c.broken(old, "the method was removed or renamed, so old clients cannot call it: keep it")
		return
	}
	c.payload(old, "request", payload{old.Input(), old.IsStreamingClient()}, payload{now.Input(), now.IsStreamingClient()})
	c.payload(old, "response", payload{old.Output(), old.IsStreamingServer()}, payload{now.Output(), now.IsStreamingServer()})
}

// A payload is what a method takes or returns.
type payload struct {
	message  protoreflect.MessageDescriptor
	isStream bool
}

func (p payload) String() string {
	if p.isStream {
		return "stream " + ShortName(p.message)
	}
	return ShortName(p.message)
}

func (c *Comparison) payload(method protoreflect.MethodDescriptor, role string, old, now payload) {
	isAlike := old.isStream == now.isStream && c.readsMessage(old.message, now.message)
	// The findings on the fields of another message would not say which method is at fault.
	if isAlike && ShortName(old.message) != ShortName(now.message) {
		isAlike = !c.breaksAlone(old.message, now.message)
	}
	if !isAlike {
		c.broken(method, "its %s changed from %v to %v: add a method with a new name", role, old, now)
	}
}

// breaksAlone reports whether one message breaks another. It starts anew, since c passes over a pair that it has seen.
func (c *Comparison) breaksAlone(old, now protoreflect.MessageDescriptor) bool {
	alone := newComparison(c.oldCatalog)
	alone.Add(old, now)
	return slices.ContainsFunc(alone.Findings, func(f Finding) bool { return f.Breaks })
}
