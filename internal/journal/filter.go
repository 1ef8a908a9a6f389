package journal

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Filter picks runs. Empty fields pick any.
type Filter struct {
	Statuses    []string
	Name        string
	Tag         string
	Fingerprint string
	Group       string // of their stop
	Batch       string // its current runs only, unless Replaced is set
	Replaced    bool
	Single      bool  // runs that are in no batch
	Waiting     bool  // runs with a question for a person, and that are Listed
	Listed      bool  // runs that are not replaced, and whose row has not left the file of their batch
	Before      int64 // runs with a lower N
	// Words must all be among those that a run was indexed with.
	Words []string
	// Since and Until bound when it was created. Until itself is left out.
	Since, Until time.Time
}

// selection is the conditions of a query of runs, and their parameters.
type selection struct {
	conditions []string
	args       []any
}

func (q *selection) parameter(value any) string {
	q.args = append(q.args, value)
	return "$" + strconv.Itoa(len(q.args))
}

func (q *selection) and(condition string) { q.conditions = append(q.conditions, condition) }

func (f Filter) selection() selection {
	q := selection{conditions: []string{"TRUE"}}
	for _, field := range [][2]string{{"name", f.Name}, {"tag", f.Tag}, {"kind", f.Group}, {"fingerprint", f.Fingerprint}} {
		if field[1] != "" {
			q.and(field[0] + " = " + q.parameter(field[1]))
		}
	}
	if len(f.Statuses) > 0 {
		var marks []string
		for _, status := range f.Statuses {
			marks = append(marks, q.parameter(status))
		}
		q.and("status IN (" + strings.Join(marks, ", ") + ")")
	}
	if f.Batch != "" || f.Single {
		q.and("batch = " + q.parameter(f.Batch))
		if !f.Replaced {
			q.and("replaced = 0")
		}
	}
	if f.Waiting {
		q.and("questions > 0")
	}
	if f.Waiting || f.Listed {
		q.and("replaced = 0 AND copies > 0")
	}
	if f.Before > 0 {
		q.and("n < " + q.parameter(f.Before))
	}
	if !f.Since.IsZero() {
		q.and("created >= " + q.parameter(f.Since.UnixMilli()))
	}
	if !f.Until.IsZero() {
		q.and("created < " + q.parameter(f.Until.UnixMilli()))
	}
	return q
}

// Runs returns up to limit runs, newest first.
func (s *Store) Runs(ctx context.Context, f Filter, limit int) ([]Run, error) {
	return s.pick(ctx, f.selection(), f.Words, "n DESC", limit)
}

// RunsInOrder returns up to limit runs of a batch in the order of its file, after the Position and N of a RowPosition.
// The filter has one status at most.
func (s *Store) RunsInOrder(ctx context.Context, f Filter, after RowPosition, limit int) ([]Run, error) {
	statuses, position := f.Statuses, "position"
	done := slices.Contains(statuses, "done")
	if done {
		f.Statuses = nil
	}
	// Each case is written so that one index suits it.
	q := f.selection()
	switch {
	case done: // runs_in_order
		q.and(unindexed("status") + " = 'done'")
	case slices.Contains(statuses, Running): // runs_by_outcome, as few are running
		position += " + 0" // as unindexed does for a text
	case len(statuses) > 0: // runs_stopped_in_order, whose condition this repeats
		q.and("status <> 'done' AND status <> 'running'")
	}
	last := q.parameter(after.Position)
	q.and(position + " >= " + last + " AND (" + position + " > " + last + " OR n > " + q.parameter(after.N) + ")")
	return s.pick(ctx, q, f.Words, position+", n", limit)
}

// nearby is how many runs a search reads before it turns to the index.
const nearby = 1000

// pick finds a common word among the nearby runs, and a rare one by the index, which costs as much as it has matches.
func (s *Store) pick(ctx context.Context, q selection, words []string, order string, limit int) ([]Run, error) {
	where, sorted := strings.Join(q.conditions, " AND "), " ORDER BY "+order+" LIMIT "
	if len(words) == 0 {
		return s.runs(ctx, where+sorted+q.parameter(limit), q.args...)
	}
	window := "SELECT n FROM runs WHERE " + where + sorted + strconv.Itoa(nearby)
	near := selection{args: slices.Clone(q.args)}
	for _, word := range words {
		near.and("words LIKE " + near.parameter("% "+word+" %"))
	}
	runs, err := s.runs(ctx, "n IN ("+window+") AND (SELECT "+strings.Join(near.conditions, " AND ")+" FROM words WHERE doc = n)"+
		sorted+near.parameter(limit), near.args...)
	if err != nil || len(runs) == limit {
		return runs, err
	}
	if read, err := first(query(ctx, s, scanOne[int], "SELECT COUNT(*) FROM ("+window+") AS near", q.args...)); err != nil || read < nearby {
		return runs, err
	}
	// The sum keeps the database from going through all runs for the sake of their order.
	found := s.backend.Matching(q.parameter(strings.Join(words, " ")), "> 0")
	return s.runs(ctx, "n IN (SELECT n FROM ("+found+") AS found CROSS JOIN runs WHERE n = doc AND "+where+
		" ORDER BY 0 + "+order+" LIMIT "+q.parameter(limit)+") ORDER BY "+order, q.args...)
}

// Abandoned returns the Listed runs of a batch that were running when their process died.
func (s *Store) Abandoned(ctx context.Context, batch string) ([]Run, error) {
	runs, err := s.runs(ctx, "batch = $1 AND status = 'running' AND replaced = 0 AND copies > 0 AND owner NOT LIKE '%@%'", batch)
	return slices.DeleteFunc(runs, func(run Run) bool { return run.Live }), err
}
