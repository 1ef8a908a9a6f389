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

func TestEveryCommitIsSyncedThroughTheDrivesCache(t *testing.T) {
	store, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "baton.db"), true)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	_, writer := store.Backend().Connections()
	for pragma, want := range map[string]int{"synchronous": 2, "fullfsync": 1} {
		var got int
		if err := writer.QueryRowContext(t.Context(), "PRAGMA "+pragma).Scan(&got); err != nil || got != want {
			t.Errorf("%s is %d, %v", pragma, got, err)
		}
	}
}

func TestTheReserveIsSpentOnceAndMadeAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "baton.db")
	store, err := sqlite.Open(t.Context(), path, true)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	reserver := store.Backend().(journal.Reserver)
	reserver.Committed()
	if !reserver.SpendReserve() || reserver.SpendReserve() {
		t.Error("there should have been one reserve to spend")
	}
	if err := store.CheckRoom(); err != nil || !reserver.SpendReserve() {
		t.Errorf("a disk with room should have got its reserve back: %v", err)
	}
}
