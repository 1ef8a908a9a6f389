package rules

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/presets"
)

const (
	// A preset is told when it has made the same calls with the same results so often in a row.
	warnAfterRepeats = 3
	// After this many, its next call offers no tools.
	maxRepeats = 4
)

// repeats finds a preset that goes round in a circle of tool calls.
type repeats struct {
	failed   presets.ToolCall
	failures int // how often in a row that call has failed

	// A step is the calls of one reply, with their results.
	step, last []toolUse
	times      int // how often in a row last has come
}

type toolUse struct{ name, args, result string }

func (r *repeats) add(call presets.ToolCall, result string, failed bool) {
	if !failed || call.Name != r.failed.Name || call.Args != r.failed.Args {
		r.failed, r.failures = call, 0
	}
	if failed {
		r.failures++
	}
	r.step = append(r.step, toolUse{call.Name, call.Args, result})
}

// endStep follows a reply's last result, and returns what the preset is to be told beneath it.
func (r *repeats) endStep() string {
	if !slices.EqualFunc(r.step, r.last, sameUse) {
		r.times = 0
	}
	r.step, r.last, r.times = r.last[:0], r.step, r.times+1
	switch {
	case r.exhausted():
		return "\n\nYou keep making the same call with the same result, so no tool is offered now. Report what you have."
	case r.times == warnAfterRepeats:
		return "\n\nYou have made this same call three times in a row, with the same result. Do not make it again: go on to something else, or report."
	default:
		return ""
	}
}

func (r *repeats) exhausted() bool { return r.times >= maxRepeats }

// sameUse ignores the spacing and the order of arguments.
func sameUse(a, b toolUse) bool {
	return a.name == b.name && a.result == b.result && (a.args == b.args || bytes.Equal(canonical(a.args), canonical(b.args)))
}

func canonical(args string) []byte {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(args), &fields) != nil {
		return []byte(args)
	}
	sorted, _ := json.Marshal(fields) // they have just been read
	return sorted
}

// queryOf is the same for two answers to list or show that give the same.
func queryOf(told record.Event) string { return fmt.Sprint(told.TaskIDs, told.Text) }

func (c *conversation) countQuery(told record.Event) {
	if c.queries == nil {
		c.queries = map[string]int{}
	}
	c.queries[queryOf(told)]++
}
