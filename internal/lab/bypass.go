package lab

import (
	"maps"
	"reflect"
	"slices"

	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/lab/randvalue"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// probeBypass rules a codec out if it goes round a type's JSON or text methods, and so drops what those keep in
// unexported fields. Samples in which such a value is zero or absent do not show that, but any other value would.
func (c *check) probeBypass(r *Result) {
	if r.Fidelity == Lossy || c.Generated {
		return
	}
	v := c.examples.New(c.t, randvalue.Plain, 1)
	ref := c.reference(v)
	usual, ok1 := ref.value()
	got, ok2 := newReference(c.codec, v).value()
	if !ok1 || !ok2 {
		return
	}
	// If the value compares as equal, an unexported field that it lacks is only a cache.
	changed := false
	c.compare(v, got, ref, func(d fidelity.Difference) { changed = changed || c.lossy(d.Kind) })
	if !changed {
		return
	}
	carried, kept := hiddenData(usual), hiddenData(got)
	for _, name := range slices.Sorted(maps.Keys(carried)) {
		hasData, isPresent := kept[name]
		if carried[name] && isPresent && !hasData {
			r.addLoss(Difference{What: fidelity.Bypassed.String(), Lossy: true, Count: 1, Got: "any " + name + " comes back without them"})
			return
		}
	}
}

// hiddenData names the struct types in v that have their own JSON or text methods. It says for each whether
// some value of it has an unexported field that is set.
func hiddenData(v any) map[string]bool {
	found := map[string]bool{}
	eachPart(v, func(part reflect.Value, _ bool) {
		if part.Kind() != reflect.Struct || typeinfo.For(part.Type()).Kind != typeinfo.Custom {
			return
		}
		name := part.Type().String()
		hasData := found[name]
		for declared, field := range part.Fields() {
			hasData = hasData || !declared.IsExported() && !field.IsZero()
		}
		found[name] = hasData
	})
	return found
}
