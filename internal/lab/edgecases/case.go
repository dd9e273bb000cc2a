// Package edgecases holds the cases of `yard check --matrix`: values and bytes on which
// codecs disagree, and how to tell what a codec did with each.
//
//	for _, c := range edgecases.Cases() {
//		cell := c.OnCodec(json.Default())
//	}
//
// A case that is Lethal may end the process that runs it.
//
// The cases are in the files cases_*.go, one for each topic. Most are built from the functions in
// subject.go, for codecs, and in library.go, for document libraries. A new case must also be named
// in docs/matrix.md.
package edgecases

import (
	"slices"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

// A Case is a column of the matrix.
type Case struct {
	Name   string `json:"name"`
	Topic  string `json:"topic"`
	Sent   string `json:"sent,omitempty"`
	Lethal bool   `json:"lethal,omitempty"`

	typed    func(subject) Cell
	document func(Library) Cell // document is nil if the case needs a Go type.
}

// Cases returns every case, grouped by topic.
func Cases() []Case {
	return slices.Concat(
		topic("Null, absent and empty", nullCases()),
		topic("Times", timeCases()),
		topic("Integers", integerCases()),
		topic("Floats", floatCases()),
		topic("Text", textCases()),
		topic("Keys and trailing bytes", keyCases()),
		topic("Tags, methods and size", typeCases()),
		topic("What an error says", errorCases()),
		topic("Hostile input", lethalCases()),
	)
}

func topic(title string, cases []Case) []Case {
	for i := range cases {
		cases[i].Topic = title
	}
	return cases
}

// OnCodec runs the case on a codec for Message, which may be a lab.Mirrored.
func (c Case) OnCodec(on codec.Codec) Cell {
	return safely(func() Cell { return c.typed(subject{on, format(mediatype.Syntax(on.ContentType()))}) })
}

// OnLibrary runs the case on a library for JSON documents.
func (c Case) OnLibrary(on Library) Cell {
	if c.document == nil {
		return notApplicable("the case needs a Go type, or another format than JSON")
	}
	return safely(func() Cell { return c.document(on) })
}

// safely runs a case, and turns a panic into the outcome Panicked.
func safely(run func() Cell) (result Cell) {
	defer func() {
		if cause := recover(); cause != nil {
			result = Cell{Panicked, fault.Panicked("", cause).Hint}
		}
	}()
	return run()
}
