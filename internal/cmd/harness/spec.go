package harness

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"strings"

	gomodule "golang.org/x/mod/module"

	"github.com/marshalyard/yard/internal/base/display"
)

// A Spec is a Go type whose names are qualified by their packages, such as []./internal/order.Order.
// Generated code is written from its parts, and never from the text that it was read from.
type Spec struct {
	// prefix is "*", "[]" or "[N]" for a type with one part, "map" for one with two, and "" for a name.
	prefix string
	// pkg is an import path or a folder, and "" for a predeclared type.
	pkg, name string
	// parts has the element, the key and the element, or a generic type's arguments.
	parts []*Spec

	// isCaptured says that a running program named the type, so that pkg is never a folder.
	isCaptured bool
	// found is the package, once the Spec has been resolved.
	found *located
}

// ParseSpec reads the value of --type. A pointer to a type is read as that type.
func ParseSpec(text string) (*Spec, error) {
	s, err := parseWhole(text, func(s *Spec, around string) error {
		if s.pkg == "" && !isPredeclared(s.name) {
			s.pkg = around
		}
		isFlagOrPattern := strings.HasPrefix(s.pkg, "-") || strings.Contains(s.pkg, "...") // The go command would read it as one.
		if isFlagOrPattern {
			return errNoType
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("--type %s names no type: write a package and a name, as in ./internal/order.Order or '[]./internal/order.Order'",
			display.Printable(text))
	}
	return s, nil
}

// ParseCaptured reads a type as package reflect spells it, with whole import paths. program is the import path
// of the package that it calls main. An error continues a sentence about the type.
func ParseCaptured(text, program string) (*Spec, error) {
	return parseWhole(text, func(s *Spec, _ string) error {
		s.isCaptured = true
		s.pkg = strings.ReplaceAll(s.pkg, "%2e", ".") // This is how reflect writes a dot in the last element of an argument's path.
		switch {
		case s.pkg == "" && isPredeclared(s.name):
			return nil
		case s.pkg == "main" && (program == "" || program == "command-line-arguments"):
			s.pkg = "." // The program was built from a list of files, and so has no import path.
			return nil
		case s.pkg == "main":
			s.pkg = program
		}
		if gomodule.CheckImportPath(s.pkg) != nil || strings.Contains(s.pkg, "...") {
			return errNoType
		}
		return nil
	})
}

// isUnknownMain reports whether s is a captured type of a package main whose import path the capture lacks.
// The current folder stands in for that.
func (s *Spec) isUnknownMain() bool { return s.isCaptured && s.pkg == "." }

var (
	errNoType    = errors.New("it is not the name of a Go type")
	errAnonymous = errors.New("it is or holds a type with no name, which no other program can refer to: declare that type")
	errLocal     = errors.New("it has an argument that is declared inside a function: declare that at the top level")
)

func isPredeclared(name string) bool {
	_, isType := types.Universe.Lookup(name).(*types.TypeName)
	return isType || name == emptyStruct
}

const emptyStruct = "struct{}"

// sameNames maps each other spelling of a predeclared type to the one that a Spec has.
var sameNames = map[string]string{"byte": "uint8", "rune": "int32", "interface{}": "any", "interface {}": "any", "struct {}": emptyStruct}

// A specParser consumes the text of a Spec.
type specParser struct {
	rest string
	// settle checks and completes each name. around is the package of the generic type whose argument it is, or ".".
	settle func(s *Spec, around string) error
}

func parseWhole(text string, settle func(s *Spec, around string) error) (*Spec, error) {
	const longest = 16 << 10 // This bounds the depth of the recursion too.
	if len(text) > longest {
		return nil, fmt.Errorf("its name is longer than %s", display.Size(longest))
	}
	p := specParser{rest: strings.TrimLeft(text, "* "), settle: settle}
	s, err := p.parse(".")
	if err == nil && strings.TrimSpace(p.rest) != "" {
		return nil, errNoType
	}
	return s, err
}

var (
	elementPrefix = regexp.MustCompile(`^(\*|\[(0|[1-9][0-9]*)?\])`)
	typeLiteral   = regexp.MustCompile(`^(struct ?\{|interface ?\{|func\(|(<-)?chan\b[ <])`)
)

func (p *specParser) parse(around string) (*Spec, error) {
	p.rest = strings.TrimSpace(p.rest)
	if prefix := elementPrefix.FindString(p.rest); prefix != "" {
		p.consume(prefix)
		elem, err := p.parse(around)
		return &Spec{prefix: prefix, parts: []*Spec{elem}}, err
	}
	if !p.consume("map[") {
		return p.parseName(around)
	}
	key, err := p.parse(around)
	if err != nil {
		return nil, err
	}
	if !p.consume("]") {
		return nil, errNoType
	}
	elem, err := p.parse(around)
	return &Spec{prefix: "map", parts: []*Spec{key, elem}}, err
}

func (p *specParser) parseName(around string) (*Spec, error) {
	word := p.rest
	if end := strings.IndexAny(word, "[],"); end >= 0 {
		word = word[:end]
	}
	p.consume(word)
	word = strings.TrimSpace(word)
	word = cmp.Or(sameNames[word], word)
	dot := strings.LastIndexByte(word, '.')
	s := &Spec{pkg: word[:max(dot, 0)], name: word[dot+1:]}
	switch {
	case word == emptyStruct:
	case typeLiteral.MatchString(word):
		return nil, errAnonymous
	case strings.Contains(s.name, "·"): // This is how reflect tells such types apart.
		return nil, errLocal
	case !token.IsIdentifier(s.name):
		return nil, errNoType
	}
	if err := p.settle(s, around); err != nil {
		return nil, err
	}
	if s.pkg == "" || !p.consume("[") {
		return s, nil
	}
	for more := true; more; more = p.consume(",") {
		argument, err := p.parse(s.pkg)
		if err != nil {
			return nil, err
		}
		s.parts = append(s.parts, argument)
	}
	if !p.consume("]") {
		return nil, errNoType
	}
	return s, nil
}

func (p *specParser) consume(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

// spell writes the type as Go does, and asks name for each type that a package declares, with its arguments.
func (s *Spec) spell(name func(*Spec) string) string {
	switch {
	case s.prefix == "map":
		return "map[" + s.parts[0].spell(name) + "]" + s.parts[1].spell(name)
	case s.prefix != "":
		return s.prefix + s.parts[0].spell(name)
	case s.pkg == "":
		return s.name
	}
	return name(s)
}

// withArguments returns the name of a declared type, without its package.
func (s *Spec) withArguments(name func(*Spec) string) string {
	if len(s.parts) == 0 {
		return s.name
	}
	arguments := make([]string, len(s.parts))
	for i, part := range s.parts {
		arguments[i] = part.spell(name)
	}
	return s.name + "[" + strings.Join(arguments, ",") + "]"
}

// String spells the type with whole import paths, or as it was written if it has not been resolved.
func (s *Spec) String() string { return s.spell(wholeName) }

func wholeName(s *Spec) string {
	if s.found != nil {
		return s.found.ImportPath + "." + s.withArguments(wholeName)
	}
	return s.pkg + "." + s.withArguments(wholeName)
}

// Short spells the type as a program would, such as []order.Order.
func (s *Spec) Short() string { return s.spell(shortName) }

func shortName(s *Spec) string {
	if s.found != nil {
		return s.found.Name + "." + s.withArguments(shortName)
	}
	if s.isUnknownMain() {
		return "main." + s.withArguments(shortName)
	}
	return path.Base(s.pkg) + "." + s.withArguments(shortName)
}

// declared returns the types in s that a package declares, the outermost first.
func (s *Spec) declared() []*Spec {
	var all []*Spec
	if s.pkg != "" {
		all = append(all, s)
	}
	for _, part := range s.parts {
		all = append(all, part.declared()...)
	}
	return all
}
