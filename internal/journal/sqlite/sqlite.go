// Package sqlite keeps the journal in one file, which the processes of one machine can share.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/mattn/go-sqlite3"

	"github.com/baton/baton/internal/journal"
)

const driver = "baton-sqlite3"

func init() {
	// On macOS a plain sync leaves data in the drive's cache. Other systems ignore this.
	sql.Register(driver, &sqlite3.SQLiteDriver{ConnectHook: func(conn *sqlite3.SQLiteConn) error {
		_, err := conn.Exec("PRAGMA fullfsync = ON", nil)
		return err
	}})
}

// backend is a store in one file. Beside it stands a folder of lock files.
type backend struct {
	*owners
	name           string // as the user gave it
	path           string
	reader, writer *sql.DB
	reserve        reserve
}

// Open opens the store in a file. If there is none it creates one, private to the user, or
// returns journal.ErrNoStore. A file that is not a store of a known version is left untouched.
func Open(ctx context.Context, name string, create bool) (*journal.Store, error) {
	b := &backend{name: name}
	if err := b.open(ctx, create); err != nil {
		return nil, b.Explain(err)
	}
	return journal.New(b), nil
}

func (b *backend) open(ctx context.Context, create bool) (err error) {
	if b.path, err = filepath.Abs(b.name); err != nil {
		return err
	}
	if info, err := os.Stat(b.path); errors.Is(err, fs.ErrNotExist) && !create {
		return journal.ErrNoStore
	} else if err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a file; name one, such as runs.db")
	} else if err != nil {
		if err := createPrivately(b.path); err != nil {
			return err
		}
	}
	// Every path to the file must lead to the same locks.
	if b.path, err = filepath.EvalSymlinks(b.path); err != nil {
		return err
	}
	b.owners = &owners{folder: b.path + "-locks"}
	b.reader, b.writer = b.connect("_query_only=on"), b.connect("_synchronous=FULL&_secure_delete=on&_cache_size=-8192&_txlock=immediate")
	b.reader.SetMaxIdleConns(8)
	b.writer.SetMaxOpenConns(1)
	current, err := isCurrent(ctx, b.writer)
	if isFull(err) && b.SpendReserve() { // even reading makes a file
		current, err = isCurrent(ctx, b.writer)
	}
	if err == nil && !current {
		err = b.migrate(ctx)
	}
	if err != nil {
		_ = b.Close() // the first error says more
	}
	return err
}

func createPrivately(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func (b *backend) connect(options string) *sql.DB {
	// A URI, because the driver cuts a plain path at the first "?". database/sql lends a connection to
	// one goroutine at a time, so SQLite needs no mutex round it.
	uri := url.URL{Scheme: "file", Path: filepath.ToSlash(b.path), RawQuery: "_busy_timeout=60000&_mutex=no&_stmt_cache_size=48&" + options}
	db, _ := sql.Open(driver, uri.String()) // it fails only for an unknown driver
	return db
}

func (b *backend) Connections() (reader, writer *sql.DB) { return b.reader, b.writer }

func (b *backend) Rebind(statement string) string {
	return strings.ReplaceAll(statement, "$", "?")
}

func (b *backend) Matching(parameter, comparison string) string {
	return "SELECT docid AS doc FROM word_index WHERE word_index MATCH " + parameter + " AND docid " + comparison
}

func (b *backend) checkpoint(ctx context.Context) error {
	_, err := b.writer.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
	return err
}

func (b *backend) Shrink(ctx context.Context) error {
	if err := b.vacuum(ctx); err != nil {
		return err
	}
	// The index holds deleted words until it is written anew. If there is no room for that, a later pruning does it.
	if _, err := b.writer.ExecContext(ctx, "INSERT INTO word_index (word_index) VALUES ('optimize')"); err != nil && !isFull(err) {
		return err
	}
	return b.vacuum(ctx)
}

func (b *backend) vacuum(ctx context.Context) error {
	if err := b.checkpoint(ctx); err != nil { // so that the log never holds both the deletions and the moves
		return err
	}
	rows, err := b.writer.QueryContext(ctx, "PRAGMA incremental_vacuum")
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() { // each step frees a page
	}
	if err = rows.Err(); err == nil {
		err = b.checkpoint(ctx)
	}
	return err
}

func isFull(err error) bool {
	if cause, ok := errors.AsType[sqlite3.Error](err); ok && cause.Code == sqlite3.ErrFull {
		return true
	} else if ok {
		err = cause.SystemErrno
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

var hints = map[sqlite3.ErrNo]string{
	sqlite3.ErrNotADB:   "it is not a baton store, and was left as it is; choose another file",
	sqlite3.ErrCorrupt:  "it is damaged, and was left as it is; restore it from a copy, or try sqlite3's .recover",
	sqlite3.ErrIoErr:    "it could not be read or written; see whether the disk is full",
	sqlite3.ErrReadonly: "it is read-only; make it, its folder, and its -wal and -shm files writable",
	sqlite3.ErrCantOpen: "it could not be opened; see that it and its folder are writable",
	sqlite3.ErrBusy:     "another process has kept it locked for a minute",
}

func (b *backend) Explain(err error) error {
	if err == nil {
		return nil
	} else if isFull(err) || errors.Is(err, journal.ErrFull) {
		return fmt.Errorf("store %s: %w; free some space, or prune old runs", b.name, journal.ErrFull)
	}
	if cause, ok := errors.AsType[sqlite3.Error](err); ok && hints[cause.Code] != "" {
		return fmt.Errorf("store %s: %s (%w)", b.name, hints[cause.Code], err)
	}
	return fmt.Errorf("store %s: %w", b.name, err)
}

func (b *backend) Close() error {
	err := errors.Join(b.reader.Close(), b.writer.Close(), b.leave())
	b.reserve.mutex.Lock()
	defer b.reserve.mutex.Unlock()
	_ = b.fillReserve(b.reserveSize()) // a store that is read-only, or not baton's, needs none
	return err
}
