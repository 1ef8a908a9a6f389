package orchestrator_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/orchestrator"
)

func TestReleasedRunsAreFoundByTheirWords(t *testing.T) {
	onReleasedStores(t, func(r *released) {
		t := r.test
		var got, want []string
		for summary, err := range r.Runs(t.Context(), orchestrator.Filter{Search: "READY guide"}) {
			must(t, err)
			got = append(got, summary.Run)
			if engineapi.Of(r.Engine).About(t.Context(), summary.Run) == "" {
				t.Errorf("run %s is about nothing", summary.Run)
			}
		}
		for _, shown := range r.shown {
			if shown["answer"] == guideAnswer || shown["agent"] == "team-chat" { // whose first ask is for a guide
				want = append(want, shown["run"].(string))
			}
		}
		slices.Reverse(want)
		if len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("found %q, want %q", got, want)
		}
	})
}

func TestReleasedBatchesAreReadFromTheirRuns(t *testing.T) {
	onReleasedStores(t, func(r *released) {
		t := r.test
		for _, stored := range get(engineapi.Of(r.Engine).Store().Batches(t.Context(), 100))(t) {
			overview, rows := get(batch.Survey(t.Context(), engineapi.Of(r.Engine).Store(), stored))(t), map[orchestrator.Status]int{}
			for row, err := range get(batch.OpenSheet(t.Context(), r.Engine, stored))(t).Rows(t.Context(), orchestrator.Filter{}, 0) {
				must(t, err)
				rows[row.Result.Status]++
				if row.Cells[0] == "" {
					t.Errorf("row %d of %s has no input", row.Row, stored.Name)
				}
			}
			if overview.Listed || len(rows) == 0 || !maps.Equal(rows, overview.Statuses) {
				t.Errorf("%s has the rows %v, but the figures %+v", stored.Name, rows, overview)
			}
		}
	})
}
