// Package scrub replaces the strings in an encoded message, so that it keeps its size and shape and still decodes.
//
// A walk for each format finds the strings that are not the names of fields. Each distinct one gets a random replacement
// of the same form. If the decoder then refuses the message, bisection finds the strings that it validates, and those
// get replacements of other styles. The decoder is the only judge, so nothing here knows any particular type.
package scrub

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"reflect"
	"slices"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/guard"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// These bound the work on one message.
const (
	maxDepth        = 200
	maxDecodes      = 4096
	maxDecodedBytes = 64 << 20
)

var (
	errMalformed   = errors.New("the message is malformed")
	errTooDeep     = errors.New("the message nests too deeply")
	errUndecodable = errors.New("the message does not decode as it is")
	errRefused     = errors.New("the type refuses every replacement of a string")
	errTooCostly   = errors.New("the message needs too many trials")
	errNoFreeKey   = errors.New("a key has no replacement that differs from the other keys")
)

// Knows reports whether Message can scrub a result of mediatype.Format.
func Knows(format string) bool {
	return slices.Contains([]string{mediatype.JSON, mediatype.ProtoJSON, mediatype.CBOR, mediatype.MsgPack, mediatype.Protobuf}, format)
}

// Message returns a scrubbed copy of data, which is a value of type t. decode must accept the copy, and may be called
// many times. With an error, Message returns nil. It does not panic, even if decode does.
func Message(format string, t reflect.Type, data []byte, decode func([]byte) error) (scrubbed []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			scrubbed, err = nil, fmt.Errorf("panic: %v", cause)
		}
	}()
	f := finder{data: data, byIdentity: map[identity]*secret{}}
	if err := f.find(format, t); err != nil {
		return nil, err
	}
	var seed [32]byte
	_, _ = rand.Read(seed[:]) // It never fails.
	s := scrubber{
		original: data,
		out:      bytes.Clone(data),
		decode:   decode,
		budget:   min(maxDecodes, max(2, maxDecodedBytes/(len(data)+1))),
		replacer: replacer{random: mathrand.New(mathrand.NewChaCha8(seed))},
		usedKeys: map[identity]bool{},
	}
	for _, secret := range f.secrets {
		secret.replacement, err = s.draw(secret, firstStyle(secret))
		if err != nil {
			return nil, err
		}
	}
	if s.tryAll(f.secrets) {
		return s.out, nil
	}
	if !s.decodes() {
		return nil, errUndecodable
	}
	if err := s.bisect(f.secrets); err != nil {
		return nil, err
	}
	return s.out, nil
}

// An identity is what the occurrences of one secret share.
type identity struct {
	text    string // It has no escapes.
	isBytes bool
	isKey   bool
	// owner is the struct in which a key is an unknown field. It is nil for the key of a map.
	owner reflect.Type
}

// A secret is a string or a byte string, with every place that has it.
type secret struct {
	identity
	spans       []span
	replacement string
}

// A span is the contents of one string, without its quotes or its length.
type span struct {
	start, end int
	isJSON     bool
	// field is the name of the nearest field that holds the string.
	field string
}

// A finder collects the secrets of a message.
type finder struct {
	data       []byte
	secrets    []*secret
	byIdentity map[identity]*secret
	// message is set if the JSON is Protobuf's mapping of it. path then leads to the value at hand.
	message any
	path    []string
}

func (f *finder) find(format string, t reflect.Type) error {
	if !Knows(format) || guard.Scan(mediatype.Syntax(format), f.data, fault.MaxDepth) != nil {
		return errMalformed
	}
	var err error
	switch format {
	case mediatype.CBOR:
		_, err = f.binary(binwire.CBOR, 0, place{goType: t})
	case mediatype.MsgPack:
		_, err = f.binary(binwire.MsgPack, 0, place{goType: t})
	case mediatype.Protobuf:
		_, err = f.protobuf(0, len(f.data), rootSchema(t), 0)
	case mediatype.ProtoJSON:
		f.message = emptyMessage(t)
		fallthrough
	default:
		_, err = f.json(0, place{goType: t})
	}
	return err
}

func (f *finder) add(id identity, at span) {
	if id.text == "" {
		return
	}
	found := f.byIdentity[id]
	if found == nil {
		found = &secret{identity: id}
		f.byIdentity[id] = found
		f.secrets = append(f.secrets, found)
	}
	found.spans = append(found.spans, at)
}

// A scrubber turns the original into out, by steps after each of which out decodes.
type scrubber struct {
	replacer
	original []byte
	out      []byte
	decode   func([]byte) error
	budget   int // It counts the decodes that are left.
	usedKeys map[identity]bool
}

// decodes reports whether the decoder accepts out. It is false once the budget is spent.
func (s *scrubber) decodes() (ok bool) {
	s.budget--
	if s.budget < 0 {
		return false
	}
	defer func() { _ = recover() }() // A method that panics on a replacement has refused it.
	return s.decode(bytes.Clone(s.out)) == nil
}

// draw returns a replacement. That of a key differs from every other key's, and from the names of its struct's fields.
func (s *scrubber) draw(of *secret, how style) (string, error) {
	if !of.isKey {
		return s.replace(of.text, how), nil
	}
	// If a map has every key of some form, the last one takes about as many draws as there are keys.
	for range 200 + 20*len(s.usedKeys) {
		id := of.identity
		id.text = s.replace(of.text, how)
		_, isField := fieldType(id.owner, id.text)
		if !s.usedKeys[id] && !isField {
			s.usedKeys[id] = true
			return id.text, nil
		}
	}
	return "", errNoFreeKey
}

func (s *scrubber) put(spans []span, text string) {
	for _, at := range spans {
		if at.isJSON {
			respell(s.out[at.start:at.end], s.original[at.start:at.end], text)
		} else {
			copy(s.out[at.start:at.end], text)
		}
	}
}

func (s *scrubber) restore(spans []span) {
	for _, at := range spans {
		copy(s.out[at.start:at.end], s.original[at.start:at.end])
	}
}

// try puts the text in the spans, and takes it out again unless the message decodes.
func (s *scrubber) try(spans []span, text string) bool {
	s.put(spans, text)
	if s.decodes() {
		return true
	}
	s.restore(spans)
	return false
}

// tryAll is try for several secrets and their replacements.
func (s *scrubber) tryAll(secrets []*secret) bool {
	for _, secret := range secrets {
		s.put(secret.spans, secret.replacement)
	}
	if s.decodes() {
		return true
	}
	for _, secret := range secrets {
		s.restore(secret.spans)
	}
	return false
}

// bisect replaces secrets whose replacements were refused when they were tried together.
func (s *scrubber) bisect(secrets []*secret) error {
	if s.budget < 0 {
		return errTooCostly
	}
	if len(secrets) == 1 {
		return s.settle(secrets[0])
	}
	middle := len(secrets) / 2
	for _, half := range [][]*secret{secrets[:middle], secrets[middle:]} {
		if s.tryAll(half) {
			continue
		}
		if err := s.bisect(half); err != nil {
			return err
		}
	}
	return nil
}

// settle deals with a secret whose first replacement was refused.
func (s *scrubber) settle(refused *secret) error {
	if s.isConstant(refused) {
		s.replaceWhereFree(refused)
		if s.budget < 0 {
			return errTooCostly // The last refusals were not the decoder's.
		}
		return nil
	}
	if refused.isKey {
		id := refused.identity
		id.text = refused.replacement
		delete(s.usedKeys, id)
	}
	for _, how := range laterStyles(refused) {
		text, err := s.draw(refused, how)
		if err == nil && s.try(refused.spans, text) {
			return nil
		}
	}
	return errRefused
}

// isConstant reports whether a secret is a word of the program's, such as the name of an enum's value.
// It is if the decoder refuses a change to its first letter, to its middle one and to its last.
func (s *scrubber) isConstant(word *secret) bool {
	if !isWord(word.text) {
		return false
	}
	for _, misspelt := range misspellings(word.text) {
		if s.try(word.spans, misspelt) {
			s.restore(word.spans)
			return false
		}
	}
	return true
}

// replaceWhereFree replaces a constant in the fields that have the same text without validating it.
func (s *scrubber) replaceWhereFree(word *secret) {
	byField := map[string][]span{}
	for _, at := range word.spans {
		byField[at.field] = append(byField[at.field], at)
	}
	if len(byField) == 1 {
		return
	}
	for _, spans := range byField {
		s.try(spans, word.replacement)
	}
}
