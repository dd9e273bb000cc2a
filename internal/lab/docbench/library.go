package docbench

import "slices"

// A Library is a contender's way of doing the tasks, for documents that may be malformed.
type Library struct{ engine engine }

// Open returns the library with one of Names, or why it cannot run here.
func Open(name string) (Library, error) {
	e, err := contenders[slices.Index(Names(), name)].start()
	return Library{e}, err
}

func memberOf(data []byte, key string) *message {
	p := newPath([]step{keyStep(key)})
	return &message{data: data, text: string(data), paths: []path{p}, target: p}
}

// Validate does that task.
func (l Library) Validate(data []byte) error {
	return l.engine.validate(&message{data: data, text: string(data)})
}

// Holds reads the member with the key, and reports whether it is the string want.
func (l Library) Holds(data []byte, key, want string) (bool, error) {
	got, wanted := tally{detail: new(detail)}, tally{detail: new(detail)}
	wanted.addString(want)
	err := l.engine.readFew(memberOf(data, key), &got)
	return got.counts == wanted.counts && got.detail.stringHashes == wanted.detail.stringHashes, err
}

// Rewrite replaces the member with the key. The document that it returns is valid until the next call.
func (l Library) Rewrite(data []byte, key string) ([]byte, error) {
	return l.engine.edit(memberOf(data, key))
}
