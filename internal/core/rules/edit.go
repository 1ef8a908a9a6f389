package rules

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/presets"
)

// edit applies what a person did, and returns what to tell them. It emits nothing before it is
// sure to accept the edit.
func (s *State) edit(e runtype.Edit) (said string, err error) {
	e.Text = strings.TrimSpace(e.Text)
	open := s.Board.Counts().Open
	switch e.Op {
	case runtype.EditApprove, runtype.EditReject, runtype.EditAnswer:
		return s.answerQuestion(e)
	case runtype.EditCancel:
		return "cancelled", s.cancel()
	case runtype.EditAsk:
		return "", s.ask(e.Text)
	case runtype.EditCompact:
		return s.compactChat()
	case runtype.EditTool:
		said, err = s.useBoardTool(presets.ToolCall{Name: e.Tool, Args: e.Text})
	default:
		err = s.editBoard(tasks.User, func(d *tasks.Draft) (err error) {
			said, err = s.editTask(d, e)
			return err
		})
	}
	if err == nil && s.Status.Over() {
		s.settleLists()
	}
	switch now, j := s.Board.Counts().Open, s.jobs[0]; {
	case err != nil:
	case j != nil && j.kind == answerJob && j.call.kind.ForPerson() && j.outdated() && !s.Status.Over():
		s.emit(record.Event{Kind: record.RoundEnded}) // approving that answer would come to nothing
	case s.Status.Over() && now > open:
		s.reopen()
	case s.Status == runtype.Paused && now < open && s.has(reopenedRuns):
		s.closeAgain()
	}
	return said, err
}

func (s *State) reopen() {
	s.emit(record.Event{Kind: record.Answered})
	s.pauseReady("it was reopened by an edit")
	if s.Board.NeedsApproval() && s.has(reopenedRuns) {
		s.askForApproval()
	}
}

// closeAgain ends a reopened run as it had ended, if the work that reopened it is gone before any was done.
func (s *State) closeAgain() {
	was, now := s.ending, s.Board.Counts()
	if was == nil || now.Open > was.counts.Open || now.Failed != was.counts.Failed || now.Done != was.counts.Done {
		return
	}
	if was.answer != "" {
		s.emit(record.Event{Kind: record.Answered, Text: was.answer})
	}
	s.end(was.status, was.stop)
}

func (s *State) editTask(d *tasks.Draft, e runtype.Edit) (string, error) {
	role, err := s.roleNamed(e.Role)
	if err != nil {
		return "", err
	}
	switch e.Op {
	case runtype.EditAdd:
		if role == "" && s.Agent.Planner == "" {
			return "", fmt.Errorf("no planner or default_role can take this task, so give it a role: %s", strings.Join(s.RoleNames, ", "))
		}
		id, err := d.Add(tasks.New{Title: e.Title, Description: e.Text, Role: role})
		return fmt.Sprintf("added task %d", id), err
	case runtype.EditRemove:
		return fmt.Sprintf("removed task %d", e.Task), d.Remove(e.Task)
	case runtype.EditSkip:
		return fmt.Sprintf("skipped task %d", e.Task), d.Skip(e.Task, cmp.Or(e.Text, "skipped by the user"))
	case runtype.EditRetry:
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
	s.end(runtype.Cancelled, &runtype.Stop{Kind: runtype.StopCancelled, Detail: "cancelled by the user"})
	return nil
}

// ask takes a chat's next message. While a preset waits for an answer, the message is that answer.
func (s *State) ask(message string) error {
	switch asker := s.openQuestion(); {
	case message == "":
		return errors.New("the message is empty")
	case asker != nil:
		asker.tellAnswer(message)
	case s.Status == runtype.Running:
		return errors.New("the run is still working on the last message")
	case s.Board.NextID()+len(s.Fixed) > tasks.MaxTasks+1:
		return fmt.Errorf("a run holds at most %d tasks", tasks.MaxTasks)
	default:
		s.pauseReady("it has a new message")
		s.begin(message)
	}
	return nil
}
