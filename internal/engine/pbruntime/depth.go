package pbruntime

import "reflect"

// usualDepth is how far the quick search goes. It cannot recognize a cycle, and would go round a wide one for very long.
const usualDepth = 100

// isTooDeep reports whether a message holds more than the given levels of messages, as one with a cycle does.
// pointer points at it, and message is its protoreflect.Message.
func (t *Type) isTooDeep(c *class, pointer, message reflect.Value, levels int) bool {
	if !c.isRecursive {
		return false
	}
	// To look through the struct is far quicker than to call protobuf-go for each field. But a dynamic
	// message has no such struct, and another goroutine may write a lazy field while it only reads the message.
	canReadStruct := t.shared != nil && !c.hasLazyFields
	if canReadStruct && !structMayBeDeeper(pointer.Elem(), min(levels, usualDepth)) {
		return false
	}
	return ancestry{}.messageIsDeeper(message, levels)
}

// structMayBeDeeper reports whether a generated struct holds more than the given levels of messages,
// or holds an extension, whose value cannot be seen from here.
func structMayBeDeeper(message reflect.Value, levels int) bool {
	for i := range message.NumField() {
		if fieldMayBeDeeper(message.Field(i), levels) {
			return true
		}
	}
	return false
}

// fieldMayBeDeeper is structMayBeDeeper for one field. A message is always behind a pointer, so a struct here is protobuf-go's own state.
func fieldMayBeDeeper(v reflect.Value, levels int) bool {
	switch v.Kind() {
	case reflect.Pointer:
		target := v.Elem()
		if target.Kind() != reflect.Struct {
			return fieldMayBeDeeper(target, levels)
		}
		return levels == 0 || structMayBeDeeper(target, levels-1)
	case reflect.Interface:
		choice := reflect.Indirect(v.Elem()) // A oneof holds a struct with one field.
		return choice.Kind() == reflect.Struct && structMayBeDeeper(choice, levels)
	case reflect.Slice:
		for i := 0; i < v.Len() && v.Index(i).Kind() == reflect.Pointer; i++ {
			if fieldMayBeDeeper(v.Index(i), levels) {
				return true
			}
		}
	case reflect.Map:
		if kind := v.Type().Elem().Kind(); kind != reflect.Pointer {
			return kind == reflect.Struct && v.Len() > 0 // Only the map of extensions has structs as its values.
		}
		for entries := v.MapRange(); entries.Next(); {
			if fieldMayBeDeeper(entries.Value(), levels) {
				return true
			}
		}
	default:
	}
	return false
}

// An ancestry has each protoreflect.Message that holds the one being searched. To meet one of them again is a cycle.
type ancestry map[any]bool

// messageIsDeeper reports whether a protoreflect.Message holds more than the given levels of messages.
func (a ancestry) messageIsDeeper(message reflect.Value, levels int) bool {
	if message.Comparable() {
		key := message.Interface()
		if a[key] {
			return true
		}
		a[key] = true
		defer delete(a, key)
	}
	return anyInRange(message, func(field, value reflect.Value) bool {
		// Of a map, this gives the message of its entries.
		if call(field.MethodByName("Message")).IsNil() {
			return false
		}
		return a.valueIsDeeper(value, levels)
	})
}

// These tell protoreflect's List, Map and Message apart, if they are tried in this order.
type (
	anyList    interface{ Truncate(length int) }
	anyMap     interface{ Len() int }
	anyMessage interface{ IsValid() bool }
)

// valueIsDeeper is messageIsDeeper for a protoreflect.Value, which counts as a level itself if it is a message.
func (a ancestry) valueIsDeeper(value reflect.Value, levels int) bool {
	held := value.Interface().(interface{ Interface() any }).Interface()
	contents := reflect.ValueOf(held)
	switch held.(type) {
	case anyList:
		get := contents.MethodByName("Get")
		for i := range lengthOf(contents) {
			if a.valueIsDeeper(call(get, reflect.ValueOf(i)), levels) {
				return true
			}
		}
		return false
	case anyMap:
		return anyInRange(contents, func(_, value reflect.Value) bool { return a.valueIsDeeper(value, levels) })
	case anyMessage:
		return levels == 0 || a.messageIsDeeper(contents, levels-1)
	default:
		return false
	}
}

// anyInRange reports whether a test is true of any pair that the Range method of a message or a map gives.
func anyInRange(v reflect.Value, test func(key, value reflect.Value) bool) (found bool) {
	method := v.MethodByName("Range")
	visit := reflect.MakeFunc(method.Type().In(0), func(pair []reflect.Value) []reflect.Value {
		found = found || test(pair[0], pair[1])
		return []reflect.Value{reflect.ValueOf(!found)}
	})
	method.Call([]reflect.Value{visit})
	return found
}
