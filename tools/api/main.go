// Command api holds yard to what it has promised. api.txt has a line for each fact about
// the public packages and the command that a user can depend on. A line that is no
// longer true is a break, and a new one is not. Run it with `make check-api` or `make api`.
//
// x/exp/apidiff makes the same judgements, but its baseline is the compiler's binary
// export data, which nobody can review.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	log.SetFlags(0)
	root := flag.String("root", "..", "the yard module's folder")
	write := flag.Bool("write", false, "rewrite api.txt")
	flag.Parse()
	if err := run(*root, *write); err != nil {
		log.Fatal(err)
	}
}

func run(root string, write bool) error {
	facts, err := packageFacts(root)
	if err != nil {
		return err
	}
	list := exec.Command("go", "run", "./internal/cmd/commandlist")
	list.Dir, list.Stderr = root, os.Stderr
	commands, err := list.Output()
	if err != nil {
		return fmt.Errorf("listing the commands: %w", err)
	}
	facts = append(facts, lines(commands)...)

	file := filepath.Join(root, "api.txt")
	if write {
		return os.WriteFile(file, []byte(strings.Join(facts, "\n")+"\n"), 0o644)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	promised := lines(text)
	if added := missing(facts, promised); len(added) > 0 {
		fmt.Printf("Not in api.txt yet; `make api` promises them:\n  %s\n", strings.Join(added, "\n  "))
	}
	if broken := missing(promised, facts); len(broken) > 0 {
		return fmt.Errorf("api.txt promises these, which were removed or changed:\n  %s", strings.Join(broken, "\n  "))
	}
	return nil
}

func lines(text []byte) []string {
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
}

// missing returns the wanted facts that do not follow from the known ones.
func missing(wanted, known []string) []string {
	holds := map[string]bool{}
	for _, fact := range known {
		holds[fact] = true
		holds[strings.Replace(fact, valueMethod, pointerMethod, 1)] = true
	}
	return slices.DeleteFunc(slices.Clone(wanted), func(fact string) bool { return holds[fact] })
}
