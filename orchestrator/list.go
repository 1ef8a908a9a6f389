package orchestrator

import (
	"context"
	"iter"
	"time"

	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/runtype"
)

// Summary is what a list says of a run. Reading it costs the same however long the run is.
type Summary struct {
	Run     string    `json:"run"`
	Agent   string    `json:"agent"`
	Status  Status    `json:"status"`
	Cause   string    `json:"error"`
	Stop    *Stop     `json:"stop,omitempty"`
	Died    bool      `json:"died,omitempty"` // paused because its process was killed
	Usage   Usage     `json:"usage"`
	Started time.Time `json:"started"`
	Updated time.Time `json:"updated"`

	Tasks     int `json:"total_tasks"`
	OpenTasks int `json:"open_tasks"`
	Questions int `json:"waiting"`

	Tag      string `json:"-"`
	Batch    string `json:"batch,omitempty"`
	Position int    `json:"row,omitempty"` // in the batch's current file, unless the run is Obsolete
	// Obsolete marks a run that a later one has replaced, or whose row has been edited or has left the file.
	Obsolete bool `json:"obsolete,omitempty"`
	// Cursor, as Filter.Before, goes on with a list after this run.
	Cursor int64 `json:"-"`
	Seq    int   `json:"-"` // of its last record
}

// Summarize is Engine.Summary for a run whose row has been read from the Store already.
func (internal) Summarize(stored journal.Run) Summary { return summarize(stored) }

func summarize(stored journal.Run) Summary {
	s := Summary{
		Run: stored.ID, Agent: stored.Name,
		Usage: stored.Usage, Started: time.UnixMilli(stored.Created.UnixMilli()), Updated: time.UnixMilli(stored.Updated.UnixMilli()),
		Tasks: stored.Tasks, OpenTasks: stored.OpenTasks, Questions: stored.Questions,
		Tag: stored.Tag, Batch: stored.Batch, Position: stored.Position, Cursor: stored.N, Seq: stored.Seq,
		Obsolete: stored.Replaced || stored.Copies == 0,
	}
	s.Status, s.Stop = stored.EffectiveStatus()
	s.Cause, s.Died = causeOf(s.Stop), s.Stop.Is(runtype.StopDied)
	return s
}

// Filter picks runs. Empty fields pick any.
type Filter struct {
	Status  Status
	Agent   string // by its name
	Tag     string
	Group   string // of its Stop
	Batch   string // its runs that are not Obsolete
	Single  bool   // runs that are in no batch
	Current bool   // runs that are not Obsolete
	Waiting bool   // those of them with a question for a person
	Before  int64  // a Summary's Cursor

	// Search picks the runs that have all its words in their goal, inputs or answer, whatever the letter case and accents.
	Search string
	// Fields are values that typed results must have, by FIELD for the answer's and NAME.FIELD for a named task's.
	Fields map[string]string
	Noted  bool // runs with a note
	// Since and Until bound when a run started. Until itself is left out.
	Since, Until time.Time
}

// StoreFilter returns a filter as the Store takes it. If that needs the runs' words, it first indexes those that have changed.
func (e internal) StoreFilter(ctx context.Context, f Filter) (journal.Filter, error) {
	filter := journal.Filter{
		Name: f.Agent, Tag: f.Tag, Group: f.Group, Batch: f.Batch, Single: f.Single, Waiting: f.Waiting, Before: f.Before,
		Listed: f.Current || f.Batch != "", Words: f.words(), Since: f.Since, Until: f.Until,
	}
	if f.Group == journal.Died.Group {
		filter.Group, filter.Statuses = "", []string{string(Running)}
	} else if f.Status == Paused || f.Status == "" && f.Waiting {
		filter.Statuses = []string{string(Paused), string(Running)} // whose owner may have died
	} else if f.Status != "" {
		filter.Statuses = []string{string(f.Status)}
	}
	if len(filter.Words) > 0 {
		return filter, e.index(ctx)
	}
	return filter, nil
}

// Admits checks the Status and the Group. The Store cannot, as it does not know whose process has died.
func (internal) Admits(f Filter, stored journal.Run) bool {
	status, stop := stored.EffectiveStatus()
	return (f.Status == "" || f.Status == status) && (f.Group == "" || stop != nil && stop.Group == f.Group)
}

// Runs yields the runs that a filter picks, newest first. It reads only as far as the caller goes.
func (e *Engine) Runs(ctx context.Context, f Filter) iter.Seq2[Summary, error] {
	const page = 64
	return func(yield func(Summary, error) bool) {
		filter, err := e.internal().StoreFilter(ctx, f)
		if err != nil {
			yield(Summary{}, err)
			return
		}
		for {
			runs, err := e.store.Runs(ctx, filter, page)
			if err != nil {
				yield(Summary{}, err)
				return
			}
			for _, stored := range runs {
				filter.Before = stored.N
				if e.internal().Admits(f, stored) && !yield(summarize(stored), nil) {
					return
				}
			}
			if len(runs) < page {
				return
			}
		}
	}
}

// Summary returns what a list says of one run.
func (e *Engine) Summary(ctx context.Context, id string) (Summary, error) {
	stored, err := e.find(ctx, id)
	return summarize(stored), err
}

// SetTag replaces the tag that a run is kept with.
func (e internal) SetTag(id, tag string) error { return e.store.SetTag(id, tag) }
