package testkit

import (
	"slices"
	"testing"
	"time"
)

// A Tick is a small message.
type Tick struct {
	Symbol string  `json:"symbol"`
	Venue  string  `json:"venue"`
	Price  float64 `json:"price"`
	Size   int     `json:"size"`
	At     int64   `json:"at"`
	Side   string  `json:"side"`
}

// SampleTick is 100 bytes as JSON.
var SampleTick = Tick{"ACME.PR", "XNAS-2", 1234.56, 1500, 1_700_000_000_123_456, "buy"}

// A Link is the two ends of a transport. Either Receive or Wait is set.
type Link struct {
	Send    func(*Tick) error
	Receive func() error
	// Wait returns when n more messages have been handled.
	Wait func(n int)
}

// RaceLinks sends n messages over each link in turn, and reports the median ratio of their throughputs.
func RaceLinks(b *testing.B, n int, ours, bare Link) {
	rate := func(l Link) float64 {
		start := time.Now()
		go func() {
			for range n {
				if err := l.Send(&SampleTick); err != nil {
					b.Error(err)
				}
			}
		}()
		if l.Wait != nil {
			l.Wait(n)
		}
		for i := 0; i < n && l.Receive != nil; i++ {
			if err := l.Receive(); err != nil {
				b.Fatal(err)
			}
		}
		return float64(n) / time.Since(start).Seconds()
	}
	rate(ours) // The first run makes the connection.
	rate(bare)
	figures := map[string][]float64{}
	for round := 0; b.Loop(); round++ {
		var rates [2]float64
		for i := range rates {
			side := (i + round) % 2
			rates[side] = rate([]Link{ours, bare}[side])
		}
		for unit, figure := range map[string]float64{"ours-msgs/s": rates[0], "bare-msgs/s": rates[1], "ours/bare": rates[0] / rates[1]} {
			figures[unit] = append(figures[unit], figure)
		}
	}
	ReportMedians(b, figures)
	b.ReportMetric(0, "ns/op")
}

// ReportMedians reports the median of each unit's rounds.
func ReportMedians(b *testing.B, figures map[string][]float64) {
	for unit, all := range figures {
		b.ReportMetric(slices.Sorted(slices.Values(all))[len(all)/2], unit)
	}
}
