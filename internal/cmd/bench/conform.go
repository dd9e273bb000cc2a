package bench

import (
	"context"
	"fmt"
	"slices"

	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/staging"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/schema/jsonschema"
	"github.com/marshalyard/yard/internal/worker"
)

// validateOutputs holds what each JSON codec writes, and the samples, to the user's schema.
func (r *run) validateOutputs(ctx context.Context, s staging.Setup, file string) error {
	for i := range r.report.Results {
		result := &r.report.Results[i]
		if result.Status != lab.OK || mediatype.Syntax(result.ContentType) != mediatype.JSON {
			continue
		}
		r.Progress("Validating against the schema", float64(i)/float64(len(r.report.Results)))
		job := s.All
		job.Codec = result.Codec
		_, err := s.Program.Call(ctx, worker.Request{Op: worker.Write, Job: job, Output: file})
		if err != nil {
			result.Status, result.Error = lab.Failed, err.Error()
		} else if result.Schema, err = r.validateSpool(ctx, file); err != nil {
			return err
		}
	}
	if s.All.Samples == "" || s.All.Binary {
		return nil
	}
	samples, err := r.validateSpool(ctx, s.All.Samples)
	if err == nil && samples.Invalid > 0 {
		first := samples.Violations[0]
		r.report.Warnings = append(r.report.Warnings, fmt.Sprintf("The samples themselves break the schema, %d of %d, so the fault may be no codec's. %s, at %s: %s.",
			samples.Invalid, samples.Messages, staging.Locate(r.report.Input.Summary, first.Message), first.Place(), first.What))
	} else if baseline := r.report.Results[0].Schema; err == nil && baseline != nil && baseline.Invalid > 0 {
		r.report.Warnings = append(r.report.Warnings,
			"The samples satisfy the schema, and "+r.report.Baseline+"'s output does not. So the cause is in the Go type: see what the samples lose by becoming it.")
	}
	return err
}

func (r *run) validateSpool(ctx context.Context, file string) (*jsonschema.Validation, error) {
	tally := new(jsonschema.Validation)
	return tally, worker.ReadSpool(file, func(message []byte) error {
		r.schema.Validate(message, tally)
		return ctx.Err()
	})
}

// conforms reports whether the JSON codecs in --codecs wrote only what the schema allows.
// If it names none, all that ran must have.
func (r *run) conforms() bool {
	validated := slices.DeleteFunc(slices.Clone(r.report.Results), func(result report.Result) bool { return result.Schema == nil })
	named := slices.DeleteFunc(slices.Clone(validated), func(result report.Result) bool { return !r.contenders.Has(report.TypedMode, result.Codec) })
	if len(named) == 0 {
		named = validated
	}
	return len(named) > 0 && !slices.ContainsFunc(named, func(result report.Result) bool { return result.Schema.Invalid > 0 })
}
