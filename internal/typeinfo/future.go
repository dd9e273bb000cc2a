package typeinfo

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/marshalyard/yard/internal/base/release"
)

// A release that yard does not know may have given a meaning to a method or a tag option that yard would pass
// over. Go 1.27 did both, and made a secret that redacts itself readable. So such a build refuses the types in doubt.

const futureHint = "this Go release is newer than yard, and its encoding/json may use that; " +
	"update yard, or build with -tags yardtrustgo if it does not"

var likeAHook = regexp.MustCompile(`^(Marshal|Unmarshal|Append)(JSON|Text)`)

// isKnownHook reports whether yard calls t's method of that name, or one that must give the same.
func isKnownHook(t reflect.Type, name string) bool {
	switch name {
	case "MarshalJSON", "UnmarshalJSON", "MarshalText", "UnmarshalText":
		return true
	case "MarshalJSONTo", "UnmarshalJSONFrom":
		return release.V2
	case "AppendText":
		return release.V2 || methodsOf(reflect.PointerTo(t)).Has(MarshalText)
	}
	return false
}

func isKnownOption(f reflect.StructField, option string) bool {
	switch option {
	case "", "omitempty", "omitzero", "string":
		return true
	case "embed", "case:strict", "case:ignore":
		return release.V2
	case "inline": // Kubernetes puts it on embedded structs, which every release flattens anyway.
		return f.Anonymous
	}
	return false
}

// doubt says why a type may mean something else to an unknown release, or returns "".
func doubt(t reflect.Type) string {
	isReference := t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface
	isBuiltIn := t == timeType || t == numberType
	if release.Known || isReference || isBuiltIn {
		return ""
	}
	for method := range reflect.PointerTo(t).Methods() {
		isUnknown := likeAHook.MatchString(method.Name) && !isKnownHook(t, method.Name)
		if isUnknown && takesOnlyStandardTypes(method.Type) {
			return fmt.Sprintf("it has the method %s; %s", method.Name, futureHint)
		}
	}
	return ""
}

// doubtAboutTag is doubt for a field's json tag.
func doubtAboutTag(f reflect.StructField) error {
	if release.Known {
		return nil
	}
	for _, option := range strings.Split(f.Tag.Get("json"), ",")[1:] {
		if !isKnownOption(f, option) {
			return fmt.Errorf("its json tag has the option %q; %s", option, futureHint)
		}
	}
	return nil
}

// takesOnlyStandardTypes tells a method that encoding/json could call from another library's, such as MarshalJSONObject.
func takesOnlyStandardTypes(method reflect.Type) bool {
	for i := 1; i < method.NumIn(); i++ {
		if path := withoutPointer(method.In(i)).PkgPath(); path != "" && !isStandard(path) {
			return false
		}
	}
	return true
}

// isStandard reports whether a package may be of the standard library, whose paths start with no host name.
func isStandard(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return !strings.Contains(first, ".")
}
