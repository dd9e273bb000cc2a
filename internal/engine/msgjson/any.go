package msgjson

import (
	"errors"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/runtime/protoimpl"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/engine/msgengine"
	"github.com/marshalyard/yard/internal/engine/msglayout"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// The numbers of an Any's fields.
const (
	anyTypeURL = 1
	anyValue   = 2
)

// An Any is an object of its message's fields, with its URL under typeKey. A message that is not an object is under valueKey.
const (
	typeKey  = "@type"
	valueKey = "value"
)

var errMalformed = errors.New("cannot parse invalid wire-format data")

// borrowMessage returns an empty message, for what an Any holds. Allocating each would cost as much as the rest of the work.
func borrowMessage(t protoreflect.MessageType) protoreflect.Message {
	if _, isGenerated := t.(*protoimpl.MessageInfo); isGenerated {
		if layout, _ := msglayout.Of(t.Zero().Interface()); layout != nil {
			if spare, ok := planFor(layout).spares.Get().(protoreflect.Message); ok {
				return spare
			}
		}
	}
	return t.New()
}

// returnMessage takes back what borrowMessage gave.
func returnMessage(m protoreflect.Message) {
	if p, place := planOf(m.Interface()); p != nil {
		p.layout.Reset(place)
		p.spares.Put(p.reflection(place))
	}
}

func (e *encoder) any(url string, wire []byte, n int) int {
	if url == "" && len(wire) == 0 {
		return e.verbatim("{},", n)
	}
	if url == "" {
		return e.refuse("google.protobuf.Any has a value, but its type_url is not set", "make it with anypb.New")
	}
	messageType, err := orGlobal(e.Resolver).FindMessageByURL(url)
	if err != nil {
		return e.Fail(unresolved(url, err))
	}
	m := borrowMessage(messageType)
	defer returnMessage(m)
	if err := e.unpack(wire, m); err != nil {
		cause := "unable to unmarshal the " + quoted(url) + " in a google.protobuf.Any"
		return e.Fail(NewError(errors.Join(fault.ErrUnsupported, err), cause, causeOf(err)))
	}

	n = e.text(url, e.verbatim(`{"`+typeKey+`":`, n))
	if n < 0 {
		return e.Key(typeKey)
	}
	// Required fields are never checked inside an Any.
	mayLackRequired := e.mayLackRequired
	e.anys++
	switch p, place := planOf(m.Interface()); {
	case p != nil && p.form <= formEmpty:
		n = e.members(p, place, n)
	case formOf(m.Descriptor()) <= formEmpty:
		n = e.reflectedMembers(m, n)
	default:
		n = e.message(m.Interface(), e.verbatim(`"`+valueKey+`":`, n))
		if n < 0 {
			return e.Key(valueKey)
		}
	}
	e.anys--
	e.mayLackRequired = mayLackRequired
	return e.close(n, '}')
}

// unpack fills m from an Any's value.
func (e *encoder) unpack(wire []byte, m protoreflect.Message) error {
	resolver := orGlobal(e.Resolver)
	if e.anys > plainAnys && len(wire) > 0 {
		var ok bool
		if wire, ok = e.aside.get(wire); !ok {
			return errMalformed
		}
	}
	if e.anys >= plainAnys {
		s := splicer{
			replace: func(value []byte) *rope { return ropeOf(e.aside.put(value)) },
			extension: func(md protoreflect.MessageDescriptor, number protoreflect.FieldNumber) protoreflect.FieldDescriptor {
				if found, err := resolver.FindExtensionByNumber(md.FullName(), number); err == nil {
					return found.TypeDescriptor()
				}
				return nil
			},
		}
		spliced := s.splice(wire, m.Descriptor())
		if spliced == nil {
			return errMalformed
		}
		wire = spliced.join()
	}
	return msgengine.Unmarshal(wire, m.Interface(), &proto.UnmarshalOptions{AllowPartial: true, Resolver: resolver})
}

// any reads the two fields of an Any.
func (d *decoder) any(i int) (url string, wire []byte, next int) {
	if d.Tape[i].Tag() != tape.Object {
		return "", nil, d.mismatch(i, anyName, "an object")
	}
	at := d.findType(i)
	switch {
	case at == stopped:
		return "", nil, stopped
	case at == 0 && d.count(i) == 0:
		return "", nil, d.skip(i)
	case at == 0 && d.DiscardUnknown:
		return "", nil, d.discard(i)
	case at == 0:
		return "", nil, d.missing(i, typeKey, "it gives the URL of the message's type")
	}
	url = d.text(at)
	messageType, err := orGlobal(d.Resolver).FindMessageByURL(url)
	if err != nil {
		return "", nil, d.fail(at, unresolved(url, err))
	}

	m := borrowMessage(messageType)
	defer returnMessage(m)
	// Required fields are never checked inside an Any.
	mayLackRequired := d.mayLackRequired
	d.anys++
	if f := formOf(m.Descriptor()); f == formObject || f == formMessageSet {
		d.typed = i
		next = d.message(m, i)
	} else {
		next = d.valueMember(m, f, i)
	}
	d.anys--
	d.mayLackRequired = mayLackRequired
	if next == stopped {
		return "", nil, stopped
	}
	wire, err = d.pack(m)
	if err != nil {
		cause := "unable to marshal the " + quoted(url) + " for a google.protobuf.Any"
		return "", nil, d.fail(i, NewError(errors.Join(fault.ErrUnsupported, err), cause, causeOf(err)))
	}
	return url, wire, next
}

// findType returns the index of the URL in the object at start, 0 if it has none, or stopped.
func (d *decoder) findType(start int) (at int) {
	for i, end := start+tape.ContainerLen, d.skip(start); i < end; {
		key, value := i, d.skip(i)
		switch {
		case d.borrow(key) != typeKey:
			i = d.discard(value)
		case at != 0:
			i = d.duplicate(key, "field")
		case !isString(d.Tape[value]) || d.borrow(value) == "":
			i = d.mismatch(value, typeKey, "the URL of a type")
		default:
			at, i = value, d.skip(value)
		}
	}
	return d.unlessFailed(at)
}

// valueMember fills a well-known type from the object of the Any at start.
func (d *decoder) valueMember(m protoreflect.Message, f form, start int) int {
	found := false
	i, end := start+tape.ContainerLen, d.skip(start)
	for i < end {
		key, value := i, d.skip(i)
		switch name := d.borrow(key); {
		case name == typeKey:
			i = d.skip(value)
		case name != valueKey:
			i = d.unknown(key, anyName)
		case found:
			i = d.duplicate(key, "field")
		default:
			found = true
			d.levels++ // protojson does not count this message.
			i = d.message(m, value)
			d.levels--
		}
	}
	if !found && f != formEmpty {
		return d.missing(start, valueKey, "it holds the JSON of a "+string(m.Descriptor().FullName()))
	}
	return i
}

// An extensionKey identifies an extension in wire bytes.
type extensionKey struct {
	message protoreflect.FullName
	number  protoreflect.FieldNumber
}

// pack returns an Any's value for m.
func (d *decoder) pack(m protoreflect.Message) ([]byte, error) {
	wire, err := msgengine.Marshal(m.Interface(), proto.MarshalOptions{AllowPartial: true, Deterministic: true})
	if err != nil || d.anys < plainAnys || len(wire) == 0 {
		return wire, err
	}
	s := splicer{
		replace: func(ticket []byte) *rope {
			value, _ := d.aside.get(ticket)
			return value
		},
		extension: func(md protoreflect.MessageDescriptor, number protoreflect.FieldNumber) protoreflect.FieldDescriptor {
			return d.extensions[extensionKey{md.FullName(), number}]
		},
	}
	switch spliced := s.splice(wire, m.Descriptor()); {
	case spliced == nil:
		return nil, errMalformed
	case d.anys == plainAnys:
		return spliced.join(), nil
	default:
		return d.aside.put(spliced), nil
	}
}
