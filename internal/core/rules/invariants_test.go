package rules_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
)

// These invariants go by what people and models were shown, and not by the rules' own bookkeeping.

type approvals struct {
	unapproved []int  // tasks that a planner has created under approve_plan
	shownPlan  string // what a person is being asked to approve
	approved   bool   // the answer under review, by its last validator
	rechecking bool   // since then
}

// checkApproval requires that no task starts before a person has approved a plan that listed it, and
// that no answer stands without the approval of its last validator.
func (a *auditor) checkApproval(rec record.Record) {
	s := a.state
	if rec.Edit != nil && rec.Edit.Op == runtype.EditApprove && rec.Edit.Task == 0 {
		a.unapproved = slices.DeleteFunc(a.unapproved, func(id int) bool { return strings.Contains(a.shownPlan, fmt.Sprintf("#%d [", id)) })
	}
	for _, e := range rec.Events {
		switch c := e.Change; {
		case c.Op == tasks.Create && rec.Kind == record.Replied && s.Agent.ApprovePlan:
			a.unapproved = append(a.unapproved, c.ID)
		case c.Op == tasks.Start && slices.Contains(a.unapproved, c.ID):
			a.Fatalf("task %d started unapproved", c.ID)
		case e.Kind == record.StatusChanged && e.Status == runtype.Done && len(s.Agent.Validators) > 0 && !a.approved && !undoes(rec):
			a.Fatalf("the answer %q was not put to its last validator", s.Answer)
		}
	}
	call, _ := s.CallFor(0, "")
	a.shownPlan = ""
	if call.Kind == record.PlanCall {
		a.shownPlan = s.Subject(call)
	}
	merging := call.Kind == record.MergeCall || call.Kind == record.CheckCall && (rec.Kind == record.Merged || a.rechecking)
	a.rechecking = merging && a.approved
	a.approved = a.rechecking || call.Kind == record.ResultCall || call.Seat == record.Validator && len(s.Agent.Validators) == 1
}

// undoes reports an edit that may end a reopened run as it had ended.
func undoes(rec record.Record) bool {
	return rec.Edit != nil && (rec.Edit.Op == runtype.EditRemove || rec.Edit.Op == runtype.EditSkip)
}

type handovers struct {
	plans    [][]int                // the tasks of each fixed plan and round
	required map[int][]int          // by task, as its attempt began
	handed   map[int]map[int]string // by task, what its attempt has been given of each result
	passed   map[int]bool           // results that a done task was given whole
}

func (a *auditor) notePlan(rec record.Record) {
	var plan []int
	for _, e := range rec.Events {
		if e.Change.Op == tasks.Create && !e.Change.ByUser {
			plan = append(plan, e.Change.ID)
		}
	}
	if len(plan) > 0 {
		a.plans = append(a.plans, plan)
	}
}

var handedResult = regexp.MustCompile(`(?s)Task #(\d+) \([^\n]*\) is done[^\n]*:\n<result>\n(.*?)\n</result>`)

func (a *auditor) noteHanded(call rules.Call) {
	brief := a.state.Subject(call)
	if call.Kind == record.ModelCall {
		brief = a.state.Request(call).Messages[0].Text
	}
	for _, match := range handedResult.FindAllStringSubmatch(brief, -1) {
		id, _ := strconv.Atoi(match[1])
		a.handed[call.Task][id] += match[2]
	}
}

// checkRequired requires that a task which is done was given, in that attempt, the whole of each result that it required.
func (a *auditor) checkRequired(c tasks.Change) {
	board := &a.state.Board
	if a.required == nil {
		a.required, a.handed, a.passed = map[int][]int{}, map[int]map[int]string{}, map[int]bool{}
	}
	switch {
	case a.state.Agent.Solo():
	case c.Op == tasks.Start:
		a.required[c.ID], a.handed[c.ID] = nil, map[int]string{}
		after := board.Get(c.ID).After
		for t := range board.All() {
			ofOwnPlan := slices.ContainsFunc(a.plans, func(plan []int) bool { return plan[len(plan)-1] == c.ID && slices.Contains(plan, t.ID) })
			if t.Status == tasks.Done && (slices.Contains(after, t.ID) || after == nil && t.ID < c.ID && (!a.passed[t.ID] || ofOwnPlan)) {
				a.required[c.ID] = append(a.required[c.ID], t.ID)
			}
		}
	case c.Op == tasks.Complete:
		for _, id := range a.required[c.ID] {
			if got, want := a.handed[c.ID][id], board.Get(id).Result; got != want {
				a.Fatalf("task %d is done, and got %d of the %d bytes of task %d", c.ID, len(got), len(want), id)
			}
		}
		for id, got := range a.handed[c.ID] {
			a.passed[id] = a.passed[id] || got == board.Get(id).Result
		}
	}
}
