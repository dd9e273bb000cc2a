package docbench

import "slices"

// A Library gives the matrix access to one contender's engine. Unlike Run, it accepts malformed documents.
type Library struct{ engine engine }

// Open returns the named library, or an error that says why it cannot run here. The name must be one of Names.
func Open(name string) (Library, error) {
	e, err := contenders[slices.Index(Names(), name)].start()
	return Library{e}, err
}

func messageWithPath(data []byte, key string) *message {
	p := newPath([]step{keyStep(key)})
	m := &message{data: data, text: string(data), target: p}
	m.setPaths([]path{p})
	return m
}

// Validate returns an error if the library finds data malformed.
func (l Library) Validate(data []byte) error {
	return l.engine.validate(&message{data: data, text: string(data)})
}

// HasString reads the member with the key, and reports whether it is the string want.
func (l Library) HasString(data []byte, key, want string) (bool, error) {
	got, wanted := tally{detail: new(detail)}, tally{detail: new(detail)}
	wanted.addString(want)
	err := l.engine.readFew(messageWithPath(data, key), &got)
	return got.counts == wanted.counts && got.detail.stringHashes == wanted.detail.stringHashes, err
}

// Rewrite replaces the member with the key. The document that it returns is valid until the next call.
func (l Library) Rewrite(data []byte, key string) ([]byte, error) {
	return l.engine.edit(messageWithPath(data, key))
}
