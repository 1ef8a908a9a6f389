package rows

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/runtype"
)

// AddedPrefix goes ahead of a column that a batch adds to a table, if its name is taken.
const AddedPrefix = "baton_"

// resultKeys are in every row of a batch's JSON output. A status alone proves nothing: tickets and
// orders have one too.
var resultKeys = map[string]gjson.Type{
	"row": gjson.Number, "run": gjson.String, "status": gjson.String, "answer": gjson.String,
	"error": gjson.String, "usage": gjson.JSON, "agent": gjson.String, "started": gjson.String,
}

// isUnfinishedResult reports a row of an earlier batch's output that has no result to work on.
func isUnfinishedResult(object gjson.Result) bool {
	if status := object.Get("status"); !status.Exists() || runtype.Status(status.Str) == runtype.Done {
		return false
	}
	return isResult(object)
}

func isResult(object gjson.Result) bool {
	for key, kind := range resultKeys {
		if object.Get(key).Type != kind {
			return false
		}
	}
	return true
}

// statusColumn is the place of the status in an earlier batch's table, if the agent needs a result from it, or else -1.
// An agent that needs none is being given those rows anew.
func (n needs) statusColumn(names []string) int {
	status, cause := lastAdded(names, "status", "answer"), lastAdded(names, "error", "run")
	if status < 0 || cause < status || n.foundIn(names[status+1:cause]) == 0 {
		return -1
	}
	return status
}

// lastAdded finds two neighbouring columns as the last of several batches has added them, or gives -1.
func lastAdded(names []string, first, second string) int {
	is := func(name, added string) bool { return strings.ReplaceAll(name, AddedPrefix, "") == added }
	for i := len(names) - 2; i >= 0; i-- {
		if is(names[i], first) && is(names[i+1], second) {
			return i
		}
	}
	return -1
}

// isUnfinished reports a row of such a table that is not done, and in which nobody has filled in the result.
func (t *table) isUnfinished(cells []string) bool {
	if t.status < 0 || !slices.Contains([]runtype.Status{runtype.Failed, runtype.Paused, runtype.Cancelled, runtype.Running}, runtype.Status(cells[t.status])) {
		return false
	}
	for i := t.status + 1; i < len(cells); i++ {
		if isBlank(cells[i]) && t.need.foundIn(t.names[i:i+1]) > 0 {
			return true
		}
	}
	return false
}
