package dom

import (
	"errors"
	"fmt"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// The copy operations of one patch may add copyAllowance bytes of JSON, and copyFactor times the
// size of the document and the patch. Without a limit, each operation could double the document.
const (
	copyAllowance = 1 << 20
	copyFactor    = 4
)

// Patch applies a JSON Patch (RFC 6902), which is an array of operations, to v. It copies what it
// takes from operations, so one patch can serve many documents at once.
//
// If it returns an error it has changed nothing. The error names the operation, and its class is
// ErrPatch if that is malformed, ErrNotFound if a path leads nowhere, and ErrTestFailed if a test
// fails. It is ErrTooLarge once the copy operations have added 1 MiB of JSON and four times the
// size of the document and the patch.
//
// A patch may replace the whole of v. An object that replaces an object, or an array an array, does
// so in place. Any other replacement is stored in *v, and other copies of the Value do not see it.
// It is therefore an error if v is part of a larger document.
func (v *Value) Patch(operations Value) error {
	operations, err := v.preparePatch(operations)
	if err != nil {
		return err
	}
	if kind := operations.Kind(); kind != Array {
		return newError(ErrPatch, "the patch is "+kind.withArticle(), "a JSON Patch is an array of operations")
	}
	p := patcher{transaction: v.d.begin(), root: v.e, operations: operations}
	err = p.applyAll()
	return p.end(v, p.root, err)
}

// ValidatePatch returns the ErrPatch that Patch would give for a malformed operation, without needing a
// document that gets as far as that operation.
func ValidatePatch(operations Value) error {
	if operations.Kind() != Array {
		empty := NewObject(nil)
		return empty.Patch(operations)
	}
	i := 0
	for element := range operations.Elements() {
		var op operation
		if err := op.read(element); err != nil {
			return op.blame(i, err)
		}
		i++
	}
	return nil
}

// A patcher applies one JSON Patch.
type patcher struct {
	*transaction
	root       tape.Entry
	operations Value
	// spent counts the bytes that go against the limit. inputSize is the size of the document and
	// the patch, which is measured only once spent passes copyAllowance.
	spent, inputSize int64
}

func (p *patcher) applyAll() error {
	i := 0
	for element := range p.operations.Elements() {
		var op operation
		err := op.read(element)
		if err == nil {
			err = p.apply(&op)
		}
		if err != nil {
			return op.blame(i, err)
		}
		i++
	}
	return nil
}

func (p *patcher) apply(op *operation) error {
	switch op.name {
	case "add", "replace":
		e, err := p.d.fromEntry(op.value.d, op.value.e, 0)
		if err != nil {
			return err
		}
		return p.put(op.path, e, op.name == "add")
	case "remove":
		_, err := p.remove(op.path)
		return err
	case "move":
		return p.move(op.from, op.path)
	case "copy":
		return p.copy(op.from, op.path)
	default:
		return p.test(op.path, op.value)
	}
}

// A target is the place that a path other than "" names.
type target struct {
	parent tape.Entry
	step   string // This is the path's last step.
	stop   int    // The last step starts at this index of the path.
}

// locate follows all the steps of a path but the last, which it may keep in the buffer.
func (p *patcher) locate(path string, buffer *stepBuffer) (target, error) {
	at := target{parent: p.root}
	for r := newRoute(path); ; {
		at.stop = r.next
		at.step, _ = r.step(buffer)
		if !r.more() {
			return at, nil
		}
		next := p.descend(at.parent, at.step)
		if next == absent {
			return target{}, p.notFound(path, at.stop, at.parent)
		}
		at.parent = next
	}
}

// locateValue is locate for a path at which there must be a value, which it also returns.
func (p *patcher) locateValue(path string, buffer *stepBuffer) (target, tape.Entry, error) {
	at, err := p.locate(path, buffer)
	if err != nil {
		return target{}, absent, err
	}
	e := p.descend(at.parent, at.step)
	if e == absent {
		return target{}, absent, p.notFound(path, at.stop, at.parent)
	}
	return at, e, nil
}

func (p *patcher) notFound(path string, stop int, parent tape.Entry) error {
	return newMiss(newRoute(path), stop, kinds[parent.Tag()], p.length(parent)).err()
}

func (p *patcher) get(path string) (tape.Entry, error) {
	if path == "" {
		return p.root, nil
	}
	var buffer stepBuffer
	_, e, err := p.locateValue(path, &buffer)
	return e, err
}

// put stores e at path. If adding, it inserts an element or a member that is not there yet.
// Otherwise it only replaces a value.
func (p *patcher) put(path string, e tape.Entry, adding bool) error {
	if path == "" {
		p.root = e
		return nil
	}
	var buffer stepBuffer
	at, err := p.locate(path, &buffer)
	if err != nil {
		return err
	}
	switch kinds[at.parent.Tag()] {
	case Object:
		n := p.d.mutable(at.parent)
		if p.replaceMember(n, at.step, e) {
			return nil
		}
		if adding {
			key, err := p.d.ownString(mem.FromString(at.step))
			if err == nil {
				p.appendMember(n, key, e)
			}
			return err
		}
	case Array:
		i, length := parseIndex(at.step), p.length(at.parent)
		if at.step == afterLast {
			i = length
		}
		if adding && 0 <= i && i <= length {
			p.insertElement(at.parent, i, e)
			return nil
		}
		if 0 <= i && i < length {
			p.replaceElement(at.parent, i, e)
			return nil
		}
	}
	return p.notFound(path, at.stop, at.parent)
}

// remove takes the value at path out of its parent, and returns it.
func (p *patcher) remove(path string) (tape.Entry, error) {
	if path == "" {
		return absent, newError(ErrPatch, "cannot remove the whole document", "replace it with null")
	}
	var buffer stepBuffer
	at, e, err := p.locateValue(path, &buffer)
	if err != nil {
		return absent, err
	}
	if kinds[at.parent.Tag()] == Array {
		p.deleteElement(at.parent, parseIndex(at.step))
	} else {
		n := p.d.mutable(at.parent)
		p.deleteMembers(n, at.step, len(n.entries))
	}
	return e, nil
}

// move takes the same time for a value of any size, since it copies nothing.
func (p *patcher) move(from, path string) error {
	// A JSON Pointer has only one spelling, so the texts can be compared.
	rest, inside := strings.CutPrefix(path, from)
	switch {
	case inside && rest == "":
		_, err := p.get(from)
		return err
	case inside && rest[0] == '/':
		return newError(ErrPatch, "cannot move a value into itself", "")
	}
	e, err := p.remove(from)
	if err != nil {
		return err
	}
	p.d.edits.reordered = true
	return p.put(path, e, true)
}

func (p *patcher) copy(from, path string) error {
	e, err := p.get(from)
	if err != nil {
		return err
	}
	size, err := p.measure(p.d, e, 0)
	if err != nil {
		return err
	}
	if err := p.spend(size); err != nil {
		return err
	}
	e, err = p.d.fromEntry(p.d, e, 0)
	if err != nil {
		return err
	}
	return p.put(path, e, true)
}

func (p *patcher) test(path string, want Value) error {
	e, err := p.get(path)
	if err != nil {
		return err
	}
	size, err := p.measure(p.d, e, 0)
	if err != nil {
		return err
	}
	if got := p.d.value(e); !got.Equal(want) {
		return within(path, newError(ErrTestFailed, "found "+describe(got), "expected "+describe(want)))
	}
	// A short value can equal a huge one that is padded with zeros or repeated keys. Such padding
	// counts as copied, so that a patch cannot have it read without end. An escape is no padding,
	// and takes up to six bytes for one.
	wanted, err := p.measure(want.d, want.e, 0)
	if err != nil {
		return err
	}
	return p.spend(max(0, size-6*wanted))
}

// describe returns the start of a value's JSON, or its kind if it has none.
func describe(v Value) string {
	text, err := v.AppendJSON(nil)
	if err != nil {
		return v.Kind().withArticle()
	}
	return display.Excerpt(string(text))
}

// measure returns about how many bytes a value takes as compact JSON. It also flattens the ropes in
// the value, so that the rest of the package can read it.
func (p *patcher) measure(d *document, e tape.Entry, depth int) (int64, error) {
	if kinds[e.Tag()] < Array {
		return int64(len(d.token(e))), nil
	}
	if depth >= MaxDepth {
		return 0, fault.TooDeep(format, MaxDepth)
	}
	p.flatten(d.node(e))
	size := int64(len("[]"))
	for entries, i := d.children(e); i < len(entries); {
		e, i = child(entries, i)
		if e == deleted {
			i++ // Skip the deleted member's value.
			continue
		}
		inner, err := p.measure(d, e, depth+1)
		if err != nil {
			return 0, err
		}
		size += inner + int64(len(","))
	}
	return size, nil
}

// spend counts bytes against the limit on copying, and returns an error if they pass it.
func (p *patcher) spend(size int64) error {
	if p.spent+size > copyAllowance && p.inputSize == 0 {
		document, err := p.measure(p.d, p.root, 0)
		if err != nil {
			return err
		}
		patch, err := p.measure(p.operations.d, p.operations.e, 0)
		if err != nil {
			return err
		}
		p.inputSize = max(0, document-p.spent) + patch // The copies so far earn no more room.
	}
	p.spent += size
	if limit := copyAllowance + copyFactor*p.inputSize; p.spent > limit {
		return newError(ErrTooLarge, fmt.Sprintf("the patch copies more than %d bytes", limit),
			"the limit is 1 MiB and four times the size of the document and the patch")
	}
	return nil
}

// An operation is one element of a JSON Patch. Its strings are borrowed from the patch.
type operation struct {
	name, path, from string
	value            Value
	wellFormed       bool
}

// read fills op from an element of a patch. As RFC 6902 says, it ignores the members that the
// operation does not define.
func (op *operation) read(element Value) error {
	if kind := element.Kind(); kind != Object {
		return newError(ErrPatch, "it is "+kind.withArticle(), "an operation is an object")
	}
	var name, path, from Value
	for key, member := range element.Members() {
		var field *Value
		switch string(key) {
		case "op":
			field = &name
		case "path":
			field = &path
		case "from":
			field = &from
		case "value":
			field = &op.value
		default:
			continue
		}
		if field.Exists() {
			return newError(ErrPatch, "it repeats "+quote(string(key)), "")
		}
		*field = member
	}
	var err error
	if op.name, err = operationText("op", name); err != nil {
		return err
	}
	switch op.name {
	case "remove":
	case "add", "replace", "test":
		if !op.value.Exists() {
			err = newError(ErrPatch, `it has no "value"`, "")
		}
	case "move", "copy":
		op.from, err = operationPointer("from", from)
	default:
		err = newError(ErrPatch, `unknown "op" `+quote(op.name), "use add, remove, replace, move, copy or test")
	}
	if err != nil {
		return err
	}
	op.path, err = operationPointer("path", path)
	op.wellFormed = err == nil
	return err
}

// operationText returns the text of an operation's member, which must be a string.
func operationText(key string, member Value) (string, error) {
	switch kind := member.Kind(); kind {
	case String:
		return mem.String(member.d.text(member.e)), nil
	case Invalid:
		return "", newError(ErrPatch, "it has no "+quote(key), "")
	default:
		return "", newError(ErrPatch, "its "+quote(key)+" is "+kind.withArticle(), "expected a string")
	}
}

// operationPointer is operationText for a member that must be a JSON Pointer.
func operationPointer(key string, member Value) (string, error) {
	path, err := operationText(key, member)
	if err != nil {
		return "", err
	}
	var hint string
	switch {
	case path != "" && path[0] != '/':
		hint = "start it with a slash, as in /items/0/price"
	case strings.Contains(path, "~") && newRoute(path).check() != nil:
		hint = `write "~0" for '~' and "~1" for '/'`
	default:
		return path, nil
	}
	return "", newError(ErrPatch, "its "+quote(key)+", "+quote(path)+", is not a JSON Pointer", hint)
}

// blame adds to an error the operation that caused it, which has index i in the patch.
func (op *operation) blame(i int, err error) error {
	label := fmt.Sprintf("operation at index %d", i)
	switch {
	case !op.wellFormed:
	case op.name == "move" || op.name == "copy":
		label += " (" + op.name + " " + quote(op.from) + " to " + quote(op.path) + ")"
	default:
		label += " (" + op.name + " " + quote(op.path) + ")"
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		failure.Cause = label + ": " + failure.Cause
		failure.Path = strings.Clone(failure.Path) // The error may outlive the patch's memory.
	}
	return err
}
