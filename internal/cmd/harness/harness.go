// Package harness generates, compiles and runs the measuring program for a type, or for all the types of a service.
//
// The program is compiled against a copy of yard's own sources. Everything that is
// generated reaches the go command as an overlay, so no folder of the user's changes.
//
//	h, err := harness.Open(ctx, options)
//	defer h.Close()
//	target, err := h.FindType(ctx, "./internal/order.Order")
//	program, err := h.Build(ctx, target, harness.Names())
//	reply, err := program.Call(ctx, request)
package harness

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// yardModule is the path of the module in Options.Sources.
const yardModule = "github.com/marshalyard/yard"

// Options say what a harness is made from.
type Options struct {
	// Sources is the root of yard's module.
	Sources fs.FS
	// Timeout is how long a process may be silent before it counts as hung.
	Timeout time.Duration
	// Imports are packages of yard that add extensions to the program, and Tags its build tags.
	Imports, Tags []string
	// Progress is told the step that is under way, and any detail.
	Progress func(step, detail string)
}

// A Harness owns a temporary folder, until it is closed.
type Harness struct {
	Options
	cache  cache
	source string // source is the folder of yard's module.
	temp   string
	goEnv  goEnv
	// packages has those that were found, by the folder and the pattern that the go command was given.
	packages map[[2]string]*located
}

// Open finds the go command and unpacks the sources.
func Open(ctx context.Context, options Options) (_ *Harness, err error) {
	h := &Harness{Options: options, packages: map[[2]string]*located{}}
	if h.goEnv, err = readGoEnv(ctx); err != nil {
		return nil, err
	}
	if h.cache, err = openCache(); err == nil {
		h.temp, err = os.MkdirTemp(h.cache.folder(running), "")
	}
	if err == nil {
		h.source, err = h.cache.unpack(options.Sources, h.temp)
	}
	if err != nil {
		h.Close()
		return nil, fmt.Errorf("cannot use the build cache: %w: set %s to a folder that you can write to", err, CacheVariable)
	}
	return h, nil
}

// Temp returns the path for a temporary file.
func (h *Harness) Temp(name string) string { return filepath.Join(h.temp, name) }

// Close removes the temporary files. The processes must have ended.
func (h *Harness) Close() {
	if h.temp != "" {
		_ = os.RemoveAll(h.temp) // A later run prunes what this could not.
	}
}
