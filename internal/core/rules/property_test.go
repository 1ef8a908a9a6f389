package rules_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/internal/core/rules/rulestest"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
	_ "github.com/baton/baton/internal/testkit/seeded"
	"github.com/baton/baton/presets"
)

func TestRandomTeams(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 3 {
			audit(t, rulestest.Team(t))
		}
	})
}

func TestRandomSoloAgents(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { audit(t, rulestest.Solo(t)) })
}

// legalMoves is written apart from the life cycle's own table, on purpose.
var legalMoves = map[tasks.Status][]tasks.Status{
	tasks.Pending:    {tasks.InProgress, tasks.Skipped},
	tasks.InProgress: {tasks.Validating, tasks.Done, tasks.Failed, tasks.Pending},
	tasks.Validating: {tasks.Done, tasks.Failed},
	tasks.Failed:     {tasks.Pending},
	tasks.Skipped:    {tasks.Pending},
}

type auditor struct {
	*rapid.T
	state     *rules.State
	copy      *rules.State // folded from the stored records
	known     map[int]tasks.Task
	cancelled map[string]int // titles that the user removed, and the next id at the time
	approvals
	handovers
	files
}

func audit(t *rapid.T, agent *config.Agent) {
	compiled, err := program.Compile(agent)
	if err != nil {
		t.Fatal(err)
	}
	a := &auditor{T: t, state: rules.New(compiled), copy: rules.New(compiled), known: map[int]tasks.Task{}, cancelled: map[string]int{}}
	a.state.Observe = func(e record.Event, call rules.Call) {
		if e.Kind == record.Briefed && e.Seat == record.Role {
			a.noteHanded(call)
		}
		if e.Kind == record.Changed {
			a.checkChange(e.Change)
			a.checkRequired(e.Change)
		}
	}
	before := map[int]tasks.Task{}
	rulestest.Drive(t, a.state, func(rec record.Record, call rules.Call) {
		t.Logf("%+v", rec)
		a.checkRights(rec, call, before)
		a.checkApproval(rec)
		a.notePlan(rec)
		a.checkPlan()
		a.checkFiles(rec, call)
		a.checkFold(rec)
		clear(before)
		for task := range a.state.Board.All() {
			before[task.ID] = *task
		}
	})
}

func (a *auditor) checkChange(c tasks.Change) {
	was, existed := a.known[c.ID]
	now := a.state.Board.Get(c.ID)
	switch {
	case was.Status == tasks.Done && (now == nil || now.Status != tasks.Done || now.Title != was.Title || now.Result != was.Result):
		a.Fatalf("done task %d was changed by %+v", c.ID, c)
	case now == nil && c.ByUser:
		a.cancelled[was.Title] = a.state.Board.NextID()
	case now == nil:
	case existed && now.Status != was.Status && !slices.Contains(legalMoves[was.Status], now.Status):
		a.Fatalf("task %d went from %s to %s", c.ID, was.Status, now.Status)
	default:
		a.known[c.ID] = *now
	}
}

// checkRights holds what an input changed to what its sender may change.
func (a *auditor) checkRights(rec record.Record, call rules.Call, before map[int]tasks.Task) {
	if rec.Kind == record.Edited || rec.Kind == record.Started {
		return
	}
	corrected := slices.ContainsFunc(rec.Events, func(e record.Event) bool { return e.Kind == record.Corrected })
	for _, e := range rec.Events {
		c, was := e.Change, before[e.Change.ID]
		ofOwnTask := c.ID == call.Task
		allowed := true
		switch c.Op {
		case tasks.Create, tasks.Assign, tasks.Renew, tasks.Waive, tasks.Remove, tasks.Rename, tasks.Regroup:
			allowed = call.Task == 0
		case tasks.Submit:
			allowed = ofOwnTask && call.Seat == record.Role
		case tasks.Fail:
			allowed = ofOwnTask || call.Seat == record.Solo || a.state.Status.Over()
		case tasks.Complete:
			allowed = call.Seat == record.Solo || ofOwnTask && (a.hasLastWord(call, was) || call.Kind == record.MergeCall)
		}
		rewrites := c.Op == tasks.Remove || c.Op == tasks.Rename || c.Op == tasks.Regroup || c.Op == tasks.Skip && c.Cause == 0
		_, removedTitle := a.cancelled[c.Title]
		switch {
		case !allowed:
			a.Fatalf("%+v led to %+v", call, c)
		case was.Origin == tasks.FromUser && rewrites:
			a.Fatalf("a model touched the user's task: %+v", c)
		case removedTitle:
			a.Fatalf("a model brought back what the user removed: %+v", c)
		case corrected && c.Op != "":
			a.Fatalf("a corrected reply changed the board: %+v", c)
		}
	}
}

func (a *auditor) hasLastWord(call rules.Call, t tasks.Task) bool {
	validators := a.state.Agent.Roles[t.Role].Validators
	return len(validators) == 0 || call.Preset == validators[len(validators)-1]
}

var alternating = regexp.MustCompile(`^u+(a(u+|t+u?))*$`)

func (a *auditor) checkPlan() {
	s, counts := a.state, a.state.Board.Counts()
	plan := slices.Collect(s.Board.All())
	switch {
	case s.Agent.Solo() && counts.Working > 1:
		a.Fatalf("%d steps are in progress", counts.Working)
	case !slices.IsSortedFunc(plan, func(x, y *tasks.Task) int { return strings.Compare(string(x.Origin), string(y.Origin)) }):
		a.Fatalf("the user's lane is not last")
	case (s.Stop() == nil) != (s.Status == runtype.Running || s.Status == runtype.Done):
		a.Fatalf("the run is %s with the stop %+v", s.Status, s.Stop())
	case s.Status == runtype.Done && (s.Answer == "" || counts.Open > 0):
		a.Fatalf("the run is done with the answer %q and %d open tasks", s.Answer, counts.Open)
	}
	for _, call := range s.Outstanding() {
		if call.Kind == record.CheckCall && call.Check == nil {
			a.Fatalf("%+v is for no check", call)
		} else if call.Kind != record.ModelCall {
			continue
		}
		if schema := s.Request(call).Schema; schema != nil && !json.Valid(schema) {
			a.Fatalf("the schema is %s", schema)
		}
		speakers, unanswered := "", 0
		for _, m := range s.Request(call).Messages {
			if m.Speaker == presets.ToolResult {
				unanswered--
			} else if unanswered != 0 {
				a.Fatalf("%d calls have no result", unanswered)
			}
			unanswered += len(m.ToolCalls)
			speakers += string(m.Speaker[0])
			if strings.TrimSpace(m.Text) == "" && len(m.ToolCalls) == 0 {
				a.Fatalf("a message is blank")
			}
		}
		if !alternating.MatchString(speakers) {
			a.Fatalf("the speakers are %s", speakers)
		}
	}
}

// checkFold requires that what was stored gives the same run, down to its prompts and turn keys.
func (a *auditor) checkFold(rec record.Record) {
	stored, err := rec.Encode(nil)
	if err != nil {
		a.Fatal(err)
	}
	if rec, err = record.Decode(stored); err == nil {
		err = a.copy.Replay(rec)
	}
	if err != nil {
		a.Fatal(err)
	}
	if diff := cmp.Diff(outlook(a.state), outlook(a.copy), cmpopts.IgnoreUnexported(tasks.Task{})); diff != "" {
		a.Fatalf("the folded run differs: %s", diff)
	}
}

func outlook(s *rules.State) []any {
	var requests []presets.Request
	var keys []string
	for _, call := range s.Outstanding() {
		if call.Kind == record.ModelCall {
			requests, keys = append(requests, s.Request(call).WithTools(nil)), append(keys, s.Key(call, ""))
		}
	}
	return []any{s.Status, s.Stop(), s.Notes(), s.Remarks(), s.Answer, s.Usage, slices.Collect(s.Board.All()), s.Outstanding(), requests, keys}
}
