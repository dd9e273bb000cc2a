package frameworks

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/marshalyard/yard/internal/testkit/webcases"
)

// offline has a connection's types, and no server.
type offline struct{ types *pgtype.Map }

func newOffline() offline              { return offline{pgtype.NewMap()} }
func (o offline) TypeMap() *pgtype.Map { return o.types }

// throughPgx has pgx scan a witness and encode it.
func throughPgx(t *testing.T, conn pgxConn, oid uint32) string {
	t.Helper()
	var w witness
	check(t, conn.TypeMap().Scan(oid, pgtype.TextFormatCode, []byte("{}"), &w))
	data, err := conn.TypeMap().Encode(oid, pgtype.TextFormatCode, w, nil)
	check(t, err)
	return string(data)
}

func pgxOutcomes(conn pgxConn, values map[string]any) map[string]webcases.Outcome {
	all := map[string]webcases.Outcome{}
	for _, column := range []struct {
		oid    uint32
		format int16
		prefix string
	}{
		{pgtype.JSONOID, pgtype.TextFormatCode, ""},
		{pgtype.JSONBOID, pgtype.TextFormatCode, ""},
		{pgtype.JSONBOID, pgtype.BinaryFormatCode, "\x01"}, // It is the version of jsonb's format.
	} {
		for name, v := range values {
			data, err := conn.TypeMap().Encode(column.oid, column.format, v, nil)
			all[fmt.Sprint(column, name)] = webcases.Outcome{Body: string(data), Error: webcases.Describe(err)}
		}
		for name, body := range webcases.Bodies() {
			for kind, newTarget := range webcases.Targets() {
				target := newTarget()
				err := conn.TypeMap().Scan(column.oid, column.format, []byte(column.prefix+body), target)
				all[fmt.Sprint(column, name, " into ", kind)] = webcases.Outcome{Error: webcases.Describe(err), Target: target}
			}
		}
	}
	return all
}

func TestPgxEncodesAndScansAsBefore(t *testing.T) {
	// pgx's errors print the value, with its addresses, so each side must get the very same ones.
	values := webcases.Values()
	want := pgxOutcomes(newOffline(), values)
	for name, p := range map[string]recipes{"the recipe": dropIn{}, "the recipe for yard tags": tagged{}} {
		conn := newOffline()
		check(t, p.Pgx(conn))
		t.Run(name, func(t *testing.T) { webcases.Compare(t, pgxOutcomes(conn, values), want) })
	}
}
