// Package scrub replaces the strings in an encoded message, so that it keeps its size and shape and still decodes.
//
// A walk for each format finds the strings that are not the names of fields. Each distinct one gets a random replacement
// of the same form. If the decoder then refuses the message, bisection finds the strings that it validates, and those
// get replacements of other styles. One that can have none stays only if it is a constant, such as the name of an enum's
// value. The decoder is the judge, so nothing here knows any of the program's types.
package scrub

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"reflect"
	"slices"

	"github.com/marshalyard/yard/internal/base/mediatype"
)

// These bound the work on one message.
const (
	maxDepth        = 200
	maxStrings      = 100_000
	maxDecodes      = 4096
	maxDecodedBytes = 64 << 20
)

var (
	errMalformed   = errors.New("the message is malformed")
	errTooDeep     = errors.New("the message nests too deeply")
	errTooMany     = errors.New("the message has too many strings")
	errUndecodable = errors.New("the message does not decode as it is")
	errRefused     = errors.New("the type refuses every replacement of a string")
	errUnconfirmed = errors.New("the type needs a word that is not yet known to be a constant")
	errFickle      = errors.New("the decoder refuses what it accepted before")
	errTooCostly   = errors.New("the message needs too many trials")
	errNoFreeKey   = errors.New("a key has no replacement that differs from the other keys")
)

// Knows reports whether a Scrubber can scrub a result of mediatype.Format.
func Knows(format string) bool {
	return slices.Contains([]string{mediatype.JSON, mediatype.ProtoJSON, mediatype.CBOR, mediatype.MsgPack, mediatype.Protobuf}, format)
}

// A Scrubber scrubs the messages of one Go type in one format. It remembers the constants that it has met, so most
// messages after the first need one trial. It is not safe for concurrent use.
type Scrubber struct {
	format    string
	goType    reflect.Type
	decode    func([]byte) error
	constants constants
}

// New returns a Scrubber for a result of mediatype.Format. decode must accept each scrubbed message, and may be called many times.
func New(format string, t reflect.Type, decode func([]byte) error) *Scrubber {
	return &Scrubber{format: format, goType: t, decode: decode, constants: constants{}}
}

// Message returns a scrubbed copy of data, or nil and an error. It does not panic, even if decode does.
func (s *Scrubber) Message(data []byte) (scrubbed []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			scrubbed, err = nil, fmt.Errorf("panic: %v", cause)
		}
	}()
	f := finder{data: data, byIdentity: map[identity]*secret{}, constants: s.constants}
	if err := f.find(s.format, s.goType); err != nil {
		return nil, err
	}
	var seed [32]byte
	_, _ = rand.Read(seed[:]) // It never fails.
	search := search{
		original: data,
		out:      bytes.Clone(data),
		decode:   s.decode,
		budget:   min(maxDecodes, max(2, maxDecodedBytes/(len(data)+1))),
		replacer: replacer{random: mathrand.New(mathrand.NewChaCha8(seed))},
		usedKeys: map[identity]bool{},
	}
	if err := search.replaceAll(f.secrets); err != nil {
		return nil, err
	}
	if !s.constants.confirm(search.kept) {
		return nil, errUnconfirmed
	}
	return search.out, nil
}
