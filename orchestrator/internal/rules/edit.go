package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/presets"
	"github.com/baton/baton/tasks"
)

// edit applies what a person did, and returns what to tell them. It emits nothing before it is
// sure to accept the edit.
func (s *State) edit(e Edit) (said string, err error) {
	e.Text = strings.TrimSpace(e.Text)
	open := s.Board.Counts().Open
	switch e.Op {
	case EditApprove, EditReject:
		return s.answerQuestion(e)
	case EditCancel:
		return "cancelled", s.cancel()
	case EditAsk:
		return "", s.ask(e.Text)
	case EditTool:
		said, err = s.useBoardTool(presets.ToolCall{Name: e.Tool, Args: e.Text})
	default:
		err = s.editBoard(tasks.User, func(d *tasks.Draft) (err error) {
			said, err = s.editTask(d, e)
			return err
		})
	}
	if err == nil && s.Status.Over() && s.Board.Counts().Open > open {
		s.emit(Event{Kind: Answered})
		s.become(Paused, "it was reopened by an edit")
	}
	return said, err
}

func (s *State) editTask(d *tasks.Draft, e Edit) (string, error) {
	role, err := s.findRole(e.Role)
	if err != nil {
		return "", err
	}
	switch e.Op {
	case EditAdd:
		if role == "" && s.Agent.Planner == "" {
			return "", fmt.Errorf("no planner or default_role can take this task, so give it a role: %s", strings.Join(s.roleNames, ", "))
		}
		id, err := d.Add(tasks.New{Title: e.Title, Description: e.Text, Role: role})
		return fmt.Sprintf("added task %d", id), err
	case EditRemove:
		return fmt.Sprintf("removed task %d", e.Task), d.Remove(e.Task)
	case EditSkip:
		return fmt.Sprintf("skipped task %d", e.Task), d.Skip(e.Task, cmp.Or(e.Text, "skipped by the user"))
	case EditRetry:
		if e.Role == "" {
			role = ""
		}
		return fmt.Sprintf("task %d will be tried again", e.Task), d.Retry(e.Task, role, e.Text)
	default:
		return "", fmt.Errorf("there is no edit %q", e.Op)
	}
}

func (s *State) cancel() error {
	if s.Status.Over() {
		return fmt.Errorf("the run is %s already", s.Status)
	}
	s.end(Cancelled, "cancelled by the user")
	return nil
}

func (s *State) ask(text string) error {
	switch {
	case text == "":
		return errors.New("the message is empty")
	case s.Status == Running:
		return errors.New("the run is still working on the last message")
	case s.Board.NextID()+len(s.fixed) > tasks.MaxTasks+1:
		return fmt.Errorf("a run holds at most %d tasks", tasks.MaxTasks)
	}
	s.become(Paused, "it has a new message")
	s.begin(text)
	return nil
}

// answerQuestion takes a person's verdict. They may also give one in place of a stalled validator.
func (s *State) answerQuestion(e Edit) (string, error) {
	w, approved := s.wakings[e.Task], e.Op == EditApprove
	_, stalled := s.stalled[e.Task]
	subject := fmt.Sprintf("task %d", e.Task)
	if e.Task == 0 {
		subject = "the plan"
	}
	switch {
	case w == nil || s.Status.Over() || !w.awaits.ForPerson() && !stalled:
		return "", fmt.Errorf("%s is not waiting for a person", subject)
	case e.Question != 0 && e.Question != w.serial:
		return "", fmt.Errorf("that question was answered already, and %s now waits with another", subject)
	case w.awaits == ShellCall:
		subject = "the shell command"
		s.answerShell(w, approved, e.Text)
	case !approved && e.Text == "":
		return "", errors.New("a rejection needs a note that says what to change")
	case w.awaits == PlanCall:
		s.answerPlan(w, approved, e.Text)
	case approved:
		s.approve(w, e.Text)
	default:
		s.failAttempt(e.Task, e.Text, "")
	}
	if approved {
		return "approved " + subject, nil
	}
	return "rejected " + subject, nil
}

func (s *State) answerShell(w *waking, approved bool, note string) {
	if approved {
		s.emit(Event{Kind: Called, Task: w.task, Call: ToolCall})
		return
	}
	s.emit(Event{Kind: Returned, Task: w.task, Failed: true, Keyed: "refused " + note,
		Text: joinText("The user refused to run this command.", note)})
	s.runTools(w)
}

func (s *State) answerPlan(w *waking, approved bool, note string) {
	if !approved {
		objection := joinText(s.describeRound(w), "The user said: "+note)
		_ = s.editBoard(tasks.Engine, func(d *tasks.Draft) error { // none of them has started
			for _, t := range slices.Backward(s.roundTasks(w)) {
				if err := d.Remove(t.ID); err != nil {
					return err
				}
			}
			return nil
		})
		s.emit(Event{Kind: Summoned, Text: objection, Keyed: "objection " + note})
	}
	s.emit(Event{Kind: Rested})
}
