package typeinfo

import (
	"regexp"
	"strings"
)

// A msgpackTag is a tag as vmihailenco/msgpack reads it.
type msgpackTag struct {
	name    string
	options map[string]string // An option has the value "" unless it is written as key:value.
}

// msgpackTagItem matches one item and the comma after it. Its groups are a key, a value in single quotes, and a bare value.
var msgpackTagItem = regexp.MustCompile(`^(?:([^,:']*):)?(?:[^,']*'((?:\\'|[^'])*)'?|([^,]*)),?`)

func parseMsgpackTag(text string) msgpackTag {
	tag := msgpackTag{options: map[string]string{}}
	for isFirst := true; text != ""; isFirst = false {
		item := msgpackTagItem.FindStringSubmatch(text)
		text = text[len(item[0]):]
		key := strings.TrimSpace(item[1])
		value := strings.TrimSpace(strings.ReplaceAll(item[2], `\'`, "'") + item[3])
		switch {
		case key != "":
			tag.options[key] = value
		case isFirst:
			tag.name = value
		default:
			tag.options[value] = ""
		}
	}
	return tag
}

func (tag msgpackTag) has(option string) bool {
	_, ok := tag.options[option]
	return ok
}
