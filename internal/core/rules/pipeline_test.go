package rules_test

import (
	"encoding/json"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/internal/core/rules/rulestest"
	"github.com/baton/baton/internal/tasks"
)

func TestRandomPipelines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		compiled, err := program.Compile(rulestest.Pipeline(t, 2))
		if err != nil {
			t.Fatal(err)
		}
		a := &auditor{T: t, state: rules.New(compiled), copy: rules.New(compiled), known: map[int]tasks.Task{}, cancelled: map[string]int{}}
		a.state.Observe = func(e record.Event, _ rules.Call) {
			if e.Kind == record.Changed {
				a.checkChange(e.Change)
				a.checkList(e.Change)
			}
		}
		paid := 0
		rulestest.Drive(t, a.state, func(rec record.Record, _ rules.Call) {
			t.Logf("%+v", rec)
			if rec.Kind == record.Replied || rec.Kind == record.Exited {
				paid++
			}
			a.checkPlan()
			a.checkCounts(paid)
			a.checkFold(rec)
		})
	})
}

// checkList requires that a list which is done has the result of each item that is, in order, and no item that is still open.
func (a *auditor) checkList(c tasks.Change) {
	var want, got []string
	for item := range a.state.Board.All() {
		switch {
		case c.Op != tasks.Complete || item.Parent != c.ID:
		case item.Status == tasks.Done:
			want = append(want, string([]rune(item.Result)))
		case item.Status.Open() || item.Status == tasks.Failed && !item.Waived:
			a.Fatalf("task %d is done, but its item %d is %s", c.ID, item.ID, item.Status)
		}
	}
	if want == nil {
		return
	}
	if err := json.Unmarshal([]byte(a.state.Board.Get(c.ID).Result), &got); err != nil || !slices.Equal(slices.DeleteFunc(got, func(s string) bool { return s == "" }), want) {
		a.Fatalf("the items came to %q, and their list to %q (%v)", want, got, err)
	}
}

// checkCounts requires that the calls of child runs count as the run's own.
func (a *auditor) checkCounts(paid int) {
	s, questions, serials := a.state, 0, map[int]bool{}
	for _, call := range s.Outstanding() {
		if found, _ := s.CallNumbered(call.Task, call.Serial); serials[call.Serial] || found != call || !s.Awaits(call) {
			a.Fatalf("%+v is not known by its serial", call)
		}
		serials[call.Serial] = true
		if call.Kind.ForPerson() {
			questions++
		}
	}
	if s.Usage.Calls != paid || s.Questions() != questions {
		a.Fatalf("%d calls and %d questions are counted, of %d and %d", s.Usage.Calls, s.Questions(), paid, questions)
	}
}
