// Package release says which encoding/json the program is built with. That one defines what a struct means.
//
// Go 1.26 has the original package. Go 1.27 has one that runs on encoding/json/v2, with more
// methods, tags and key types, and other errors. The rest of yard branches on the constants
// V2 and Known, so only this package and the two that export encoding/json's API need build tags.
package release

// Settings are those of an Encoder or a Decoder, which a MarshalJSONTo or an UnmarshalJSONFrom can see.
type Settings struct {
	Quoted bool // The value is a field with the string option.

	RawHTML           bool
	RefuseInvalidUTF8 bool

	UseNumber             bool
	DisallowUnknownFields bool
}

// An Outcome says what an UnmarshalJSONFrom has done with its value.
type Outcome uint8

// The outcomes. Only Passed and Strayed come with an error.
const (
	Passed            Outcome = iota // The Reader is just past the value.
	Strayed                          // The Reader is somewhere else, and must be started again.
	Declined                         // The method leaves the value to the type's other ways, and the Reader is still before it.
	DeclinedAndPassed                // The same, but the Reader is past the value, which is a scalar.
)
