package postgres_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/journal/postgres"
	"github.com/baton/baton/internal/journal/postgres/postgrestest"
)

// cutter stands between a store and its server, and breaks the connection at two commits in three:
// once before the server gets it, and once before its answer comes back.
type cutter struct {
	on      atomic.Bool
	commits atomic.Int64
}

func (c *cutter) listen(t *testing.T, address string) string {
	t.Helper()
	parsed, err := url.Parse(address)
	must(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	var relays sync.WaitGroup
	t.Cleanup(func() {
		listener.Close()
		relays.Wait()
	})
	server, query := parsed.Host, parsed.Query()
	relays.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			relays.Go(func() { c.relay(t, client, server) })
		}
	})
	query.Set("sslmode", "disable")
	parsed.Host, parsed.RawQuery = listener.Addr().String(), query.Encode()
	return parsed.String()
}

func (c *cutter) relay(t *testing.T, client net.Conn, address string) {
	t.Helper()
	defer client.Close()
	server, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(client, server)
		client.Close()
	}()
	for buffer := make([]byte, 1<<16); ; {
		n, err := client.Read(buffer)
		fate := int64(0)
		if c.on.Load() && bytes.HasSuffix(buffer[:n], []byte("commit\x00")) {
			fate = c.commits.Add(1) % 3
		}
		if fate == 2 {
			client.Close()
		}
		if err != nil || fate == 1 {
			return
		}
		if _, err := server.Write(buffer[:n]); err != nil {
			return
		}
	}
}

func turn(status, record string) journal.Commit {
	return journal.Commit{Records: [][]byte{[]byte(record)}, Summary: journal.Summary{Status: status}, Release: status != journal.Running}
}

func records(t *testing.T, store *journal.Store, id string) string {
	t.Helper()
	run, err := store.Run(t.Context(), id)
	must(t, err)
	var all string
	for record, err := range store.Records(t.Context(), run, 0) {
		must(t, err)
		all += string(record)
	}
	return all
}

func TestACommitThatIsCutOffIsNeitherLostNorDoubled(t *testing.T) {
	var cut cutter
	address := postgrestest.URL(t)
	store := open(t, cut.listen(t, address), postgres.Options{})
	cut.on.Store(true)

	create := turn("paused", "a")
	create.Also = func(tx *journal.Tx) error {
		postgres.Of(store).Enqueue(tx, postgres.Job{Run: "r"}, postgres.Single)
		return nil
	}
	_, err := store.Create(t.Context(), journal.Identity{ID: "r", Batch: "b", Row: "k"}, []byte("agent"), create)
	must(t, err)
	lease, err := store.Claim(t.Context(), "r")
	must(t, err)
	for _, c := range []journal.Commit{turn(journal.Running, "b"), turn(journal.Running, "c"), turn("done", "d")} {
		must(t, lease.Append(c))
	}
	_, err = store.Post("r", []byte("edit"))
	must(t, err)

	if got := records(t, store, "r"); got != "abcd" || cut.commits.Load() != 6*3 {
		t.Errorf("the records are %q after %d commits", got, cut.commits.Load())
	}
	const counts = "SELECT concat((SELECT count(*) FROM inbox), (SELECT count(*) FROM river_job), (SELECT sum(runs) FROM tallies))"
	if got := postgrestest.Exec(t, address, counts); got != "111" {
		t.Errorf("edits, jobs and tallied runs number %s, want one each", got)
	}
}

func TestADeadlockFailsNoWrite(t *testing.T) {
	address := postgrestest.URL(t)
	var writers, holding sync.WaitGroup
	holding.Add(2)
	for i := range 2 {
		store, held := open(t, address, postgres.Options{}), sync.OnceFunc(holding.Done)
		lease, err := store.Create(t.Context(), journal.Identity{ID: fmt.Sprint(i)}, []byte("agent"), turn(journal.Running, "a"))
		must(t, err)
		c := turn("done", "b")
		c.Also = func(tx *journal.Tx) error {
			held()
			holding.Wait()
			_, err := tx.ExecContext(t.Context(), "SELECT FROM runs FOR UPDATE")
			return err
		}
		writers.Go(func() {
			if err := lease.Append(c); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if store := open(t, address, postgres.Options{}); records(t, store, "0")+records(t, store, "1") != "abab" {
		t.Error("a record is missing or doubled")
	}
}

func TestAFrozenTransactionHoldsNobodyUpAndIsMadeAgain(t *testing.T) {
	address := postgrestest.URL(t)
	frozen, other := open(t, address, postgres.Options{}), open(t, address, postgres.Options{})
	holding, woken, ended := make(chan struct{}), make(chan struct{}), make(chan error)
	freeze, c := sync.OnceFunc(func() { close(holding); <-woken }), turn("done", "a")
	c.Also = func(*journal.Tx) error {
		freeze()
		return nil
	}
	go func() {
		_, err := frozen.Create(t.Context(), journal.Identity{ID: "1", Batch: "b", Row: "1"}, []byte("agent"), c)
		ended <- err
	}()
	<-holding
	_, err := other.Create(t.Context(), journal.Identity{ID: "2", Batch: "b", Row: "2"}, []byte("agent"), turn("done", "b"))
	close(woken)
	must(t, errors.Join(err, <-ended))
	if got := postgrestest.Exec(t, address, "SELECT runs FROM tallies"); got != "2" {
		t.Errorf("the tally is %s", got)
	}
}

func TestARestartLosesNoWriteAndNoLease(t *testing.T) {
	server, options := postgrestest.Start(t), postgres.Options{Lease: time.Second}
	refused(t, strings.Replace(server.URL, postgrestest.Password, "sesame", 1), "the password was refused")
	refused(t, server.URL+"_absent", "there is no such database")
	owner, other := open(t, server.URL, options), open(t, server.URL, options)
	lease, err := owner.Create(t.Context(), journal.Identity{ID: "r"}, []byte("agent"), turn(journal.Running, "a"))
	must(t, err)

	server.Crash()
	appended := make(chan error)
	go func() { appended <- lease.Append(turn(journal.Running, "b")) }()
	time.Sleep(2 * options.Lease) // the outage has to outlast the lease
	server.Restart()
	if _, err := other.Claim(t.Context(), "r"); !errors.Is(err, journal.ErrOwned) {
		t.Errorf("a claim after the restart gave %v", err)
	}
	must(t, <-appended)
	if got := records(t, other, "r"); got != "ab" {
		t.Errorf("the records are %q", got)
	}

	server.Crash()
	postgres.Of(owner).StopWaiting()
	if err := lease.Append(turn("done", "c")); err == nil || strings.Contains(err.Error(), postgrestest.Password) {
		t.Errorf("a write that no longer waits gave %v", err)
	}
}
