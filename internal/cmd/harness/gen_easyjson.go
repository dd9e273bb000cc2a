package harness

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"

	// The generator's program imports this, so go.mod must keep it.
	_ "github.com/mailru/easyjson/gen"

	"github.com/marshalyard/yard/internal/worker"
)

// easyjsonStep runs easyjson, which reflects on compiled types and prints part of its output.
const easyjsonStep = `package part

import (
	"fmt"
	"os"

	"github.com/mailru/easyjson/gen"

	%[4]q
	unit %[1]q
)

func init() { yardbridge.AddStep(%[5]q, generate) }

func generate() {
	report := os.Stdout
	out, err := os.Create(os.Args[2])
	if err == nil {
		os.Stdout = out
		g := gen.NewGenerator("generated.go")
		g.SetPkg("unit", %[1]q)
		g.NoStdMarshalers()
		g.Add(new(unit.%[2]s))
		err = g.Run(out)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Fprintln(report, %[3]q)
}
`

// mirrorForEasyJSON writes a unit's types. runEasyJSON finishes it.
func mirrorForEasyJSON(t *Target, u *unit) (err error) {
	if u.awaitsEasyJSON, err = withMethods(t); err != nil {
		return err
	}
	_, err = u.awaitsEasyJSON.write(u, u.awaitsEasyJSON.style())
	return err
}

// runEasyJSON compiles one generator for all the units that await it, and runs it for each.
func (b *build) runEasyJSON(ctx context.Context) error {
	const folder = "generate"
	var program string
	err := b.linkWhatCompiles(ctx, func(u *unit) bool { return u.awaitsEasyJSON != nil }, func(units []*unit) (err error) {
		if len(units) == 0 {
			return nil
		}
		parts := make([]part, len(units))
		for i, u := range units {
			t := u.target
			parts[i] = part{target: t, folder: folder, files: maps.Clone(u.files)}
			parts[i].files[folder+"/generate.go"] = fmt.Appendf(nil, easyjsonStep,
				t.home+"/"+u.folder(), u.awaitsEasyJSON.Name, "\n"+worker.Mark, bridgePackage, t.id)
		}
		program, err = b.link(ctx, "Compiling easyjson's generator", parts, runStep)
		return err
	})
	if _, isItsOwn := errors.AsType[goError](err); err != nil && !isItsOwn {
		return err
	}
	return b.keep(ctx, func(u *unit) error {
		if u.awaitsEasyJSON == nil {
			return nil
		}
		if err != nil {
			return err
		}
		file := b.Temp("easyjson.go")
		if _, err := b.output(ctx, program, u.target.id, file); err != nil {
			return fmt.Errorf("its generator %w", err)
		}
		u.awaitsEasyJSON.listMirrored(u)
		generated, err := os.ReadFile(file)
		u.files[u.folder()+"/generated.go"] = generated
		return err
	})
}
