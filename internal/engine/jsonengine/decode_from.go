package jsonengine

import (
	"slices"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// A follower is the reader that UnmarshalJSONFrom methods get. It stays behind on the tape until one
// of them needs it, and then catches up. So it reads each byte once, however the methods nest or decline.
type follower struct {
	release.Reader
	text []byte // It is the input or a copy, and nil until the first method.
	next int    // It is the tape index of the key or value that the reader comes to next.
}

// callFrom calls UnmarshalJSONFrom for the value at i. Unless the method declines, it returns the index at which decoding goes on.
func (d *decoder) callFrom(t *typeinfo.Type, r mem.Ref, i int, quoted bool) (next int, declined bool) {
	f := &d.follower
	if f.text == nil {
		f.text = d.inputForMethods()
		d.startFollower(f.text, 0)
	}
	if !d.catchUp(i) {
		// An earlier method has read past its value, or has written to the input.
		start := int(d.start(i))
		end := start + len(d.raw(i))
		d.startFollower(f.text[start:end:end], i)
	}

	outcome, err := f.Call(t.Receiver(r), quoted)
	switch outcome {
	case release.Passed, release.DeclinedAndPassed:
		f.next = d.skip(i)
	case release.Strayed:
		f.next = stopped
	case release.Declined:
	}
	if err != nil {
		return d.methodFailed(t, "UnmarshalJSONFrom", err, i), false
	}
	return d.skip(i), outcome != release.Passed
}

// inputForMethods is textForMethod for the whole input.
func (d *decoder) inputForMethods() []byte {
	if engine.IsCopiedEnough(d.input) {
		return slices.Clip(d.input)
	}
	return d.textForMethod(d.input)
}

// startFollower puts the reader at the start of text, whose value has the tape index i.
func (d *decoder) startFollower(text []byte, i int) {
	d.follower.Start(text, release.Settings{UseNumber: d.options.UseNumber, DisallowUnknownFields: d.options.DisallowUnknownFields})
	d.follower.next = i
}

// catchUp moves the reader to the value at a tape index, and reports whether it could.
func (d *decoder) catchUp(target int) bool {
	f := &d.follower
	for f.next <= target && f.FindValue() {
		if f.next == target {
			return true
		}
		var moved bool
		if after := d.skip(f.next); after <= target {
			moved, f.next = f.Skip(), after
		} else {
			moved, f.next = f.Enter(), f.next+tape.ContainerLen
		}
		if !moved {
			return false
		}
	}
	return false
}

// stop lets go of the input.
func (f *follower) stop() {
	if f.text != nil {
		f.text = nil
		f.Stop()
	}
}
