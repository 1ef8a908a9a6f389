package tasks

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// MaxListed is how many tasks a list names before it counts the rest.
const MaxListed = 50

// FirstListed collects as many tasks as a list names.
func FirstListed(all iter.Seq[*Task]) []*Task {
	var first []*Task
	for t := range all {
		if first = append(first, t); len(first) == MaxListed {
			break
		}
	}
	return first
}

// SortByID sorts tasks in place and drops repeats. Prompts list tasks so, in order not to depend on
// which of two parallel tasks ended first.
func SortByID(list []*Task) []*Task {
	slices.SortFunc(list, func(a, b *Task) int { return a.ID - b.ID })
	return slices.Compact(list)
}

// Icon is the symbol of the status.
func (s Status) Icon() string {
	return icons[s]
}

var icons = map[Status]string{
	Pending: "⏳", InProgress: "🔄", Validating: "🔍", Done: "✅", Failed: "❌", Skipped: "⏭️",
}

// Label is the status in a person's words.
func (s Status) Label() string {
	switch s {
	case Pending:
		return "open"
	case InProgress:
		return "in progress"
	default:
		return string(s)
	}
}

// Current is the first task under way, else the first open one, else nil.
func (b *Board) Current() *Task {
	place, ok := b.working.first()
	if !ok {
		if place, ok = b.active.first(); !ok {
			return nil
		}
	}
	return &b.order[place].Task
}

// StatusLine says where the plan stands. It is empty for an empty plan.
func (b *Board) StatusLine() string {
	c := b.Counts()
	total := strconv.Itoa(c.Total)
	if t := b.Current(); t != nil {
		return "📋 [" + strconv.Itoa(t.Place()) + "/" + total + "] " + t.Status.Icon() + " Task " + strconv.Itoa(t.ID) + ": " +
			oneLine(t.Title) + " (" + t.Status.Label() + ")"
	}
	head := "📋 [" + total + "/" + total + "] "
	switch {
	case c.Total == 0:
		return ""
	case c.Done == c.Total && b.dropped == 0:
		return head + "All tasks complete!"
	}
	line := head + fmt.Sprintf("Plan finished: %d done, %d failed", c.Done, c.Failed)
	if c.Skipped > 0 {
		line += fmt.Sprintf(", %d skipped", c.Skipped)
	}
	if b.dropped > 0 {
		line += fmt.Sprintf(", %d dropped", b.dropped)
	}
	return line
}

// ActiveList is the text of [[agent_tasks]].
func (b *Board) ActiveList() string { return List(b.Active(), b.open.size) }

// List names up to MaxListed of total tasks, a line each, and counts the rest.
func List(tasks iter.Seq[*Task], total int) string {
	if total == 0 {
		return "none"
	}
	var text strings.Builder
	text.Grow(48 * min(total, MaxListed))
	line, listed := make([]byte, 0, 128), 0
	for t := range tasks {
		if listed == MaxListed {
			fmt.Fprintf(&text, "\n… and %d more", total-listed)
			break
		}
		listed++
		if listed > 1 {
			text.WriteByte('\n')
		}
		line = t.appendLine(line[:0])
		text.Write(line)
	}
	return text.String()
}

// Line is the task as a list shows it: "#2 [in_progress] Write summary → writer".
func (t *Task) Line() string { return string(t.appendLine(nil)) }

func (t *Task) appendLine(text []byte) []byte {
	text = strconv.AppendInt(append(text, '#'), int64(t.ID), 10)
	text = append(append(append(text, " ["...), t.Status...), "] "...)
	text = append(text, oneLine(t.Title)...)
	if t.Role != "" {
		text = append(append(text, " → "...), t.Role...)
	}
	return text
}

func oneLine(text string) string {
	if strings.IndexByte(text, '\n') < 0 {
		return text
	}
	return strings.Join(strings.Fields(text), " ")
}

// Group is a run of neighbouring tasks with the same group, or the user's lane.
type Group struct {
	Title  string
	Origin Origin
	Tasks  []Task
}

// Groups splits a plan, given in plan order, into its groups.
func Groups(plan []Task) []Group {
	var groups []Group
	for from, i := 0, 1; i <= len(plan); i++ {
		if i == len(plan) || plan[i].Group != plan[from].Group || plan[i].Origin != plan[from].Origin {
			groups = append(groups, Group{Title: plan[from].Group, Origin: plan[from].Origin, Tasks: plan[from:i]})
			from = i
		}
	}
	return groups
}

// Status derives the group's status from its steps.
func (g Group) Status() Status {
	count := map[Status]int{}
	for i := range g.Tasks {
		count[g.Tasks[i].Status]++
	}
	switch {
	case count[InProgress]+count[Validating] > 0, count[Pending] > 0 && count[Done]+count[Failed] > 0:
		return InProgress
	case count[Pending] > 0:
		return Pending
	case count[Failed] > 0:
		return Failed
	case count[Done] > 0:
		return Done
	default:
		return Skipped
	}
}
