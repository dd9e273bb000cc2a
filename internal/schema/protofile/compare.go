package protofile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// A Finding is something that a new version changed of an old one.
type Finding struct {
	// Old is what was declared in the old version.
	Old  protoreflect.Descriptor
	What string
	// Breaks is whether data is misread or a call fails, or could after one more change that nothing would stop.
	Breaks bool
}

// A Comparison gathers the findings on an old version. Add or AddVersion gives it the new one.
type Comparison struct {
	Findings []Finding
	// Notes has a sentence for each guess at a renaming.
	Notes []string
	// Counts says how many of the old version's declarations have been compared.
	Counts struct{ Messages, Enums, Extensions, Services int }

	old         *Version
	oldCatalog  catalog
	newCatalog  catalog // It is empty unless AddVersion was called.
	pairs       map[pair]bool
	compared    map[identity]bool
	comparedNew map[protoreflect.FullName]bool
	found       map[findingKey]bool
	// renamedPackages maps a package that has gone to the one that is taken for its new name.
	renamedPackages map[protoreflect.FullName]protoreflect.FullName
	// unrecorded has the fields whose limits an old file is too old to record, and opaque those that hold a message as bytes.
	unrecorded, opaque []protoreflect.Descriptor
}

// An identity tells an old declaration from all others, whichever file's copy of an import it comes from.
type identity struct {
	path string
	name protoreflect.FullName
}

type pair struct {
	old identity
	now protoreflect.FullName
}

type findingKey struct {
	old  identity
	what string
}

// NewComparison returns a comparison with no findings yet.
func NewComparison(old *Version) *Comparison { return newComparison(newCatalog(old)) }

func newComparison(old catalog) *Comparison {
	return &Comparison{
		old: old.version, oldCatalog: old, pairs: map[pair]bool{}, compared: map[identity]bool{},
		comparedNew: map[protoreflect.FullName]bool{}, found: map[findingKey]bool{},
	}
}

func (c *Comparison) identity(old protoreflect.Descriptor) identity {
	return identity{c.old.Path(old), old.FullName()}
}

// begin reports whether a pair is yet to be compared, and adds its old half to a count the first time.
func (c *Comparison) begin(old, now protoreflect.Descriptor, count *int) bool {
	key := pair{c.identity(old), now.FullName()}
	if c.pairs[key] {
		return false
	}
	if !c.compared[key.old] {
		*count++
	}
	c.pairs[key], c.compared[key.old], c.comparedNew[key.now] = true, true, true
	return true
}

func (c *Comparison) add(f Finding) {
	key := findingKey{c.identity(f.Old), f.What}
	if !c.found[key] { // An old message may have become several.
		c.found[key] = true
		c.Findings = append(c.Findings, f)
	}
}

func (c *Comparison) broken(old protoreflect.Descriptor, format string, args ...any) {
	c.add(Finding{old, fmt.Sprintf(format, args...), true})
}

// A catalog finds the declarations of a version and of its imports.
type catalog struct {
	version     *Version
	byFullName  map[protoreflect.FullName][]protoreflect.Descriptor
	byShortName map[string][]protoreflect.Descriptor // It leaves out the imports.
	extensions  map[extensionKey]protoreflect.FieldDescriptor
}

type extensionKey struct {
	extended protoreflect.FullName
	number   protoreflect.FieldNumber
}

func newCatalog(v *Version) catalog {
	c := catalog{
		version: v, byFullName: map[protoreflect.FullName][]protoreflect.Descriptor{},
		byShortName: map[string][]protoreflect.Descriptor{}, extensions: map[extensionKey]protoreflect.FieldDescriptor{},
	}
	own := declarations(v.Files)
	for _, d := range own {
		c.byShortName[ShortName(d)] = append(c.byShortName[ShortName(d)], d)
	}
	for _, d := range slices.Concat(own, declarations(v.imported)) {
		c.byFullName[d.FullName()] = append(c.byFullName[d.FullName()], d)
		if x, ok := d.(protoreflect.FieldDescriptor); ok {
			c.extensions[extensionKey{x.ContainingMessage().FullName(), x.Number()}] = x
		}
	}
	return c
}

// counterpart returns the new declaration that has an old one's full name, or else its name in a renamed package.
func counterpart[D protoreflect.Descriptor](c *Comparison, old D) (now D, found bool) {
	candidates := only[D](c.newCatalog.byFullName[old.FullName()])
	if renamed, ok := c.renamedPackages[old.ParentFile().Package()]; ok && len(candidates) == 0 {
		candidates = slices.DeleteFunc(only[D](c.newCatalog.byShortName[ShortName(old)]), func(d D) bool {
			return d.ParentFile().Package() != renamed
		})
	}
	if len(candidates) == 0 {
		return now, false
	}
	// Files that do not import each other may declare the same name.
	inSameFile := slices.IndexFunc(candidates, func(d D) bool { return c.newCatalog.version.pathInFolder(d) == c.old.pathInFolder(old) })
	return candidates[max(inSameFile, 0)], true
}

// AddVersion compares all that the old version declares with a new one, or only the given message if that is not nil.
func (c *Comparison) AddVersion(now *Version, chosen protoreflect.MessageDescriptor) {
	c.newCatalog = newCatalog(now)
	c.findRenamedPackages()
	wanted := declarations(c.old.Files)
	if chosen != nil {
		wanted = []protoreflect.Descriptor{chosen}
	}
	for _, d := range wanted {
		switch old := d.(type) {
		case protoreflect.MessageDescriptor:
			if found, ok := counterpart(c, old); ok {
				c.Add(old, found)
			}
		case protoreflect.EnumDescriptor:
			if found, ok := counterpart(c, old); ok {
				c.enum(old, found)
			}
		case protoreflect.FieldDescriptor:
			c.extension(old)
		case protoreflect.ServiceDescriptor:
			c.service(old)
		}
	}

	gone := []protoreflect.Descriptor{chosen}
	if chosen == nil || c.compared[c.identity(chosen)] {
		gone = roots(wanted, func(d protoreflect.Descriptor) bool { return c.compared[c.identity(d)] })
	}
	added := roots(declarations(now.Files), func(d protoreflect.Descriptor) bool {
		return c.comparedNew[d.FullName()] || c.oldCatalog.byShortName[ShortName(d)] != nil
	})
	c.renamed(only[protoreflect.MessageDescriptor](gone), only[protoreflect.MessageDescriptor](added))
	for _, old := range gone {
		kind := "message"
		if _, isEnum := old.(protoreflect.EnumDescriptor); isEnum {
			kind = "enum"
		}
		if !c.compared[c.identity(old)] {
			c.broken(old, "the new %s has no such %s: if it was renamed or retired, do the same here", now.noun(), kind)
		}
	}
}

// findRenamedPackages pairs each package that has gone with the new one that shares most of its names, unless there is a tie.
func (c *Comparison) findRenamedPackages() {
	oldPackages, newPackages := c.old.packages(), c.newCatalog.version.packages()
	c.renamedPackages = map[protoreflect.FullName]protoreflect.FullName{}
	for _, gone := range slices.Sorted(maps.Keys(oldPackages)) {
		if newPackages[gone] != nil {
			continue
		}
		declared, shared := declarations(oldPackages[gone]), map[protoreflect.FullName]int{}
		for _, d := range declared {
			for _, namesake := range c.newCatalog.byShortName[ShortName(d)] {
				if name := namesake.ParentFile().Package(); oldPackages[name] == nil {
					shared[name]++
				}
			}
		}
		ranked := slices.SortedFunc(maps.Keys(shared), func(x, y protoreflect.FullName) int { return shared[y] - shared[x] })
		if len(ranked) == 0 || len(ranked) > 1 && shared[ranked[0]] == shared[ranked[1]] {
			continue
		}
		c.renamedPackages[gone] = ranked[0]
		c.Notes = append(c.Notes, fmt.Sprintf("The package %q is taken for the new name of %q.", ranked[0], gone))
	}
}

func (v *Version) packages() map[protoreflect.FullName][]protoreflect.FileDescriptor {
	files := map[protoreflect.FullName][]protoreflect.FileDescriptor{}
	for _, file := range v.Files {
		files[file.Package()] = append(files[file.Package()], file)
	}
	return files
}

func (v *Version) noun() string {
	if v.folder != "" {
		return "folder"
	}
	return "file"
}

// renamed compares the one root message that has gone with the one that is new, if that is how it is.
func (c *Comparison) renamed(gone, added []protoreflect.MessageDescriptor) {
	if len(gone) == 1 && len(added) == 1 {
		c.Notes = append(c.Notes, fmt.Sprintf("%s is taken for the new name of %s.", ShortName(added[0]), ShortName(gone[0])))
		c.Add(gone[0], added[0])
	}
}

// roots returns the messages and enums at the top of their files that are not paired, and that no other
// declaration leads to. Of messages that only lead to each other, it returns the first.
func roots(declared []protoreflect.Descriptor, isPaired func(protoreflect.Descriptor) bool) []protoreflect.Descriptor {
	held, reached := map[protoreflect.FullName]bool{}, map[protoreflect.FullName]bool{}
	var reach func(protoreflect.Descriptor)
	reach = func(d protoreflect.Descriptor) {
		if !reached[d.FullName()] {
			reached[d.FullName()] = true
			for _, inner := range typesIn(d) {
				reach(inner)
			}
		}
	}
	var unpaired []protoreflect.Descriptor
	for _, d := range declared {
		for _, inner := range typesIn(d) {
			held[inner.FullName()] = held[inner.FullName()] || inner.FullName() != d.FullName()
		}
		_, isAtTop := d.Parent().(protoreflect.FileDescriptor)
		switch d.(type) {
		case protoreflect.ServiceDescriptor, protoreflect.FieldDescriptor:
			reach(d)
		default:
			if isPaired(d) {
				reach(d)
			} else if isAtTop {
				unpaired = append(unpaired, d)
			}
		}
	}
	var found []protoreflect.Descriptor
	for _, isHeld := range []bool{false, true} {
		for _, d := range unpaired {
			if held[d.FullName()] == isHeld && !reached[d.FullName()] {
				found = append(found, d)
				reach(d)
			}
		}
	}
	return found
}

// typesIn returns the messages and enums that a declaration refers to.
func typesIn(d protoreflect.Descriptor) []protoreflect.Descriptor {
	var types []protoreflect.Descriptor
	switch d := d.(type) {
	case protoreflect.MessageDescriptor:
		for _, f := range all(d.Fields()) {
			types = append(types, typesIn(f)...)
		}
	case protoreflect.ServiceDescriptor:
		for _, method := range all(d.Methods()) {
			types = append(types, method.Input(), method.Output())
		}
	case protoreflect.FieldDescriptor:
		switch {
		case d.IsMap():
			return typesIn(d.MapValue())
		case d.Message() != nil:
			types = append(types, d.Message())
		case d.Enum() != nil:
			types = append(types, d.Enum())
		}
	}
	return types
}

// NotCompared says what the comparison has passed over. Each element can follow the words "Not compared:".
func (c *Comparison) NotCompared() []string {
	reported := map[identity]bool{}
	for key := range c.found {
		reported[key.old] = true
	}
	skipped := slices.DeleteFunc(declarations(c.old.Files), func(d protoreflect.Descriptor) bool {
		return c.compared[c.identity(d)] || reported[c.identity(d)]
	})
	var lines []string
	add := func(declared []protoreflect.Descriptor, format string) {
		if len(declared) > 0 {
			lines = append(lines, fmt.Sprintf(format, someNames(declared)))
		}
	}
	add(skipped, "%s, which nothing on the new side was paired with")
	add(c.opaque, "the generated message inside %s; compare the file that declares it")
	add(c.unrecorded, "the Go type's limits on %s, which the old file does not record; print that file again to record them")
	return append(lines, "names in JSON and in an Any, reserved names, checks of UTF-8, and options other than defaults")
}

// someNames lists the first few names, and counts the rest.
func someNames(declared []protoreflect.Descriptor) string {
	const most = 8
	var names []string
	for _, d := range declared[:min(len(declared), most)] {
		names = append(names, ShortName(d))
	}
	if len(declared) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(declared)-most)
	}
	return strings.Join(names, ", ")
}
