package main

import (
	"fmt"
	"go/types"
	"iter"
	"slices"
	"strings"
)

func (l *lister) name(object types.Object) string {
	if object.Pkg() == nil {
		return object.Name()
	}
	return strings.TrimPrefix(object.Pkg().Path(), l.module+"/") + "." + object.Name()
}

// spell writes a type, and reaches those that it mentions. Unlike types.TypeString it leaves
// out what callers cannot depend on: aliases, and the names of parameters.
func (l *lister) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		if t.Kind() == types.Uint8 {
			return "byte"
		}
		return types.Typ[t.Kind()].String()
	case *types.Named:
		l.reach(t.Origin().Obj())
		if t.TypeArgs().Len() == 0 {
			return l.name(t.Obj())
		}
		return l.name(t.Obj()) + "[" + strings.Join(each(t.TypeArgs().Types(), l.spell), ", ") + "]"
	case *types.TypeParam:
		return fmt.Sprint("T", t.Index())
	case *types.Pointer:
		return "*" + l.spell(t.Elem())
	case *types.Slice:
		return "[]" + l.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), l.spell(t.Elem()))
	case *types.Map:
		return "map[" + l.spell(t.Key()) + "]" + l.spell(t.Elem())
	case *types.Chan:
		return map[types.ChanDir]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + l.spell(t.Elem())
	case *types.Signature:
		return "func" + l.signature(t)
	case *types.Struct:
		return "struct{" + strings.Join(each(t.Fields(), func(f *types.Var) string { return f.Name() + " " + l.spell(f.Type()) }), "; ") + "}"
	case *types.Union:
		return strings.Join(each(t.Terms(), func(term *types.Term) string {
			return map[bool]string{true: "~"}[term.Tilde()] + l.spell(term.Type())
		}), " | ")
	case *types.Interface:
		if t.Empty() {
			return "any"
		}
		parts := each(t.Methods(), func(m *types.Func) string { return m.Name() + l.signature(m.Signature()) })
		if !t.IsMethodSet() {
			parts = append(parts, each(t.EmbeddedTypes(), l.spell)...)
		}
		return "interface{" + strings.Join(slices.Sorted(slices.Values(parts)), "; ") + "}"
	default:
		panic(fmt.Sprintf("cannot spell a %T", t))
	}
}

func (l *lister) signature(s *types.Signature) string {
	spell := func(v *types.Var) string { return l.spell(v.Type()) }
	in, out := each(s.Params().Variables(), spell), each(s.Results().Variables(), spell)
	if last := len(in) - 1; s.Variadic() {
		in[last] = "..." + strings.TrimPrefix(in[last], "[]")
	}
	results := strings.Join(out, ", ")
	if len(out) > 1 {
		results = "(" + results + ")"
	}
	return strings.TrimSpace(l.parameters(s.TypeParams()) + "(" + strings.Join(in, ", ") + ") " + results)
}

func (l *lister) parameters(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	return "[" + strings.Join(each(list.TypeParams(), func(p *types.TypeParam) string {
		return l.spell(p) + " " + l.spell(p.Constraint())
	}), ", ") + "]"
}

func each[T any](items iter.Seq[T], spell func(T) string) (words []string) {
	for item := range items {
		words = append(words, spell(item))
	}
	return words
}
