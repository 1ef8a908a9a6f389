package batch_test

import (
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/journal/sqlite"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/orchestrator"
)

// smallDisk stands in for a disk with SQLite's own limit on pages, which gives the same error.
type smallDisk struct {
	journal.Backend
	store *journal.Store
	spent atomic.Bool
}

func (d *smallDisk) holds(pages int) bool {
	_, writer := d.Connections()
	_, err := writer.Exec(fmt.Sprint("PRAGMA max_page_count = ", pages))
	return err == nil
}

func (d *smallDisk) Committed()         {}
func (d *smallDisk) SpendReserve() bool { return !d.spent.Swap(true) && d.holds(1<<20) }
func (d *smallDisk) HasRoom() bool      { return !d.spent.Load() }
func (d *smallDisk) Close() error       { return d.store.Close() }

func TestAFullDiskPausesTheBatchAndLosesNoReply(t *testing.T) {
	var topics []string
	for i := range 100 {
		topics = append(topics, strconv.Itoa(i)+strings.Repeat("x", 2000))
	}
	f := newFixture(t, topics...)
	f.edit("max_attempts: 1", "validator: critic")
	f.must(f.engine.Close())
	store, err := sqlite.Open(t.Context(), f.path(orchestrator.DefaultDB), false)
	f.must(err)
	disk := &smallDisk{Backend: store.Backend(), store: store}
	disk.holds(80)
	f.engine, err = engineapi.Open(journal.New(disk), orchestrator.Options{NewModel: f.model})
	f.must(err)

	if report := f.run(batch.Options{}); !strings.Contains(fmt.Sprint(report.Pause), "the disk is full") || report.Done == len(topics) {
		t.Fatalf("%+v", report)
	}
	for _, line := range f.lines {
		if line.Status != orchestrator.Done && !line.Stop.Is(runtype.StopStore) {
			t.Errorf("row %d: %+v", line.Row, line.Stop)
		}
	}
	disk.spent.Store(false)
	if report := f.run(batch.Options{}); report.Done != len(topics) || len(f.asked()) != 2*len(topics) {
		t.Errorf("%+v", report)
	}
}

func TestKeysStayAsTheyAreIfTheBatchCannotNoteTheirChange(t *testing.T) {
	f := newFixture(t, "a")
	f.write("rows.csv", "topic,tone\na,dry")
	f.run(batch.Options{})
	store := engineapi.Of(f.engine).Store()
	keyOfRow := func() string {
		runs, err := store.Runs(t.Context(), journal.Filter{}, 1)
		f.must(err)
		return runs[0].Row
	}
	before := keyOfRow()
	_, writer := store.Backend().Connections()
	_, err := writer.ExecContext(t.Context(), `CREATE TRIGGER refuse BEFORE UPDATE OF notes ON batches
		WHEN length(CAST(new.notes AS TEXT) ->> 'view') = 1 BEGIN SELECT RAISE(ABORT, 'refused'); END`)
	f.must(err)
	f.edit("[[input.topic]]", "[[input.topic]] [[input.tone]]")
	if _, err := f.try(t.Context(), batch.Options{Policy: batch.Keep}); !strings.Contains(fmt.Sprint(err), "refused") || keyOfRow() != before {
		t.Errorf("%v; the key was %q, and is %q", err, before, keyOfRow())
	}
}
