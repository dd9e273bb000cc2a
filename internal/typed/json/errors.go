package json

import (
	std "encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/syntax/json"
	"github.com/marshalyard/yard/internal/tape"
)

// Check returns an error unless encoding/json would call data valid.
func Check(data []byte) error {
	if err := json.ValidateLeniently(data); err != nil {
		return syntaxError(data, err)
	}
	return nil
}

// syntaxError adds encoding/json's own error, which only that package can make.
func syntaxError(data []byte, err error) error {
	failure, _ := errors.AsType[*fault.Error](err)
	if errors.Is(err, fault.ErrTooLarge) {
		return err
	}
	return also(failure, std.Unmarshal(data, new(std.RawMessage)))
}

// note records an error about the value at a tape index, unless there is an earlier one.
func (d *decoder) note(i int, err *fault.Error) {
	if d.err == nil {
		d.err = fault.At(d.Tape[i].Start(), err)
	}
}

// stop records an error that encoding/json returns at once, in place of any that it has noted.
func (d *decoder) stop(i int, err *fault.Error) {
	if !d.stopped {
		d.err, d.stopped = fault.At(d.Tape[i].Start(), err), true
	}
}

var valueNames = [16]string{
	tape.Null: "null", tape.Bool: "bool", tape.ShortNumber: "number", tape.Number: "number",
	tape.String: "string", tape.Escaped: "string", tape.Array: "array", tape.Object: "object",
}

func (d *decoder) mismatch(t reflect.Type, i int) {
	d.noteType(t, i, valueNames[d.Tape[i].Tag()], fault.ErrKind)
}

func (d *decoder) doesNotFit(t reflect.Type, i int, text string) {
	d.noteType(t, i, "number "+text, fault.ErrRange)
}

func (d *decoder) noteType(t reflect.Type, i int, value string, class error) {
	if d.err != nil {
		return
	}
	// encoding/json counts the bytes that it has read: a container's bracket, or all of a scalar.
	read := len(d.raw(i))
	if d.Tape[i].Tag() >= tape.Array {
		read = 1
	}
	err := fault.New(json.Format, class, fmt.Sprintf("cannot unmarshal %s into Go value of type %v", fault.Excerpt(value), t), "")
	d.note(i, also(err, &std.UnmarshalTypeError{Value: value, Type: t, Offset: int64(d.Lead + d.Tape[i].Start() + read)}))
}

// typeError returns the UnmarshalTypeError in d.err, or a spare one.
func (d *decoder) typeError() *std.UnmarshalTypeError {
	if err, ok := errors.AsType[*std.UnmarshalTypeError](d.err); ok {
		return err
	}
	return new(std.UnmarshalTypeError)
}

// located works out the error's place from its offset, so that decoding keeps no path.
func (d *decoder) located(data []byte, t *plan.Type) error {
	masked, _ := json.Masked(d.Text)
	err := d.err
	err.Path = json.PathAt(masked, int(err.Offset))

	var fields []string
	standard := d.typeError()
	for _, step := range strings.Split(err.Path, "/")[1:] {
		for t.Plain.Kind == plan.Pointer {
			t = t.Plain.Elem
		}
		if t = t.Plain; t.Elem != nil {
			t = t.Elem
		} else if t.Kind != plan.Struct {
			break
		} else if f := t.Lookup(strings.NewReplacer("~1", "/", "~0", "~").Replace(step)); f != nil {
			fields = append(append(fields, f.GoPath[:len(f.GoPath)-1]...), f.Name)
			standard.Struct, t = t.Go.Name(), f.Type
		}
	}
	if standard.Field != "" {
		fields = append(fields, standard.Field)
	}
	standard.Field = strings.Join(fields, ".")
	return fault.Position{}.Advance(data[:d.Lead+int(err.Offset)]).Mark(err)
}

// also makes errors.As find one of encoding/json's errors in err.
func also(err *fault.Error, standard error) *fault.Error {
	err.Err = errors.Join(standard, err.Err)
	return err
}
