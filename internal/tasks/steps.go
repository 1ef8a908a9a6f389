package tasks

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// This file holds the edits of a solo agent, which does the steps of its own plan.

// SetStatus moves a step to a status by way of the life cycle. One step is in progress at a time,
// so starting another puts the first back.
func (d *Draft) SetStatus(id int, status Status, note string) error {
	t, err := d.find(id)
	switch {
	case err != nil:
		return err
	case t.Status == status && status == Pending:
		return d.Defer(id, note)
	case t.Status == status:
		return d.Annotate(id, note)
	case t.Status == Done:
		return fmt.Errorf("task %d is done, and stays done", id)
	case status == Skipped:
		_, err = d.findOwn(id, "skip")
	case t.Status == Skipped:
		_, err = d.findOwn(id, "reopen")
	}
	if err == nil && status != Pending && status != Skipped && t.Status != InProgress {
		err = d.checkGroupOrder(t)
	}
	if err != nil {
		return err
	}
	if t.Status != InProgress || status == Pending || status == Skipped {
		d.makePending(t)
	}
	switch status {
	case Pending:
		return d.Defer(id, note)
	case Skipped:
		d.do(Change{Op: Skip, ID: id, Text: note})
		return nil
	case Failed:
		d.begin(t)
		d.do(Change{Op: Fail, ID: id, Text: note})
		return nil
	case Done:
		d.begin(t)
		d.do(Change{Op: Complete, ID: id})
	case InProgress:
		d.begin(t)
	}
	return d.Annotate(id, note)
}

func (d *Draft) makePending(t *Task) {
	if op, needed := map[Status]Op{InProgress: PutBack, Failed: Requeue, Skipped: Reopen}[t.Status]; needed {
		d.do(Change{Op: op, ID: t.ID})
	}
}

func (d *Draft) begin(t *Task) {
	if t.Status == InProgress {
		return
	}
	for other := range d.Working() {
		d.do(Change{Op: PutBack, ID: other.ID})
	}
	d.do(Change{Op: Start, ID: t.ID})
}

// checkGroupOrder keeps a later group from starting while an earlier one has an open step that was
// not deferred, and the user's items from pre-empting a step under way.
func (d *Draft) checkGroupOrder(t *Task) error {
	if t.Origin == FromUser {
		for current := range d.Working() {
			if current.Origin == FromAgent {
				return fmt.Errorf("finish task %d, which is in progress, before the user's task %d", current.ID, t.ID)
			}
		}
		return nil
	}
	if place, ok := d.undeferred.first(); ok && place < t.place && d.order[place].Group != t.Group {
		earlier := d.order[place]
		return fmt.Errorf("task %d of the earlier group %q is still open: finish it, or update it with a note that says what blocks it",
			earlier.ID, earlier.Group)
	}
	return nil
}

// Annotate sets a step's note, unless it is empty.
func (d *Draft) Annotate(id int, note string) error { return d.note(Annotate, id, note) }

// Defer is Annotate for a note that says what blocks a step, so that later groups may start.
func (d *Draft) Defer(id int, note string) error { return d.note(Defer, id, note) }

func (d *Draft) note(op Op, id int, note string) error {
	t, err := d.find(id)
	if err == nil && note != "" && (note != t.Note || op == Defer && !t.deferred) {
		d.do(Change{Op: op, ID: id, Text: note})
	}
	return err
}

// Rename gives a step a new title.
func (d *Draft) Rename(id int, title string) error {
	if t := d.Get(id); t != nil && t.Title == title {
		return nil
	}
	t, err := d.findOwn(id, "rewrite")
	if err != nil {
		return err
	}
	if t.Status == Done {
		return fmt.Errorf("task %d is done, and stays as it is", id)
	}
	if err := d.checkTitle(title); err != nil {
		return err
	}
	d.do(Change{Op: Rename, ID: id, Title: title})
	return nil
}

// AddStep adds a step after another one, or else at the end of a group, which may be new.
func (d *Draft) AddStep(title, group string, after int) (int, error) {
	if after != 0 {
		anchor, err := d.findOwn(after, "add steps after")
		if err != nil {
			return 0, err
		}
		return d.Add(New{Title: title, Group: anchor.Group, Follows: after})
	}
	if strings.TrimSpace(group) == "" {
		return 0, errors.New(`a step needs "group" or "after": loose items are the user's`)
	}
	for _, e := range slices.Backward(d.order[:len(d.order)-d.mine]) {
		if strings.EqualFold(e.Group, group) {
			return d.Add(New{Title: title, Group: e.Group, Follows: e.ID})
		}
	}
	return d.Add(New{Title: title, Group: group})
}

// Outline is one group of a plan that is written anew.
type Outline struct {
	Title string
	Steps []Step
}

// Step is one step of an Outline. Its note says, for instance, when it counts as done.
type Step struct{ Title, Note string }

// Rewrite replaces the agent's open steps with an outline. Steps that are over and the user's items
// stay, and a step that is listed again keeps its id and progress.
func (d *Draft) Rewrite(groups []Outline) error {
	previous := slices.Clone(d.order[:len(d.order)-d.mine])
	known := map[string][]*entry{}
	for _, e := range d.order {
		known[titleKey(e.Title)] = append(known[titleKey(e.Title)], e)
	}
	listed := map[int]bool{}
	var outline []int
	for _, group := range groups {
		for _, step := range group.Steps {
			id, err := d.relist(known, step.Title, group.Title)
			if err != nil {
				return err
			}
			if t := d.Get(id); t.Origin == FromAgent {
				listed[id], outline = true, append(outline, id)
				if t.open() && !t.deferred {
					_ = d.Annotate(id, step.Note) // the step is there
				}
			}
		}
	}
	var kept, dropped []int
	for _, e := range previous {
		if !listed[e.ID] && e.open() {
			dropped = append(dropped, e.ID)
		} else if !listed[e.ID] {
			kept = append(kept, e.ID)
		}
	}
	// Removal costs as much as the plan is long behind it, so the dropped steps go last first.
	order := slices.Concat(d.byGroup(append(kept, outline...)), dropped)
	if !slices.EqualFunc(order, d.order[:len(order)], func(id int, e *entry) bool { return id == e.ID }) {
		d.do(Change{Op: Arrange, After: order})
	}
	for _, id := range slices.Backward(dropped) {
		d.do(Change{Op: Remove, ID: id})
	}
	return nil
}

// relist returns the step of that title, adding it if there is none. A step that is over counts
// only within its own group, since a new ask may well need "Run the tests" again.
func (d *Draft) relist(known map[string][]*entry, title, group string) (int, error) {
	key := titleKey(title)
	i := slices.IndexFunc(known[key], func(e *entry) bool {
		return e.open() || e.Origin == FromUser || strings.EqualFold(e.Group, group)
	})
	if i < 0 {
		return d.Add(New{Title: title, Group: group})
	}
	e := known[key][i]
	known[key] = slices.Delete(known[key], i, i+1)
	if e.Origin == FromAgent && e.Group != group {
		d.do(Change{Op: Regroup, ID: e.ID, Group: group})
	}
	return e.ID, nil
}

// byGroup brings the steps of each group together, where its first step stands.
func (d *Draft) byGroup(ids []int) []int {
	rank := map[string]int{}
	for i, id := range slices.Backward(ids) {
		rank[d.Get(id).Group] = i
	}
	slices.SortStableFunc(ids, func(a, b int) int { return rank[d.Get(a).Group] - rank[d.Get(b).Group] })
	return ids
}
