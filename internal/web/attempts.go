package web

import (
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/tasks"
)

// attempt is one try at a task, and what was said of it.
type attempt struct {
	Number  int
	Status  tasks.Status
	Result  string
	Remarks []remark
}

type remark struct {
	By, Verb, Text string
	Status         tasks.Status // gives its colour
}

// attemptsAt tells the story of one task from the events of its run.
func attemptsAt(task int, events []orchestrator.Event) (attempts []attempt) {
	var speaker string // whose input the changes that follow were decided on
	for i := range events {
		switch e := &events[i]; {
		case e.Kind == orchestrator.EventReply:
			speaker = e.Preset
		case e.Kind == orchestrator.EventCheck:
			speaker = "A check"
		case e.Kind == orchestrator.EventEdit:
			speaker = "You"
		case e.Kind != orchestrator.EventChange || e.Task != task:
		case e.Change.Op == tasks.Start:
			attempts = append(attempts, attempt{Number: len(attempts) + 1, Status: tasks.InProgress})
		case len(attempts) == 0:
		case e.Change.Op == tasks.PutBack: // it does not count
			attempts = attempts[:len(attempts)-1]
		default:
			last := &attempts[len(attempts)-1]
			// Only a built-in check can fail a result in the very record that hands it in.
			if e.Change.Op == tasks.Fail && events[i-1].Change != nil && events[i-1].Change.Op == tasks.Submit && events[i-1].Seq == e.Seq {
				speaker = "A check"
			}
			last.record(*e.Change, speaker)
		}
	}
	return attempts
}

func (a *attempt) record(change tasks.Change, speaker string) {
	remark := func(verb string, status tasks.Status) {
		if change.Text != "" {
			a.Remarks = append(a.Remarks, remark{speaker, verb, change.Text, status})
		}
	}
	reviewed := a.Status == tasks.Validating
	switch change.Op {
	case tasks.Submit:
		a.Status, a.Result = tasks.Validating, change.Text
	case tasks.Complete:
		if a.Status = tasks.Done; !reviewed {
			a.Result = change.Text
		}
	case tasks.Fail:
		if a.Status = tasks.Failed; reviewed {
			remark("rejected it", tasks.Failed)
		} else {
			remark("failed", tasks.Failed)
		}
	case tasks.Annotate:
		if reviewed {
			remark("approved it", tasks.Done)
		} else {
			remark("noted", tasks.Pending)
		}
	case tasks.Renew:
		remark("asked for a retry", tasks.InProgress)
	}
}
