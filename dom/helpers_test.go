package dom_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
)

func parse(t testing.TB, text string) dom.Value {
	t.Helper()
	v, err := dom.ParseJSON(arena.New(), []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantJSON(t testing.TB, v dom.Value, want string) {
	t.Helper()
	if got, err := v.AppendJSON(nil); err != nil || string(got) != want {
		t.Errorf("got  %s (%v)\nwant %s", got, err, want)
	}
}

func wantError(t testing.TB, err, class error, text string) {
	t.Helper()
	if !errors.Is(err, class) || !strings.Contains(err.Error(), text) {
		t.Errorf("got  %v\nwant %s (%v)", err, text, class)
	}
}

func errorOf[T any](_ T, err error) error { return err }
