package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// wholeSchema is what the migrations add up to. A new store gets it in one commit, which is quicker than running them.
//
//go:embed schema.sql
var wholeSchema string

const (
	// applicationID marks a SQLite file as baton's. It spells "batn".
	applicationID = 0x6261746E
	// currentSchema is the number of the last migration. PRAGMA user_version repeats it, so that
	// opening a current store takes one read.
	currentSchema = 8
)

// isCurrent reports false for an empty file or an older store, and refuses anything else.
func isCurrent(ctx context.Context, db *sql.DB) (bool, error) {
	var application, version, tables int
	err := db.QueryRowContext(ctx, `SELECT application_id, user_version, (SELECT COUNT(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &tables)
	switch {
	case err != nil:
		return false, err
	case application != applicationID && (tables > 0 || application != 0):
		return false, errors.New("it is a database of another program, and was left as it is; choose another file")
	case version > currentSchema:
		return false, fmt.Errorf("a newer baton wrote it (format %d; this one reads up to %d), and it was left as it is; upgrade baton", version, currentSchema)
	}
	return version == currentSchema, nil
}

// migrate brings the schema up to date, one process at a time.
func (b *backend) migrate(ctx context.Context) error {
	if err := os.MkdirAll(b.folder, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(b.folder, "schema"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if current, err := isCurrent(ctx, b.writer); err != nil || current {
		return err
	}
	var tables int
	if err := b.writer.QueryRowContext(ctx, "SELECT COUNT(*) FROM sqlite_schema").Scan(&tables); err != nil {
		return err
	} else if tables == 0 {
		return b.createSchema(ctx)
	}
	return upgrade(ctx, b.writer)
}

func (b *backend) createSchema(ctx context.Context) error {
	// An empty file has nothing to roll back to, so its first two settings can do without a journal and its syncs.
	if sizeOf(b.path) == 0 {
		if _, err := b.writer.ExecContext(ctx, "PRAGMA journal_mode = MEMORY"); err != nil {
			return err
		}
	}
	// Incremental vacuum lets pruning shrink the file on a disk that has no room for a copy.
	_, err := b.writer.ExecContext(ctx, fmt.Sprintf(`PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;
		BEGIN IMMEDIATE; %s PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT`, wholeSchema, applicationID, currentSchema))
	return err // closing the connection rolls back
}

func upgrade(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, fmt.Sprintf("PRAGMA user_version = %d", currentSchema))
	return err
}
