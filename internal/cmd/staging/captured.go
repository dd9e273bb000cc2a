package staging

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/schema"
	"github.com/marshalyard/yard/internal/worker"
)

// usualCodecs stand in for a captured codec that is no contender, by its format.
var usualCodecs = map[string]string{
	mediatype.JSON: harness.Standard, mediatype.CBOR: "fxamacker/cbor", mediatype.MsgPack: "vmihailenco/msgpack",
	mediatype.Protobuf: harness.ProtobufGo, mediatype.ProtoJSON: harness.ProtoJSON,
}

// sameEngines has the contender that measures a codec of yard's which is not one itself.
var sameEngines = map[string]string{"yard/compat-json": "yard/json"}

// contender returns the name of the contender that is the codec, or that stands in for it, or "".
func (c capturedCodec) contender() string {
	if slices.Contains(RoundTripNames(), c.name) {
		return c.name
	}
	return usualCodecs[c.format]
}

// capturedTypes reads the capture, and settles the baseline if the user named none.
func (r *Run) capturedTypes(ctx context.Context, h *harness.Harness, s *Service) error {
	r.Progress("Reading", -1)
	files, err := readCapture(r.Capture)
	if err != nil {
		return fmt.Errorf("--capture: %w", err)
	}
	all := groupByType(files)
	if len(all) == 0 {
		return fmt.Errorf("--capture: %s has no calls: send the service some traffic, and then wait for the recorder's next write or close it", display.Printable(r.Capture))
	}
	chosen, err := r.narrow(ctx, h, all)
	if err != nil {
		return err
	}
	codec := r.settleCodec(tallyOf(chosen...))
	capture := &report.Capture{Path: r.Capture, Files: len(files), Codec: codec.name, LeftOutTypes: len(all) - len(chosen)}
	for _, file := range files {
		capture.Scrubbed = capture.Scrubbed || file.Scrubbed
		capture.Untracked += file.Untracked
	}
	r.Report.Service.Capture = capture
	s.unnamed = append(s.unnamed, weight{calls: float64(capture.Untracked), isBaselines: true})

	for _, captured := range all {
		t := newCapturedType(captured, codec)
		if !slices.Contains(chosen, captured) {
			s.unnamed = append(s.unnamed, t.weight())
			continue
		}
		if t.Unmeasured == "" {
			t.fail(h.Resolve(ctx, t.spec))
			t.Type, t.Name = t.spec.String(), t.spec.Short()
		}
		if t.Unmeasured == "" {
			r.Report.Warnings = append(r.Report.Warnings, t.samples.warnings(t.Name)...)
		}
		s.Types = append(s.Types, t)
	}
	return ctx.Err()
}

// folders matches all but the last element of an import path.
var folders = regexp.MustCompile(`([\w.~-]+/)+`)

// newCapturedType returns a type with its traffic in the format of the service's codec.
func newCapturedType(captured *capturedType, codec capturedCodec) *Type {
	t := &Type{spec: captured.spec, samples: captured.merge(codec.format)}
	t.Type, t.Name = captured.text, display.Excerpt(folders.ReplaceAllString(captured.text, ""))
	if t.spec != nil {
		t.Name = t.spec.Short()
	}
	own, hasFormat := tallyOf(captured).busiest(codec.format)
	switch {
	case !hasFormat:
		own, _ = tallyOf(captured).busiest("")
		t.samples, t.OtherFormat = captured.merge(""), true
		t.Unmeasured = fmt.Sprintf("it goes through %s, which has another format", display.Excerpt(own.name))
		if own.contender() != "" {
			t.Unmeasured += ": measure it in a run with --baseline " + own.contender()
		}
	case captured.problem != nil:
		t.fail(captured.problem)
	case len(t.samples.all) == 0:
		t.Unmeasured = display.Printable(t.samples.whyNoSamples())
	case own.contender() == "":
		t.Unmeasured = fmt.Sprintf("no contender reads the format of %s, which is %s", display.Excerpt(own.name), display.Excerpt(own.format))
	}
	t.reader = own.contender()
	t.Encodes, t.Decodes = t.samples.calls.Encode, t.samples.calls.Decode
	return t
}

// warnings says in what ways the samples may not stand for the calls.
func (m merged) warnings(typeName string) []string {
	var warnings []string
	if m.tooLarge > 0 {
		warnings = append(warnings, fmt.Sprintf("The largest messages of %s, %d in all, were too large to be samples, so it takes more CPU than this says. "+
			"Raise capture's MaxMessageSize.", typeName, m.tooLarge))
	}
	const tolerable = 0.1
	if taken := m.discarded + uint64(len(m.all)); float64(m.discarded) > tolerable*float64(taken) {
		warnings = append(warnings, fmt.Sprintf("Of the samples of %s, %d of %d did not decode once they were scrubbed, so the rest may not be typical.",
			typeName, m.discarded, taken))
	}
	return warnings
}

// someNames names the first few of the types that qualify, for a sentence. It returns "" if none does.
func someNames(types []*Type, qualifies func(*Type) bool) string {
	const most = 3
	var names []string
	for _, t := range types {
		if qualifies(t) {
			names = append(names, display.Printable(t.Name))
		}
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// unknownFieldWarnings names the types whose captured messages hold more than was measured.
func unknownFieldWarnings(types []*Type) []string {
	names := someNames(types, func(t *Type) bool { return t.hasUnknownFields })
	if names == "" {
		return nil
	}
	return []string{"Some samples have fields that their Go type lacks, and the time that a decoder takes to skip those may not be counted. " +
		"That concerns " + names + "."}
}

// interfaceNotes names the types whose encoding a capture cannot show as it was.
func interfaceNotes(types []*Type) []string {
	names := someNames(types, func(t *Type) bool { return t.Encodes > 0 && !t.Target.IsMessage() && holdsInterface(t.Target.Schema) })
	if names == "" {
		return nil
	}
	return []string{"A sample does not say what Go type was in an interface, so such a value was measured as maps, slices and scalars. " +
		"If the service puts structs there, its gain differs. That concerns " + names + "."}
}

// holdsInterface reports whether a type has an interface anywhere. shape is nil if the type has no schema.
func holdsInterface(shape *schema.Schema) bool {
	if shape == nil {
		return false
	}
	held := []*schema.Type{shape.Root}
	for _, s := range shape.Structs {
		for _, field := range s.Fields {
			held = append(held, field.Type)
		}
	}
	return slices.ContainsFunc(held, func(t *schema.Type) bool {
		for t.Elem != nil {
			t = t.Elem
		}
		return t.Kind == schema.Any
	})
}

// narrow returns the captured types that --type names, or all of them if it names none.
func (r *Run) narrow(ctx context.Context, h *harness.Harness, all []*capturedType) ([]*capturedType, error) {
	if len(r.Types) == 0 {
		return all, nil
	}
	specs, err := r.resolveTypes(ctx, h)
	if err != nil {
		return nil, err
	}
	var texts []string
	for _, t := range all {
		// Only a type of a program that has no import path changes its text by being resolved. A failure shows if it is chosen.
		if t.spec != nil && strings.Contains(t.text, "..") && h.Resolve(ctx, t.spec) == nil {
			t.text = t.spec.String()
		}
		texts = append(texts, t.text)
	}
	var chosen []*capturedType
	for _, spec := range specs {
		i := slices.Index(texts, spec.String())
		if i < 0 {
			return nil, fmt.Errorf("--type: the capture has no calls on %s: choose from %s", spec, display.Quotation(strings.Join(texts, ", ")))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// settleCodec returns the captured codec whose traffic is measured. That is the busiest in the format of the
// baseline that the user named, or else the busiest of all. It becomes the baseline if the user named none.
func (r *Run) settleCodec(calls tally) capturedCodec {
	codec, _ := calls.busiest("")
	if r.Baseline.Codec != "" {
		named, _ := calls.busiest(harness.Lookup(r.Baseline.Codec).Format)
		codec = cmp.Or(named, codec)
	} else {
		baseline := cmp.Or(sameEngines[codec.name], codec.contender(), harness.Standard)
		if baseline != harness.Standard {
			r.Baseline = worker.Baseline{Codec: baseline} // A recorder wraps the adapter, and not the library with its defaults.
		}
		if baseline != codec.name && sameEngines[codec.name] == "" {
			r.Report.Warnings = append(r.Report.Warnings, fmt.Sprintf("The service runs %s, which is no contender, so %s stands in as the baseline. "+
				"Name a closer one with --baseline.", display.Excerpt(codec.name), baseline))
		}
	}
	var others []string
	for other := range calls {
		if other != codec {
			others = append(others, display.Excerpt(other.name))
		}
	}
	if len(others) > 0 {
		slices.Sort(others)
		r.Report.Notes = append(r.Report.Notes, fmt.Sprintf("The capture also has calls of %s. Those may be a switch's shadow of the same calls, so each file "+
			"counts for a type only its busiest codec in the format of %s.", strings.Join(others, ", "), display.Excerpt(codec.name)))
	}
	return codec
}

// spoolCaptured writes a captured type's samples for the workers, and says how to read them.
func (r *Run) spoolCaptured(h *harness.Harness, t *Type) error {
	checked := thin(t.samples.all, r.SampleSize)
	t.All = worker.Job{Samples: h.Temp("all" + t.Target.ID()), Seed: r.Seed, AllowOffsets: r.AllowOffsets, Reader: t.reader}
	t.All.Binary = harness.Lookup(t.reader).Format == mediatype.Protobuf
	if t.reader == harness.Standard && !t.Target.IsMessage() {
		t.All.Reader = "" // The program needs no contender to read these.
	}
	t.Measured = t.All
	t.Measured.Samples = h.Temp("measured" + t.Target.ID())
	in := &t.run.Report.Input
	in.Messages, in.Bytes = len(checked), int64(totalSize(checked))
	return errors.Join(writeSpool(t.All.Samples, checked), writeSpool(t.Measured.Samples, t.samples.even))
}
