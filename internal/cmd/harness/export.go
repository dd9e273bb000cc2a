package harness

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// exportPrefix starts the names by which an overlay exports a package's types.
const exportPrefix = "Yard_"

// rootSource returns a package that gives the name Root to a type which is more than one name.
func (t *Target) rootSource(spec *Spec) []byte {
	var (
		imports []string
		refer   func(*Spec) string
	)
	refer = func(s *Spec) string {
		importPath := s.found.ImportPath
		if !slices.Contains(imports, importPath) {
			imports = append(imports, importPath)
		}
		visible := Spec{name: t.exported(importPath, s.name), parts: s.parts}
		return fmt.Sprintf("pkg%d.%s", slices.Index(imports, importPath), visible.withArguments(refer))
	}
	expression := spec.spell(refer)
	source := []byte(languageLine + "package root\n\n")
	for i, importPath := range imports {
		source = fmt.Appendf(source, "import pkg%d %q\n", i, importPath)
	}
	return fmt.Appendf(source, "\ntype Root = %s\n", expression)
}

// exported returns a name by which other packages can refer to a type. If the type is not
// exported, it adds an alias to its package, where that is possible.
func (t *Target) exported(importPath, name string) string {
	p, canAdd := t.own[importPath]
	if token.IsExported(name) || !canAdd {
		return name
	}
	var imports, parameters, arguments string
	if d := p.topLevel[name]; d != nil && d.TypeParams != nil {
		imports, parameters, arguments = d.typeParameters()
	}
	source := fmt.Appendf(nil, "%spackage %s\n\n%stype %s%s = %s%s\n", languageLine, p.Name, imports, exportPrefix+name, parameters, name, arguments)
	// The file is named for its source, so that two targets never add it twice.
	t.overlay[filepath.Join(p.Dir, "yard_"+files{"": source}.digest()+".go")] = source
	return exportPrefix + name
}

// typeParameters returns what an alias of a generic type needs: the imports of its constraints,
// its list of parameters, and their names as a list of arguments.
func (d *declaration) typeParameters() (imports, parameters, arguments string) {
	var declared, names, qualifiers []string
	for _, field := range d.TypeParams.List {
		for _, name := range field.Names {
			declared, names = append(declared, name.Name+" "+types.ExprString(field.Type)), append(names, name.Name)
		}
		for node := range ast.Preorder(field.Type) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				qualifiers = append(qualifiers, types.ExprString(selector.X))
			}
		}
	}
	for _, spec := range d.imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // The parser has checked it.
		name := path.Base(importPath)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		if slices.Contains(qualifiers, name) {
			imports += fmt.Sprintf("import %s %q\n", name, importPath)
		}
	}
	// The last comma keeps a constraint such as *T from being read as the length of an array.
	return imports, "[" + strings.Join(declared, ", ") + ",]", "[" + strings.Join(names, ", ") + "]"
}
