package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
)

// ErrNoGo is the error for a machine without the go command.
var ErrNoGo = errors.New("yard compiles a program for your type, and found no go command: " +
	"install Go from https://go.dev/dl and put it on PATH, or run 'yard bench --mode document', which needs none")

type goEnv struct{ GOFLAGS, GOMODCACHE, GOVERSION string }

func readGoEnv(ctx context.Context) (env goEnv, err error) {
	if _, err := exec.LookPath("go"); err != nil {
		return env, ErrNoGo
	}
	c := command(ctx, "go", "env", "-json", "GOFLAGS", "GOMODCACHE", "GOVERSION")
	c.Env = append(os.Environ(), "GOTOOLCHAIN=local", "GOWORK=off")
	out, err := c.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && ctx.Err() == nil {
		return env, fmt.Errorf("the go command does not work: %s", shorten(string(exit.Stderr)))
	} else if err != nil {
		return env, errors.Join(ctx.Err(), err)
	}
	return env, json.Unmarshal(out, &env)
}

// errMachine is the class of a build's errors that are not the fault of any code.
var errMachine = errors.New("cannot build the measuring program")

// A goError is what the go command said when it failed.
type goError string

func (e goError) Error() string { return shorten(string(e)) }

// first returns the first complaint, without its position.
func (e goError) first() string {
	for line := range strings.Lines(string(e)) {
		if !strings.HasPrefix(line, "#") {
			return display.Excerpt(position.ReplaceAllString(strings.TrimSpace(line), ""))
		}
	}
	return "no reason given"
}

func shorten(output string) string {
	const mostLines = 12
	lines := strings.Split(strings.ReplaceAll(strings.TrimSpace(output), "\t", "  "), "\n")
	if len(lines) > mostLines {
		lines = append(lines[:mostLines], "...")
	}
	for i := range lines {
		lines[i] = display.Printable(lines[i])
	}
	return strings.Join(lines, "\n  ")
}

var (
	position    = regexp.MustCompile(`^.*?\.go:\d+(:\d+)?: `)
	tagsFlag    = regexp.MustCompile(`-tags=(\S+)`)
	packageLine = regexp.MustCompile(`^[\w./~-]+$`)

	// These two match the output of the go command. It is another process, so there is no typed error to test.
	unreachable = regexp.MustCompile(`.*(module lookup disabled|dial tcp|proxyconnect|i/o timeout|GOPROXY|TLS handshake|: (Get|reading) "?(https?|file)://|toolchain not available).*`)
	tooOld      = regexp.MustCompile(`.*(requires go >= |invalid go version|requires go\d).*`)
)

// run runs the go command in a folder, and returns its output. Progress hears of each
// package that it names.
func (h *Harness) run(ctx context.Context, step, dir string, env []string, args ...string) ([]byte, error) {
	c := command(ctx, "go", args...)
	c.Dir = dir
	c.Env = append(append(c.Environ(), "GOTMPDIR="+h.temp, "TMPDIR="+h.temp, "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH), env...)
	var complaints strings.Builder
	packages := 0
	c.Stderr = &lineWriter{each: func(line string) {
		if module, ok := strings.CutPrefix(line, "go: downloading "); ok {
			h.Progress(step, "downloading "+display.Printable(module))
		} else if packageLine.MatchString(line) {
			packages++
			h.Progress(step, fmt.Sprintf("package %d, %s", packages, line))
		} else {
			complaints.WriteString(line + "\n")
		}
	}}
	h.Progress(step, "")
	out, err := c.Output()
	switch said := complaints.String(); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil:
		return out, nil
	case unreachable.MatchString(said):
		return nil, fmt.Errorf("%w, since a download failed:\n  %s\nConnect once, or check GOPROXY. "+
			"To prepare for working offline, run 'go mod download' in %s and in your own module. '--mode document' needs no download",
			errMachine, shorten(unreachable.FindString(said)), h.source)
	case tooOld.MatchString(said):
		return nil, fmt.Errorf("%w: %s: install a newer Go, or set GOTOOLCHAIN=auto", errMachine, shorten(tooOld.FindString(said)))
	case said == "":
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	default:
		return nil, goError(said)
	}
}

// ListDeps returns the output of `go list -deps -json` for packages that yard's module can import.
func (h *Harness) ListDeps(ctx context.Context, fields string, packages []string) ([]byte, error) {
	args := append([]string{"list", "-mod=readonly", "-deps", "-json=" + fields}, packages...)
	return h.run(ctx, "Reading the import graph", h.source, []string{"GOWORK=off"}, args...)
}

// A lineWriter calls each for every whole line, less what passes its limit.
type lineWriter struct {
	each    func(string)
	pending []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	const longestLine = 4096
	for part := range bytes.Lines(data) {
		w.pending = append(w.pending, part[:min(len(part), longestLine-len(w.pending))]...)
		if part[len(part)-1] == '\n' {
			w.each(string(bytes.TrimRight(w.pending, "\r\n")))
			w.pending = w.pending[:0]
		}
	}
	return len(data), nil
}

// writeOverlay writes an overlay's files into a new folder. It returns that, and the file that stands in for each name.
func (h *Harness) writeOverlay(overlay files) (folder string, replace map[string]string, err error) {
	if folder, err = os.MkdirTemp(h.temp, "build"); err != nil {
		return "", nil, err
	}
	replace = map[string]string{}
	for name, content := range overlay {
		replace[name] = ""
		if content != nil {
			replace[name] = filepath.Join(folder, strconv.Itoa(len(replace))+"-"+filepath.Base(name))
			err = errors.Join(err, writeFile(replace[name], content))
		}
	}
	listing, _ := json.Marshal(struct{ Replace map[string]string }{replace})
	return folder, replace, errors.Join(err, writeFile(filepath.Join(folder, "overlay.json"), listing))
}

// buildFlags returns the go command's flags for building with the overlay in a folder.
func (h *Harness) buildFlags(folder string) []string {
	flags := []string{"-mod=readonly", "-trimpath", "-buildvcs=false", "-ldflags=-w", "-overlay", filepath.Join(folder, "overlay.json")}
	if tags := slices.Clone(h.Tags); len(tags) > 0 {
		if own := tagsFlag.FindStringSubmatch(h.goEnv.GOFLAGS); own != nil { // The flag would replace the tags in GOFLAGS.
			tags = append(tags, own[1])
		}
		flags = append(flags, "-tags", strings.Join(tags, ","))
	}
	return flags
}

// compile builds a package of the target's overlay. If that is a program, it returns its file.
func (h *Harness) compile(ctx context.Context, step string, t *Target, overlay files, pkg string) (string, error) {
	folder, replace, err := h.writeOverlay(overlay)
	if err != nil {
		return "", err
	}

	// The go command links nothing if its output is there and current, so it is given the last one.
	built, kept := filepath.Join(folder, "yard-worker.exe"), filepath.Join(h.cache.folder(programs), files{pkg: []byte(overlay.digest())}.digest())
	_ = os.Link(kept, built)
	args := append([]string{"build", "-v", "-o", built}, h.buildFlags(folder)...)
	_, err = h.runFor(ctx, step, t, append(args, pkg)...)
	if said, ok := errors.AsType[goError](err); ok {
		text := string(said)
		for name, stand := range replace { // The compiler names the file that it read.
			if relative, err := filepath.Rel(t.workDir, stand); err == nil {
				text = strings.NewReplacer(stand, name, relative, name).Replace(text)
			}
		}
		return "", goError(text)
	}
	if err == nil {
		keepProgram(built, kept)
	}
	return built, err
}

// keepProgram puts a program into the cache in one step. A failure only makes the next build slower.
func keepProgram(built, kept string) {
	link := built + ".new"
	if err := os.Link(built, link); err != nil {
		return
	}
	if err := os.Rename(link, kept); err == nil {
		_ = touch(kept)
	}
}
