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
// It returns "" if there are none, or if the traffic that was measured, or the codec, is not JSON.
func frameworkCode(c *lab.Comparison, name string) string {
	contender := harness.Lookup(name)
	staysJSON := contender.Format == mediatype.JSON && harness.Lookup(c.Baseline).Format == mediatype.JSON
	folder, err := os.Getwd()
	if err != nil || name == c.Baseline || !staysJSON {
		return ""
	}
	used := frameworksOf(modulesAround(folder))
	if len(used) == 0 {
		return ""
	}
	keepsJSON := c.Standing(name).DropIn
	// compat/json runs on the engine that was measured. But it ignores yard tags, so those must have made no difference.
	isDropIn := keepsJSON && name == "yard/json"
	lines := []string{recipe(used, contender, isDropIn), ""}
	switch {
	case !keepsJSON:
		lines = append(lines, "// This changes what others read: for your types, its JSON is not that of "+c.Baseline+".")
	case !contender.IsYards() && name != harness.Standard:
		lines = append(lines, "// Its escapes, its order of keys and what it refuses may differ from encoding/json's.")
	}
	// The saving counts every call that was measured, and a framework may make only some of them.
	if isDropIn {
		lines = append(lines, "// In your own code, import github.com/marshalyard/yard/compat/json in place of encoding/json.")
	} else {
		lines = append(lines, "// In your own code, call Marshal and Unmarshal on "+contender.Expression()+".")
	}
	return strings.Join(lines, "\n")
}

// modulesAround returns the folder of the module that holds a folder. At the top of a workspace, it returns those of all its modules.
func modulesAround(folder string) []string {
	if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
		return []string{folder}
	}
	text, err := os.ReadFile(filepath.Join(folder, "go.work"))
	if parent := filepath.Dir(folder); err != nil && parent != folder {
		return modulesAround(parent)
	}
	work, err := modfile.ParseWork("go.work", text, nil)
	if err != nil {
		return nil // The go command reports a broken file, if the run needs it.
	}
	var modules []string
	for _, use := range work.Use {
		if filepath.IsAbs(use.Path) {
			modules = append(modules, use.Path)
		} else {
			modules = append(modules, filepath.Join(folder, use.Path))
		}
	}
	return modules
}

// frameworksOf returns the frameworks that the modules in some folders require directly.
func frameworksOf(modules []string) []framework {
	isRequired := map[string]bool{}
	for _, folder := range modules {
		text, readErr := os.ReadFile(filepath.Join(folder, "go.mod"))
		file, parseErr := modfile.ParseLax("go.mod", text, nil)
		if readErr != nil || parseErr != nil {
			continue // The go command reports that too.
		}
		for _, r := range file.Require {
			isRequired[r.Mod.Path] = isRequired[r.Mod.Path] || !r.Indirect
		}
	}
	return slices.DeleteFunc(slices.Clone(frameworks), func(f framework) bool { return !isRequired[f.module] })
}

// recipe returns the imports and the statements that put a codec into some frameworks. With isDropIn, the codec is compat/json.
func recipe(used []framework, c harness.Contender, isDropIn bool) string {
	// A panic compiles in any function, also in main.
	const orPanic = "err != nil {\n\tpanic(err) // Only a codec for another format is refused.\n}"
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
		imports = append(imports, `"github.com/marshalyard/yard/compat/json" // in place of encoding/json`)
	default:
		library = "library"
		imports = append(imports, `"github.com/marshalyard/yard/transport/jsonx"`)
		paragraphs = append(paragraphs, "library, err := jsonx.New("+c.Expression()+")\nif "+orPanic)
	}

	for _, f := range used {
		var statements string
		switch {
		case f.assign != "":
			statements = fmt.Sprintf(f.assign, library)
		case isDropIn:
			statements = f.adopt
		default:
			statements = "if err := " + fmt.Sprintf(f.use, c.Expression()) + "; " + orPanic
		}
		imports = append(imports, f.imports...)
		paragraphs = append(paragraphs, "// "+f.comment+"\n"+statements)
	}
	slices.Sort(imports)
	return "import " + strings.Join(imports, "\nimport ") + "\n\n" + strings.Join(slices.Compact(paragraphs), "\n\n")
}
