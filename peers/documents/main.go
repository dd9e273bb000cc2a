// Command speed prints the tables of docs/performance.md. Run it with `make bench`.
//
// Each .ndjson file counts as one message a line, and any other as one document.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"strings"
	"time"

	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/wire/simd"
)

type file struct {
	name     string
	messages [][]byte
}

func main() {
	log.SetFlags(0)
	length := flag.Duration("time", 2*time.Second, "how long to measure each task on each file")
	only := flag.String("only", "peers,picks,places,kernels,scaling", "which tables to print")
	kernel := flag.Int("kernel", int(simd.Active()), "yard's kernel against the peers: 0 for plain Go, 1 for AVX2, 2 for AVX-512")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: speed [flags] FILE...")
	}
	var files []file
	for _, name := range flag.Args() {
		f := file{name: filepath.Base(name)}
		_, err := input.Read([]string{name}, input.Options{Split: input.SplitNever}, func(m input.Message) error {
			f.messages = append(f.messages, append([]byte(nil), m.Data...))
			return nil
		})
		if err != nil {
			log.Fatal(err)
		}
		files = append(files, f)
	}
	simd.Use(simd.Level(*kernel))
	tables := map[string]func(context.Context, []file, time.Duration) error{
		"peers": againstPeers, "picks": picking, "places": acrossPlaces, "kernels": acrossKernels, "scaling": acrossSizes,
	}
	for name := range strings.SplitSeq(*only, ",") {
		table, ok := tables[name]
		if !ok {
			log.Fatalf("no table %q", name)
		}
		if err := table(context.Background(), files, *length); err != nil {
			log.Fatal(err)
		}
		fmt.Println()
	}
}

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func printHeader(cells ...string) {
	printRow(cells...)
	fmt.Println("|---|" + strings.Repeat("--:|", len(cells)-1))
}
