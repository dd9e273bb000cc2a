package protofile

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/engine/pbengine"
)

const messageLimit = pbengine.MessageLimit

// limitWords describes what a field takes under each limit. The limit's value stands at the question mark.
var limitWords = []struct{ name, words string }{
	{pbengine.KeyLimit + pbengine.RangeLimit, "keys that fit ?"},
	{pbengine.KeyLimit + pbengine.TextLimit, "keys that ? can parse"},
	{pbengine.LengthLimit, "lists of ? elements"},
	{pbengine.RangeLimit, "numbers that fit ?"},
	{pbengine.BytesLimit, "values of ? bytes"},
	{pbengine.TextLimit, "text that ? can parse"},
	{pbengine.JSONLimit, "JSON that ? can read"},
	{messageLimit, "the message ?"},
}

// limits finds the values that an old field allowed and that the Go type behind the new one refuses.
func (c *Comparison) limits(old, now protoreflect.FieldDescriptor) {
	for _, limit := range limitWords {
		from, to := optionValue(old, limit.name), optionValue(now, limit.name)
		if limit.name == messageLimit && to != "" {
			c.opaque = append(c.opaque, old)
			if old.Message() != nil && (!old.IsMap() || old.MapValue().Message() != nil) {
				continue // Comparison.reads has matched the name.
			}
		}
		isWider := strings.HasSuffix(limit.name, pbengine.RangeLimit) && strings.HasSuffix(from, "8") && strings.HasSuffix(to, "16")
		switch {
		case to == "" || to == from || isWider:
		case predatesLimits(old.ParentFile()):
			if !slices.Contains(c.unrecorded, protoreflect.Descriptor(old)) {
				c.unrecorded = append(c.unrecorded, old)
			}
		default:
			const format = "it now takes only %s, and old messages may have something else: add a field with a new name and number, " +
				"or if they cannot, record %s=%s in this line's // yard: comment"
			c.broken(old, format, strings.Replace(limit.words, "?", to, 1), limit.name, to)
		}
	}
}

// predatesLimits reports whether yard printed a file before it recorded limits, so that their absence says nothing.
// Such a file has no mark, and is known by its layout. In any other file, a field with no limit allows every value.
func predatesLimits(file protoreflect.FileDescriptor) bool {
	const packageField, syntaxField = 2, 12 // These are numbers in google.protobuf.FileDescriptorProto.
	locations := file.SourceLocations()
	syntax, pkg := locations.ByPath(protoreflect.SourcePath{syntaxField}), locations.ByPath(protoreflect.SourcePath{packageField})
	hasHead := file.Syntax() == protoreflect.Proto3 && syntax.TrailingComments == "" && pkg.StartLine == syntax.StartLine+2
	if !hasHead || len(declarations([]protoreflect.FileDescriptor{file})) != file.Messages().Len() {
		return false
	}
	for _, m := range all(file.Messages()) {
		for _, f := range all(m.Fields()) {
			at := locations.ByDescriptor(f)
			if at.StartColumn != len("  ") || at.LeadingComments != "" {
				return false
			}
		}
	}
	return true
}
