package binengine

import (
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/engine/jsonengine"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// An Engine is one format with its options. It is safe for concurrent use.
type Engine struct {
	format  binwire.Format
	form    program.Form
	options codec.Options
	json    jsonengine.Options // They are for the values that pass through JSON.

	// dialect says whose rules apply: yard's own, or those of the library that a compat package replaces.
	dialect typeinfo.Dialect

	raw       func([]byte) any // It makes the format's RawMessage, in yard's dialect.
	cborTypes CBORTypes        // They are set for fxamacker/cbor's dialect.

	// The hot loops read the format's first bytes from here, so that they need not branch on the format.
	integers        *[256]binwire.IntegerForm
	shortText       byte // It starts an empty string. A length below textLimit is added to it.
	longText        byte // It starts a string whose length is in the next byte.
	shortList       byte // It starts an empty array. A count below shortCountLimit is added to it.
	shortMap        byte // It starts an empty map. A count below shortCountLimit is added to it.
	double          byte // It starts a float64.
	falseByte       byte // True is one more.
	nullByte        byte
	textLimit       int
	shortCountLimit int

	// nonASCII has the bits of a word that send a string to have its UTF-8 checked.
	// It is zero for MessagePack, which takes any bytes.
	nonASCII uint64
	// unmarshaler is the method with which a type decodes itself from this format.
	unmarshaler typeinfo.Methods
}

// New returns an engine. The options must have been checked.
func New(f binwire.Format, options codec.Options, raw func([]byte) any) *Engine {
	x := &Engine{
		format:    f,
		options:   options,
		json:      jsonengine.Passing(options),
		raw:       raw,
		integers:  f.IntegerForms(),
		longText:  f.LongText(),
		shortList: f.AppendHead(nil, binwire.Array, 0)[0],
		double:    f.Float64(),
		falseByte: f.False(),
		nullByte:  f.Null(),
	}
	x.shortText, x.textLimit = f.ShortText()
	x.shortMap, x.shortCountLimit = f.ShortMap()
	if f == binwire.MsgPack {
		x.form, x.unmarshaler = program.MsgPack, typeinfo.UnmarshalMsgPack
		return x
	}
	x.form, x.unmarshaler = program.CBOR, typeinfo.UnmarshalCBOR
	x.nonASCII = 0x8080808080808080
	if options.Deterministic {
		x.form = program.SortedCBOR
	}
	return x
}
