package workload

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

const (
	documentSize  = 5_000_000 // The size is in bytes of JSON.
	documentDepth = 8         // The depth is in levels of sections.
)

// A Document is a long manual: one large message, deep and mostly text.
type Document struct {
	ID        string    `json:"id" yard:"1"`
	Title     string    `json:"title" yard:"2"`
	Authors   []string  `json:"authors" yard:"3"`
	UpdatedAt time.Time `json:"updated_at" yard:"4"`
	Sections  []Section `json:"sections" yard:"5"`
}

// A Section is part of a Document or of another Section.
type Section struct {
	Number     string      `json:"number" yard:"1"`
	Heading    string      `json:"heading" yard:"2"`
	Revision   int         `json:"revision" yard:"3"`
	Tags       []string    `json:"tags,omitempty" yard:"4"`
	Paragraphs []Paragraph `json:"paragraphs" yard:"5"`
	Sections   []Section   `json:"sections,omitempty" yard:"6"`
}

// A Paragraph is a run of text in a Section.
type Paragraph struct {
	Style string `json:"style" yard:"1"`
	Text  string `json:"text" yard:"2"`
	Links []Link `json:"links,omitempty" yard:"3"`
}

// A Link leads away from a place in a Paragraph.
type Link struct {
	Offset int    `json:"offset" yard:"1"`
	URL    string `json:"url" yard:"2"`
}

func newDocument(r *rand.Rand) Document {
	d := Document{ID: uuid(r), Title: phrase(r, 3, 6), Authors: several(r, 2, 5, handle), UpdatedAt: moment(r, time.Second)}
	for length := 0; length < documentSize; {
		chapter := newSection(r, strconv.Itoa(len(d.Sections)+1), documentDepth)
		// Chapters vary a lot, so the last one has to be picked to fit.
		if longer := length + jsonLength(chapter); longer <= documentSize+documentSize/20 {
			d.Sections = append(d.Sections, chapter)
			length = longer
		}
	}
	return d
}

// newSection returns a section with exactly the given number of levels, counting its own.
func newSection(r *rand.Rand, number string, levels int) Section {
	s := Section{
		Number: number, Heading: phrase(r, 2, 6), Revision: between(r, 1, 200),
		Tags: several(r, 0, 3, topic), Paragraphs: several(r, 1, 4, newParagraph),
	}
	if levels == 1 {
		return s
	}
	count := between(r, 1, 4)
	deepest := r.IntN(count)
	for i := range count {
		below := levels - 1
		if i != deepest {
			below = between(r, 1, below)
		}
		s.Sections = append(s.Sections, newSection(r, number+"."+strconv.Itoa(i+1), below))
	}
	return s
}

func newParagraph(r *rand.Rand) Paragraph {
	p := Paragraph{Style: pick(r, []string{"body", "body", "body", "note", "quote", "list"})}
	separator := " "
	if p.Style == "list" {
		separator = "\n"
	}
	p.Text = strings.Join(several(r, 1, 6, sentence), separator)
	if oneIn(r, 4) {
		p.Links = several(r, 1, 3, func(r *rand.Rand) Link { return Link{Offset: r.IntN(len(p.Text)), URL: link(r)} })
	}
	return p
}
