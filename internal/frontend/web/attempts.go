package web

import (
	"cmp"
	"slices"

	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/orchestrator"
)

// attempt is one try at a task, and what was said of it.
type attempt struct {
	Number int
	Status tasks.Status
	Result string
	// Turns counts the role's replies, and Models names what gave them.
	Turns    int
	Models   []string
	Comments []comment
}

type comment struct {
	By, Verb, Text string
	Status         tasks.Status // gives its colour
}

// attemptsAt tells the story of one task from the events of its run.
func attemptsAt(task int, events []orchestrator.Event) (attempts []attempt) {
	var speaker string
	for i := range events {
		e := &events[i]
		switch speaker = cmp.Or(speakerOf(e), speaker); {
		case e.Task != task:
		case e.Change != nil && e.Change.Op == tasks.Start:
			attempts = append(attempts, attempt{Number: len(attempts) + 1, Status: tasks.InProgress})
		case len(attempts) == 0:
		case e.Change == nil:
			attempts[len(attempts)-1].hear(e, speaker)
		case e.Change.Op == tasks.PutBack: // it does not count
			attempts = attempts[:len(attempts)-1]
		default:
			last := &attempts[len(attempts)-1]
			// Only a built-in check can fail a result in the very record that hands it in.
			if e.Change.Op == tasks.Fail && events[i-1].Change != nil && events[i-1].Change.Op == tasks.Submit && events[i-1].Seq == e.Seq {
				speaker = "A check"
			}
			// Whoever else fails a result is told of first, in the same record.
			if e.Change.Op == tasks.Fail && last.Status == tasks.Validating && events[i-1].Seq != e.Seq {
				speaker = "The merge"
			}
			last.record(*e.Change, speaker)
		}
	}
	return attempts
}

// speakerOf names who gave the input that an event tells of, if it tells of one. The events that
// follow were decided on that input.
func speakerOf(e *orchestrator.Event) string {
	switch e.Kind {
	case orchestrator.EventReply:
		return e.Preset
	case orchestrator.EventCheck:
		return "A check"
	case orchestrator.EventEdit:
		return "You"
	default:
		return ""
	}
}

// hear takes in the role's turns, and its questions with their answers.
func (a *attempt) hear(e *orchestrator.Event, speaker string) {
	switch {
	case e.Kind == orchestrator.EventReply && e.Seat == orchestrator.SeatRole && !e.Summary:
		a.Turns++
		if model := e.Spent.Provider + "/" + e.Spent.Model; !slices.Contains(a.Models, model) {
			a.Models = append(a.Models, model)
		}
	case e.Kind == orchestrator.EventQuestion && e.Question.Kind == orchestrator.AboutAsk:
		a.Comments = append(a.Comments, comment{speaker, "asked", e.Question.Text, tasks.Pending})
	case e.Kind == orchestrator.EventEdit && e.Edit.Op == orchestrator.EditAnswer:
		a.Comments = append(a.Comments, comment{speaker, "answered", e.Edit.Text, tasks.Pending})
	}
}

func (a *attempt) record(change tasks.Change, speaker string) {
	say := func(verb string, status tasks.Status) {
		if change.Text != "" {
			a.Comments = append(a.Comments, comment{speaker, verb, change.Text, status})
		}
	}
	reviewed := a.Status == tasks.Validating
	switch change.Op {
	case tasks.Submit:
		a.Status, a.Result = tasks.Validating, change.Text
	case tasks.Correct:
		a.Comments = append(a.Comments, comment{speaker, "corrected it from", a.Result, tasks.Done})
		a.Result = change.Text
	case tasks.Complete:
		a.Status = tasks.Done
		if !reviewed {
			a.Result = change.Text
		}
	case tasks.Fail:
		a.Status = tasks.Failed
		if reviewed {
			say("rejected it", tasks.Failed)
		} else {
			say("failed", tasks.Failed)
		}
	case tasks.Annotate, tasks.Defer:
		if reviewed {
			say("approved it", tasks.Done)
		} else {
			say("noted", tasks.Pending)
		}
	case tasks.Renew:
		say("asked for a retry", tasks.InProgress)
	}
}
