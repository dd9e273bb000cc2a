package lab

import "time"

// A renewer moves the subjects of a race to new processes from time to time. Where its memory happens to lie can
// make one process of a codec a tenth faster than the next, and no number of rounds in that process shows it.
type renewer struct {
	round int           // round is that of the last renewal.
	last  time.Time     // last is when that ended.
	each  time.Duration // each is how long it took for one subject.
}

// A process serves for so many rounds at least, and the renewals take at most a quarter of the race.
const (
	roundsInAProcess  = 12
	racingPerRenewing = 3
)

// renewIfDue renews the subjects of the runners that still take turns, if it is time to. An error fails a subject's runners.
func (r *renewer) renewIfDue(runners []*runner, round int) {
	if round-r.round < roundsInAProcess {
		return
	}
	bySubject := map[timer][]*runner{}
	for _, each := range runners {
		if each.running() {
			bySubject[each.subject] = append(bySubject[each.subject], each)
		}
	}
	count := time.Duration(len(bySubject))
	if time.Since(r.last) < racingPerRenewing*r.each*count {
		return
	}
	start := time.Now()
	for subject, own := range bySubject {
		err := subject.Renew()
		for _, each := range own {
			each.err = err
		}
	}
	*r = renewer{round: round, last: time.Now(), each: time.Since(start) / max(count, 1)}
}
