package main

import (
	"errors"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"golang.org/x/tools/go/packages"
)

// A layout reads constants and field offsets from yard's source, so that the
// assembly cannot drift from the Go code. Its methods panic on an unknown name.
type layout struct{ scopes []*types.Scope }

func loadLayout(root string) (*layout, error) {
	config := &packages.Config{Dir: root, Mode: packages.NeedTypes | packages.NeedSyntax | packages.NeedImports | packages.NeedDeps}
	loaded, err := packages.Load(config, "./internal/tape", "./internal/fault", "./internal/program")
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(loaded) > 0 {
		return nil, errors.New("yard's source does not compile")
	}
	l := new(layout)
	// The tape's names come before the program's, which opcode finds.
	slices.SortFunc(loaded, func(x, y *packages.Package) int { return strings.Compare(y.ID, x.ID) })
	for _, p := range loaded {
		l.scopes = append(l.scopes, p.Types.Scope())
	}
	return l, nil
}

func (l *layout) lookup(name string) types.Object {
	for _, scope := range l.scopes {
		if object := scope.Lookup(name); object != nil {
			return object
		}
	}
	panic("no declaration of " + name)
}

func (l *layout) constant(name string) int {
	value, _ := constant.Int64Val(l.lookup(name).(*types.Const).Val())
	return int(value)
}

func (l *layout) opcode(name string) int { return (&layout{l.scopes[1:]}).constant(name) }

// builderField returns the address of a field of the tape.Builder that base points at.
func (l *layout) builderField(base reg.Register, name string) operand.Mem {
	return l.structField("Builder", base, name)
}

func (l *layout) structField(structName string, base reg.Register, name string) operand.Mem {
	var fields []*types.Var
	for field := range l.lookup(structName).Type().Underlying().(*types.Struct).Fields() {
		fields = append(fields, field)
		if field.Name() == name {
			offsets := types.SizesFor("gc", "amd64").Offsetsof(fields)
			return at(base, int(offsets[len(offsets)-1]))
		}
	}
	panic("no field " + name)
}
