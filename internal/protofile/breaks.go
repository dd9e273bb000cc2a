package protofile

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// A Finding is something that a new message changed of an old one.
type Finding struct {
	// Old is the field or the message in the old file.
	Old  protoreflect.Descriptor
	What string
	// Breaks is whether data is misread, or could be after one more change that nothing would stop.
	Breaks bool
}

// A Comparison gathers the findings on pairs of messages. The zero value is ready.
type Comparison struct {
	Findings []Finding
	seen     map[[2]protoreflect.FullName]bool
}

// Messages returns how many pairs were compared.
func (c *Comparison) Messages() int { return len(c.seen) }

// Add compares two messages, and those that their fields hold, whatever these are named.
func (c *Comparison) Add(old, now protoreflect.MessageDescriptor) {
	pair := [2]protoreflect.FullName{old.FullName(), now.FullName()}
	if c.seen[pair] {
		return
	}
	if c.seen == nil {
		c.seen = map[[2]protoreflect.FullName]bool{}
	}
	c.seen[pair] = true
	for _, f := range fields(old) {
		c.field(f, now)
	}
	for _, f := range fields(now) {
		if old.ReservedRanges().Has(f.Number()) {
			c.broken(old, "%s reuses the reserved number %d: give it a new one", f.Name(), f.Number())
		}
	}
	for i := range old.ReservedRanges().Len() {
		if first := old.ReservedRanges().Get(i)[0]; !now.ReservedRanges().Has(first) && now.Fields().ByNumber(first) == nil {
			c.add(Finding{Old: old, What: fmt.Sprintf("the number %d is no longer reserved, so a later field could take it", first)})
		}
	}
}

func fields(m protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	all := make([]protoreflect.FieldDescriptor, m.Fields().Len())
	for i := range all {
		all[i] = m.Fields().Get(i)
	}
	return all
}

func (c *Comparison) add(f Finding) {
	if !slices.Contains(c.Findings, f) { // an old message may have become several
		c.Findings = append(c.Findings, f)
	}
}

func (c *Comparison) broken(old protoreflect.Descriptor, format string, args ...any) {
	c.add(Finding{old, fmt.Sprintf(format, args...), true})
}

func (c *Comparison) field(old protoreflect.FieldDescriptor, now protoreflect.MessageDescriptor) {
	number := old.Number()
	named, holder := namesake(old, now), now.Fields().ByNumber(number)
	switch {
	case named != nil && named == holder:
		if !c.reads(old, holder) {
			c.broken(old, "its type changed from %s to %s: reserve %d, and add a field with a new name and number", typeOf(old), typeOf(holder), number)
		}
	case named != nil && holder != nil:
		c.broken(old, "its number changed from %d to %d, and %s reuses %[1]d: put the numbers back", number, named.Number(), holder.Name())
	case named != nil:
		c.broken(old, "its number changed from %d to %d: put it back", number, named.Number())
	case holder != nil:
		c.broken(old, "%s reuses its number %d: reserve that and take a new one, or if this is only a new name, rename it here too", holder.Name(), number)
	case !now.ReservedRanges().Has(number):
		c.broken(old, "it was removed, and its number %d is not reserved: add the field _ struct{} `yard:\"reserved=%[1]d\"`, or in a .proto, reserved %[1]d", number)
	}
}

// namesake returns the field with the old one's name. Failing that, created_at is createdAt,
// since yard names a field after its JSON key and a hand-written file does not.
func namesake(old protoreflect.FieldDescriptor, now protoreflect.MessageDescriptor) protoreflect.FieldDescriptor {
	if f := now.Fields().ByName(old.Name()); f != nil {
		return f
	}
	plain := func(f protoreflect.FieldDescriptor) string {
		return strings.ToLower(strings.ReplaceAll(string(f.Name()), "_", ""))
	}
	for _, f := range fields(now) {
		if (plain(f) == plain(old) || f.JSONName() == old.JSONName()) && old.ContainingMessage().Fields().ByName(f.Name()) == nil {
			return f
		}
	}
	return nil
}

// widenings has the kinds that give back every value of a kind. Protobuf calls more
// pairs compatible, such as int64 and int32, but those cut a value without an error.
var widenings = map[protoreflect.Kind][]protoreflect.Kind{
	protoreflect.Int32Kind:  {protoreflect.Int64Kind, protoreflect.EnumKind},
	protoreflect.Uint32Kind: {protoreflect.Uint64Kind, protoreflect.Int64Kind},
	protoreflect.Sint32Kind: {protoreflect.Sint64Kind},
	protoreflect.EnumKind:   {protoreflect.Int32Kind, protoreflect.Int64Kind},
	protoreflect.StringKind: {protoreflect.BytesKind},
}

// reads reports whether a field gets the values that the old one wrote.
func (c *Comparison) reads(old, now protoreflect.FieldDescriptor) bool {
	switch from, to := old.Message(), now.Message(); {
	case old.IsMap() != now.IsMap() || old.IsList() != now.IsList():
		return false
	case old.IsMap():
		return c.reads(old.MapKey(), now.MapKey()) && c.reads(old.MapValue(), now.MapValue())
	case old.Kind() != now.Kind():
		return slices.Contains(widenings[old.Kind()], now.Kind())
	case from == nil:
		return true
	case wellKnown(from) || wellKnown(to): // a Timestamp has the fields of a Duration
		return from.FullName() == to.FullName()
	default:
		c.Add(from, to)
		return true
	}
}

func wellKnown(m protoreflect.MessageDescriptor) bool {
	return m.ParentFile().Package() == "google.protobuf"
}

func typeOf(f protoreflect.FieldDescriptor) string {
	name := f.Kind().String()
	switch {
	case f.IsMap():
		return fmt.Sprintf("map<%s, %s>", typeOf(f.MapKey()), typeOf(f.MapValue()))
	case f.Message() != nil:
		name = string(f.Message().Name())
	case f.Enum() != nil:
		name = string(f.Enum().Name())
	}
	if f.IsList() {
		return "repeated " + name
	}
	return name
}
