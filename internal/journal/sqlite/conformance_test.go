package sqlite_test

import (
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/journal/journaltest"
	"github.com/baton/baton/internal/journal/sqlite"
)

func TestConformance(t *testing.T) {
	journaltest.Run(t, func(t *testing.T) journaltest.Opener {
		t.Helper()
		path := filepath.Join(t.TempDir(), "baton.db")
		return func() (*journal.Store, error) { return sqlite.Open(t.Context(), path, true) }
	})
}
