package schema

import (
	"slices"
	"strconv"
	"strings"
)

// shapes gives one Struct to all the objects that have the same fields, in any order.
type shapes struct {
	bySignature map[string]*shape
	byType      map[*Type]*shape
}

// A shape is one struct, with the sites at which it is used.
type shape struct {
	declared Struct
	t        *Type // Every use shares it, so that naming it once names them all.
	sites    []site
}

// intern returns the type of the struct with the fields. It has only a stand-in for a name until declare.
func (s *shapes) intern(fields []Field, at site) *Type {
	if s.bySignature == nil {
		s.bySignature, s.byType = map[string]*shape{}, map[*Type]*shape{}
	}
	lines, imports := make([]string, len(fields)), map[string]bool{}
	for i, f := range fields {
		lines[i] = f.JSONTag() + "\t" + f.Type.Go(GoStyle{}, imports)
	}
	slices.Sort(lines)
	signature := strings.Join(lines, "\n")
	found := s.bySignature[signature]
	if found == nil {
		found = &shape{declared: Struct{Fields: fields}, t: &Type{Kind: Object, Name: strconv.Itoa(len(s.byType))}}
		s.bySignature[signature], s.byType[found.t] = found, found
	}
	found.widen(fields)
	found.sites = append(found.sites, at)
	return found.t
}

// widen lets the declared fields hold what was seen in their twins, the same fields at another site.
func (s *shape) widen(twins []Field) {
	byKey := make(map[string]*Type, len(twins))
	for _, f := range twins {
		byKey[f.Key] = f.Type
	}
	for _, f := range s.declared.Fields {
		for t, twin := f.Type, byKey[f.Key]; t != nil; t, twin = t.Elem, twin.Elem {
			t.Unseen &= twin.Unseen
		}
	}
}

// declare names the structs and returns them. The outermost come first, and so get the plainest names.
func (s *shapes) declare(schema *Schema) []*Struct {
	var structs []*Struct
	names := nameSet{}
	names.unique(schema.Name)
	for queue := []*Type{schema.Root}; len(queue) > 0; queue = queue[1:] {
		t := queue[0].innermost()
		found := s.byType[t]
		if found == nil || found.declared.Name != "" {
			continue
		}
		t.Name = schema.Name
		if t != schema.Root {
			t.Name = found.name(names, schema.Name)
		}
		found.declared.Name = t.Name
		structs = append(structs, &found.declared)
		for _, f := range found.declared.Fields {
			queue = append(queue, f.Type)
		}
	}
	return structs
}

// name takes a name after the key under which the shape is most often found. If another
// shape has that, the key around it tells them apart.
func (s *shape) name(names nameSet, root string) string {
	best, uses := s.sites[0], map[string]int{}
	for _, at := range s.sites {
		uses[at.noun(root)]++
	}
	for _, at := range s.sites {
		if uses[at.noun(root)] > uses[best.noun(root)] {
			best = at
		}
	}
	name := best.noun(root)
	// The small, medium and large in sizes are each a Size.
	parent := typeName(best.outer, root)
	parentIsPlural := best.outer != "" && singular(parent) != parent
	hasOneParent := !slices.ContainsFunc(s.sites, func(at site) bool { return at.outer != best.outer })
	if len(uses) > 2 && parentIsPlural && hasOneParent {
		name = singular(parent)
	}
	if !names.has(name) {
		return names.unique(name)
	}
	if best.key == "" {
		return names.unique(name + "Item")
	}
	prefix := singular(parent)
	if !strings.HasSuffix(prefix, name) && len(prefix+name) <= maxTypeName {
		name = prefix + name
	}
	return names.unique(name)
}

// noun returns what to call one value at the site.
func (s site) noun(root string) string {
	name := root
	if s.key != "" {
		name = typeName(s.key, "Object")
	}
	if s.element {
		return singular(name)
	}
	return name
}
