package scrub

import (
	"bytes"
	"reflect"
	"slices"
)

// A search turns one original into out, by steps after each of which out decodes.
type search struct {
	replacer
	original []byte
	out      []byte
	decode   func([]byte) error
	budget   int // It counts the decodes that are left.
	usedKeys map[identity]bool
	kept     []keptWord // They are the strings that out has as they were.
}

// replaceAll replaces each secret that the decoder lets it replace. It fails unless all the others may be constants.
func (s *search) replaceAll(secrets []*secret) (err error) {
	for _, secret := range secrets {
		secret.replacement, err = s.draw(secret, firstStyle(secret))
		if err != nil {
			return err
		}
	}
	if s.tryAll(secrets) {
		return nil
	}
	if !s.decodes() {
		return errUndecodable
	}
	err = errFickle // With nothing to replace, the same bytes were refused and then accepted.
	if len(secrets) > 0 {
		err = s.bisect(secrets)
	}
	// Refusals say nothing of a string if the budget ran out, or if the decoder has come to refuse everything.
	stillDecodes := s.decodes()
	switch {
	case s.budget < 0:
		return errTooCostly
	case !stillDecodes:
		return errFickle
	}
	return err
}

// decodes reports whether the decoder accepts out. It is false once the budget is spent.
func (s *search) decodes() (ok bool) {
	s.budget--
	if s.budget < 0 {
		return false
	}
	defer func() { _ = recover() }() // A method that panics on a replacement has refused it.
	return s.decode(bytes.Clone(s.out)) == nil
}

// draw returns a replacement. That of a key differs from every other key's, and from the names of its owners' fields.
func (s *search) draw(of *secret, how style) (string, error) {
	if !of.isKey {
		return s.replace(of.text, how), nil
	}
	// If a map has every key of some form, the last one takes about as many draws as there are keys.
	for range 200 + 20*len(s.usedKeys) {
		id := of.identity
		id.text = s.replace(of.text, how)
		isField := slices.ContainsFunc(of.owners, func(owner reflect.Type) bool {
			_, ok := fieldType(owner, id.text)
			return ok
		})
		if !s.usedKeys[id] && !isField {
			s.usedKeys[id] = true
			return id.text, nil
		}
	}
	return "", errNoFreeKey
}

func (s *search) put(spans []span, text string) {
	for _, at := range spans {
		if at.isJSON {
			respell(s.out[at.start:at.end], s.original[at.start:at.end], text)
		} else {
			copy(s.out[at.start:at.end], text)
		}
	}
}

func (s *search) restore(spans []span) {
	for _, at := range spans {
		copy(s.out[at.start:at.end], s.original[at.start:at.end])
	}
}

// try puts the text in the spans, and takes it out again unless the message decodes.
func (s *search) try(spans []span, text string) bool {
	s.put(spans, text)
	if s.decodes() {
		return true
	}
	s.restore(spans)
	return false
}

// tryAll is try for several secrets and their replacements.
func (s *search) tryAll(secrets []*secret) bool {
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
func (s *search) bisect(secrets []*secret) error {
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
func (s *search) settle(refused *secret) error {
	isExact := s.needsExactly(refused)
	if isExact && isFromProgram(refused.text) {
		s.keep(refused, true)
		return nil
	}
	if s.tryOtherStyles(refused) {
		return nil
	}
	if isExact && len(refused.text) <= maxInlinedLength {
		s.keep(refused, false)
		return nil
	}
	return errRefused
}

// tryOtherStyles reports whether it found a replacement that decodes.
func (s *search) tryOtherStyles(refused *secret) bool {
	drawn := refused.replacement
	for _, how := range laterStyles(refused) {
		if refused.isKey {
			delete(s.usedKeys, identity{text: drawn, isBytes: refused.isBytes})
		}
		var err error
		if drawn, err = s.draw(refused, how); err != nil {
			continue
		}
		refused.replacement = drawn
		if s.try(refused.spans, drawn) {
			return true
		}
	}
	return false
}

// needsExactly reports whether a secret is a word in which the decoder refuses
// a change to the first letter, to the middle one and to the last.
func (s *search) needsExactly(word *secret) bool {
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

// keep leaves a word in the fields that validate it, and replaces it in those that only have the same text.
func (s *search) keep(word *secret, isFromProgram bool) {
	byField := map[string][]span{}
	for _, at := range word.spans {
		byField[at.field] = append(byField[at.field], at)
	}
	for field, spans := range byField {
		isFree := len(byField) > 1 && s.try(spans, word.replacement)
		if !isFree {
			s.kept = append(s.kept, keptWord{constant: constant{field: field, text: word.text}, isFromProgram: isFromProgram})
		}
	}
}
