package lab

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"
)

// MessageMix turns a ratio of CPU, which is what a profile gives, into the ratio of messages that would take that CPU in
// the baseline. It races the baseline's encoding and decoding for the given time. There is a subject for each type, and
// the types count equally.
//
// The smaller weight is 1 unless it is 0, and the other has one decimal.
func MessageMix(ctx context.Context, cpu Mix, baselines []Subject, length time.Duration) (Mix, error) {
	if cpu.Encode == 0 || cpu.Decode == 0 {
		return Mix{math.Ceil(min(cpu.Encode, 1)), math.Ceil(min(cpu.Decode, 1))}, nil
	}
	var racers []Contender
	for i, subject := range baselines {
		work, err := subject.Prepare()
		if err != nil {
			return Mix{}, err
		}
		for _, task := range []string{Encode, Decode} {
			racers = append(racers, contenderFor(subject, fmt.Sprint(i), task, work))
		}
	}
	timed, err := Race(ctx, racers, RaceOptions{Time: cmp.Or(length, defaultLength)})
	if err != nil {
		return Mix{}, err
	}
	nanoseconds := map[string]float64{}
	for _, r := range timed {
		if r.Status != OK {
			return Mix{}, fmt.Errorf("%s: %s", r.Task, r.Error)
		}
		nanoseconds[r.Task] += r.NsPerOp
	}
	encoded, decoded := cpu.Encode/nanoseconds[Encode], cpu.Decode/nanoseconds[Decode]
	least := min(encoded, decoded)
	return Mix{math.Round(10*encoded/least) / 10, math.Round(10*decoded/least) / 10}, nil
}
