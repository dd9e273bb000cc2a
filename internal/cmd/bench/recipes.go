package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/lab"
)

// A framework is a library that has a place for a JSON codec.
type framework struct {
	module  string
	comment string // It says where the code goes, and what its free names are.
	imports []string
	// A framework with a package under contrib has adopt, which installs compat/json, and use, a format that takes a codec.
	adopt, use string
	// Any other has assign, a format that takes something with the functions Marshal and Unmarshal.
	assign string
}

var frameworks = []framework{
	{
		module:  "github.com/gin-gonic/gin",
		comment: "Gin: call this before any engine serves. contrib/gin is a module of its own.",
		imports: []string{`yardgin "github.com/marshalyard/yard/contrib/gin"`},
		adopt:   "yardgin.Adopt()",
		use:     "yardgin.Use(%s)",
	},
	{
		module:  "github.com/labstack/echo/v4",
		comment: "Echo 4: call this before e serves. contrib/echo is a module of its own.",
		imports: []string{`"github.com/marshalyard/yard/contrib/echo/echo4"`},
		adopt:   "echo4.Adopt(e)",
		use:     "echo4.Use(e, %s)",
	},
	{
		module:  "github.com/labstack/echo/v5",
		comment: "Echo 5: call this before e serves. contrib/echo is a module of its own.",
		imports: []string{`"github.com/marshalyard/yard/contrib/echo/echo5"`},
		adopt:   "echo5.Adopt(e)",
		use:     "echo5.Use(e, %s)",
	},
	{module: "github.com/gofiber/fiber/v2", comment: fiberComment, assign: fiberCode},
	{module: "github.com/gofiber/fiber/v3", comment: fiberComment, assign: fiberCode},
	{
		module:  "github.com/jackc/pgx/v5",
		comment: "pgx: do this for each new connection, as in a pool's AfterConnect.",
		imports: []string{`"github.com/jackc/pgx/v5/pgtype"`},
		assign: `text := &pgtype.Type{
	Name: "json", OID: pgtype.JSONOID,
	Codec: &pgtype.JSONCodec{Marshal: %[1]s.Marshal, Unmarshal: %[1]s.Unmarshal},
}
binary := &pgtype.Type{
	Name: "jsonb", OID: pgtype.JSONBOID,
	Codec: &pgtype.JSONBCodec{Marshal: %[1]s.Marshal, Unmarshal: %[1]s.Unmarshal},
}
conn.TypeMap().RegisterTypes([]*pgtype.Type{
	text,
	binary,
	{Name: "_json", OID: pgtype.JSONArrayOID, Codec: &pgtype.ArrayCodec{ElementType: text}},
	{Name: "_jsonb", OID: pgtype.JSONBArrayOID, Codec: &pgtype.ArrayCodec{ElementType: binary}},
})`,
	},
}

const (
	fiberComment = "Fiber: config is the fiber.Config that you pass to fiber.New."
	fiberCode    = "config.JSONEncoder, config.JSONDecoder = %[1]s.Marshal, %[1]s.Unmarshal"
)

// frameworkCode returns what to paste to put a codec into the frameworks of the module in which the command runs.
// It returns "" if there are none, or if they have no place for the codec.
func frameworkCode(c *lab.Comparison, name string) string {
	contender := harness.Lookup(name)
	folder, err := os.Getwd()
	if err != nil || name == c.Baseline || contender.Format != mediatype.JSON {
		return ""
	}
	// compat/json runs on the engine that was measured. But it ignores yard tags, so those must have made no difference.
	isDropIn := name == "yard/json" && c.Standing(name).DropIn
	return recipe(frameworksOf(folder), contender, isDropIn)
}

// frameworksOf returns the frameworks that the module around a folder requires directly.
func frameworksOf(folder string) []framework {
	text, err := os.ReadFile(filepath.Join(folder, "go.mod"))
	if parent := filepath.Dir(folder); err != nil && parent != folder {
		return frameworksOf(parent)
	}
	file, err := modfile.ParseLax("go.mod", text, nil)
	if err != nil {
		return nil // The go command reports that, if the run needs the module.
	}
	return slices.DeleteFunc(slices.Clone(frameworks), func(f framework) bool {
		return !slices.ContainsFunc(file.Require, func(r *modfile.Require) bool { return r.Mod.Path == f.module && !r.Indirect })
	})
}

// recipe returns the imports and the statements that put a codec into some frameworks. With isDropIn, the codec is compat/json.
func recipe(used []framework, c harness.Contender, isDropIn bool) string {
	if len(used) == 0 {
		return ""
	}
	const orReturn = "err != nil {\n\treturn err\n}"
	var imports, paragraphs []string
	if !isDropIn {
		imports = append(imports, strconv.Quote(c.Import()))
	}
	if c.Generator != "" {
		paragraphs = append(paragraphs, "// First run "+c.Generator+" for your types. Any other type keeps encoding/json's bytes.")
	}

	library := "json"
	switch {
	case !slices.ContainsFunc(used, func(f framework) bool { return f.assign != "" }):
	case isDropIn:
		imports = append(imports, `"github.com/marshalyard/yard/compat/json"`)
	default:
		library = "library"
		imports = append(imports, `"github.com/marshalyard/yard/transport/jsonx"`)
		paragraphs = append(paragraphs, "library, err := jsonx.New("+c.Expression()+")\nif "+orReturn)
	}

	for _, f := range used {
		var statements string
		switch {
		case f.assign != "":
			statements = fmt.Sprintf(f.assign, library)
		case isDropIn:
			statements = f.adopt
		default:
			statements = "if err := " + fmt.Sprintf(f.use, c.Expression()) + "; " + orReturn
		}
		imports = append(imports, f.imports...)
		paragraphs = append(paragraphs, "// "+f.comment+"\n"+statements)
	}
	slices.Sort(imports)
	return "import " + strings.Join(imports, "\nimport ") + "\n\n" + strings.Join(slices.Compact(paragraphs), "\n\n")
}
