package protofile

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// namesakes returns, for each old field that has one, the new field that has its name. No new field is given twice.
//
// yard names a field after its JSON key, and a name such as B2 says only where the field stands among those that look
// like it. So the key decides first. After it another spelling will do, such as createdAt for created_at, since a file
// that was written by hand does not follow the keys. Each rule has its turn on all fields before a looser one has.
func namesakes(old, now protoreflect.MessageDescriptor) map[protoreflect.FieldDescriptor]protoreflect.FieldDescriptor {
	rules := []func(was, is protoreflect.FieldDescriptor) bool{
		func(was, is protoreflect.FieldDescriptor) bool { return key(was) == key(is) },
		func(was, is protoreflect.FieldDescriptor) bool {
			return was.Number() == is.Number() && (looksAlike(was, is) || lostKey(was, is))
		},
		func(was, is protoreflect.FieldDescriptor) bool {
			// A field whose number has been reserved was removed, whatever looks like it.
			return was.JSONName() == is.JSONName() || looksAlike(was, is) && !now.ReservedRanges().Has(was.Number())
		},
	}
	found, isTaken := map[protoreflect.FieldDescriptor]protoreflect.FieldDescriptor{}, map[protoreflect.FieldDescriptor]bool{}
	candidates := all(now.Fields())
	for _, matches := range rules {
		for _, was := range all(old.Fields()) {
			for i := 0; i < len(candidates) && found[was] == nil; i++ {
				if is := candidates[i]; !isTaken[is] && matches(was, is) {
					found[was], isTaken[is] = is, true
				}
			}
		}
	}
	return found
}

func looksAlike(was, is protoreflect.FieldDescriptor) bool {
	if was.JSONName() == is.JSONName() {
		return true
	}
	return plain(string(was.Name())) == plain(string(is.Name())) && (!ownKey(was) || !ownKey(is))
}

// lostKey reports whether an old field is named as yard named one whose key it could not record: with a number after the key.
func lostKey(was, is protoreflect.FieldDescriptor) bool {
	suffix, hasKey := strings.CutPrefix(key(was), key(is))
	if !hasKey || suffix == "" || strings.Trim(suffix, "0123456789") != "" {
		return false
	}
	for _, rival := range all(was.ContainingMessage().Fields()) {
		if plain(string(rival.Name())) == plain(key(is)) {
			return true
		}
	}
	return false
}
