// Command jqspeed compares the CPU time of `yard convert` and jq as they filter, redact and pick JSON
// Lines. It fails unless they write the same bytes. Run it with `make bench-jq`.
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

var (
	folder    = flag.String("data", os.Getenv("YARD_TEST_DATA"), "the folder of public test files")
	megabytes = flag.Int("mb", 100, "the size of each input, in millions of bytes")
	rounds    = flag.Int("rounds", 3, "how many times each program runs each job")
)

// A job is one task, as each program is told it.
type job struct {
	name   string
	sample string // The input is this file, repeated.
	yard   []string
	jq     string
}

// jobs gives jq its fastest form of each task: it picks first, and redacts only what is left.
func jobs() []job {
	webhooks := filepath.Join(*folder, "corpus", "github_webhooks.ndjson")
	const (
		where    = `@.sender.type == "User" && @.action && @.repository`
		selected = `select(.sender.type == "User" and has("action") and has("repository"))`
	)
	return []job{{
		name: "GitHub webhooks, one path", sample: webhooks,
		yard: []string{"--where", where, "--redact", "$.sender.login", "--pick", "action,repository.full_name,sender"},
		jq:   selected + ` | {action, "repository.full_name": .repository.full_name, sender} | .sender.login = "[REDACTED]"`,
	}, {
		name: "GitHub webhooks, any depth", sample: webhooks,
		yard: []string{"--where", where, "--redact", "$..login", "--pick", "action,repository.owner,sender"},
		jq: selected + ` | {action, "repository.owner": .repository.owner, sender}` +
			` | (.. | objects | select(has("login")) | .login) = "[REDACTED]"`,
	}, {
		name: "Orders, one path", sample: filepath.Join("..", "examples", "orders.ndjson"),
		yard: []string{"--where", "@.total_price > 500", "--redact", "$.address.street", "--pick", "id,status,address"},
		jq:   `select(.total_price > 500) | {id, status, address} | .address.street = "[REDACTED]"`,
	}}
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *folder == "" {
		log.Fatal("set YARD_TEST_DATA to the folder of public test files; see docs/testing.md")
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	version, err := exec.Command("jq", "--version").Output()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "jqspeed")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // The folder is temporary.
	yard, input := filepath.Join(scratch, "yard"), filepath.Join(scratch, "input.ndjson")
	if output, err := exec.Command("go", "-C", "..", "build", "-o", yard, ".").CombinedOutput(); err != nil {
		return fmt.Errorf("building yard: %w\n%s", err, output)
	}
	fmt.Printf("| %d MB of | yard, CPU seconds | %s | Times as fast |\n|---|--:|--:|--:|\n", *megabytes, bytes.TrimSpace(version))
	for _, j := range jobs() {
		if err := j.race(yard, input); err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
	}
	return nil
}

// race runs the two programs in turns, and prints the medians.
func (j job) race(yard, input string) error {
	sample, err := os.ReadFile(j.sample)
	if err != nil {
		return err
	}
	copies := *megabytes*1e6/len(sample) + 1
	if err := os.WriteFile(input, bytes.Repeat(sample, copies), 0o600); err != nil {
		return err
	}
	var ours, theirs, ratios []float64
	for range *rounds {
		a, err := measure(yard, slices.Concat([]string{"convert", input}, j.yard)...)
		if err != nil {
			return err
		}
		b, err := measure("jq", "-c", j.jq, input)
		if err != nil {
			return err
		}
		if a.digest != b.digest {
			return errors.New("yard and jq wrote different bytes")
		}
		ours, theirs = append(ours, a.cpu.Seconds()), append(theirs, b.cpu.Seconds())
		ratios = append(ratios, b.cpu.Seconds()/a.cpu.Seconds())
	}
	fmt.Printf("| %s | %.2f | %.2f | %.1f |\n", j.name, median(ours), median(theirs), median(ratios))
	return nil
}

type result struct {
	cpu    time.Duration // It is user and system time together.
	digest [sha256.Size]byte
}

func measure(program string, args ...string) (result, error) {
	command := exec.Command(program, args...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return result{}, fmt.Errorf("%s: %w", program, err)
	}
	if len(output) == 0 {
		return result{}, fmt.Errorf("%s wrote nothing", program)
	}
	return result{command.ProcessState.UserTime() + command.ProcessState.SystemTime(), sha256.Sum256(output)}, nil
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
