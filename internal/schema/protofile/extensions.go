package protofile

import "google.golang.org/protobuf/reflect/protoreflect"

// extension finds what became of an old extension, by its name and by its number in the message that it extends.
func (c *Comparison) extension(old protoreflect.FieldDescriptor) {
	c.begin(old, old, &c.Counts.Extensions)
	number := old.Number()
	extended, isDeclared := counterpart(c, old.ContainingMessage())
	if !isDeclared {
		extended = old.ContainingMessage()
	}
	holder := c.newCatalog.extensions[extensionKey{extended.FullName(), number}]
	if holder == nil {
		holder = extended.Fields().ByNumber(number)
	}
	named, isNamed := counterpart(c, old)
	switch {
	case isNamed && named.ContainingMessage().FullName() != extended.FullName():
		c.broken(old, "it now extends %s, and not %s: put it back", named.ContainingMessage().FullName(), extended.FullName())
	case isNamed && named.Number() != number:
		c.broken(old, "its number changed from %d to %d: put it back", number, named.Number())
	case isNamed:
		c.kept(old, named)
	case holder != nil && holder.Name() == old.Name():
		c.kept(old, holder) // It has moved to another scope, or become a field.
	case holder != nil:
		c.broken(old, "%s reuses its number %d: take a new one, or if this is only a new name, rename it here too", ShortName(holder), number)
	case !extended.ReservedRanges().Has(number):
		c.broken(old, "it was removed, so a later extension could take its number %d: keep it as deprecated, or reserve the number in %s", number, extended.Name())
	}
}

// formerExtensions compares each of a message's extensions that has become a field of the same name, and returns their numbers.
func (c *Comparison) formerExtensions(old, now protoreflect.MessageDescriptor) []span {
	var numbers []span
	for _, f := range all(now.Fields()) {
		x := c.oldCatalog.extensions[extensionKey{old.FullName(), f.Number()}]
		if x != nil && x.Name() == f.Name() {
			c.kept(x, f)
			numbers = append(numbers, span{int64(f.Number()), int64(f.Number())})
		}
	}
	return numbers
}
