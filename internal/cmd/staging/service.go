package staging

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/worker"
)

// A Service is the types of a capture, or of several --type flags, in one compiled program.
type Service struct {
	// Types has the most calls first.
	Types []*Type
	Race  Race
	// unnamed has the traffic that --type leaves out, and that of types past the recorder's limit.
	unnamed []weight
}

// A Type is one type of a service. It has a Setup and Checks unless it is Unmeasured.
type Type struct {
	report.ServiceType
	Setup
	// Checks has a result for each codec of the service's race.
	Checks []lab.Result

	spec *harness.Spec
	// run is as if the type were the only one.
	run *Run
	// samples are those of a capture, and reader is the contender that reads them.
	samples merged
	reader  string
}

// fail leaves the type unmeasured, if there is an error.
func (t *Type) fail(err error) {
	if err != nil {
		t.Unmeasured = display.Quotation(strings.Join(strings.Fields(err.Error()), " "))
	}
}

// Measurable returns the types that are not Unmeasured.
func (s *Service) Measurable() []*Type {
	return slices.DeleteFunc(slices.Clone(s.Types), func(t *Type) bool { return t.Unmeasured != "" })
}

// SetUpService finds the types and their messages, compiles one program for them all, and checks each codec
// on each type. It may set r.Baseline to the codec that was captured. The result lives until h is closed.
func (r *Run) SetUpService(ctx context.Context, h *harness.Harness) (*Service, error) {
	r.Report.Service = new(report.Service)
	s := new(Service)
	gather := r.namedTypes
	if r.Capture != "" {
		gather = r.capturedTypes
	}
	for _, step := range []func(context.Context, *harness.Harness, *Service) error{gather, r.findTypes, r.buildTypes, r.checkTypes} {
		if err := step(ctx, h, s); err != nil {
			return nil, err
		}
		if len(s.Measurable()) == 0 {
			return nil, s.nothingToMeasure()
		}
		slices.SortStableFunc(s.Types, func(x, y *Type) int { return cmp.Compare(y.Calls(), x.Calls()) })
	}
	r.describeService(s)
	return s, r.shareSample(s.Measurable())
}

func (s *Service) nothingToMeasure() error {
	const mostLines = 10
	lines := []string{"none of the capture's types can be measured:"}
	for _, t := range s.Types[:min(len(s.Types), mostLines)] {
		lines = append(lines, "  "+display.Printable(t.Name)+": "+t.Unmeasured)
	}
	if more := len(s.Types) - mostLines; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return errors.New(strings.Join(lines, "\n"))
}

// excuse deals with an error about one type. A captured type is left unmeasured, and the run goes
// on. A type that the user named with its own samples is theirs to mend, so the error is returned.
func (r *Run) excuse(ctx context.Context, t *Type, err error) error {
	if r.Capture == "" {
		return err
	}
	t.fail(err)
	return ctx.Err()
}

// resolveTypes returns the types of --type.
func (r *Run) resolveTypes(ctx context.Context, h *harness.Harness) ([]*harness.Spec, error) {
	var specs []*harness.Spec
	for _, text := range r.Types {
		spec, err := harness.ParseSpec(text)
		if err != nil {
			return nil, err
		}
		if err := h.Resolve(ctx, spec); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(specs, func(other *harness.Spec) bool { return other.String() == spec.String() }) {
			return nil, fmt.Errorf("--type names %s twice: name it once, and put all its samples in one folder", spec.Short())
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

// namedTypes takes the types from --type.
func (r *Run) namedTypes(ctx context.Context, h *harness.Harness, s *Service) error {
	specs, err := r.resolveTypes(ctx, h)
	for _, spec := range specs {
		s.Types = append(s.Types, &Type{ServiceType: report.ServiceType{Type: spec.String(), Name: spec.Short()}, spec: spec})
	}
	return err
}

// findTypes surveys the types, and spools their messages.
func (r *Run) findTypes(ctx context.Context, h *harness.Harness, s *Service) error {
	s.tellNamesApart()
	types := s.Measurable()
	specs := make([]*harness.Spec, len(types))
	for i, t := range types {
		specs[i] = t.spec
	}
	found, err := h.FindTypes(ctx, specs)
	if err != nil {
		return err
	}
	for i, t := range types {
		options := r.Options
		options.Type, options.Types = t.Type, nil
		t.run, t.Target = NewRun(options, r.Contenders), found[i].Target
		switch {
		case found[i].Err != nil:
			err = r.excuse(ctx, t, found[i].Err)
		case r.Capture != "":
			err = r.spoolCaptured(h, t)
		default:
			err = t.spoolNamed(ctx, h, i)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// tellNamesApart gives their whole import paths to types that would have the same short name.
func (s *Service) tellNamesApart() {
	holders := map[string]int{}
	for _, t := range s.Types {
		holders[t.Name]++
	}
	for _, t := range s.Types {
		if holders[t.Name] > 1 {
			t.Name = t.Type
		}
	}
}

// spoolNamed reads the samples of the type that --type names in the given place, and weighs it by their number.
func (t *Type) spoolNamed(ctx context.Context, h *harness.Harness, place int) error {
	if len(t.run.Files) > 0 {
		t.run.Files = t.run.Files[place : place+1]
	}
	if err := t.run.spool(ctx, h, &t.Setup, nil); err != nil {
		return err
	}
	t.Documents = nil
	calls := float64(max(t.run.Report.Input.Messages, 1))
	t.Encodes, t.Decodes = calls/2, calls/2
	return nil
}

// buildTypes settles the contenders, compiles the program, and makes sure that the messages fit their types.
func (r *Run) buildTypes(ctx context.Context, h *harness.Harness, s *Service) error {
	types := s.Measurable()
	if err := r.settleRace(s); err != nil {
		return err
	}
	r.limitGenerators(s)
	names, targets := slices.Clone(s.Race.Codecs), make([]*harness.Target, len(types))
	for i, t := range types {
		names, targets[i] = append(names, t.All.Reader), t.Target
	}
	programs, err := h.BuildAll(ctx, targets, names)
	if err != nil {
		return err
	}
	for i, t := range types {
		t.Program, t.Races = programs[i], []Race{s.Race}
		t.All.Baseline, t.Measured.Baseline = s.Race.Baseline, s.Race.Baseline
		if err := r.excuse(ctx, t, t.run.inspect(ctx, &t.Setup)); err != nil {
			return err
		}
	}
	return nil
}

// settleRace chooses the service's one race. That is one for generated messages only if every type is such a message.
func (r *Run) settleRace(s *Service) error {
	types := s.Measurable()
	onlyMessages := !slices.ContainsFunc(types, func(t *Type) bool { return !t.Target.IsMessage() })
	suitsMessages := r.Capture == "" && r.Baseline.Codec == "" ||
		r.Baseline.Codec != "" && mediatype.IsForMessages(harness.Lookup(r.Baseline.Codec).Format)
	if !onlyMessages || !suitsMessages {
		plain := types[max(slices.IndexFunc(types, func(t *Type) bool { return !t.Target.IsMessage() }), 0)]
		races, err := r.races(&harness.Target{Name: plain.Name})
		if err == nil {
			s.Race = races[0]
		}
		return err
	}
	races := r.messageRaces()
	s.Race = races[0]
	s.Race.Codecs = slices.DeleteFunc(s.Race.Codecs, func(name string) bool { return harness.Lookup(name).IsReadOnly() })
	if len(races) > 1 {
		r.Report.Notes = append(r.Report.Notes, fmt.Sprintf("A service has one race. For that of %[1]s, run again with --baseline %[1]s.", races[1].Baseline.Codec))
	}
	return nil
}

// checkTypes checks each codec on each type. Nothing can be said of a type that the baseline cannot carry.
func (r *Run) checkTypes(ctx context.Context, _ *harness.Harness, s *Service) error {
	types := s.Measurable()
	var size int64
	for _, t := range types {
		size += t.run.Report.Input.Bytes
	}
	if r.Capture != "" && size > longCheck {
		r.Warn(fmt.Sprintf("Every codec is checked on %s of samples, which takes a while. A lower --sample-size is quicker.", display.Size(size)))
	}
	r.checkEach(ctx, types, s.Race)
	for _, t := range types {
		if baseline := t.Checks[0]; baseline.Status != lab.OK {
			err := fmt.Errorf("the baseline, %s, cannot carry %s: %s", baseline.Codec, t.Name, display.Printable(baseline.Error))
			if err := r.excuse(ctx, t, err); err != nil {
				return cmp.Or(ctx.Err(), err)
			}
		}
	}
	return ctx.Err()
}

// describeService adds to the report what the types' own runs have found.
func (r *Run) describeService(s *Service) {
	out, types := r.Report, s.Measurable()
	out.Input.Files = []input.File{}
	for _, t := range types {
		own := t.run.Report
		t.Messages, t.Bytes, t.Losses = own.Input.Messages, own.Input.Bytes, own.Typed.Losses
		t.File = strings.Join(t.run.Files, "")
		out.Input.Messages += t.Messages
		out.Input.Bytes += t.Bytes
		out.Input.Files = append(out.Input.Files, own.Input.Files...)
		out.Input.Ignored = append(out.Input.Ignored, own.Input.Ignored...)
		out.Input.Seeded = own.Input.Seeded
		out.Baseline, out.Machine.Go = own.Baseline, own.Machine.Go
		out.Configuration = cmp.Or(out.Configuration, own.Configuration)
		out.Warnings, out.Notes = appendNew(out.Warnings, own.Warnings), appendNew(out.Notes, own.Notes)
		maps.Copy(out.Versions, own.Versions)
	}
	if r.Capture != "" {
		out.Warnings = append(out.Warnings, unknownFieldWarnings(types)...)
		out.Notes = append(out.Notes, interfaceNotes(types)...)
	}
	out.Typed = &report.Typed{Type: types[0].Name}
	if len(types) > 1 {
		out.Typed.Type = fmt.Sprintf("%d types", len(types))
	}
	if s.Race.Name != "" {
		out.Typed.Races = []report.Race{{Name: s.Race.Name, Baseline: s.Race.Baseline.Codec, Codecs: s.Race.Codecs}}
	}
}

// appendNew appends the lines that list does not have yet.
func appendNew(list, lines []string) []string {
	for _, line := range lines {
		if !slices.Contains(list, line) {
			list = append(list, line)
		}
	}
	return list
}

// shareSample cuts the timed samples down, so that together they are about as large as one type's would be.
// A type's part of that is its part of the bytes that the service moves.
func (r *Run) shareSample(types []*Type) error {
	const leastShare = 1.0 / 64
	total := 0.0
	for _, t := range types {
		total += t.weight().bytes()
	}
	for _, t := range types {
		if t.Measured.Samples == "" {
			continue
		}
		var messages [][]byte
		err := worker.ReadSpool(t.Measured.Samples, func(message []byte) error {
			messages = append(messages, message)
			return nil
		})
		if err != nil {
			return err
		}
		share := max(t.weight().bytes()/total, leastShare)
		if err := writeSpool(t.Measured.Samples, thin(messages, int(share*float64(r.SampleSize/typedSampleShare)))); err != nil {
			return err
		}
	}
	return nil
}

// List puts the types into a report, those that were measured first.
func (s *Service) List(out *report.Service) {
	var unmeasured []report.ServiceType
	for _, t := range s.Types {
		out.Calls += t.Calls()
		if t.Unmeasured == "" {
			out.Types = append(out.Types, t.ServiceType)
		} else {
			unmeasured = append(unmeasured, t.ServiceType)
		}
	}
	out.Types = append(out.Types, unmeasured...)
	for _, w := range s.unnamed {
		out.Calls += w.calls
	}
}

// A weight is some of a service's traffic.
type weight struct {
	calls float64
	// size is the mean size of a message, or 0 if that is unknown.
	size        float64
	isBaselines bool // isBaselines is whether the traffic is in the format that is measured.
}

func (w weight) bytes() float64 { return w.calls * w.size }

func (t *Type) weight() weight {
	w := weight{calls: t.Calls(), isBaselines: !t.OtherFormat}
	if n := len(t.samples.even); n > 0 {
		w.size = max(float64(totalSize(t.samples.even))/float64(n), 1)
	} else if t.Messages > 0 {
		w.size = max(float64(t.Bytes)/float64(t.Messages), 1)
	}
	return w
}

// Coverage returns the measured types' share of all calls, and their share of the bytes in the baseline's format.
// A message of unknown size counts as much as an average one that was measured.
func (s *Service) Coverage() (ofCalls, ofBytes float64) {
	var calls, bytes float64
	rest := slices.Clone(s.unnamed)
	for _, t := range s.Types {
		if w := t.weight(); t.Unmeasured == "" {
			calls += w.calls
			bytes += w.bytes()
		} else {
			rest = append(rest, w)
		}
	}
	allCalls, allBytes := calls, bytes
	for _, w := range rest {
		allCalls += w.calls
		if w.isBaselines {
			allBytes += w.calls * cmp.Or(w.size, bytes/calls)
		}
	}
	return calls / allCalls, bytes / allBytes
}
