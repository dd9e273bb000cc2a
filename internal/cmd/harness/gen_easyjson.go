package harness

import (
	"context"
	"fmt"
	"os"

	// The generator's program imports this, so go.mod must keep it.
	_ "github.com/mailru/easyjson/gen"

	"github.com/marshalyard/yard/internal/worker"
)

// easyjsonMain runs easyjson, which reflects on compiled types and prints part of its output.
const easyjsonMain = `package main

import (
	"fmt"
	"os"

	"github.com/mailru/easyjson/gen"

	unit %[1]q
)

func main() {
	report := os.Stdout
	out, err := os.Create(os.Args[1])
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

func (h *Harness) generateEasyJSON(ctx context.Context, t *Target, u *unit) error {
	m, err := withMethods(t)
	if err != nil {
		return err
	}
	if _, err := m.write(u, m.style()); err != nil {
		return err
	}
	main := files{"generate/main.go": fmt.Appendf(nil, easyjsonMain, t.home+"/"+u.folder(), m.Name, "\n"+worker.Mark)}
	program, err := h.compile(ctx, "Compiling easyjson's generator", t, t.with(u.files, main), t.home+"/generate")
	if err != nil {
		return err
	}
	if _, err := h.output(ctx, program, h.Temp("easyjson.go")); err != nil {
		return fmt.Errorf("its generator %w", err)
	}
	m.listMirrored(u)
	u.files[u.folder()+"/generated.go"], err = os.ReadFile(h.Temp("easyjson.go"))
	return err
}
