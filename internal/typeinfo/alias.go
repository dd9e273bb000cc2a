package typeinfo

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/internal/wire/binwire"
)

// An alias is a further key that fills a field in CBOR or MessagePack. In yard's dialect the aliases are
// the names in other libraries' tags, so that what those libraries have stored is read.

// Alias returns the field that a key fills if it is no field's name, or nil.
func (t *Type) Alias(format binwire.Format, key string) *Field { return t.aliases[format&1][key] }

// HasAliases reports whether a struct has any alias.
func (t *Type) HasAliases(format binwire.Format) bool { return len(t.aliases[format&1]) > 0 }

// isRenamed reports whether other libraries' tags give a field a key, and none of them its own name.
func isRenamed(f *Field) bool {
	var keys []string
	for _, tag := range aliasTags[binwire.CBOR] {
		keys = append(keys, keysInTag(f.Declared.Tag, tag)...)
	}
	return len(keys) > 0 && !slices.Contains(keys, f.Name)
}

// addAlias lets a key fill a field, unless it fills another already.
func (t *Type) addAlias(format binwire.Format, key string, f Field) {
	if t.aliases[format] == nil {
		t.aliases[format] = map[string]*Field{}
	}
	if t.aliases[format][key] == nil {
		t.aliases[format][key] = &f
	}
}

// aliasTags has the tags that give aliases. Where two claim a key, the format's own comes first.
var aliasTags = [...][]string{binwire.CBOR: {"cbor", "msgpack", "msg"}, binwire.MsgPack: {"msgpack", "msg", "cbor"}}

// addTagAliases gives the struct p an alias for each name in the other libraries' tags. embedded has
// the structs that JSON flattens, which those libraries nest if their tags name them.
func (b *builder) addTagAliases(p *Type, embedded []reflect.StructField) {
	for i := range p.Fields {
		p.Fields[i].IsRenamed = isRenamed(&p.Fields[i])
	}
	for format, tags := range aliasTags {
		for _, tag := range tags {
			for _, f := range p.Fields {
				if f.IsRest {
					continue
				}
				for _, key := range keysInTag(f.Declared.Tag, tag) {
					p.addAlias(binwire.Format(format), key, f)
				}
			}
			for _, e := range embedded {
				for _, key := range keysInTag(e.Tag, tag) {
					p.addAlias(binwire.Format(format), key, b.newForeignField(p, foreignField{StructField: e, name: key}))
				}
			}
		}
	}
}

// keysInTag returns the keys that one of a field's tags gives it. An integer key is in decimal.
func keysInTag(tags reflect.StructTag, name string) (keys []string) {
	text := tags.Get(name)
	if text == "" {
		return nil
	}
	key, options, _ := strings.Cut(text, ",")
	if name == "msgpack" {
		tag := parseMsgpackTag(text)
		key = tag.name
		if alias := tag.options["alias"]; alias != "" {
			keys = append(keys, alias)
		}
	}
	if number, err := strconv.Atoi(key); err == nil && strings.Contains(options, "keyasint") {
		key = strconv.Itoa(number)
	}
	if key != "" && key != "-" {
		keys = append(keys, key)
	}
	return keys
}
