package dom

import (
	"io"
	"strings"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// AppendIndentedJSON appends the value with each member and element on a line of
// its own, after one copy of indent for each level, as json.MarshalIndent lays it
// out. indent may hold only spaces and tabs. On an error it returns dst as it was.
func (v Value) AppendIndentedJSON(dst []byte, indent string) ([]byte, error) {
	if err := v.checkJSON(); err != nil {
		return dst, err
	}
	w := indenter{d: v.d, indent: indent, out: v.d.apartFromInput(dst)}
	if err := w.run(v.e); err != nil {
		return dst, err
	}
	return w.out, nil
}

// WriteIndentedJSON is AppendIndentedJSON in constant memory. Indenting a deeply
// nested document can make it thousands of times larger.
func (v Value) WriteIndentedJSON(to io.Writer, indent string) error {
	if err := v.checkJSON(); err != nil {
		return err
	}
	w := indenter{d: v.d, indent: indent, to: to}
	if err := w.run(v.e); err != nil {
		return err
	}
	return w.flush()
}

const flushBytes = 64 << 10

type indenter struct {
	d      *document
	indent string
	out    []byte
	to     io.Writer // If it is not nil, out is flushed to it.
}

func (w *indenter) run(e tape.Entry) error {
	if strings.Trim(w.indent, " \t") != "" {
		return newError(ErrUnsupported, "indent "+quote(w.indent), "it may hold only spaces and tabs")
	}
	return w.value(e, 0)
}

func (w *indenter) value(e tape.Entry, depth int) error {
	kind, opener := kinds[e.Tag()], byte('[')
	switch {
	case kind < Array:
		w.out = append(w.out, w.d.token(e)...)
		return nil
	case depth == MaxDepth:
		return fault.TooDeep(format, fault.MaxDepth)
	case kind == Object:
		opener = '{'
	}
	separator := opener
	for entries, i := w.d.children(e); i < len(entries); {
		e, i = child(entries, i)
		if e == deleted {
			i++ // Skip the deleted member's value.
			continue
		}
		w.out = append(w.out, separator)
		separator = ','
		if err := w.newLine(depth + 1); err != nil {
			return err
		}
		if kind == Object {
			w.out = append(w.d.appendKey(w.out, e), ": "...)
			e, i = child(entries, i)
		}
		if err := w.value(e, depth+1); err != nil {
			return err
		}
	}
	if separator == opener {
		w.out = append(w.out, opener) // There were no children, so the opener is still to be written.
	} else if err := w.newLine(depth); err != nil {
		return err
	}
	w.out = append(w.out, opener+2) // In ASCII, each closing bracket is two after its opener.
	return nil
}

func (w *indenter) newLine(depth int) error {
	w.out = append(w.out, '\n')
	for range depth {
		w.out = append(w.out, w.indent...)
	}
	if w.to != nil && len(w.out) >= flushBytes {
		return w.flush()
	}
	return nil
}

func (w *indenter) flush() error {
	_, err := w.to.Write(w.out)
	w.out = w.out[:0]
	return err
}
