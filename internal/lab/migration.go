package lab

import (
	"slices"
	"strings"

	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/lab/randvalue"
)

// SharedLoss ends the What of a loss that the reference codec causes too, and that is not held against a codec.
const SharedLoss = ", as the baseline does"

// WritesWrongly is the What of a generated message's bytes that are not those of its .proto file.
const WritesWrongly = "gets the generated message's bytes wrong"

// migrates reports whether the reference is a codec other than encoding/json, and so has its own idea of the type.
func (c *check) migrates() bool { return c.Reference.Name() != stdjson.Codec().Name() }

// recordSharedLosses records what the codec lost of want that encoding/json would have kept, apart
// from the paths for which it has been blamed. The user loses as much today, but should know it.
func (c *check) recordSharedLosses(want, got any, blamed []string) {
	// A field that a tag withholds is lost on purpose.
	fidelity.Withheld(want, fidelity.OtherTags, func(d fidelity.Difference) { blamed = append(blamed, d.Path) })
	fidelity.RoundTrip(want, got, newReference(stdjson.Codec(), want).value, func(d fidelity.Difference) {
		covers := func(path string) bool { return d.Path == path || strings.HasPrefix(d.Path, path+"/") }
		if c.lossy(d.Kind) && !slices.ContainsFunc(blamed, covers) {
			c.found.Add(Difference{Path: d.Path, Field: d.Field, What: d.Kind.String() + SharedLoss, Want: d.Want, Got: d.Got})
		}
	})
}

// probeMigration tries the fields that the samples may not set, although stored messages do. Samples
// are JSON, so they never set a field that only the reference codec sees. What it finds is a fault
// of the codec on this type, whatever the values, and so it is more than a caveat.
func (c *check) probeMigration(r *Result) {
	var values []any
	for _, style := range []randvalue.Style{randvalue.Plain, randvalue.Secrets, randvalue.Unexported} {
		values = append(values, c.examples.New(c.t, style, 1))
	}
	for _, v := range append(values, c.Probes...) {
		if _, usable := c.reference(v).value(); !usable {
			continue
		}
		trial := newCheck(c.codec, c.t, c.CheckOptions)
		if err := Safely(func() error { return trial.roundTrip(v) }); err != nil {
			continue // The codec refuses the value, which changes no data.
		}
		r.addIncompatibilities(trial)
		for _, d := range trial.found.List() {
			if d.What == fidelity.Unstored.String() || d.What == fidelity.Bypassed.String() {
				r.addLoss(d)
			}
		}
	}
}

// addIncompatibilities adds the directions in which a trial could not exchange messages with the reference codec.
func (r *Result) addIncompatibilities(trial *check) {
	if trial.exchange == nil || r.Compatibility == nil {
		return
	}
	if !trial.exchange.ReadsBaseline {
		r.Compatibility.failReading(trial.exchange.ReadFailure)
	}
	if !trial.exchange.BaselineReads {
		r.Compatibility.failWriting(trial.exchange.WriteFailure)
	}
	if !r.Compatible() && r.BytesMatch != OtherBytes && trial.match == OtherBytes {
		r.BytesMatch, r.Mismatch = OtherBytes, trial.mismatch
	}
}

// addLoss makes r lossy, and puts d first among its differences unless one like it is there.
func (r *Result) addLoss(d Difference) {
	r.Fidelity = Lossy
	alike := func(other Difference) bool { return other.Field == d.Field && other.What == d.What }
	if !slices.ContainsFunc(r.Differences, alike) {
		r.Differences = slices.Insert(r.Differences, 0, d)
	}
}

// hasFixedBytes reports whether a .proto file settles what the codec must write.
func (c *check) hasFixedBytes() bool {
	format := c.codec.ContentType()
	return (format == mediatype.Protobuf || format == mediatype.ProtoJSON) && fidelity.IsGenerated(c.t)
}

// judgeGenerated rules out a Protobuf codec that disagrees with the reference about a generated
// message. It may read its own bytes back, but no other program can.
func (c *check) judgeGenerated(r *Result) {
	if !c.hasFixedBytes() || r.Compatible() {
		return
	}
	r.addLoss(Difference{What: WritesWrongly, Lossy: true, Count: 1, Got: r.Compatibility.Failures()[0]})
}

// formatTags has, for each format, the keys of the struct tags that its usual libraries read.
var formatTags = map[string][]string{mediatype.CBOR: {"cbor"}, mediatype.MsgPack: {"msgpack", "msg"}}

// probeFormatTags adds a caveat if the codec writes a field that a tag for its own format withholds.
// That is a leak only if the reference codec withholds the field too, which probeSecrets finds out.
func (c *check) probeFormatTags(r *Result) {
	isLeak := func(d Difference) bool { return d.What == fidelity.Exposed.String() }
	if slices.ContainsFunc(r.Differences, isLeak) {
		return
	}
	got, ok := newReference(c.codec, c.examples.New(c.t, randvalue.Plain, 1)).value()
	if !ok {
		return
	}
	for _, key := range formatTags[c.codec.ContentType()] {
		fidelity.Withheld(got, []string{key}, func(d fidelity.Difference) {
			r.addCaveat(`writes a field tagged `+key+`:"-"`, Difference{Path: d.Path, Field: d.Field, Lossy: true, Got: d.Got})
		})
	}
}
