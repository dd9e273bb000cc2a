package jsonstream

import "testing"

func TestDigitsThatWereSearchedAreNotScannedAgain(t *testing.T) {
	// The space would end the number for a scan that started again.
	const searched = "1234 678"
	if end := scalarEnd([]byte(searched+"90"), len(searched)); end != -1 {
		t.Errorf("got %d, want -1", end)
	}
	if end := scalarEnd([]byte("1234567890 "), len(searched)); end != 10 {
		t.Errorf("got %d, want 10", end)
	}
}
