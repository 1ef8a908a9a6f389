package tasks

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/looplab/fsm"
	"pgregory.net/rapid"

	_ "github.com/baton/baton/internal/testkit/seeded"
)

func edit(t *testing.T, b *Board, actor Actor, edits func(*Draft) error) error {
	t.Helper()
	changes, err := b.Plan(actor, edits)
	apply(t, b, changes...)
	return err
}

func apply(t *testing.T, b *Board, changes ...Change) {
	t.Helper()
	for _, c := range changes {
		if err := b.Apply(c); err != nil {
			t.Fatal(err)
		}
	}
}

// plan makes a board of tasks with the given after: lists.
func plan(t *testing.T, afters ...[]int) *Board {
	t.Helper()
	b := &Board{}
	for i, after := range afters {
		apply(t, b, Change{Op: Create, ID: i + 1, Title: fmt.Sprint("T", i+1), Role: "r", After: after})
	}
	return b
}

func failForGood(t *testing.T, b *Board, id int) {
	t.Helper()
	apply(t, b, Change{Op: Start, ID: id}, Change{Op: Fail, ID: id, Text: "broken"})
	must(t, edit(t, b, Engine, func(d *Draft) error { d.GiveUp(id, false); return nil }))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantStatuses(t *testing.T, b *Board, want string) {
	t.Helper()
	var got []string
	for task := range b.All() {
		got = append(got, string(task.Status))
	}
	if strings.Join(got, " ") != want {
		t.Fatalf("statuses %v, want %s", got, want)
	}
}

func TestLifeCycle(t *testing.T) {
	var got []string
	for _, from := range []Status{Pending, InProgress, Validating, Done, Failed, Skipped} {
		for _, op := range []Op{Start, Submit, Complete, Fail, Requeue, Skip, Reopen, PutBack} {
			if to, err := from.next(op); err == nil {
				got = append(got, fmt.Sprintf("%s>%s", from, to))
			}
		}
	}
	want := "pending>in_progress pending>skipped in_progress>validating in_progress>done in_progress>failed in_progress>pending " +
		"validating>done validating>failed failed>pending skipped>pending"
	if diff := cmp.Diff(strings.Fields(want), got); diff != "" {
		t.Error(diff)
	}
}

func TestManualShowsTheLifeCycle(t *testing.T) {
	diagram, err := fsm.VisualizeForMermaidWithGraphType(newMachine(), fsm.StateDiagram)
	must(t, err)
	manual, err := os.ReadFile("../../docs/runs.md")
	must(t, err)
	if !strings.Contains(string(manual), diagram) {
		t.Errorf("docs/runs.md lacks this diagram:\n%s", diagram)
	}
}

func TestFailureSkipsWhatWaits(t *testing.T) {
	none := []int{}
	b := plan(t, none, none, []int{1}, []int{3}, []int{1, 2}, nil)
	failForGood(t, b, 1)
	wantStatuses(t, b, "failed pending skipped skipped skipped skipped")
	if note := b.Get(4).Note; note != "waits for task 1, which failed" {
		t.Errorf("note %q", note)
	}

	// Tasks 5 and 6 wait for the second failure too, and come back only when both are dealt with.
	failForGood(t, b, 2)
	must(t, edit(t, b, Model, func(d *Draft) error { return d.Retry(1, "", "try harder") }))
	wantStatuses(t, b, "pending failed pending pending skipped skipped")
	must(t, edit(t, b, Model, func(d *Draft) error { return d.Skip(2, "") }))
	wantStatuses(t, b, "pending failed pending pending pending pending")
	if edit(t, b, User, func(d *Draft) error { return d.Retry(2, "", "") }) == nil {
		t.Error("a task that the plan went on without was retried")
	}

	failForGood(t, b, 1)
	if edit(t, b, Model, func(d *Draft) error { return d.Retry(1, "", "") }) == nil {
		t.Error("a model retried twice")
	}
	must(t, edit(t, b, User, func(d *Draft) error { return d.Retry(1, "", "") }))
	if got := b.Get(1); got.Tries != 0 || got.Attempts != 2 || !slices.Equal(got.Feedback, []string{"broken", "try harder", "broken"}) {
		t.Errorf("after two retries: %+v", got)
	}
}

func TestSkippingAndRemovingStopOnlyNamedDependents(t *testing.T) {
	b := plan(t, nil, []int{1}, nil, []int{3}, nil)
	must(t, edit(t, b, Model, func(d *Draft) error { return d.Skip(1, "") }))
	must(t, edit(t, b, User, func(d *Draft) error { return d.Remove(3) }))
	wantStatuses(t, b, "skipped skipped skipped pending")
	if next := b.NextReady(func(string) bool { return true }); next.ID != 5 {
		t.Errorf("task %d is next", next.ID)
	}
	if edit(t, b, Model, func(d *Draft) error { _, err := d.Add(New{Title: " t3. "}); return err }) == nil {
		t.Error("a model brought a removed task back")
	}
	must(t, edit(t, b, User, func(d *Draft) error { return d.Retry(1, "", "") }))
	wantStatuses(t, b, "pending pending skipped pending")
}

func TestGroupsGoInOrder(t *testing.T) {
	b := &Board{}
	must(t, edit(t, b, Model, func(d *Draft) error {
		return d.Rewrite([]Outline{{"First", []Step{{"a", "done when green"}, {"b", ""}}}, {"Second", []Step{{"c", ""}}}})
	}))
	start := func(id int) error {
		return edit(t, b, Model, func(d *Draft) error { return d.SetStatus(id, InProgress, "") })
	}
	must(t, start(2))
	if start(3) == nil {
		t.Fatal("a later group started ahead of an open one")
	}
	must(t, edit(t, b, Model, func(d *Draft) error { return d.SetStatus(2, Done, "") }))
	if note := b.Get(1).Note; note != "done when green" || start(3) == nil {
		t.Errorf("the note %q, which says nothing of being blocked, lets a later group start", note)
	}
	must(t, edit(t, b, Model, func(d *Draft) error { return d.Defer(1, "blocked on access") }))
	must(t, start(1))
	must(t, edit(t, b, Model, func(d *Draft) error { return d.SetStatus(1, Pending, "blocked on access") })) // the same note defers it again
	must(t, start(3))

	must(t, edit(t, b, Model, func(d *Draft) error {
		return d.Rewrite([]Outline{{"Second", []Step{{"d", ""}, {"C", ""}}}, {"First", []Step{{"e", ""}}}})
	}))
	var got []string
	for task := range b.All() {
		got = append(got, task.Group+" "+task.Line())
	}
	want := []string{"First #2 [done] b", "First #5 [pending] e", "Second #4 [pending] d", "Second #3 [in_progress] c"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if groups := Groups(snapshot(b)); len(groups) != 2 || groups[0].Status() != InProgress {
		t.Errorf("groups %+v", groups)
	}
}

func TestTexts(t *testing.T) {
	if b := (&Board{}); b.ActiveList() != "none" || b.StatusLine() != "" {
		t.Errorf("an empty plan reads %q and %q", b.ActiveList(), b.StatusLine())
	}
	lines := strings.Split(plan(t, make([][]int, 53)...).ActiveList(), "\n")
	if len(lines) != 51 || lines[1] != "#2 [pending] T2 → r" || lines[50] != "… and 3 more" {
		t.Errorf("a long list: %q", lines)
	}
	b := plan(t, nil, nil, nil)
	for _, step := range []struct {
		change Change
		line   string
	}{
		{Change{Op: Annotate, ID: 1}, "📋 [1/3] ⏳ Task 1: T1 (open)"},
		{Change{Op: Start, ID: 2}, "📋 [2/3] 🔄 Task 2: T2 (in progress)"},
		{Change{Op: Remove, ID: 1}, "📋 [1/2] 🔄 Task 2: T2 (in progress)"},
		{Change{Op: Submit, ID: 2}, "📋 [1/2] 🔍 Task 2: T2 (validating)"},
		{Change{Op: Fail, ID: 2}, "📋 [2/2] ⏳ Task 3: T3 (open)"},
		{Change{Op: Skip, ID: 3}, "📋 [2/2] Plan finished: 0 done, 1 failed, 1 skipped, 1 dropped"},
	} {
		apply(t, b, step.change)
		if b.StatusLine() != step.line {
			t.Errorf("after %+v: %q", step.change, b.StatusLine())
		}
	}
}

func snapshot(b *Board) (all []Task) {
	for task := range b.All() {
		all = append(all, *task)
	}
	return all
}

// TestIndexesMatchAScan holds every index to what a plain look at the tasks says, and a trial to
// leaving no trace.
func TestIndexesMatchAScan(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		b := plan(t, make([][]int, rapid.SampledFrom([]int{0, 60}).Draw(rt, "padding"))...)
		for id := 1; id < b.NextID(); id++ {
			apply(t, b, Change{Op: Start, ID: id}, Change{Op: Complete, ID: id})
		}
		for range 60 {
			id := b.NextID() - rapid.IntRange(0, 8).Draw(rt, "back")
			after := rapid.SampledFrom([][]int{nil, {}, {id}, {id, id - 2}}).Draw(rt, "after")
			edits := rapid.SliceOfN(rapid.SampledFrom([]func(*Draft) error{
				func(d *Draft) error {
					_, err := d.Add(New{Title: fmt.Sprint(d.NextID()), Role: "r", After: after})
					return err
				},
				func(d *Draft) error {
					_, err := d.Add(New{Title: fmt.Sprint(d.NextID()), Role: "s", After: after})
					return err
				},
				func(d *Draft) error { return d.Skip(id, "") },
				func(d *Draft) error { return d.Retry(id, "", "") },
				func(d *Draft) error { return d.Remove(id) },
			}), 1, 2).Draw(rt, "edits")
			before := snapshot(b)
			changes, _ := b.Plan(rapid.SampledFrom([]Actor{Model, User}).Draw(rt, "actor"), func(d *Draft) error {
				for _, edit := range edits {
					if err := edit(d); err != nil {
						return err
					}
				}
				return nil
			})
			if diff := cmp.Diff(before, snapshot(b), cmp.AllowUnexported(Task{})); diff != "" {
				rt.Fatalf("a trial changed the board: %s", diff)
			}
			apply(t, b, changes...)
			next := b.NextReady(func(string) bool { return true })
			if want := scanForReady(rt, b); next != want {
				rt.Fatalf("next is %+v, want %+v", next, want)
			}
			switch outcome := rapid.IntRange(0, 4).Draw(rt, "outcome"); {
			case next != nil && outcome == 0:
				failForGood(t, b, next.ID)
			case next != nil && outcome == 1:
				apply(t, b, Change{Op: Start, ID: next.ID}, Change{Op: Complete, ID: next.ID})
			}
		}
	})
}

func scanForReady(rt *rapid.T, b *Board) (ready *Task) {
	counts, earlierOpen := map[Status]int{}, false
	for id := 1; id < b.NextID(); id++ {
		task := b.Get(id)
		if task == nil {
			continue
		}
		waits := task.After == nil && earlierOpen
		for _, awaited := range task.After {
			if a := b.Get(awaited); task.Status == Pending && (a == nil || !a.Awaitable()) {
				rt.Fatalf("task %d is pending though task %d will never be done", id, awaited)
			} else if a != nil && a.open() {
				waits = true
			}
		}
		if task.Status == Pending && !waits && ready == nil {
			ready = task
		}
		if b.At(task.Place()) != task {
			rt.Fatalf("task %d is not at its place", id)
		}
		counts[task.Status]++
		earlierOpen = earlierOpen || task.open()
	}
	want := Counts{Total: len(b.order), Open: counts[Pending], Done: counts[Done], Failed: counts[Failed], Skipped: counts[Skipped]}
	if b.Counts() != want || len(slices.Collect(b.OutcomesBefore(b.NextID()))) != want.Done+want.Failed {
		rt.Fatalf("counts %+v, want %+v", b.Counts(), want)
	}
	return ready
}

func TestSkippingWhatAFailureHoldsLasts(t *testing.T) {
	b := plan(t, nil, nil, []int{2}, nil)
	failForGood(t, b, 1)
	must(t, edit(t, b, Model, func(d *Draft) error { return errors.Join(d.Skip(2, "unwanted"), d.Retry(1, "", "")) }))
	wantStatuses(t, b, "pending skipped skipped pending")
}

func TestSetMatchesASlice(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		var s set
		members := make([]bool, 400)
		for range 80 {
			n := rapid.SampledFrom([]int{0, 1, 62, 63, 64, 65, 126, 127, 128, 200}).Draw(rt, "n")
			switch action := rapid.IntRange(0, 4).Draw(rt, "action"); action {
			case 0:
				s.openGap(n)
				members = slices.Insert(members, n, false)
			case 1:
				s.put(n, false)
				s.closeGap(n)
				members = slices.Delete(members, n, n+1)
			default:
				s.put(n, action > 2)
				members[n] = action > 2
			}
			var want []int
			for n, member := range members {
				if member {
					want = append(want, n)
				}
			}
			downwards := slices.Collect(s.below(1000))
			slices.Reverse(downwards)
			first, _ := s.first()
			if !slices.Equal(slices.Collect(s.from(0)), want) || !slices.Equal(downwards, want) || s.countFrom(0) != len(want) || len(want) > 0 && first != want[0] {
				rt.Fatalf("%+v does not hold %v", s, want)
			}
		}
	})
}

func newMachine() *fsm.FSM { return fsm.NewFSM(string(Pending), lifeCycle, nil) }
