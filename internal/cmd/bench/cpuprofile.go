package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/cmd/cpuprofile"
	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/staging"
	"github.com/marshalyard/yard/internal/lab"
)

// A CPUProfile is a profile of the user's service, which fills in the options that the user left out.
type CPUProfile struct {
	*cpuprofile.Summary
	// KeepShare and KeepMix report whether Options.CPUShare and Options.Mix were given, and so stand.
	KeepShare, KeepMix bool
}

// fillBaseline makes the profile's heaviest contender the baseline, unless the user or a capture names one.
func (r *run) fillBaseline() {
	if r.CPUProfile == nil || r.migrates() || r.Capture != "" {
		return
	}
	if chosen, err := r.choose(); err == nil && chosen[report.TypedMode] == nil {
		return
	}
	for _, library := range r.CPUProfile.Libraries {
		baseline, err := staging.ParseBaseline(library.Baseline)
		switch {
		case err != nil || library.Samples < cpuprofile.FewestLibrarySamples:
		case takesOnlyMessages(baseline.Codec) && r.Type == "":
			// An inferred or built-in type is not what that library was working on.
		case slices.Contains([]string{harness.Standard, harness.ProtobufGo, harness.ProtoJSON}, baseline.Codec):
			return // It is the baseline already, of any type that it suits.
		default:
			r.Baseline, r.filledBaseline = baseline, library.Baseline
			return
		}
	}
}

// withProfileHint explains an error about a baseline that the user did not name.
func (r *run) withProfileHint(err error) error {
	if r.filledBaseline == "" || !errors.Is(err, staging.ErrBaseline) {
		return err
	}
	return fmt.Errorf("%w\nThe profile chose that baseline, as its heaviest library. To choose another, add --baseline", err)
}

// takesOnlyMessages reports whether a service can run a contender only on generated Protobuf messages.
func takesOnlyMessages(name string) bool {
	format := harness.Lookup(name).Format
	return format == mediatype.ProtoJSON || format == mediatype.Protobuf && name != "yard/protobuf"
}

// profiled returns what the profile says about the library of a baseline, if it has enough samples to say anything.
func (r *run) profiled(baseline string) (_ cpuprofile.Library, found bool) {
	if r.CPUProfile != nil {
		for _, library := range r.CPUProfile.Libraries {
			if library.Runs(baseline) && library.Samples >= cpuprofile.FewestLibrarySamples {
				return library, true
			}
		}
	}
	return cpuprofile.Library{}, false
}

// shareOf returns the percentage of the service's CPU that a baseline takes, or 0 if that is unknown.
// The time in any other library is no part of it, since a gain over the baseline says nothing about that.
func (r *run) shareOf(baseline string) float64 {
	if r.CPUProfile == nil || r.CPUProfile.KeepShare {
		return r.CPUShare
	}
	library, _ := r.profiled(baseline)
	return math.Round(10*library.Share) / 10
}

// mixFor returns the mix for a race. If the profile is to fill that in, it times the subjects that open returns,
// which are the baseline on each type.
func (r *run) mixFor(ctx context.Context, baseline string, open func() []lab.Subject) (lab.Mix, error) {
	library, found := r.profiled(baseline)
	if !found || r.CPUProfile.KeepMix {
		return r.Mix, nil
	}
	r.Progress("Weighing the profile", -1)
	length := min(r.timeFor(report.TypedMode)/8, 2*time.Second)
	mix, err := lab.MessageMix(ctx, lab.Mix{Encode: library.Encode, Decode: library.Decode}, open(), max(length, 1))
	if err != nil {
		// The race meets the same failure, and reports it in its place.
		return r.Mix, ctx.Err()
	}
	r.report.CPUProfile.Mixes = append(r.report.CPUProfile.Mixes, report.ProfileMix{Baseline: baseline, Mix: mix})
	if baseline == r.report.Baseline {
		r.report.Options.Mix = mix
	}
	return mix, nil
}

// explainProfile records what the profile filled in, and warns of what it could not.
func (r *run) explainProfile() {
	if r.CPUProfile == nil {
		return
	}
	out, used := r.report, r.report.CPUProfile
	if out.Typed == nil {
		out.Notes = append(out.Notes, "The profile filled in nothing, since the saving is projected only for the typed mode.")
		return
	}
	if r.filledBaseline != "" {
		used.Filled = append(used.Filled, "--baseline "+r.filledBaseline)
	}
	baselines := []string{out.Baseline}
	for _, race := range out.Typed.Races {
		baselines = append(baselines, race.Baseline)
	}
	baselines = slices.Compact(baselines)
	for _, baseline := range baselines {
		suffix := ""
		if len(baselines) > 1 {
			suffix = " for " + baseline
		}
		if share := r.shareOf(baseline); share > 0 && !r.CPUProfile.KeepShare {
			used.Filled = append(used.Filled, fmt.Sprintf("--cpu-share %v%s", share, suffix))
		}
		for _, m := range used.Mixes {
			if m.Baseline == baseline {
				used.Filled = append(used.Filled, fmt.Sprintf("--mix %v:%v%s", m.Mix.Encode, m.Mix.Decode, suffix))
			}
		}
		if library, found := r.profiled(baseline); found && len(library.Alternatives()) > 0 && r.filledBaseline != "" {
			out.Notes = append(out.Notes, fmt.Sprintf("A profile does not show how %s is configured. If you run %[2]s, add --baseline %[2]s.",
				library.Name, library.Alternatives()[0]))
		}
	}
	out.Options.CPUShare = r.shareOf(out.Baseline)
	if !r.CPUProfile.KeepShare {
		out.Warnings = append(out.Warnings, r.profileWarnings(baselines)...)
	}
}

// profileWarnings says if the saving leaves out the library that takes the most time, or if there is none to project.
func (r *run) profileWarnings(baselines []string) []string {
	projects := slices.ContainsFunc(baselines, func(baseline string) bool { return r.shareOf(baseline) > 0 })
	if len(r.CPUProfile.Libraries) == 0 {
		return []string{"No saving is projected, since the profile has no library that yard knows."}
	}
	heaviest := r.CPUProfile.Libraries[0]
	isBaseline := slices.ContainsFunc(baselines, heaviest.Runs)
	if projects && isBaseline {
		return nil
	}
	opening := "The saving is only for the baseline's share."
	if !projects {
		opening = fmt.Sprintf("No saving is projected, since the profile has too few samples of the baseline, %s, or none.", baselines[0])
	}
	var remedy string
	switch {
	case isBaseline || heaviest.Samples < cpuprofile.FewestLibrarySamples:
		return []string{opening + " Record for longer, or under more load."}
	case heaviest.Logging:
		remedy = "No change of your codec reaches that."
	case heaviest.Baseline == "":
		remedy = "yard does not measure that library."
	case takesOnlyMessages(heaviest.Baseline):
		remedy = "To measure that, name a generated message with --type, and add --baseline " + heaviest.Baseline + "."
	default:
		remedy = "If these messages go through that, write --baseline " + heaviest.Baseline + "."
	}
	return []string{fmt.Sprintf("%s The most time, %.1f%% of the CPU, is in %s. %s", opening, heaviest.Share, heaviest.Title(), remedy)}
}
