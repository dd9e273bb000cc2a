package harness

import (
	"context"
	"errors"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

// yard's module does not require hyperpb, whose go.mod would bring CEL and an SSH client into the module graph of every
// program that uses yard. A temporary module requires it, and joins the workspace of a run that needs it.
const (
	hyperpbModule = "buf.build/go/hyperpb"
	hyperpbGoMod  = "module " + yardModule + "/hyperpbrequirement\n\ngo " + yardGo + `

require (
	buf.build/go/hyperpb v0.1.3
	github.com/timandy/routine v1.1.5
)
`
	hyperpbGoSum = `buf.build/go/hyperpb v0.1.3 h1:wiw2F7POvAe2VA2kkB0TAsFwj91lXbFrKM41D3ZgU1w=
buf.build/go/hyperpb v0.1.3/go.mod h1:IHXAM5qnS0/Fsnd7/HGDghFNvUET646WoHmq1FDZXIE=
github.com/timandy/routine v1.1.5 h1:LSpm7Iijwb9imIPlucl4krpr2EeCeAUvifiQ9Uf5X+M=
github.com/timandy/routine v1.1.5/go.mod h1:kXslgIosdY8LW0byTyPnenDgn4/azt2euufAq9rK51w=
`
	hyperpbUnit = `import (
	"buf.build/go/hyperpb"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	%q
	target %q
)

var %s = yardbridge.Codecs{yardbridge.ReadOnly[target.%s](%q, compile)}

func compile(message protoreflect.MessageDescriptor) protoreflect.MessageType {
	return hyperpb.CompileMessageDescriptor(message, hyperpb.WithExtensionsFromTypes(protoregistry.GlobalTypes))
}
`
)

// addHyperpb writes hyperpb's unit. It changes the target's workspace only if the unit compiles there.
func (h *Harness) addHyperpb(ctx context.Context, t *Target, u *unit) error {
	u.add("codecs.go", hyperpbUnit, bridgePackage, t.pkg, codecsName, t.identifier, Hyperpb)
	folder, trial := h.Temp(Hyperpb), *t
	err := errors.Join(
		writeFile(filepath.Join(folder, "go.mod"), []byte(hyperpbGoMod)),
		writeFile(filepath.Join(folder, "go.sum"), []byte(hyperpbGoSum)),
		h.editWorkspace(&trial, "hyperpb.work", func(work *modfile.WorkFile) error { return work.AddUse(folder, "") }),
	)
	if err != nil {
		return err
	}
	_, err = h.compile(ctx, "Compiling hyperpb", &trial, trial.with(u.files), t.home+"/"+u.folder())
	if errors.Is(err, errMachine) {
		return skip("its modules could not be downloaded: connect once, or check GOPROXY")
	}
	if err == nil {
		*t = trial
	}
	return err
}
