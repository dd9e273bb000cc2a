// Command gen writes yard's generated files: the vector kernels and the table of
// powers of ten. Run it with `make generate`.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
)

func main() {
	log.SetFlags(0)
	root := flag.String("root", "..", "the yard module's folder")
	flag.Parse()
	if err := run(*root); err != nil {
		log.Fatal(err)
	}
}

// avo hands out the registers from 16 up whatever the instruction set.
var avx512Register = regexp.MustCompile(`\b[XY](1[6-9]|[23]\d)\b`)

func run(root string) error {
	layout, err := loadLayout(root)
	if err != nil {
		return err
	}
	parsing, encoding := declareTables(), declareTables()
	// A package's tables come after its kernels, whose use of them decides what is in them.
	files := []struct {
		name string
		emit func()
	}{
		{"wire/simd/avx2_amd64.s", func() {
			kernels(layout, parsing, "AVX2", newAVX2)
			copyKernel("copyTextAVX2", parsing)
			pairKernel("pairAVX2", layout, parsing)
			seekKernel("nextKeyAVX2", layout, parsing, true)
			seekKernel("passCommasAVX2", layout, parsing, false)
			plainRunKernel("plainRunAVX2", parsing)
			varintsByPEXT("varintsAVX2", parsing)
			escapeKernel("escapeAVX2", layout, parsing)
		}},
		{"wire/simd/avx512_amd64.s", func() {
			kernels(layout, parsing, "AVX512", newAVX512)
			textKernel("copyTextAVX512", parsing, newAVX512(parsing), copyAll)
			unescapeKernel("unescapeAVX512", parsing)
			varintsKernel("varintsAVX512", parsing)
		}},
		{"wire/simd/tables_amd64.s", parsing.emit},
		{"engine/program/avx2_amd64.s", func() { runKernels(layout, encoding) }},
		{"engine/program/tables_amd64.s", encoding.emit},
	}
	for _, file := range files {
		text, err := assemble(file.emit)
		if err != nil {
			return fmt.Errorf("%s: %w", file.name, err)
		}
		if strings.Contains(file.name, "avx2") && avx512Register.Match(text) {
			return errors.New("the AVX2 kernels need more than 16 vector registers")
		}
		if err := os.WriteFile(filepath.Join(root, "internal", file.name), text, 0o644); err != nil {
			return err
		}
	}
	powers, err := powersOfTen()
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(root, "internal/base/decimal/powers.go"), powers, 0o644)
}

func kernels(l *layout, t *tables, suffix string, isa func(*tables) vectorISA) {
	scanKernel("parse"+suffix, l, t, isa(t), building)
	scanKernel("validate"+suffix, l, t, isa(t), validating)
	scanKernel("follow"+suffix, l, t, isa(t), following)
	minifyKernel("minify"+suffix, t, isa(t))
	textKernel("checkText"+suffix, t, isa(t), checkOnly)
}

func runKernels(l *layout, t *tables) {
	runKernel("runCBOR", l, t, inCBOR, false)
	runKernel("runMsgPack", l, t, inMsgPack, false)
	runKernel("runJSON", l, t, inJSON, false)
	runKernel("runIndentedJSON", l, t, inJSON, true)
	runKernel("runProtobuf", l, t, inProtobuf, false)
}

// asm receives the instructions of the file that is being written.
var asm *build.Context

func assemble(emit func()) ([]byte, error) {
	asm = build.NewContext()
	asm.ConstraintExpr("!purego,!nounsafe")
	emit()
	file, err := asm.Result()
	if err != nil {
		return nil, err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return nil, err
	}
	return printer.NewGoAsm(printer.Config{Name: "tools/gen"}).Print(file)
}
