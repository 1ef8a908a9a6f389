package batch

import (
	"cmp"
	"context"
	"slices"

	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/orchestrator"
)

// Overview sums up a stored batch's current file, as its Report would. Its cost does not grow with the rows.
type Overview struct {
	Source string `json:"source"`
	Total  int    `json:"rows"`
	// Statuses counts the rows that have been started.
	Statuses map[orchestrator.Status]int `json:"statuses"`
	Groups   []Group                     `json:"causes"` // the largest first
	// Usage is that of all its runs, replaced ones and those of earlier files too.
	Usage   orchestrator.Usage `json:"usage"`
	MaxCost float64            `json:"max_cost,omitempty"`

	// Listed is false if the store lacks the file, which an earlier version did not keep. Every row that the
	// batch has ever run then counts.
	Listed bool `json:"listed"`
	// FileNotes say how the file was read. RowNotes and Pause are those of the last Report on it.
	FileNotes []string                 `json:"file_notes,omitempty"`
	RowNotes  map[runtype.NoteKind]int `json:"row_notes,omitempty"`
	Pause     string                   `json:"pause,omitempty"`
}

// Group counts the rows whose stops are of one group.
type Group struct {
	Status orchestrator.Status `json:"status"`
	Cause  string              `json:"cause"`
	Rows   int                 `json:"runs"`
}

// CompareGroups puts the largest first.
func CompareGroups(a, b Group) int {
	return cmp.Or(b.Rows-a.Rows, cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Status, b.Status))
}

// Survey returns the Overview of a batch.
func Survey(ctx context.Context, store *journal.Store, stored journal.Batch) (Overview, error) {
	o := Overview{Source: stored.Source, Statuses: map[orchestrator.Status]int{}, Groups: []Group{}}
	tallies, err := store.Tallies(ctx, stored.ID)
	if err != nil {
		return o, err
	}
	counts := map[Group]int{}
	for _, t := range tallies {
		o.Usage = o.Usage.Plus(t.Usage, 1)
		if !t.Replaced {
			counts[Group{Status: orchestrator.Status(t.Status), Cause: t.Group}] += t.Listed
		}
	}
	abandoned, err := store.Abandoned(ctx, stored.ID)
	for _, run := range abandoned {
		status, stop := run.EffectiveStatus()
		counts[Group{Status: orchestrator.Running, Cause: run.Stop.Group}] -= run.Copies
		counts[Group{Status: status, Cause: stop.Group}] += run.Copies
	}
	for group, rows := range counts {
		if rows <= 0 {
			continue
		}
		o.Statuses[group.Status] += rows
		if group.Cause != "" {
			o.Groups = append(o.Groups, Group{group.Status, group.Cause, rows})
		}
	}
	slices.SortFunc(o.Groups, CompareGroups)
	notes := notesOf(stored)
	o.MaxCost = notes.MaxCost
	if l := notes.Listing; l != nil {
		o.Listed, o.Source, o.Total, o.FileNotes, o.RowNotes, o.Pause = true, l.Source, l.Rows, l.Notes, l.Noted, l.Pause
	} else {
		o.Total = max(stored.Total, o.Begun())
	}
	return o, err
}

// Begun counts the rows that have a run.
func (o Overview) Begun() (rows int) {
	for _, n := range o.Statuses {
		rows += n
	}
	return rows
}

func notesOf(stored journal.Batch) notes {
	l := storedBatch{stored: stored}
	_ = l.readNotes() // whoever claims a damaged batch is told
	return l.notes
}
