package staging

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/lab/workload"
	"github.com/marshalyard/yard/internal/schema"
	"github.com/marshalyard/yard/internal/worker"
)

// A Setup is a compiled program with its messages.
type Setup struct {
	Target  *harness.Target
	Program *harness.Program
	Races   []Race
	// All is a job with every message, and Measured is one with an even sample. Neither names a codec,
	// and both have the first race's baseline.
	All, Measured worker.Job
	// Documents is the document mode's sample. It is gathered here because the input can be read only once.
	Documents [][]byte

	// hasUnknownFields is whether any sample has a field that the type does not declare.
	hasUnknownFields bool
}

// Codecs names the contenders of all the races.
func (s Setup) Codecs() []string {
	var names []string
	for _, race := range s.Races {
		names = append(names, race.Codecs...)
	}
	return names
}

// The typed mode has four times the document mode's turns in a round, so it times a quarter of the bytes.
const typedSampleShare = 4

// longCheck is the size of input from which checking every message takes a minute or so.
const longCheck = 32 << 20

// SetUp reads the messages, settles their type and compiles the program. The result lives until h is closed.
func (r *Run) SetUp(ctx context.Context, h *harness.Harness) (s Setup, err error) {
	if r.Type != "" { // This comes before a long read, which a mistake here would waste.
		if s.Target, err = h.FindType(ctx, r.Type); err != nil {
			return s, err
		}
	}
	var shapes schema.Samples
	if err := r.spool(ctx, h, &s, &shapes); err != nil {
		return s, err
	}
	if w, ok := workload.Find(r.Workload); ok {
		s.Target = h.Workload(w)
	} else if r.Type == "" {
		inferred, notes := shapes.Infer(schema.NameAfter(r.Files))
		r.Report.Notes = append(r.Report.Notes, notes...)
		if s.Target, err = h.Inferred(inferred); err != nil {
			return s, err
		}
	}
	if s.Races, err = r.races(s.Target); err != nil {
		return s, err
	}
	s.All.Baseline, s.Measured.Baseline = s.Races[0].Baseline, s.Races[0].Baseline
	if s.Program, err = h.Build(ctx, s.Target, s.Codecs()); err != nil {
		return s, err
	}
	return s, r.inspect(ctx, &s)
}

// spool reads the input into files for the workers, and into shapes if there is no type yet.
func (r *Run) spool(ctx context.Context, h *harness.Harness, s *Setup, shapes *schema.Samples) (err error) {
	s.All = worker.Job{Workload: r.Workload, Seed: r.Seed, AllowOffsets: r.AllowOffsets}
	if s.All.Binary, err = r.isBinary(s.Target); err != nil {
		return err
	}
	s.Measured = s.All
	if len(r.Files) == 0 {
		s.Documents, err = r.Gather(ctx, nil)
		return err
	}
	id := ""
	if r.Type != "" {
		id, r.Input.ListDepth = s.Target.ID(), listDepth(s.Target.Schema)
	}
	s.All.Samples, s.Measured.Samples = h.Temp("all"+id), h.Temp("measured"+id)
	all, err := worker.NewSpool(s.All.Samples)
	if err != nil {
		return err
	}
	sample := newSample(r.SampleSize / typedSampleShare)
	add := func(message []byte) error {
		sample.Add(message)
		if r.Type == "" {
			return errors.Join(shapes.Add(message), all.Add(message))
		}
		return all.Add(message)
	}
	if s.All.Binary {
		err = r.gatherBinary(ctx, s.Target, add)
	} else {
		s.Documents, err = r.Gather(ctx, add)
	}
	if r.Type != "" && s.Target.IsMessage() && r.From == "" && !s.All.Binary {
		err = withBinaryHint(err)
	}
	if ctx.Err() != nil {
		return ctx.Err() // The reader may still be at work.
	}
	if err := errors.Join(err, all.Close()); err != nil {
		return err
	}
	if size := r.Report.Input.Bytes; size > longCheck {
		r.Warn(fmt.Sprintf("Every codec is checked on all %s of the input, which takes a while. A smaller file is quicker.", display.Size(size)))
	}
	return writeSpool(s.Measured.Samples, sample.Messages())
}

func writeSpool(name string, messages [][]byte) error {
	spool, err := worker.NewSpool(name)
	if err != nil {
		return err
	}
	for _, message := range messages {
		err = errors.Join(err, spool.Add(message))
	}
	return errors.Join(err, spool.Close())
}

// listDepth returns how many arrays a message of a type opens at its start. shape is nil if the type has no schema.
func listDepth(shape *schema.Schema) int {
	if shape == nil {
		return 0
	}
	depth := 0
	for t := shape.Root; t.Kind == schema.Slice || t.Kind == schema.Array || t.Kind == schema.Pointer; t = t.Elem {
		if t.Kind != schema.Pointer {
			depth++
		}
	}
	return depth
}

// inspect makes sure that the messages fit the type, and starts the typed part of the report.
func (r *Run) inspect(ctx context.Context, s *Setup) error {
	r.Progress("Decoding the messages", -1)
	reply, err := s.Program.Call(ctx, worker.Request{Op: worker.Inspect, Job: s.All})
	if err != nil {
		return fmt.Errorf("the measuring program could not make values of %s: %w", display.Printable(s.Target.Name), err)
	}
	found, out, t := reply.Inspection, r.Report, s.Target
	if found.Misfit > 0 && r.Capture != "" {
		return fmt.Errorf("a sample does not fit it (%s): if the type has changed, capture again", display.Excerpt(found.Why))
	}
	if found.Misfit > 0 && r.Seeded() && t.IsMessage() {
		return fmt.Errorf("cannot make up a valid %s: %s: name a file of samples", display.Printable(t.Name), display.Excerpt(found.Why))
	}
	if found.Misfit > 0 && r.Seeded() {
		return fmt.Errorf("cannot make up a value of %s that encoding/json carries: %s: name a file of samples", display.Printable(t.Name), display.Excerpt(found.Why))
	}
	if found.Misfit > 0 && s.All.Binary {
		return fmt.Errorf("%s does not fit %s: %s: give whole samples of that type, or say how they are stored with --framing",
			Locate(out.Input.Summary, found.Misfit), display.Printable(t.Name), display.Excerpt(found.Why))
	}
	if found.Misfit > 0 {
		return fmt.Errorf("%s does not fit %s: %s: give samples of that type, or leave out --type to infer one",
			Locate(out.Input.Summary, found.Misfit), display.Printable(t.Name), display.Excerpt(found.Why))
	}
	out.Baseline, out.Machine.Go = s.Races[0].Baseline.Codec, found.Go
	if r.Baseline.Codec != "" {
		out.Configuration = describeBaseline(r.Baseline, t)
	} else if r.Capture == "" { // A capture says which codec the service runs.
		out.Notes = append(out.Notes, tagNotes(t.Name, found.OtherTags)...)
	}
	out.Typed = &report.Typed{Type: t.Name, Inferred: t.Source != nil, Losses: found.Losses, GoSource: string(t.Source), Proto: t.Proto}
	if t.IsMessage() {
		out.Typed.Proto = "" // A generated message has its own .proto.
		for _, race := range s.Races {
			out.Typed.Races = append(out.Typed.Races, report.Race{Name: race.Name, Baseline: race.Baseline.Codec, Codecs: race.Codecs})
		}
	}
	if r.Seeded() {
		out.Input.Messages, out.Input.Bytes = found.Messages, found.Bytes
	}
	mirrored, hasProtobuf := false, false
	for _, name := range s.Codecs() {
		c := harness.Lookup(name)
		if version, ok := found.Modules[c.Module]; ok {
			out.Versions[c.Module] = version
		}
		mirrored = mirrored || c.NeedsMirror(t)
		hasProtobuf = hasProtobuf || c.Format == mediatype.Protobuf
	}
	if r.Type == "" {
		if t.Source != nil && onlyRaw(t.Schema.Root) {
			out.Warnings = append(out.Warnings, rawWarning)
		}
		return nil
	}
	dropsFields := slices.ContainsFunc(found.Losses, func(d lab.Difference) bool { return d.What == worker.DropsFields })
	s.hasUnknownFields = dropsFields || found.WithUnknown > 0
	mayBeOtherType := r.Capture == ""
	if dropsFields && mayBeOtherType {
		out.Warnings = append(out.Warnings, fmt.Sprintf("The samples have fields that %s lacks, and no codec saw those. Are they of that type?", display.Printable(t.Name)))
	}
	if found.WithUnknown > 0 && mayBeOtherType {
		out.Warnings = append(out.Warnings, fmt.Sprintf("Of the samples, %d of %d have fields that %s does not declare. Are they of that type? "+
			"JSON drops such fields.", found.WithUnknown, found.Messages, display.Printable(t.Name)))
	}
	if len(t.Copied) > 0 {
		out.Notes = append(out.Notes, fmt.Sprintf("vtprotobuf's methods were generated for this run, in a temporary copy of %s.", strings.Join(t.Copied, " and ")))
	}
	if hasProtobuf && t.Renumbered && !t.IsMessage() {
		out.Notes = append(out.Notes, renumberedNote)
	}
	if mirrored {
		out.Notes = append(out.Notes, mirrorNote)
	}
	out.Notes = append(out.Notes, workspaceNote)
	return nil
}

func onlyRaw(t *schema.Type) bool { return t.Kind == schema.Raw || t.Elem != nil && onlyRaw(t.Elem) }
