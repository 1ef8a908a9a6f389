package journal_test

import (
	"path/filepath"
	"testing"

	"github.com/baton/baton/orchestrator/journal"
	"github.com/baton/baton/orchestrator/journal/journaltest"
)

func TestConformance(t *testing.T) {
	journaltest.Run(t, func(t *testing.T) journaltest.Opener {
		t.Helper()
		path := filepath.Join(t.TempDir(), "baton.db")
		return func() (*journal.Store, error) { return journal.OpenSQLite(t.Context(), path, true) }
	})
}
