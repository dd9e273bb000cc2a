package protofile

import (
	"fmt"
	"slices"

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
		switch {
		case old.ReservedRanges().Has(f.Number()):
			c.broken(old, "%s reuses the reserved number %d: give it a new one", label(f), f.Number())
		case required(f) && old.Fields().ByNumber(f.Number()) == nil:
			c.broken(old, "%s is new and required, and old messages lack it: make it optional", label(f))
		}
	}
	for i := range old.ReservedRanges().Len() {
		c.reservation(old, now, old.ReservedRanges().Get(i))
	}
}

// widestRetired tells numbers that fields once had from a range that was set aside, which no yard tag could list.
const widestRetired = 100

// reservation finds the first number of a span that has become free.
func (c *Comparison) reservation(old, now protoreflect.MessageDescriptor, span [2]protoreflect.FieldNumber) {
	for n := span[0]; n < span[1]; n++ {
		if !now.ReservedRanges().Has(n) && now.Fields().ByNumber(n) == nil {
			what := fmt.Sprintf("the number %d is no longer reserved, so a later field could take it", n)
			c.add(Finding{Old: old, What: what, Breaks: span[1]-span[0] <= widestRetired})
			return
		}
		for i := range now.ReservedRanges().Len() {
			if kept := now.ReservedRanges().Get(i); kept[0] <= n && n < kept[1] {
				n = kept[1] - 1
			}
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
	if !slices.Contains(c.Findings, f) { // An old message may have become several.
		c.Findings = append(c.Findings, f)
	}
}

func (c *Comparison) broken(old protoreflect.Descriptor, format string, args ...any) {
	c.add(Finding{old, fmt.Sprintf(format, args...), true})
}

// field finds what became of an old field, by its name and by its number.
func (c *Comparison) field(old protoreflect.FieldDescriptor, now protoreflect.MessageDescriptor) {
	number := old.Number()
	named, holder := namesake(old, now), now.Fields().ByNumber(number)
	switch {
	case named != nil && named == holder:
		c.kept(old, holder)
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

// kept compares a field that has its old name and number.
func (c *Comparison) kept(old, now protoreflect.FieldDescriptor) {
	const changed = "its %s changed from %s to %s: reserve %d, and add a field with a new name and number"
	switch from, to := timeUnit(old), timeUnit(now); {
	case !c.reads(old, now):
		c.broken(old, changed, "type", typeOf(old), typeOf(now), old.Number())
	case from != to && from != "" && to != "":
		c.broken(old, changed, "time", from, to, old.Number())
	case required(now) && !required(old):
		c.broken(old, "it is now required, and old messages may lack it: make it optional, or if it always was, end this line with // yard: required")
	case required(old) && !required(now):
		c.broken(old, "it is no longer required, and old readers refuse a message without it: keep it required")
	}
}

// namesake returns the new field that has the old one's name, or nil.
//
// If no name is the same, another spelling will do, such as createdAt for created_at: yard names
// a field after its JSON key, and a hand-written file does not. A field whose key makes no name is
// matched by its json_name first, since a name such as X2 says only where the field stands.
func namesake(old protoreflect.FieldDescriptor, now protoreflect.MessageDescriptor) protoreflect.FieldDescriptor {
	candidates := fields(now)
	if ownKey(old) {
		if f := now.Fields().ByJSONName(old.JSONName()); f != nil {
			return f
		}
		candidates = slices.DeleteFunc(candidates, ownKey)
	}
	if f := now.Fields().ByName(old.Name()); slices.Contains(candidates, f) {
		return f
	}
	for _, f := range candidates {
		alike := plain(string(f.Name())) == plain(string(old.Name())) || f.JSONName() == old.JSONName()
		if alike && old.ContainingMessage().Fields().ByName(f.Name()) == nil {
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
	case wellKnown(from) || wellKnown(to): // Fields cannot decide: a Timestamp has those of a Duration.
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
	case f.Kind() == protoreflect.GroupKind:
		name += " " + string(f.Message().Name())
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
