package typeinfo

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/internal/base/mem"
)

// This file has the rules of fxamacker/cbor, version 2, with its default options.

// cborPackages declare the types that the library knows by name. A program that is moving may have both.
var cborPackages = []string{
	"github.com/fxamacker/cbor/v2",
	"github.com/marshalyard/yard/compat/cbor",
	"github.com/marshalyard/yard/codec/cbor", // It has the RawMessage of compat/cbor.
}

// chooseFxamackerMethods sets the methods that the library calls. It ignores text and JSON methods.
func (t *Type) chooseFxamackerMethods() {
	switch {
	case t.Go == reflect.TypeFor[big.Int]():
		t.Builtin = BigInt
	case isFrom(t.Go, cborPackages, "Tag"):
		t.Builtin = CBORTag
	default:
		all := allMethodsOf(reflect.PointerTo(t.Go))
		t.Methods = all.first(MarshalCBOR, MarshalBinary) | all.first(UnmarshalCBOR, UnmarshalBinary)
		t.ValueMethods = t.Methods // The library copies a value that has no address.
	}
}

// A cborField is a field, at any depth of embedding, that may yet lose its key to another.
type cborField struct {
	foreignField
	isTagged bool
}

// parseCBORField reads a field's cbor tag, or its json tag if it has none. It returns false for a field that is left out.
// An embedded struct whose fields count as the outer struct's gets no name.
func parseCBORField(f reflect.StructField) (cborField, bool) {
	tag := cmp.Or(f.Tag.Get("cbor"), f.Tag.Get("json"))
	embedsStruct := f.Anonymous && withoutPointer(f.Type).Kind() == reflect.Struct
	if tag == "-" || !f.IsExported() && !embedsStruct {
		return cborField{}, false
	}
	parts := strings.Split(tag, ",")
	c := cborField{isTagged: tag != ""}
	c.StructField, c.name = f, parts[0]
	c.omitEmpty = slices.Contains(parts[1:], "omitempty")
	c.omitZero = slices.Contains(parts[1:], "omitzero")
	c.isIntKey = slices.Contains(parts[1:], "keyasint")
	if c.name == "" && !embedsStruct {
		c.name = f.Name
	}
	if number, err := strconv.Atoi(c.name); err == nil && c.isIntKey {
		c.name = strconv.Itoa(number) // The keys 1 and 01 are the same.
	}
	return c, true
}

// cborCandidates returns the named fields of a struct and of those that it embeds, the least deeply embedded first.
// A struct that is embedded twice at one depth gives none.
func cborCandidates(t reflect.Type) (candidates []cborField) {
	visited := map[reflect.Type]bool{}
	for level := []embedding{{t: t}}; len(level) > 0; {
		var deeper []embedding
		for _, e := range level {
			if e.twice || visited[e.t] {
				continue
			}
			visited[e.t] = true
			for f := range e.t.Fields() {
				f.Index = slices.Concat(e.index, f.Index)
				c, ok := parseCBORField(f)
				switch {
				case !ok:
				case c.name != "":
					candidates = append(candidates, c)
				default:
					deeper = withEmbedding(deeper, f)
				}
			}
		}
		level = deeper
	}
	return candidates
}

func withEmbedding(level []embedding, f reflect.StructField) []embedding {
	inner := withoutPointer(f.Type)
	if i := slices.IndexFunc(level, func(e embedding) bool { return e.t == inner }); i >= 0 {
		level[i].twice = true
		return level
	}
	return append(level, embedding{t: inner, index: f.Index})
}

// beats reports whether c keeps its key against a rival: by being less deeply embedded, or else by having the only tag.
func (c *cborField) beats(rival *cborField) bool {
	switch {
	case c.name != rival.name || c.isIntKey != rival.isIntKey:
		return true
	case len(c.Index) != len(rival.Index):
		return len(c.Index) < len(rival.Index)
	}
	return c.isTagged && !rival.isTagged
}

// cborFields returns the fields that the library writes, in their order.
func cborFields(t reflect.Type) (winners []foreignField) {
	candidates := cborCandidates(t)
	for i := range candidates {
		wins := true
		for k := range candidates {
			wins = wins && (k == i || candidates[i].beats(&candidates[k]))
		}
		if wins {
			winners = append(winners, candidates[i].foreignField)
		}
	}
	slices.SortFunc(winners, func(x, y foreignField) int { return slices.Compare(x.Index, y.Index) })
	return winners
}

func (b *builder) fillFxamackerStruct(p *Type) {
	blank, _ := p.Go.FieldByName("_")
	options := strings.Split(blank.Tag.Get("cbor"), ",")[1:]
	p.Kind = Struct
	p.IsTuple = slices.Contains(options, "toarray")
	p.WritesAllFields = p.IsTuple
	for _, c := range cborFields(p.Go) {
		b.addForeignField(p, c)
	}
	for i := range p.Fields {
		f := &p.Fields[i]
		if !f.IsIntKey || p.IsTuple {
			continue
		}
		var err error
		f.IntKey, err = strconv.ParseInt(f.Name, 10, 64)
		if err != nil {
			p.refuse(*f.Declared, fmt.Errorf("it has the keyasint option, but its key %q is no integer", f.Name))
		}
		if p.ByIntKey == nil {
			p.ByIntKey = map[int64]*Field{}
		}
		p.ByIntKey[f.IntKey] = f
	}
	if slices.Contains(options, "toindefarray") {
		p.refuse(blank, errors.New("the toindefarray option needs a setting that is not fxamacker/cbor's default"))
	}
}

// emptinessToFxamacker says when omitempty leaves out a value. The library means to do so if its encoding is empty.
func (t *Type) emptinessToFxamacker() emptiness {
	lacksOmitEmpty := func(f Field) bool { return !f.taggedOmitEmpty }
	switch {
	case isFrom(t.Go, cborPackages, "RawMessage", "ByteString", "SimpleValue"):
		return emptyAsJSON
	case t.Kind == Time || t.Builtin != 0 || t.Methods.Has(MarshalCBOR):
		return neverEmpty
	case t.Methods.Has(MarshalBinary):
		return emptyIfAsked
	case t.Plain.Kind != Struct:
		return emptyAsJSON
	case slices.ContainsFunc(t.Plain.Fields, lacksOmitEmpty):
		return neverEmpty
	}
	return emptyIfAsked
}

// isEmptyToFxamacker is the test for emptyIfAsked.
func (t *Type) isEmptyToFxamacker(r mem.Ref) bool {
	if !t.Methods.Has(MarshalBinary) {
		return t.Plain.hasOnlyEmptyFields(r)
	}
	// After an error the field is written, which calls the method again and reports it.
	data, err := t.Receiver(r).(encoding.BinaryMarshaler).MarshalBinary()
	return err == nil && len(data) == 0
}
