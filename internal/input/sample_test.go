package input

import (
	"fmt"
	"strconv"
	"testing"
)

func TestASampleIsEvenBoundedAndBlindToAlternation(t *testing.T) {
	const total, size, budget = 100_000, 10, 10_000
	s := NewSample(budget, total)
	for i := range total {
		if s.Add(fmt.Appendf(nil, "%0*d", size, i)); s.Bytes() > budget {
			t.Fatalf("it holds %d bytes", s.Bytes())
		}
	}
	kept := s.Messages()
	stretch, odd := total/len(kept)+1, 0
	for place, m := range kept {
		i, _ := strconv.Atoi(string(m))
		if odd += i % 2; i/stretch != place {
			t.Fatalf("message %d of the sample is number %d, with one kept in %d", place, i, stretch)
		}
	}
	if len(kept) < budget/size/2 || s.Bytes() != size*len(kept) || odd < len(kept)*4/10 || odd > len(kept)*6/10 {
		t.Errorf("%d kept, %d bytes, %d odd", len(kept), s.Bytes(), odd)
	}
}

func TestASampleKeepsAllThatFitsAndNeverNothing(t *testing.T) {
	for _, c := range []struct{ bytes, messages, want int }{{30, 10, 10}, {1, 10, 1}, {30, 5, 5}} {
		s := NewSample(c.bytes, c.messages)
		for range 10 {
			s.Add([]byte("abc"))
		}
		if len(s.Messages()) != c.want {
			t.Errorf("%+v: kept %d", c, len(s.Messages()))
		}
	}
}
