package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var sample = map[string]string{
	"go.mod": "module example.com/m\n\ngo 1.26\n",
	"shop/shop.go": `package shop

import "example.com/m/internal/core"

const Limit = 10

var Default int

func Open(name string, sizes ...int) error { return nil }
func First[E comparable](list []E) (e E)   { return }
func Find() *core.Hidden                   { return nil }

type Error = core.Error
type Level uint8
type Reader interface{ Read() []byte }
type Node interface{ Kind() int; node() }
type base struct{ ID int }
type Cart struct { base; Total int64; count int }
type Box[T any] struct{ Item T }

func (base) Key() string { return "" }
func (Cart) Len() int    { return 0 }
func (*Cart) Clear()     {}
func (Box[T]) Get() (t T) { return }
`,
	"socket/socket.go":      "//go:build zmq\n\npackage socket\n\nfunc Dial() {}\n",
	"contrib/web/go.mod":    "module example.com/m/contrib/web\n\ngo 1.26\n\nrequire example.com/m v0.0.0\n\nreplace example.com/m => ../..\n",
	"contrib/web/web.go":    "package web\n\nimport \"example.com/m/shop\"\n\nfunc Serve(shop.Level) {}\n",
	"examples/demo/demo.go": "package demo\n\nfunc Show() {}\n",
	"internal/core/core.go": `package core

type Error struct{ Offset int }
type Hidden struct{ Depth int }
type Private struct{ Width int }

func (*Error) Unwrap() error { return nil }
`,
	"internal/cmd/commandlist/main.go": `package main

import "os"

func main() { os.Stdout.WriteString("m sell\nm sell --time duration\n") }
`,
}

func TestABreakFailsAndAnAdditionPasses(t *testing.T) {
	root := t.TempDir()
	edit := func(t *testing.T, old, next string) {
		for name, text := range sample {
			name = filepath.Join(root, name)
			if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(name, []byte(strings.Replace(text, old, next, 1)), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	edit(t, "", "")
	if err := run(root, true); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, old, next, broken string }{
		{"a removed function", "func Open", "func open", "shop.Open func(string, ...int) error"},
		{"a changed parameter", "...int", "[]int", "shop.Open func"},
		{"a changed constraint", "E comparable", "E ~int", "shop.First func[T0 comparable]"},
		{"a changed constant", "= 10", "= 11", "shop.Limit const untyped int = 10"},
		{"a changed variable", "Default int", "Default uint", "shop.Default var int"},
		{"a changed type", "uint8", "uint16", "shop.Level type byte"},
		{"a removed field", "Total int64;", "", "shop.Cart.Total field int64"},
		{"a changed field", "Total int64", "Total int32", "shop.Cart.Total field int64"},
		{"a removed promoted field", "ID int", "id int", "shop.Cart.ID promoted field int"},
		{"a removed promoted method", "Key()", "key()", "shop.Cart.Key method () string"},
		{"a removed method", "Clear()", "clear()", "shop.Cart.Clear pointer method ()"},
		{"a changed generic method", "Get() (t T)", "Get() (t *T)", "shop.Box.Get method () T0"},
		{"a method that needs a pointer", "(Cart) Len", "(*Cart) Len", "shop.Cart.Len method () int"},
		{"a struct that stops being comparable", "count int", "count []int", "shop.Cart is comparable"},
		{"a method added to an interface", "Read() []byte", "Read() []byte; Close()", "shop.Reader type interface{Read() []byte}"},
		{"an interface that is sealed", "Read() []byte", "Read() []byte; seal()", "shop.Reader type interface"},
		{"a method removed from a sealed interface", "Kind() int;", "", "shop.Node.Kind method () int"},
		{"a field behind an alias", "Offset int", "Offset int64", "internal/core.Error.Offset field int"},
		{"a method behind an alias", "Unwrap", "Cause", "internal/core.Error.Unwrap pointer method"},
		{"a field behind a result", "Depth", "Height", "internal/core.Hidden.Depth field int"},
		{"a change behind a build tag", "Dial()", "Dial(int)", "socket.Dial func()"},
		{"a change in a contrib module", "func Serve", "func Handle", "contrib/web.Serve func(shop.Level)"},
		{"a removed subcommand", `m sell\n`, "", "m sell"},
		{"a changed flag", "duration", "int", "m sell --time duration"},

		{"a new name", "const Limit", "func Close() {}\nconst Limit", ""},
		{"a new field", "count int", "count, Tax int", ""},
		{"a new method", "func (Cart) Len", "func (Cart) Cap() {}\nfunc (Cart) Len", ""},
		{"a method that stops needing a pointer", "(*Cart) Clear", "(Cart) Clear", ""},
		{"a method added to a sealed interface", "node()", "node(); Size() int", ""},
		{"renamed parameters", "[E comparable](list []E) (e E)", "[V comparable](all []V) (v V)", ""},
		{"another spelling of a type", "Read() []byte", "Read() []uint8", ""},
		{"an internal type that nothing exposes", "Width", "Length", ""},
		{"a change in an example", "Show", "Display", ""},
		{"a new flag", `duration\n`, `duration\nm sell --json bool\n`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			if !strings.Contains(strings.Join(slices.Collect(maps.Values(sample)), ""), c.old) {
				t.Fatalf("the sample has no %q", c.old)
			}
			edit(t, c.old, c.next)
			if err := run(root, false); (err == nil) != (c.broken == "") || err != nil && !strings.Contains(err.Error(), "\n  "+c.broken) {
				t.Errorf("got %v, want a break of %q", err, c.broken)
			}
		})
	}
}
