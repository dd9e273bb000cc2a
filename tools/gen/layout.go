package main

import (
	"errors"
	"go/constant"
	"go/types"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"golang.org/x/tools/go/packages"
)

// A layout reads constants and field offsets from yard's source, so that the
// assembly cannot drift from the Go code. Its methods panic on an unknown name.
type layout struct {
	packages map[string]*types.Package // by name
	searched []string
}

var amd64 = types.SizesFor("gc", "amd64")

// loadLayout returns a layout that looks in the packages of the parser.
func loadLayout(root string) (*layout, error) {
	config := &packages.Config{Dir: root, Mode: packages.NeedTypes | packages.NeedSyntax | packages.NeedImports | packages.NeedDeps}
	loaded, err := packages.Load(config, "./internal/wire/tape", "./internal/base/fault", "./internal/engine/program", "./internal/wire/simd")
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(loaded) > 0 {
		return nil, errors.New("yard's source does not compile")
	}
	l := &layout{packages: map[string]*types.Package{}, searched: []string{"tape", "fault"}}
	for _, p := range loaded {
		l.packages[p.Types.Name()] = p.Types
	}
	return l, nil
}

// in returns a layout that looks in one package.
func (l *layout) in(name string) *layout { return &layout{l.packages, []string{name}} }

func (l *layout) lookup(name string) types.Object {
	for _, p := range l.searched {
		if object := l.packages[p].Scope().Lookup(name); object != nil {
			return object
		}
	}
	panic("no declaration of " + name)
}

func (l *layout) constant(name string) int {
	value, _ := constant.Int64Val(l.lookup(name).(*types.Const).Val())
	return int(value)
}

func (l *layout) sizeOf(typeName string) int { return int(amd64.Sizeof(l.lookup(typeName).Type())) }

// builderField returns the address of a field of the tape.Builder that base points at.
func (l *layout) builderField(base reg.Register, name string) operand.Mem {
	return l.structField("Builder", base, name)
}

func (l *layout) structField(structName string, base reg.Register, name string) operand.Mem {
	var fields []*types.Var
	for field := range l.lookup(structName).Type().Underlying().(*types.Struct).Fields() {
		fields = append(fields, field)
		if field.Name() == name {
			offsets := amd64.Offsetsof(fields)
			return at(base, int(offsets[len(offsets)-1]))
		}
	}
	panic("no field " + name)
}
