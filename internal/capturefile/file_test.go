package capturefile

import (
	"bytes"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
)

func example(t *testing.T) (File, []byte) {
	t.Helper()
	f := File{Program: "example.com/shop", Scrubbed: true, Traffic: []Traffic{{
		Type:    TypeOf(reflect.TypeFor[map[string][]*url.URL]()),
		Encodes: 7,
		Samples: []Sample{{Data: []byte("a\nb\xff")}, {Decoded: true, Data: []byte{}}},
	}}}
	data, err := Encode(f)
	if err != nil {
		t.Fatal(err)
	}
	return f, data
}

func TestAFolderReadsBackAsItWasWritten(t *testing.T) {
	want, data := example(t)
	folder := t.TempDir()
	if _, err := ReadFolder(folder); err == nil || !strings.Contains(err.Error(), "has no "+Extension) {
		t.Errorf("an empty folder gave %v", err)
	}
	for _, name := range []string{"a" + Extension, "b" + Extension, "c" + Extension + ".1.tmp"} {
		if err := Write(filepath.Join(folder, name), data); err != nil {
			t.Fatal(err)
		}
	}
	got, err := ReadFolder(folder)
	if err != nil || !reflect.DeepEqual(got, []File{want, want}) {
		t.Errorf("got %+v, %v", got, err)
	}
	bad := filepath.Join(folder, "d"+Extension)
	if err := os.WriteFile(bad, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFolder(folder); !errors.Is(err, ErrForeign) || !strings.Contains(err.Error(), bad) {
		t.Errorf("a foreign file gave %v", err)
	}
}

func TestEveryCutIsTruncatedAndEveryChangeIsRefused(t *testing.T) {
	_, data := example(t)
	for i := range data {
		if _, err := Decode(data[:i]); !errors.Is(err, ErrTruncated) {
			t.Errorf("%d bytes gave %v", i, err)
		}
		changed := bytes.Clone(data)
		changed[i] ^= 1
		if _, err := Decode(changed); err == nil {
			t.Errorf("a change to byte %d passed", i)
		}
	}
}

func TestAnErrorNamesItsCause(t *testing.T) {
	_, data := example(t)
	for input, want := range map[string]error{
		"\x1f\x8b\x08":        ErrForeign,
		"yardcapture notes\n": ErrForeign,
		"yardcapture 1\r\n":   ErrDamaged,
		"yardcapture 2\n":     ErrVersion,
		string(data) + "x":    ErrDamaged,
		strings.Replace(string(data), `"size":4`, `"size":-4`, 1): ErrDamaged,
		strings.Replace(string(data), `"elem"`, `"mele"`, 1):      ErrDamaged,
	} {
		if _, err := Decode([]byte(input)); !errors.Is(err, want) {
			t.Errorf("%q gave %v, not %v", input, err, want)
		}
	}
}

func TestATypeIsNamedWithItsImportPaths(t *testing.T) {
	for want, goType := range map[string]reflect.Type{
		"map[string][]*net/url.URL":        reflect.TypeFor[map[string][]*url.URL](),
		"[2]any":                           reflect.TypeFor[[2]any](),
		"sync/atomic.Pointer[net/url.URL]": reflect.TypeFor[atomic.Pointer[url.URL]](),
		"struct { A int }":                 reflect.TypeFor[struct{ A int }](),
	} {
		if got := TypeOf(goType).String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
