//go:build unix

package redis_test

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// patience is how long a test waits for something that has no promised time.
const patience = 30 * time.Second

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// waitFor polls until a condition holds, and returns how long that took.
func waitFor(t *testing.T, what string, holds func() bool) time.Duration {
	t.Helper()
	start := time.Now()
	for !holds() {
		if time.Since(start) > patience {
			t.Fatalf("waited %v until %s", patience, what)
		}
		time.Sleep(10 * time.Millisecond)
	}
	return time.Since(start)
}

// A process is a program that a test runs, perhaps several times over. Its output is shown if the test fails.
type process struct {
	t       *testing.T
	command []string
	folder  string
	running *exec.Cmd // It is nil while the program is stopped.
}

func newProcess(t *testing.T, command ...string) *process {
	p := &process{t: t, command: command, folder: t.TempDir()}
	t.Cleanup(func() {
		p.kill()
		if t.Failed() {
			t.Logf("%s:\n%s", strings.Join(command, " "), p.output())
		}
	})
	return p
}

func (p *process) start() {
	p.t.Helper()
	log, err := os.OpenFile(filepath.Join(p.folder, "output"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	check(p.t, err)
	c := exec.Command(p.command[0], p.command[1:]...)
	c.Dir, c.Stdout, c.Stderr = p.folder, log, log
	check(p.t, c.Start())
	p.running = c
	check(p.t, log.Close())
}

// output returns what the program has printed in all of its runs.
func (p *process) output() string {
	text, err := os.ReadFile(filepath.Join(p.folder, "output"))
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// kill ends the program as a crash would, with no chance to save anything.
func (p *process) kill() {
	if p.running == nil {
		return
	}
	_ = p.running.Process.Kill() // It fails only if the program has ended.
	_ = p.running.Wait()         // It reports the signal.
	p.running = nil
}

// A server is a real Redis on loopback, with no persistence. It keeps its port when it is restarted.
type server struct {
	*process
	address string
}

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// startRedis starts a server, with more arguments if there are any. It runs until the test ends.
func startRedis(t *testing.T, more ...string) *server {
	t.Helper()
	program := os.Getenv("YARD_REDIS")
	if program == "" {
		t.Skip("YARD_REDIS is not set; `make test-contrib` installs redis-server and sets it")
	}
	port := freePort(t)
	command := append([]string{program}, more...)
	command = append(command, "--bind", "127.0.0.1", "--port", port, "--save", "", "--appendonly", "no")
	s := &server{process: newProcess(t, command...), address: "127.0.0.1:" + port}
	s.start()
	return s
}

// start returns once the server listens.
func (s *server) start() {
	s.t.Helper()
	s.process.start()
	waitFor(s.t, "Redis listens", func() bool {
		connection, err := net.Dial("tcp", s.address)
		return err == nil && connection.Close() == nil
	})
}

// freeze makes the server hang. The kernel still accepts connections for it, and nothing answers them.
func (s *server) freeze() {
	s.t.Helper()
	check(s.t, s.running.Process.Signal(syscall.SIGSTOP))
	_, err := syscall.Wait4(s.running.Process.Pid, nil, syscall.WUNTRACED, nil)
	check(s.t, err)
}

func (s *server) thaw() {
	s.t.Helper()
	check(s.t, s.running.Process.Signal(syscall.SIGCONT))
}

// client returns a client with go-redis's defaults.
func (s *server) client() *redis.Client {
	return closeAtEnd(s.t, redis.NewClient(&redis.Options{Addr: s.address}))
}

func closeAtEnd[C redis.UniversalClient](t *testing.T, client C) C {
	t.Cleanup(func() { check(t, client.Close()) })
	return client
}
