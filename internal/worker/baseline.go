package worker

import (
	"reflect"
	"slices"
	"strings"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/fidelity"
)

// Where a library's two configurations must be told apart, one of these ends its name.
const (
	DefaultsSuffix = "+defaults" // The codec runs with none of its adapter's options.
	TunedSuffix    = "+tuned"    // The codec runs with its adapter's options.
)

// A Baseline is the codec that the user runs today.
type Baseline struct {
	Codec string
	// Defaults says that Codec names the library with its own defaults. Its adapter's name then ends in TunedSuffix.
	Defaults bool
}

// Defaults has libraries with none of their adapters' options, by name. Package defaults fills it when it is imported.
var Defaults = map[string]codec.Codec{}

// codec returns the codec with a name, or nil if the program lacks it.
func (s *server[T]) codec(name string, baseline Baseline) codec.Codec {
	if baseline.Defaults && name == baseline.Codec {
		return Defaults[name]
	}
	adapter, isTuned := strings.CutSuffix(name, TunedSuffix)
	i := slices.IndexFunc(s.codecs, func(c codec.Codec) bool { return c.Name() == adapter })
	switch {
	case i < 0:
		return nil
	case isTuned:
		return renamed{s.codecs[i], name}
	}
	return s.codecs[i]
}

type renamed struct {
	codec.Codec
	name string
}

func (r renamed) Name() string { return r.name }

func (r renamed) Unwrap() codec.Codec { return r.Codec }

// otherTags returns the keys of other libraries' tags that t, or a type inside it, has.
func otherTags(t reflect.Type) []string {
	var found []string
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(t reflect.Type) {
		if seen[t] {
			return
		}
		seen[t] = true
		switch t.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
			visit(t.Elem())
		case reflect.Struct:
			for f := range t.Fields() {
				for _, key := range fidelity.OtherTags {
					if _, ok := f.Tag.Lookup(key); ok {
						found = append(found, key)
					}
				}
				if f.IsExported() || f.Anonymous {
					visit(f.Type)
				}
			}
		default:
		}
	}
	visit(t)
	slices.Sort(found)
	return slices.Compact(found)
}
