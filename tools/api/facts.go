package main

import (
	"fmt"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// A pointer has the methods of its value too, so the first of these implies the second.
const (
	valueMethod   = " method "
	pointerMethod = " pointer method "
)

// A lister collects the facts about a module and those nested in it.
type lister struct {
	module string // The outer module's path, which the names leave out.
	facts  []string
	seen   map[*types.TypeName]bool
}

// packageFacts returns the sorted facts about the public packages of a module, and of each module in its contrib folder.
func packageFacts(root string) ([]string, error) {
	public, err := loadPublic(root)
	if err != nil {
		return nil, err
	}
	l := lister{module: public[0].Module.Path, seen: map[*types.TypeName]bool{}}
	nested, err := fs.Glob(os.DirFS(root), "contrib/*/go.mod")
	if err != nil {
		return nil, err
	}
	for _, file := range nested {
		more, err := loadPublic(filepath.Join(root, filepath.Dir(file)))
		if err != nil {
			return nil, err
		}
		public = append(public, more...)
	}
	for _, p := range public {
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				l.declare(object)
			}
		}
	}
	slices.Sort(l.facts)
	return slices.Compact(l.facts), nil
}

// loadPublic returns the public packages of the module in a folder, with their types. There is at least one.
func loadPublic(folder string) ([]*packages.Package, error) {
	config := packages.Config{Dir: folder, BuildFlags: []string{"-tags=zmq"}, Mode: packages.NeedName | packages.NeedModule}
	all, err := packages.Load(&config, "./...")
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, p := range all {
		if isPublic(p) {
			paths = append(paths, p.PkgPath)
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s has no public package", folder)
	}
	config.Mode |= packages.NeedTypes
	public, err := packages.Load(&config, paths...)
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(public) > 0 {
		return nil, fmt.Errorf("the packages in %s do not compile", folder)
	}
	return public, nil
}

// isPublic reports whether a package's API is promised. An example's is not, though it can be imported.
func isPublic(p *packages.Package) bool {
	folders := strings.Split(p.PkgPath, "/")
	return p.Name != "main" && !slices.Contains(folders, "internal") && !slices.Contains(folders, "examples")
}

func (l *lister) add(format string, args ...any) {
	l.facts = append(l.facts, fmt.Sprintf(format, args...))
}

func (l *lister) declare(object types.Object) {
	name := l.name(object)
	switch object := object.(type) {
	case *types.Const:
		l.add("%s const %s = %s", name, l.spell(object.Type()), object.Val().ExactString())
	case *types.Var:
		l.add("%s var %s", name, l.spell(object.Type()))
	case *types.Func:
		l.add("%s func%s", name, l.signature(object.Signature()))
	case *types.TypeName:
		if alias, ok := object.Type().(*types.Alias); ok {
			l.add("%s type%s = %s", name, l.parameters(alias.TypeParams()), l.spell(alias))
		} else {
			l.reach(object)
		}
	}
}

// reach lists a type of the module that users can get hold of. It may be internal or
// unexported, if an alias or a signature leads to it.
func (l *lister) reach(object *types.TypeName) {
	if l.seen[object] || object.Pkg() == nil || !strings.HasPrefix(object.Pkg().Path()+"/", l.module+"/") {
		return
	}
	l.seen[object] = true
	t, name := object.Type().(*types.Named), l.name(object)
	head := name + " type" + l.parameters(t.TypeParams())
	switch under := t.Underlying().(type) {
	case *types.Struct:
		l.add("%s struct", head)
		l.fields(name, t)
		if types.Comparable(t) {
			l.add("%s is comparable", name)
		}
	case *types.Interface:
		if slices.ContainsFunc(slices.Collect(under.Methods()), func(m *types.Func) bool { return !m.Exported() }) {
			l.add("%s sealed interface", head) // which nobody else implements, so it may grow
			break
		}
		// With the methods on one line, a new one is a change.
		l.add("%s %s", head, l.spell(under))
		return
	default:
		l.add("%s %s", head, l.spell(under))
	}
	ofValue := types.NewMethodSet(t)
	for _, set := range []*types.MethodSet{ofValue, types.NewMethodSet(types.NewPointer(t))} {
		for m := range set.Methods() {
			kind := pointerMethod
			if ofValue.Lookup(m.Obj().Pkg(), m.Obj().Name()) != nil {
				kind = valueMethod
			}
			if m.Obj().Exported() {
				l.add("%s.%s%s%s", name, m.Obj().Name(), kind, l.signature(m.Type().(*types.Signature)))
			}
		}
	}
}

// fields lists what a selector can name. A promoted field is marked, since a literal cannot name it.
func (l *lister) fields(name string, t types.Type) {
	for _, candidate := range fieldNames(t, map[*types.Struct]bool{}) {
		object, path, _ := types.LookupFieldOrMethod(t, true, nil, candidate)
		if field, ok := object.(*types.Var); ok && len(path) == 1 {
			l.add("%s.%s field %s", name, candidate, l.spell(field.Type()))
		} else if ok {
			l.add("%s.%s promoted field %s", name, candidate, l.spell(field.Type()))
		}
	}
}

// fieldNames returns the exported names in a struct and in all that it embeds.
func fieldNames(t types.Type, seen map[*types.Struct]bool) (names []string) {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	s, ok := t.Underlying().(*types.Struct)
	if !ok || seen[s] {
		return nil
	}
	seen[s] = true
	for field := range s.Fields() {
		if field.Exported() {
			names = append(names, field.Name())
		}
		if field.Embedded() {
			names = append(names, fieldNames(field.Type(), seen)...)
		}
	}
	return names
}
