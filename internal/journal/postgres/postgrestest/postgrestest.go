// Package postgrestest gives tests a real PostgreSQL, or skips them where there is none.
package postgrestest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

// URL returns the URL of a fresh schema on the server in BATON_TEST_POSTGRES. It is dropped when
// the test ends.
func URL(tb testing.TB) string {
	tb.Helper()
	server := os.Getenv("BATON_TEST_POSTGRES")
	if server == "" {
		tb.Skip("BATON_TEST_POSTGRES does not name a PostgreSQL to test on")
	}
	schema, separator := "test_"+strings.ToLower(rand.Text()), "?"
	tb.Cleanup(func() { Exec(tb, server, "DROP SCHEMA IF EXISTS "+schema+" CASCADE") })
	if strings.Contains(server, "?") {
		separator = "&"
	}
	return server + separator + "search_path=" + schema
}

// Exec runs statements, and returns the last one's first value as text, if it gives any.
func Exec(tb testing.TB, url, statements string) string {
	tb.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		tb.Fatal(err)
	}
	defer conn.Close(ctx)
	results, err := conn.PgConn().Exec(ctx, statements).ReadAll()
	if err != nil {
		tb.Fatalf("%s: %v", statements, err)
	}
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0])
	}
	return ""
}

// Server is a PostgreSQL of one test's own, on loopback, which the test may stop and start.
type Server struct {
	// URL has the password Password.
	URL string

	tb               testing.TB
	binaries, folder string
	port             int
	as               *syscall.Credential
	up               bool
}

// Password is that of a Server's user.
const Password = "pw-of-the-test-server"

// Start starts a Server from the programs in the folder BATON_TEST_POSTGRES_BIN.
func Start(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{tb: tb, binaries: os.Getenv("BATON_TEST_POSTGRES_BIN")}
	if s.binaries == "" {
		tb.Skip("BATON_TEST_POSTGRES_BIN does not name the folder of initdb and pg_ctl")
	}
	var err error
	s.folder, err = os.MkdirTemp("", "baton-postgres-") //nolint:usetesting // another user must be able to enter it
	s.must(err)
	tb.Cleanup(func() {
		if s.up {
			s.Crash()
		}
		s.must(os.RemoveAll(s.folder))
	})
	if os.Geteuid() == 0 { // as whom PostgreSQL refuses to run
		nobody, err := user.Lookup("nobody")
		s.must(err)
		uid, _ := strconv.Atoi(nobody.Uid) // a number on every Unix
		gid, _ := strconv.Atoi(nobody.Gid)
		s.as = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		s.must(os.Chown(s.folder, uid, gid))
	}
	free, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	s.must(err)
	s.port = free.Addr().(*net.TCPAddr).Port
	s.must(free.Close())
	s.must(os.WriteFile(filepath.Join(s.folder, "password"), []byte(Password), 0o644))
	s.run("initdb", "-D", "data", "-U", "baton", "-A", "scram-sha-256", "--pwfile", "password", "-E", "UTF8", "--locale", "C", "--no-sync")
	s.Restart()
	s.URL = fmt.Sprintf("postgres://baton:%s@127.0.0.1:%d/postgres", Password, s.port)
	return s
}

// Crash stops the server without a checkpoint, so that it has to recover.
func (s *Server) Crash() {
	s.run("pg_ctl", "stop", "-D", "data", "-m", "immediate")
	s.up = false
}

// Restart starts a server that has crashed, and returns when it is ready.
func (s *Server) Restart() {
	s.up = true
	s.run("pg_ctl", "start", "-D", "data", "-w", "-l", "log", "-o", fmt.Sprintf("-p %d -h 127.0.0.1 -k ''", s.port))
}

func (s *Server) run(program string, args ...string) {
	s.tb.Helper()
	cmd := exec.CommandContext(context.Background(), filepath.Join(s.binaries, program), args...)
	cmd.Dir, cmd.SysProcAttr = s.folder, &syscall.SysProcAttr{Credential: s.as}
	if output, err := cmd.CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(s.folder, "log")) // if it got that far
		s.tb.Fatalf("%s: %v\n%s%s", program, err, output, log)
	}
}

func (s *Server) must(err error) {
	s.tb.Helper()
	if err != nil {
		s.tb.Fatal(err)
	}
}
