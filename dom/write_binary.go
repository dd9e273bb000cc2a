package dom

import (
	"bytes"
	"strconv"
	"time"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/binwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// AppendCBOR appends the value as CBOR. Integers and long decimals keep every digit,
// and other fractions become floats. It may use dst's spare capacity as scratch. A
// value that CBOR cannot hold is an error with its path, and dst is returned as it was.
func (v Value) AppendCBOR(dst []byte) ([]byte, error) {
	return v.appendBinary(dst, binwire.CBOR, binwire.Portable)
}

// AppendMsgPack is AppendCBOR for MessagePack, which has no number beyond 64 bits
// and keeps a time's instant but not its offset.
func (v Value) AppendMsgPack(dst []byte) ([]byte, error) {
	return v.appendBinary(dst, binwire.MsgPack, binwire.Portable)
}

func (v Value) appendBinary(dst []byte, f binwire.Format, care binwire.Care) ([]byte, error) {
	if !v.Exists() {
		return dst, v.Err()
	}
	d, out := v.d, v.d.apartFromInput(dst)
	if d.edits == nil && (v.e.Tag() == tape.Array || v.e.Tag() == tape.Object) {
		out, err := f.AppendTape(out, &d.Document, v.e.Offset(), care)
		if err != nil {
			return dst, err
		}
		return out, nil
	}
	w := binaryWriter{Format: f, d: d, care: care, out: out}
	if !w.value(v.e, MaxDepth) {
		return dst, w.Err()
	}
	return w.out, nil
}

type binaryWriter struct {
	binwire.Format
	fault.Trail
	d    *document
	care binwire.Care
	out  []byte
}

// value appends e, in which room more levels may nest. If it reports false, the Trail has the error.
func (w *binaryWriter) value(e tape.Entry, room int) bool {
	var err *Error
	switch kind := kinds[e.Tag()]; {
	case kind == Null:
		w.out = append(w.out, w.Null())
	case kind == Bool:
		w.out = w.AppendBool(w.out, e.Size() == len("true")-1)
	case kind == Number && hasJSON(w.d.token(e)):
		w.out, err = w.AppendNumber(w.out, w.d.token(e), w.care)
	case kind == Number: // It is NaN or an infinity.
		f, _ := strconv.ParseFloat(string(w.d.token(e)), 64)
		w.out = w.AppendFloat64(w.out, f)
	case e.Tag() == tape.Escaped || e.Tag() == tape.OwnEscaped:
		token := w.d.token(e)
		w.out, err = w.AppendEscaped(w.out, token[1:len(token)-1])
	case kind == String:
		w.out = w.AppendText(w.out, mem.String(w.d.text(e)))
	case kind == Bytes:
		w.out = w.AppendBytes(w.out, w.d.text(e))
	case kind == Extension:
		err = w.extension(e)
	case room == 0:
		err = fault.TooDeep(w.String(), MaxDepth)
	default:
		// Map follows binwire.Array as Object follows Array.
		w.out = w.AppendHead(w.out, binwire.Array+binwire.Kind(kind-Array), uint64(w.d.value(e).Len()))
		return w.d.eachChild(e, &w.Trail, func(child tape.Entry) bool { return w.value(child, room-1) })
	}
	if err != nil {
		w.Fail(err)
		return false
	}
	return true
}

// eachChild visits a container's keys and values in order, and reports whether visit accepted them
// all. If visit refuses a value, it adds that value's key or index to the trail.
func (d *document) eachChild(container tape.Entry, trail *fault.Trail, visit func(tape.Entry) bool) bool {
	object, key := kinds[container.Tag()] == Object, absent
	entries, i := d.children(container)
	for n := 0; i < len(entries); n++ {
		var e tape.Entry
		if object {
			key, i = child(entries, i)
			if key == deleted {
				i++ // Skip the deleted member's value.
				continue
			}
			if !visit(key) {
				return false
			}
		}
		e, i = child(entries, i)
		if visit(e) {
			continue
		}
		if object {
			trail.Key(string(d.text(key)))
		} else {
			trail.Index(n)
		}
		return false
	}
	return true
}

// encoded returns the format that an extension was parsed from, and its bytes in that format.
func (d *document) encoded(extension tape.Entry) (binwire.Format, []byte) {
	payload := d.payload(extension)
	return binwire.Format(payload[0]), payload[1:]
}

func (w *binaryWriter) extension(e tape.Entry) (err *Error) {
	from, item := w.d.encoded(e)
	h, next, _ := from.Head(item, 0)
	switch {
	case from == w.Format:
		w.out = append(w.out, item...)
	case h.IsTime():
		var t time.Time
		if t, _, err = from.Time(item, h, next); err == nil {
			w.out, err = w.AppendTime(w.out, t, false)
		}
	case h.Kind == binwire.Tag || h.Kind == binwire.Simple || h.Kind == binwire.Extension:
		return fault.New(w.String(), ErrUnsupported, h.Describe(), "only its own format can hold it")
	default: // It is an ordinary item, kept as an extension because it is a key.
		key, _ := parseBinary(nil, item, from)
		out, failure := key.appendBinary(w.out, w.Format, w.care)
		w.out = out
		if failure != nil {
			return fault.New(w.String(), ErrUnsupported, "a key that is "+h.Describe(), "only its own format can hold it")
		}
	}
	return err
}

// checkJSON returns an error unless the value is valid and JSON can hold all of it.
func (v Value) checkJSON() error {
	if !v.Exists() {
		return v.Err()
	}
	if v.d.edits == nil || !v.d.edits.hasNonJSON {
		return nil
	}
	return v.d.findNonJSON(v.e)
}

// findNonJSON returns an error, with its path, for the first scalar under root that JSON cannot
// hold.
func (d *document) findNonJSON(root tape.Entry) error {
	var (
		trail fault.Trail
		depth int
		check func(tape.Entry) bool
	)
	check = func(e tape.Entry) bool {
		switch {
		case kinds[e.Tag()] < Array:
			token := d.token(e)
			if hasJSON(token) {
				return true
			}
			trail.Fail(binwire.NotInJSON(string(bytes.Trim(token, "<>"))))
			return false
		case depth == MaxDepth:
			trail.Fail(fault.TooDeep(format, MaxDepth))
			return false
		}
		depth++
		defer func() { depth-- }()
		return d.eachChild(e, &trail, check)
	}
	check(root)
	return trail.Err()
}
