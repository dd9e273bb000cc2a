package scrub

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

// madeUpWord returns letters that the test's executable does not have.
func madeUpWord(length int) string {
	word := make([]byte, length)
	_, _ = rand.Read(word)
	for i := range word {
		word[i] = 'a' + word[i]%26
	}
	return string(word)
}

// insistingOn returns a Scrubber whose decoder needs a word, and the count of the decoder's calls.
func insistingOn(word string) (*Scrubber, *int) {
	calls := new(int)
	return New(mediatype.JSON, reflect.TypeFor[account](), func(data []byte) error {
		*calls++
		if !strings.Contains(string(data), word) {
			return errors.New("invalid")
		}
		return nil
	}), calls
}

func heldBy(holder string) []byte { return fmt.Appendf(nil, `{"holder":%q,"note":"private"}`, holder) }

func TestATokenWithAChecksumIsNeverAConstant(t *testing.T) {
	token := "ghp_" + madeUpWord(36)
	s, _ := insistingOn(token)
	for range 2 * minSightings {
		if out, err := s.Message(heldBy(token)); !errors.Is(err, errRefused) {
			t.Fatalf("got %s, %v", out, err)
		}
	}
}

func TestAShortWordFromOutsideTheProgramMustRecur(t *testing.T) {
	word := madeUpWord(maxInlinedLength)
	s, _ := insistingOn(word)
	for sighting := 1; sighting <= minSightings+1; sighting++ {
		out, err := s.Message(heldBy(word))
		if isKept := strings.Contains(string(out), word); isKept != (sighting >= minSightings) {
			t.Errorf("message %d gave %s, %v", sighting, out, err)
		}
	}
}

func TestAConstantOfTheProgramIsSearchedForOnce(t *testing.T) {
	const scope = "urn:example:scope:orders+invoices"
	s, calls := insistingOn(scope)
	for range 2 {
		*calls = 0
		out, err := s.Message(heldBy(scope))
		if err != nil || strings.Contains(string(out), "private") {
			t.Fatalf("got %s, %v", out, err)
		}
	}
	if *calls != 1 {
		t.Errorf("the second message took %d trials", *calls)
	}
}

func TestADecoderThatStopsWorkingMakesNoConstants(t *testing.T) {
	calls := 0
	s := New(mediatype.JSON, reflect.TypeFor[string](), func([]byte) error {
		calls++
		if calls == 2 { // The second trial is of the original.
			return nil
		}
		return errors.New("the database is closed")
	})
	if out, err := s.Message([]byte(`"margaret"`)); !errors.Is(err, errFickle) {
		t.Errorf("got %s, %v", out, err)
	}
}

func TestAValueThatNamesAKeyIsReplacedWithIt(t *testing.T) {
	type team struct {
		Leader  string
		Members map[string]int
		State   validated
	}
	c, err := json.New(codec.Options{Validate: func(v any) error {
		if team := v.(*team); team.Members[team.Leader] == 0 {
			return errors.New("the leader is no member")
		}
		return nil
	}})
	check(t, err)
	scrubbed[team](t, c, []byte(`{"Leader":"margaret","State":"active","Members":{"margaret":1}}`), "margaret")
}

func TestATextIsFoundAcrossTwoChunksOfAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "program")
	check(t, os.WriteFile(path, append(make([]byte, chunkSize-3), "active"...), 0o600))
	if !fileContains(path, "active") || fileContains(path, "actives") {
		t.Error("the search is wrong")
	}
}
