package lab

import (
	"testing"
	"time"
)

// A pricedSubject takes a fixed time for each task.
type pricedSubject struct {
	Subject
	encode, decode time.Duration
}

func (pricedSubject) Prepare() (Work, error) { return Work{Messages: 1}, nil }

func (s pricedSubject) Time(task string, runs int) (Cost, error) {
	cost := time.Duration(runs) * map[string]time.Duration{Encode: s.encode, Decode: s.decode}[task]
	return Cost{Wall: cost, CPU: cost}, nil
}

func (pricedSubject) Renew() error { return nil }

func (pricedSubject) Waits(string) (bool, error) { return false, nil }

func TestARatioOfCPUBecomesARatioOfMessages(t *testing.T) {
	slowToDecode := pricedSubject{encode: time.Microsecond, decode: 4 * time.Microsecond}
	slowToEncode := pricedSubject{encode: 7 * time.Microsecond, decode: 4 * time.Microsecond}
	for _, c := range []struct {
		cpu, want Mix
		subjects  []Subject
	}{
		{Mix{10, 10}, Mix{4, 1}, []Subject{slowToDecode}},
		{Mix{2, 20}, Mix{1, 2.5}, []Subject{slowToDecode}},
		{Mix{10, 30}, Mix{1, 3}, []Subject{slowToDecode, slowToEncode}},
		{Mix{0.3, 0}, Mix{1, 0}, nil},
	} {
		if got, err := MessageMix(t.Context(), c.cpu, c.subjects, time.Nanosecond); got != c.want || err != nil {
			t.Errorf("%v of CPU gave %v, %v; want %v", c.cpu, got, err, c.want)
		}
	}
}
