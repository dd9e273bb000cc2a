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
type layout struct{ scopes []*types.Scope }

func loadLayout(root string) (*layout, error) {
	config := &packages.Config{Dir: root, Mode: packages.NeedTypes | packages.NeedSyntax | packages.NeedImports | packages.NeedDeps}
	loaded, err := packages.Load(config, "./internal/tape", "./internal/fault")
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(loaded) > 0 {
		return nil, errors.New("yard's source does not compile")
	}
	l := new(layout)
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

// builderField returns the address of a field of the tape.Builder that base points at.
func (l *layout) builderField(base reg.Register, name string) operand.Mem {
	var fields []*types.Var
	for field := range l.lookup("Builder").Type().Underlying().(*types.Struct).Fields() {
		fields = append(fields, field)
		if field.Name() == name {
			offsets := types.SizesFor("gc", "amd64").Offsetsof(fields)
			return at(base, int(offsets[len(offsets)-1]))
		}
	}
	panic("no field " + name)
}
