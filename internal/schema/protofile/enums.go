package protofile

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// enum compares two enums, whatever they are named.
func (c *Comparison) enum(old, now protoreflect.EnumDescriptor) {
	if !c.begin(old, now, &c.Counts.Enums) {
		return
	}
	if now.IsClosed() && !old.IsClosed() {
		c.broken(old, "it is now closed, so a number that it does not declare is no longer read: keep it open")
	}
	byBareName := map[string]protoreflect.EnumValueDescriptor{}
	taken := enumSpans(now.ReservedRanges())
	for _, v := range all(now.Values()) {
		if old.Values().ByName(v.Name()) == nil {
			byBareName[bareName(v)] = v
		}
		taken = append(taken, span{int64(v.Number()), int64(v.Number())})
		if old.ReservedRanges().Has(v.Number()) {
			c.broken(old, "%s reuses the reserved number %d: give it a new one", v.Name(), v.Number())
		}
	}
	for _, v := range all(old.Values()) {
		named := now.Values().ByName(v.Name())
		if named == nil {
			named = byBareName[bareName(v)]
		}
		c.enumValue(v, named, now)
	}
	for _, s := range enumSpans(old.ReservedRanges()) {
		c.reservation(old, s, taken)
	}
}

// bareName returns a value's name without its enum's, which by custom it starts with and is renamed with.
func bareName(v protoreflect.EnumValueDescriptor) string {
	return strings.TrimPrefix(plain(string(v.Name())), plain(string(v.Parent().Name())))
}

// enumValue finds what became of an old value, by its number and by its namesake, which may be nil.
func (c *Comparison) enumValue(old, named protoreflect.EnumValueDescriptor, now protoreflect.EnumDescriptor) {
	number := old.Number()
	holder := now.Values().ByNumber(number)
	switch {
	case named != nil && named.Number() == number:
	case named != nil:
		c.broken(old, "its number changed from %d to %d: put it back", number, named.Number())
	case holder != nil && !keepsAlias(old, now):
		c.broken(old, "%s reuses its number %d: reserve that and take a new one, or if this is only a new name, rename it here too", holder.Name(), number)
	case holder == nil && !now.ReservedRanges().Has(number):
		c.broken(old, "it was removed, and its number %d is not reserved: add reserved %[1]d", number)
	}
}

// keepsAlias reports whether the new enum has another of the old names for a value's number.
func keepsAlias(old protoreflect.EnumValueDescriptor, now protoreflect.EnumDescriptor) bool {
	siblings := all(old.Parent().(protoreflect.EnumDescriptor).Values())
	return slices.ContainsFunc(siblings, func(alias protoreflect.EnumValueDescriptor) bool {
		kept := now.Values().ByName(alias.Name())
		return alias.Number() == old.Number() && kept != nil && kept.Number() == old.Number()
	})
}
