package compat

import (
	"encoding/hex"
	"encoding/json"
	"math/big"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/msgpack"
)

type (
	record struct {
		When, Day time.Time
		Price     decimal.Decimal
		Whole     int
		ID        uuid.UUID
		Set       []int
		Large     int64
		Huge      *big.Int
		Missing   *string
		Millis    int64
		Bytes     []byte
		ByNumber  map[int]string
	}
	hookedRecord record
)

func (r *hookedRecord) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, (*record)(r)) }

func commonRecord() record {
	return record{
		When:  time.Date(2024, 2, 29, 12, 30, 15, 123e6, time.UTC),
		Day:   time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC),
		Price: decimal.RequireFromString("19.90"),
		Whole: 250,
		ID:    uuid.MustParse("f81d4fae-7dec-11d0-a765-00a0c91e6bf6"),
		Set:   []int{7},
		Large: 1<<53 + 1,
		Huge:  new(big.Int).Lsh(big.NewInt(1), 70),
	}
}

// linesOf runs a script with the program that an environment variable names.
func linesOf(t *testing.T, variable, script string) []string {
	t.Helper()
	program := os.Getenv(variable)
	if program == "" {
		t.Skipf("%s is not set; `make test` installs the libraries and sets it", variable)
	}
	command := exec.Command(program, script)
	command.Stderr = t.Output()
	out, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(out))
}

func readsRecord(t *testing.T, c codec.Codec, line string, want record) {
	t.Helper()
	data, err := hex.DecodeString(line)
	if err != nil {
		t.Fatal(err)
	}
	var plain, hooked record
	for name, got := range map[string]*record{"plain": &plain, "hooked": &hooked} {
		var target any = got
		if got == &hooked {
			target = (*hookedRecord)(got)
		}
		err := c.Unmarshal(data, target)
		if got.Price.Equal(want.Price) {
			got.Price = want.Price // JavaScript has no trailing zeros.
		}
		if err != nil || !reflect.DeepEqual(*got, want) {
			t.Errorf("%s, %s: got %+v, %v", c.Name(), name, *got, err)
		}
	}
}

func TestPythonsDefaultsAreRead(t *testing.T) {
	lines := linesOf(t, "YARD_PYTHON", "../python/defaults.py")
	readsRecord(t, cbor.Default(), lines[0], commonRecord())
	readsRecord(t, msgpack.Default(), lines[1], commonRecord())
}

func TestNodesDefaultsAreRead(t *testing.T) {
	want := commonRecord()
	want.Millis, want.Bytes, want.ByNumber = 1709209815123, []byte{1, 2}, map[int]string{1: "a"}
	readsRecord(t, cbor.Default(), linesOf(t, "YARD_NODE", "../node/defaults.mjs")[0], want)
}
