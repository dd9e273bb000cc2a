//go:build go1.27 && (goexperiment.jsonv2 || go1.28)

package release

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"strings"
	"sync"
)

// A Reader calls the UnmarshalJSONFrom methods for one document. The zero value is ready for Start.
//
// They all get the same decoder, which the caller moves on from one's value to the next. So a method sees the
// offset, the depth and the path that encoding/json would show it, and its errors need no correction.
type Reader struct {
	decoder  *jsontext.Decoder
	text     bytes.Buffer // A jsontext.Decoder reads this type in place.
	settings Settings
	// hasFailed is set after a method's error, which may have left the decoder in a state that refuses Reset.
	hasFailed bool
}

// Start puts r at the start of text, which the methods will see in place.
func (r *Reader) Start(text []byte, s Settings) {
	if r.decoder == nil || r.hasFailed {
		r.decoder, r.hasFailed = new(jsontext.Decoder), false
	}
	r.text, r.settings = *bytes.NewBuffer(text), s
	r.decoder.Reset(&r.text, decodingOptions()[s])
}

// Stop lets go of the text.
func (r *Reader) Stop() { r.Start(nil, Settings{}) }

// FindValue moves past any closing brackets, and reports whether a key or a value follows.
func (r *Reader) FindValue() bool {
	for {
		kind := r.decoder.PeekKind()
		if kind != ']' && kind != '}' {
			return kind != 0
		}
		if _, err := r.decoder.ReadToken(); err != nil {
			return false
		}
	}
}

// Enter moves past an opening bracket, and reports whether it could.
func (r *Reader) Enter() bool {
	_, err := r.decoder.ReadToken()
	return err == nil
}

// Skip moves past a key or a whole value, and reports whether it could.
func (r *Reader) Skip() bool {
	_, err := r.decoder.ReadValue()
	return err == nil
}

// Call has the receiver's UnmarshalJSONFrom read the next value. quoted is set for a field with the string option.
// An error is the method's own, or encoding/json's for a method that has not read exactly one value.
func (r *Reader) Call(receiver any, quoted bool) (outcome Outcome, err error) {
	method := receiver.(jsonv2.UnmarshalerFrom)
	// The string option does not reach into an array or an object.
	if kind := r.decoder.PeekKind(); quoted && kind != '[' && kind != '{' {
		outcome, err = r.callQuoted(method)
	} else {
		outcome, err = r.call(method)
	}
	r.hasFailed = r.hasFailed || err != nil
	return outcome, err
}

// callQuoted goes through UnmarshalDecode, which is the only way to change a decoder's options for one value.
// Afterwards the decoder is past the scalar, even if the method has declined.
func (r *Reader) callQuoted(method jsonv2.UnmarshalerFrom) (outcome Outcome, err error) {
	settings := r.settings
	settings.Quoted = true
	call := readFunc(func(*jsontext.Decoder) error {
		outcome, err = r.call(method)
		return nil
	})
	_ = jsonv2.UnmarshalDecode(r.decoder, &call, decodingOptions()[settings]) // It can only repeat what call has found.
	if outcome == Declined {
		return DeclinedAndPassed, nil
	}
	return outcome, err
}

func (r *Reader) call(method jsonv2.UnmarshalerFrom) (Outcome, error) {
	before := r.position()
	past := position{before.depth, before.values + 1}
	err := method.UnmarshalJSONFrom(r.decoder)
	after := r.position()

	declines := errors.Is(err, errors.ErrUnsupported)
	switch {
	case err == nil && after == past:
		return Passed, nil
	case declines && after == before:
		return Declined, nil
	case declines:
		err = errDeclinedLate()
	case err == nil:
		err = errNotOneValue()
	}

	// Read what the method has left of its value.
	for after.depth > before.depth || after == before {
		if _, unreadable := r.decoder.ReadToken(); unreadable != nil {
			break
		}
		after = r.position()
	}
	if after != past {
		return Strayed, err
	}
	return Passed, err
}

// A position is a decoder's depth, and how many keys and values it has begun at that depth.
type position struct {
	depth  int
	values int64
}

func (r *Reader) position() position {
	depth := r.decoder.StackDepth()
	_, values := r.decoder.StackIndex(depth)
	return position{depth, values}
}

// A readFunc is a target whose UnmarshalJSONFrom is the function.
type readFunc func(*jsontext.Decoder) error

func (f *readFunc) UnmarshalJSONFrom(d *jsontext.Decoder) error { return (*f)(d) }

// These return encoding/json's private errors for a method that breaks its rules.
var (
	errNotOneValue = sync.OnceValue(func() error {
		return errorOf(func(*jsontext.Decoder) error { return nil })
	})
	errDeclinedLate = sync.OnceValue(func() error {
		return errorOf(func(d *jsontext.Decoder) error { return errors.Join(d.SkipValue(), errors.ErrUnsupported) })
	})
)

func errorOf(method readFunc) error { return json.Unmarshal([]byte("0"), &method) }

// decodingOptions returns the options for each of the settings that decoding has.
var decodingOptions = sync.OnceValue(func() map[Settings]jsonv2.Options {
	options := map[Settings]jsonv2.Options{}
	for bits := range 8 {
		s := Settings{Quoted: bits&1 != 0, UseNumber: bits&2 != 0, DisallowUnknownFields: bits&4 != 0}
		options[s] = optionsShown(s)
	}
	return options
})

// optionsShown returns the options that encoding/json shows to a method. json/v2 exports none for UseNumber or for the string option.
func optionsShown(s Settings) (options jsonv2.Options) {
	record := readFunc(func(d *jsontext.Decoder) error {
		// While a method runs, the options hold a mark that forbids Reset. The end of a nested method removes it.
		skip := readFunc((*jsontext.Decoder).SkipValue)
		err := jsonv2.UnmarshalDecode(d, &skip)
		options = jsonv2.JoinOptions(d.Options())
		return err
	})
	target := struct {
		Plain  readFunc
		Quoted readFunc `json:",string"`
	}{record, record}
	text := `{"Plain":0}`
	if s.Quoted {
		text = `{"Quoted":0}`
	}

	d := json.NewDecoder(strings.NewReader(text))
	if s.UseNumber {
		d.UseNumber()
	}
	if s.DisallowUnknownFields {
		d.DisallowUnknownFields()
	}
	_ = d.Decode(&target) // The text fits the target.
	return options
}
