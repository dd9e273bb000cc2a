//go:build unix

package frameworks

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/marshalyard/yard/internal/testkit/webcases"
)

// startPostgres starts a server on loopback, from the programs in the folder that YARD_POSTGRES names, and returns its URL.
func startPostgres(t *testing.T) string {
	programs := os.Getenv("YARD_POSTGRES")
	if programs == "" {
		t.Skip("YARD_POSTGRES does not name the folder of PostgreSQL's programs")
	}
	// Another user could not enter the parent of t.TempDir.
	folder, err := os.MkdirTemp("", "yard-postgres") //nolint:usetesting // See above.
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(folder)) })
	user := new(syscall.SysProcAttr)
	if os.Geteuid() == 0 { // PostgreSQL does not run as root.
		const nobody = 65534
		user.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		check(t, os.Chown(folder, nobody, nobody))
	}
	command := func(name string, arguments ...string) *exec.Cmd {
		c := exec.Command(filepath.Join(programs, name), append([]string{"-D", folder}, arguments...)...)
		c.Dir, c.SysProcAttr = folder, user
		return c
	}
	if said, err := command("initdb", "--username=yard", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, said)
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	port := listener.Addr().(*net.TCPAddr).Port
	check(t, listener.Close())
	var log bytes.Buffer
	server := command("postgres", "-h", "127.0.0.1", "-p", strconv.Itoa(port), "-k", "", "-F")
	server.Stderr = &log
	check(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt) // If it has ended already, Wait says why.
		if err := server.Wait(); err != nil || t.Failed() {
			t.Errorf("postgres: %v\n%s", err, &log)
		}
	})

	url := fmt.Sprintf("postgres://yard@127.0.0.1:%d/postgres?sslmode=disable", port)
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		conn, err := pgx.Connect(t.Context(), url)
		if err == nil {
			check(t, conn.Close(t.Context()))
			return url
		}
		if time.Since(start) > 2*time.Minute {
			t.Fatal(err)
		}
	}
}

func TestARealPostgreSQLStoresTheSameValues(t *testing.T) {
	url := startPostgres(t)
	connect := func(afterConnect func(pgxConn) error) *pgxpool.Pool {
		config, err := pgxpool.ParseConfig(url)
		check(t, err)
		config.AfterConnect = func(_ context.Context, conn *pgx.Conn) error { return afterConnect(conn) }
		pool, err := pgxpool.NewWithConfig(t.Context(), config)
		check(t, err)
		t.Cleanup(pool.Close)
		return pool
	}
	type row struct {
		Text        string
		JSON, JSONB *webcases.Order
		List        []webcases.Order
	}
	order := webcases.Values()["order"].(*webcases.Order)
	roundTrip := func(pool *pgxpool.Pool) (r row) {
		const query = "select $1::json::text, $1::json, $2::jsonb, $3::jsonb[]"
		check(t, pool.QueryRow(t.Context(), query, order, order, []webcases.Order{*order}).Scan(&r.Text, &r.JSON, &r.JSONB, &r.List))
		return r
	}
	want := roundTrip(connect(func(pgxConn) error { return nil }))

	for name, p := range printed {
		pool := connect(p.Pgx)
		if got := roundTrip(pool); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
		for _, column := range []string{"json[]", "jsonb[]"} {
			var written string
			var read []witness
			query := fmt.Sprintf("select ($1::%s)[1]::text, $1::%[1]s", column)
			check(t, pool.QueryRow(t.Context(), query, []witness{{}}).Scan(&written, &read))
			if written != `"`+p.library+`"` || read[0].decoder != p.library {
				t.Errorf("%s: %s was written by %s and read by %s", name, column, written, read[0].decoder)
			}
		}
	}
}
