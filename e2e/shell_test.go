//go:build unix

package e2e

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/marshalyard/yard/internal/testkit"
)

// programs are what a page may run, beside the functions of testdata/prelude.sh. Anything
// else, such as a package manager, is not found and so fails.
var programs = strings.Fields("cat cmp cp curl cut diff grep gzip head ls mkdir mv rm sed seq sleep sort tail tee tr uniq wc")

var (
	statusComment = regexp.MustCompile(`#.*\bexits (\d+)`)
	address       = regexp.MustCompile(`(?:127\.0\.0\.1|localhost):(\d+)`)
	otherTools    = regexp.MustCompile(`\b(curl|make) `)
	overZeroMQ    = regexp.MustCompile(`(yard|go run \.) pipeline `)
	notZeroMQ     = regexp.MustCompile(`--transport[ =](kafka|http)`)
	logTime       = regexp.MustCompile(`(?m)^\d{4}/\d\d/\d\d \d\d:\d\d:\d\d `)
	stepEnd       = regexp.MustCompile(`\n@@ status (\d+)\n`)
)

// A step is a command, with the lines that the page shows of its output.
type step struct {
	where, command string
	shown          []string
}

// complete reports whether bash would ask for no further line.
func complete(command string) bool {
	said, err := exec.Command("bash", "-n", "-c", command).CombinedOutput()
	return err == nil && len(said) == 0 && !strings.HasSuffix(command, "\\\n") // an open here-document is only a warning
}

func (p page) steps() (steps []step, err error) {
	for _, b := range p.blocks {
		if b.language != "sh" && b.language != "console" {
			continue
		}
		first, open := len(steps), false
		for line := range strings.Lines(b.text) {
			command, prompted := strings.CutPrefix(line, "$ ")
			switch last := len(steps) - 1; {
			case open:
				steps[last].command += line
			case strings.TrimSpace(line) == "":
				continue
			case b.language == "sh":
				steps = append(steps, step{where: b.where, command: line})
			case prompted:
				steps = append(steps, step{where: b.where, command: command})
			case last < first:
				return nil, fmt.Errorf(`%s: a console block starts with "$ "`, b.where)
			default:
				steps[last].shown = append(steps[last].shown, line)
				continue
			}
			open = !complete(steps[len(steps)-1].command)
		}
		if open {
			return nil, fmt.Errorf("%s: bash cannot parse:\n%s", b.where, steps[len(steps)-1].command)
		}
	}
	return steps, nil
}

// problem compares what a step did with the page. The lines that are shown must come in
// that order. "..." stands for any text, and the width of white space does not matter.
func (s step) problem(status, output string) error {
	want := "0"
	if comment := statusComment.FindStringSubmatch(s.command); comment != nil {
		want = comment[1]
	}
	if status != want {
		return fmt.Errorf("%s: %sexits %s, want %s. It printed:\n%.3000s", s.where, s.command, status, want, output)
	}
	squeeze := func(line string) string { return strings.Join(strings.Fields(line), " ") }
	lines := strings.Split(logTime.ReplaceAllString(output, ""), "\n")
	for _, shown := range s.shown {
		if squeeze(shown) == "..." {
			continue
		}
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(squeeze(shown)), `\.\.\.`, ".*") + "$")
		i := slices.IndexFunc(lines, func(line string) bool { return pattern.MatchString(squeeze(line)) })
		if i < 0 {
			return fmt.Errorf("%s: %sdoes not print %q. It printed:\n%.3000s", s.where, s.command, squeeze(shown), output)
		}
		lines = lines[i+1:]
	}
	return nil
}

// script joins the steps, with a free port for each one on the page.
func script(t *testing.T, steps []step) string {
	t.Helper()
	text, ports := string(testkit.ReadFile(t, "testdata/prelude.sh")), map[string]string{}
	for _, s := range steps {
		var port string
		text += address.ReplaceAllStringFunc(s.command, func(shown string) string {
			_, own, _ := strings.Cut(shown, ":")
			if ports[own] == "" {
				listener, err := net.Listen("tcp", "127.0.0.1:0")
				check(t, err)
				ports[own] = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
				check(t, listener.Close())
			}
			port = ports[own]
			return "127.0.0.1:" + port
		})
		if port != "" && strings.HasSuffix(s.command, "&\n") {
			text += "listening " + port + "\n"
		}
		text += `printf '\n@@ status %d\n' $?` + "\n"
	}
	return text
}

// shellEnvironment builds the command, and returns what the prelude needs.
func shellEnvironment(t *testing.T) []string {
	t.Helper()
	compiles(t)
	needs(t, "bash")
	bin, yard := t.TempDir(), filepath.Join(t.TempDir(), "yard")
	run(t, root, nil, "go", "build", "-o", yard, ".")
	for _, name := range programs {
		if file, err := exec.LookPath(name); err == nil {
			check(t, os.Symlink(file, filepath.Join(bin, name)))
		}
	}
	return append(os.Environ(), "PATH="+bin, "FULL_PATH="+os.Getenv("PATH"), "BUILT_YARD="+yard,
		"YARD_CACHE="+t.TempDir(), "GOBIN="+t.TempDir(), trimmed, "GOWORK=off", "MAKEFLAGS=", "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1")
}

// follow runs steps in one shell, in a copy of the checkout.
func follow(t *testing.T, env []string, steps []step) (problems error) {
	t.Helper()
	folder := t.TempDir()
	write(t, filepath.Join(folder, "page.sh"), []byte(script(t, steps)))
	log, err := os.Create(filepath.Join(folder, "output")) // a pipe would stay open for a service
	check(t, err)

	ctx := t.Context()
	if deadline, ok := t.Deadline(); ok { // after which nothing would end the processes
		var cancel func()
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-10*time.Second))
		defer cancel()
	}
	shell := exec.CommandContext(ctx, "bash", filepath.Join(folder, "page.sh"))
	shell.Dir, shell.Stdout, shell.Stderr = copyCheckout(t), log, log
	shell.Env = slices.Concat(env, []string{"TMPDIR=" + folder})
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	check(t, shell.Start())
	ended := shell.Wait()
	_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) // what the page left in the background
	check(t, log.Close())

	output := string(testkit.ReadFile(t, log.Name()))
	outputs, statuses := stepEnd.Split(output, -1), stepEnd.FindAllStringSubmatch(output, -1)
	for i, s := range steps {
		if i == len(statuses) {
			return errors.Join(problems, fmt.Errorf("%s: the shell ended in %s%s", s.where, s.command, outputs[i]), ended)
		}
		problems = errors.Join(problems, s.problem(statuses[i][1], outputs[i]))
	}
	return problems
}

func TestTheManualsCommandsRun(t *testing.T) {
	env := shellEnvironment(t)
	for _, p := range manual(t) {
		steps, err := p.steps()
		check(t, err)
		if len(steps) == 0 {
			continue
		}
		t.Run(filepath.Base(p.name), func(t *testing.T) {
			t.Parallel()
			steps = slices.DeleteFunc(steps, func(s step) bool {
				if tool := otherTools.FindStringSubmatch(s.command); tool != nil {
					needs(t, tool[1])
				}
				skip := overZeroMQ.MatchString(s.command) && !notZeroMQ.MatchString(s.command) && !hasLibzmq()
				if skip {
					t.Run(s.command, func(t *testing.T) { t.Skip(noLibzmq) })
				}
				return skip
			})
			check(t, follow(t, env, steps))
		})
	}
}

func TestAFalseCommandIsFound(t *testing.T) {
	env := shellEnvironment(t)
	needs(t, "make")
	for text, want := range map[string]string{
		"sh\nyard convert absent.json | cat":                      "exits 2, want 0",
		"sh\nyard convert absent.json # exits 2":                  "",
		"sh\nyard --help # exits 1":                               "exits 0, want 1",
		"sh\nmake absent":                                         "exits 2, want 0",
		"sh\ngo test ./absent":                                    "exits 1, want 0",
		"sh\nuname":                                               "uname: command not found",
		"sh\nexit\nyard --help":                                   "the shell ended in exit",
		"sh\nfor i in 1 2; do":                                    "bash cannot parse",
		"console\nyard --help":                                    `starts with "$ "`,
		"console\n$ seq 3\n3\n2":                                  `does not print "2"`,
		"console\n$ yard convert <<END\n[1, 2]\nEND\n[1,...\n...": "",
	} {
		steps, err := samplePage(t, "´´´"+text+"\n´´´").steps()
		if err == nil {
			err = follow(t, env, steps)
		}
		wantProblem(t, text, err, want)
	}
}
