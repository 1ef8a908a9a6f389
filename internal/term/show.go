package term

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// ShowRun writes a run in full: its plan by group, with results, and its answer.
func ShowRun(w io.Writer, r *orchestrator.Result) {
	fmt.Fprintf(w, "%s\nagent %s, started %s\n", Outcome(r), Line(r.Agent, 200), r.Started.Format(time.DateTime))
	for _, group := range tasks.Groups(r.Tasks) {
		if group.Origin == tasks.FromUser {
			group.Title = "Added by you"
		}
		fmt.Fprintln(w)
		if group.Title != "" {
			fmt.Fprintf(w, "%s (%s)\n", Line(group.Title, 200), group.Status().Label())
		}
		for _, t := range group.Tasks {
			showTask(w, t)
		}
	}
	for _, q := range r.Questions {
		if q.Task == 0 || q.Kind != orchestrator.AboutResult && q.Kind != orchestrator.AboutStall { // a result stands above
			fmt.Fprintf(w, "\nWaiting for you, %s:\n%s\n", q.Subject(), Indent("  │ ", q.Text))
		} else if q.Diff != "" {
			fmt.Fprintf(w, "\nWaiting for you, %s, which is above.\n", q.Subject())
		}
		fmt.Fprint(w, DiffOf(q).Excerpt())
	}
	for i, note := range r.Notes {
		if i == 0 {
			fmt.Fprintln(w, "\nNotes:")
		}
		fmt.Fprintln(w, Indent("  ", NoteText(note)))
	}
	for _, remark := range r.Remarks {
		fmt.Fprintf(w, "\nSaid on the way:\n%s\n", Safe(remark))
	}
	if r.Answer != "" {
		fmt.Fprintf(w, "\nAnswer:\n%s\n", Safe(r.Answer))
	}
}

// NoteText is a note with the count of those like it that are not listed.
func NoteText(note orchestrator.Note) string {
	if note.More == 0 {
		return note.Text
	}
	return fmt.Sprintf("%s There are %d more notes like this.", note.Text, note.More)
}

func showTask(w io.Writer, t tasks.Task) {
	fmt.Fprintf(w, "%s %s", t.Status.Icon(), Safe(t.Line()))
	if t.Attempts > 1 {
		fmt.Fprintf(w, " (%d attempts)", t.Attempts)
	}
	fmt.Fprintln(w)
	if t.Result != "" {
		fmt.Fprintln(w, Indent("   │ ", t.Result))
	}
	if t.Note != "" {
		fmt.Fprintln(w, Indent("   ", "note: "+t.Note))
	}
}

// Turns writes the turns of a run, in order. Of a conversation it writes each message once.
type Turns struct {
	count int
	last  map[speaker]shownTurn
}

type speaker struct {
	task                 int
	within, preset, seat string
}

type shownTurn struct {
	number int
	orchestrator.Turn
}

// repeated counts the first messages of a turn that an earlier one has shown, as what it saw or said.
func (earlier shownTurn) repeated(t orchestrator.Turn) int {
	for i, m := range t.Messages {
		shown := presets.Message{Speaker: presets.Assistant, Text: earlier.Reply}
		if i < len(earlier.Messages) {
			shown = earlier.Messages[i]
		}
		if i > len(earlier.Messages) || m.Speaker != shown.Speaker || m.Text != shown.Text {
			return i
		}
	}
	return len(t.Messages)
}

// Show writes what a preset saw and said in the next turn.
func (all *Turns) Show(w io.Writer, t orchestrator.Turn) {
	all.count++
	if all.last == nil {
		all.last = map[speaker]shownTurn{}
	}
	n, who := all.count, speaker{t.Task, t.Within, t.Preset, string(t.Seat)}
	earlier := all.last[who]
	all.last[who] = shownTurn{n, t}
	head := fmt.Sprintf("── turn %d: %s, %s", n, t.Preset, t.Seat)
	if t.Task != 0 {
		head += fmt.Sprintf(" of task %d", t.Task)
	}
	if t.Within != "" {
		head += ", within " + t.Within
	}
	if t.Summary {
		head += ", summarising its earlier messages"
	}
	fmt.Fprintf(w, "\n%s ── %s\n", Safe(head), Safe(spent(t.Spent)))
	repeated := earlier.repeated(t)
	if t.System != "" && (repeated == 0 || t.System != earlier.System) {
		showMessage(w, "system", t.System, nil)
	}
	if repeated > 0 {
		fmt.Fprintf(w, "(%s as up to turn %d)\n", Count(repeated, "message"), earlier.number)
	}
	for _, m := range t.Messages[repeated:] {
		showMessage(w, strings.TrimSpace(string(m.Speaker)+" "+m.Tool), m.Text, m.ToolCalls)
	}
	label := "said"
	if t.Summary {
		label = "summary"
	}
	if t.CutOff {
		label += ", until it was cut off"
	} else if t.Failed {
		label = "failed"
	}
	showMessage(w, label, t.Reply, t.ToolCalls)
}

func spent(s orchestrator.Spent) string {
	text := s.Provider + "/" + s.Model
	switch {
	case s.Reused:
		return text + ", reused"
	case s.Estimated:
		text += fmt.Sprintf(", about %d tokens in and %d out", s.Input, s.Output)
	case s.Input+s.Output > 0:
		text += fmt.Sprintf(", %d tokens in and %d out", s.Input, s.Output)
	}
	if s.Cost > 0 {
		text += ", cost " + Cost(s.Cost)
	}
	return fmt.Sprintf("%s, %v", text, time.Duration(s.Milliseconds)*time.Millisecond)
}

func showMessage(w io.Writer, label, text string, calls []presets.ToolCall) {
	for _, call := range calls {
		text = strings.TrimPrefix(fmt.Sprintf("%s\n%s(%s)", text, call.Name, call.Args), "\n")
	}
	fmt.Fprintf(w, "%s:\n%s\n", Line(label, 200), Indent("  │ ", text))
}
