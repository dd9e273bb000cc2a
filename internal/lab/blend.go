package lab

import (
	"errors"
	"math"
	"time"
)

// A blend is a Subject that is made of one codec's subjects for the parts of a service. An operation is an average
// call. Each part is timed for about its share of a turn, but never so briefly that its own figures say nothing.
type blend struct {
	parts    []Part
	subjects []Subject
	works    []Work
	calls    int // calls is the number of average calls in one run.
	// turns has, for each task, what each part did in each turn, those of the calibration included.
	turns map[string][][]partTurn
}

// A partTurn is what one part did in a turn.
type partTurn struct {
	Cost
	passes int // passes is how often it went through its messages.
}

func newBlend(parts []Part, subjects []Subject) *blend {
	return &blend{parts: parts, subjects: subjects, works: make([]Work, len(parts)), turns: map[string][][]partTurn{}}
}

// blendTasks are those that a service is timed at.
var blendTasks = []string{Encode, EncodeReuse, Decode, EncodeStream, DecodeStream}

// shares returns each part's share of the calls that a task stands for. If the service never makes such
// a call, or if task is "", they are the shares of all its calls.
func (b *blend) shares(task string) []float64 {
	shares, total := make([]float64, len(b.parts)), 0.0
	for i, part := range b.parts {
		switch task {
		case "":
			shares[i] = part.Calls.Encode + part.Calls.Decode
		case Decode, DecodeStream:
			shares[i] = part.Calls.Decode
		default:
			shares[i] = part.Calls.Encode
		}
		total += shares[i]
	}
	if total == 0 && task != "" {
		return b.shares("")
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares
}

// mean weighs a figure of each part by its share of a task's calls.
func (b *blend) mean(task string, figure func(Work) float64) (sum float64) {
	for i, share := range b.shares(task) {
		sum += share * figure(b.works[i])
	}
	return sum
}

func (b *blend) meanSize(task string) float64 {
	return b.mean(task, func(w Work) float64 { return float64(w.Bytes) / float64(w.Messages) })
}

// Prepare prepares each part. One run has about as many bytes as all the parts' messages have.
func (b *blend) Prepare() (Work, error) {
	bytes := 0
	for i, s := range b.subjects {
		work, err := s.Prepare()
		if err != nil {
			return Work{}, errors.New(about(b.parts[i].Name, err.Error()))
		}
		b.works[i] = work
		bytes += work.Bytes
	}
	b.calls = max(int(float64(bytes)/max(b.meanSize(Encode), b.meanSize(Decode), 1)), 1)
	size := func(of func(Size) int) int {
		return int(math.Round(b.mean("", func(w Work) float64 { return float64(of(w.Size)) })))
	}
	return Work{
		Tasks:    blendTasks,
		Messages: b.calls,
		Bytes:    int(float64(b.calls) * b.meanSize("")),
		Size: Size{
			Wire: size(func(s Size) int { return s.Wire }),
			Gzip: size(func(s Size) int { return s.Gzip }),
			Zstd: size(func(s Size) int { return s.Zstd }),
		},
	}, nil
}

// passes returns how often to go through a part's messages, to make about the given number of calls.
func (w Work) passes(calls float64) int {
	// So many bytes take long enough to read the clock well. A call on an empty message still takes time.
	const fewestBytes, bytesForACall = 32 << 10, 32
	fewest := math.Ceil(fewestBytes / float64(w.Bytes+bytesForACall*w.Messages))
	return int(max(math.Round(calls/float64(w.Messages)), fewest))
}

// Time times each part, and returns what the runs would cost if each had exactly its share of the calls.
func (b *blend) Time(task string, runs int) (Cost, error) {
	calls, shares := float64(runs)*float64(b.calls), b.shares(task)
	turn := make([]partTurn, len(b.parts))
	for i, s := range b.subjects {
		passes := b.works[i].passes(calls * shares[i])
		cost, err := s.Time(task, passes)
		if err != nil {
			return Cost{}, errors.New(about(b.parts[i].Name, err.Error()))
		}
		turn[i] = partTurn{Cost: cost, passes: passes}
	}
	shareCollections(turn)
	b.turns[task] = append(b.turns[task], turn)

	var wall, cpu, gc, allocs, bytes, yardsticks float64
	for i, t := range turn {
		scale := calls * shares[i] / float64(t.passes*b.works[i].Messages)
		wall += scale * float64(t.Wall)
		cpu += scale * float64(t.CPU)
		gc += scale * float64(t.GC)
		allocs += scale * float64(t.Allocs)
		bytes += scale * float64(t.Bytes)
		yardsticks += scale * float64(t.CPU) / float64(max(t.Yardstick, 1))
	}
	return Cost{
		Wall: max(time.Duration(wall), 1), CPU: time.Duration(cpu) + 1, GC: time.Duration(gc),
		Allocs: uint64(math.Round(allocs)), Bytes: uint64(math.Round(bytes)),
		Yardstick: time.Duration(cpu / yardsticks),
	}, nil
}

// shareCollections charges the collector's time in a turn to the parts by what they allocated. They
// share a heap, so a collection falls on whichever part happens to fill it.
func shareCollections(turn []partTurn) {
	var (
		collecting time.Duration
		allocated  uint64
	)
	for _, t := range turn {
		collecting += t.GC
		allocated += t.Bytes
	}
	if allocated == 0 {
		return
	}
	for i := range turn {
		t := &turn[i]
		own := time.Duration(float64(collecting) * float64(t.Bytes) / float64(allocated))
		t.CPU, t.GC = t.CPU-t.GC+own, own
	}
}

// Renew renews each part.
func (b *blend) Renew() error {
	for i, s := range b.subjects {
		if err := s.Renew(); err != nil {
			return errors.New(about(b.parts[i].Name, err.Error()))
		}
	}
	return nil
}

// Waits reports whether any part with calls of the task's kind waits.
func (b *blend) Waits(task string) (bool, error) {
	for i, share := range b.shares(task) {
		if share == 0 {
			continue
		}
		waits, err := b.subjects[i].Waits(task)
		if err != nil {
			return false, errors.New(about(b.parts[i].Name, err.Error()))
		}
		if waits {
			return true, nil
		}
	}
	return false, nil
}

// Stress fails, since the parts cannot run at once.
func (*blend) Stress(int, time.Duration) (Burst, error) {
	return Burst{}, errors.New("a load is measured for one type")
}

// partResults returns the results of part n, from its check and from the results of the race that the blend ran in.
func (b *blend) partResults(n int, check Result, raced []Result) []Result {
	if b.calls == 0 {
		return []Result{check}
	}
	var own []Result
	for _, whole := range raced {
		if whole.Codec != check.Codec {
			continue
		}
		r := check
		r.Task, r.Status, r.Error = whole.Task, whole.Status, whole.Error
		if whole.Timing != nil {
			work, turns := b.works[n], b.turns[whole.Task]
			part := runner{Contender: Contender{Ops: work.Messages, Bytes: work.Bytes}, byWall: whole.Waits}
			for _, turn := range turns[len(turns)-len(whole.Rounds):] {
				part.runs = turn[n].passes
				part.turns = append(part.turns, turn[n].Cost)
			}
			r.Timing, r.Size = part.result(whole.Yardsticks).Timing, &work.Size
			// The race has corrected the whole for any drift after its last turn, and that holds for its parts.
			drift := whole.NsPerOp / median(whole.Rounds)
			r.NsPerOp *= drift
			r.MBPerSecond /= drift
			// A report has these for every type, and no clock is good for more digits.
			for i, ns := range r.Rounds {
				r.Rounds[i] = max(math.Round(100*ns), 1) / 100
			}
		}
		own = append(own, r)
	}
	return own
}
