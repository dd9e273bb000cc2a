package protofile

import (
	"fmt"
	"path"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// Add compares two messages, and the messages and enums that their fields hold, whatever these are named.
func (c *Comparison) Add(old, now protoreflect.MessageDescriptor) {
	if !c.begin(old, now, &c.Counts.Messages) {
		return
	}
	namesakes := namesakes(old, now)
	for _, f := range all(old.Fields()) {
		c.field(f, namesakes[f], now)
	}
	for _, f := range all(now.Fields()) {
		switch {
		case old.ReservedRanges().Has(f.Number()):
			c.broken(old, "%s reuses the reserved number %d: give it a new one", label(f), f.Number())
		case required(f) && old.Fields().ByNumber(f.Number()) == nil:
			c.broken(old, "%s is new and required, and old messages lack it: make it optional", label(f))
		}
	}
	c.oneofs(old, namesakes)

	reserved := fieldSpans(now.ReservedRanges())
	for _, s := range fieldSpans(old.ReservedRanges()) {
		c.reservation(old, s, slices.Concat(reserved, numbersOf(now)))
	}
	accountedFor := slices.Concat(reserved, fieldSpans(now.ExtensionRanges()), c.formerExtensions(old, now))
	for _, s := range fieldSpans(old.ExtensionRanges()) {
		if n, found := s.firstOutside(accountedFor); found {
			c.broken(old, "the number %d is no longer for extensions, and another file may have one there: keep the range, or reserve it", n)
		}
	}
}

// field finds what became of an old field, by its number and by its namesake, which may be nil.
func (c *Comparison) field(old, named protoreflect.FieldDescriptor, now protoreflect.MessageDescriptor) {
	number := old.Number()
	holder := now.Fields().ByNumber(number)
	switch {
	case named != nil && named.Number() == number:
		c.kept(old, named)
	case named != nil && holder != nil:
		c.broken(old, "its number changed from %d to %d, and %s reuses %[1]d: put the numbers back", number, named.Number(), label(holder))
	case named != nil:
		c.broken(old, "its number changed from %d to %d: put it back", number, named.Number())
	case holder != nil:
		c.broken(old, "%s reuses its number %d: reserve that and take a new one, or if this is only a new name, rename it here too", label(holder), number)
	case !now.ReservedRanges().Has(number):
		c.broken(old, "it was removed, and its number %d is not reserved: add the field _ struct{} `yard:\"reserved=%[1]d\"`, or in a .proto, reserved %[1]d", number)
	case required(old):
		c.broken(old, "it was removed, and old readers require it: keep it")
	}
}

// kept compares a field or an extension that has its old name and number.
func (c *Comparison) kept(old, now protoreflect.FieldDescriptor) {
	const changed = "its %s changed from %s to %s: reserve %d, and add a field with a new name and number"
	switch from, to := timeUnit(old), timeUnit(now); {
	case !c.reads(old, now):
		c.broken(old, changed, "type", typeOf(old), typeOf(now), old.Number())
		return
	case from != to && from != "" && to != "":
		c.broken(old, changed, "time", from, to, old.Number())
	case required(now) && !required(old):
		c.broken(old, "it is now required, and old messages may lack it: make it optional, or if it always was, end this line with // yard: required")
	case required(old) && !required(now):
		c.broken(old, "it is no longer required, and old readers refuse a message without it: keep it required")
	}
	if from, to := defaultOf(old), defaultOf(now); from != to && !required(old) && from != "" && to != "" {
		c.broken(old, "its default changed from %s to %s, so the two sides read an absent field differently: put it back", from, to)
	}
	c.limits(old, now)
}

// defaultOf returns the value of an absent field as text that is the same for the same value, or "" for a list or a message.
func defaultOf(f protoreflect.FieldDescriptor) string {
	switch {
	case f.IsList() || f.Message() != nil:
		return ""
	case f.Kind() == protoreflect.StringKind || f.Kind() == protoreflect.BytesKind:
		return fmt.Sprintf("%q", f.Default().Interface())
	case f.Enum() != nil && !f.HasDefault():
		return fmt.Sprint(f.Enum().Values().Get(0).Number())
	default:
		return fmt.Sprint(f.Default().Interface())
	}
}

// oneofs finds the fields that now exclude each other and did not, or the reverse. Either way, one side drops
// a value that the other has set. A field that joins or leaves a oneof with no other old field is no break.
func (c *Comparison) oneofs(old protoreflect.MessageDescriptor, namesakes map[protoreflect.FieldDescriptor]protoreflect.FieldDescriptor) {
	// Each of these maps a oneof to its first old field.
	firstInOld, firstInNew := map[protoreflect.Name]protoreflect.FieldDescriptor{}, map[protoreflect.Name]protoreflect.FieldDescriptor{}
	for _, f := range all(old.Fields()) {
		if namesakes[f] == nil {
			continue
		}
		was, is := oneofOf(f), oneofOf(namesakes[f])
		oldPartner, newPartner := firstInOld[was], firstInNew[is]
		switch {
		case newPartner != nil && (was == "" || oneofOf(newPartner) != was):
			c.broken(f, "it now shares the oneof %s with %s, so a message that has both loses one: add new fields for the oneof", is, label(newPartner))
		case oldPartner != nil && (is == "" || oneofOf(namesakes[oldPartner]) != is):
			c.broken(f, "it no longer shares the oneof %s with %s, so old readers lose one of the two: put it back", was, label(oldPartner))
		}
		if was != "" && oldPartner == nil {
			firstInOld[was] = f
		}
		if is != "" && newPartner == nil {
			firstInNew[is] = f
		}
	}
}

// oneofOf returns the name of a field's oneof, or "".
func oneofOf(f protoreflect.FieldDescriptor) protoreflect.Name {
	if oneof := f.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
		return oneof.Name()
	}
	return ""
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
	if old.IsMap() != now.IsMap() || old.IsList() != now.IsList() {
		return false
	}
	held := optionValue(now, messageLimit)
	if old.IsMap() {
		if !c.readsValue(old.MapKey(), now.MapKey()) {
			return false
		}
		old, now = old.MapValue(), now.MapValue()
	}
	if old.Kind() == protoreflect.MessageKind && string(old.Message().FullName()) == held {
		return true
	}
	return c.readsValue(old, now)
}

// readsValue is reads for one value of each field.
func (c *Comparison) readsValue(old, now protoreflect.FieldDescriptor) bool {
	switch {
	case old.Kind() != now.Kind():
		// A closed enum sets aside any number that it does not declare.
		return slices.Contains(widenings[old.Kind()], now.Kind()) && (now.Enum() == nil || !now.Enum().IsClosed())
	case old.Enum() != nil:
		c.enum(old.Enum(), now.Enum())
		return true
	case old.Message() != nil:
		return c.readsMessage(old.Message(), now.Message())
	default:
		return true
	}
}

// readsMessage reports whether one message can stand for another, and if so compares their fields.
func (c *Comparison) readsMessage(old, now protoreflect.MessageDescriptor) bool {
	const empty = "google.protobuf.Empty"
	switch {
	case wellKnown(old) && old.FullName() == now.FullName():
		return true
	case old.FullName() == empty || now.FullName() == empty || old.Name() == now.Name():
	case wellKnown(old) || wellKnown(now):
		return false // Fields cannot decide: a Timestamp has those of a Duration.
	}
	known := len(c.Findings)
	c.Add(old, now)
	if _, isOnDisk := c.old.paths[old.ParentFile()]; isOnDisk || !wellKnown(old) {
		return true
	}
	// Findings in one of Protobuf's own files would have no place, so the change of type stands for them.
	breaks := slices.ContainsFunc(c.Findings[known:], func(f Finding) bool { return f.Breaks })
	for _, f := range c.Findings[known:] {
		delete(c.found, findingKey{c.identity(f.Old), f.What})
	}
	c.Findings = c.Findings[:known]
	if breaks {
		delete(c.pairs, pair{c.identity(old), now.FullName()})
	}
	return !breaks
}

// wellKnown reports whether a message is one to which Protobuf gives a meaning beyond its fields.
func wellKnown(m protoreflect.MessageDescriptor) bool {
	return m.ParentFile().Package() == "google.protobuf" && path.Base(m.ParentFile().Path()) != "descriptor.proto"
}

func typeOf(f protoreflect.FieldDescriptor) string {
	name := f.Kind().String()
	switch {
	case f.IsMap():
		return fmt.Sprintf("map<%s, %s>", typeOf(f.MapKey()), typeOf(f.MapValue()))
	case f.Kind() == protoreflect.GroupKind:
		name += " " + string(f.Message().Name())
	case f.Message() != nil:
		name = string(f.Message().Name())
	case f.Enum() != nil && f.Enum().IsClosed():
		name = "closed enum " + string(f.Enum().Name())
	case f.Enum() != nil:
		name = string(f.Enum().Name())
	}
	if f.IsList() {
		return "repeated " + name
	}
	return name
}
