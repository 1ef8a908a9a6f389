package rules

import (
	"cmp"
	"strings"

	"github.com/baton/baton/config"
	"github.com/baton/baton/parser"
	"github.com/baton/baton/tasks"
)

// reports applies the commands of a role or a validator, which must come to one verdict on its task.
func (s *State) reports(w *waking, commands []parser.Command) *fault {
	if len(commands) == 0 {
		return problemWith(parser.Command{}, "it holds no command")
	}
	first := commands[0]
	for _, c := range commands {
		switch {
		case c.HasID && c.ID != w.task:
			return problemWith(c, "you may act only on task %d", w.task)
		case c.Verb == parser.Approve && c.MaybeID != 0 && c.MaybeID != w.task:
			return problemWith(c, "you may act only on task %d", w.task)
		case c.Verb == parser.Done && c.MaybeID == w.task:
			return problemWith(c, "a | must follow the id")
		case c.Verb != first.Verb || c.Verb != parser.Approve && c.Text != first.Text:
			return problemWith(c, "give one command, not two that differ")
		case c.Verb != parser.Approve && isBlank(c):
			return problemWith(c, "the %s is missing after the |", blanks[c.Verb])
		}
	}
	switch first.Verb {
	case parser.Done:
		return s.submit(w, first)
	case parser.Approve:
		s.approve(w, first.Text)
	default:
		s.failAttempt(w.task, first.Text, "")
	}
	return nil
}

// isBlank reports a command with no text, or with a placeholder for one.
func isBlank(c parser.Command) bool {
	text := strings.Trim(c.Text, dots+". \t\r\n")
	return text == "" || strings.EqualFold(text, "<"+blanks[c.Verb]+">")
}

// submit hands a result in.
func (s *State) submit(w *waking, done parser.Command) *fault {
	r := s.roleOf(w.task)
	result, err := r.shape.Conform(done.Text)
	if done.Text == "" {
		return problemWith(done, "the result is empty")
	} else if err != nil {
		return problemWith(done, "%v", err)
	}
	if len(r.checks)+len(r.Validators) == 0 {
		s.complete(w.task, result)
		return nil
	}
	s.change(tasks.Change{Op: tasks.Submit, ID: w.task, Text: result})
	s.review(w.task, 0)
	return nil
}

// review takes a result through its checks and then its validators, from a stage on.
func (s *State) review(task, stage int) {
	r := s.roleOf(task)
	stage, err := r.test(s.Board.Get(task).Result, stage)
	switch validator := stage - len(r.checks); {
	case err != nil:
		s.failAttempt(task, "The result failed a check: "+err.Error()+".", "check "+digestOf(r.checks[stage]))
	case validator < 0:
		s.emit(Event{Kind: Called, Task: task, Call: CheckCall, Stage: stage})
	case validator == len(r.Validators):
		s.complete(task, "")
	case r.Validators[validator] == config.Human:
		s.emit(Event{Kind: Called, Task: task, Call: VerdictCall, Stage: stage})
	default:
		s.emit(Event{Kind: Woke, Task: task, Seat: Validator, Stage: stage})
	}
}

func (s *State) approve(w *waking, notes string) {
	s.change(tasks.Change{Op: tasks.Annotate, ID: w.task, Text: cmp.Or(notes, "approved")})
	s.review(w.task, w.stage+1)
}

func (s *State) complete(task int, result string) {
	r := s.roleOf(task)
	if len(r.Validators) == 0 && s.Board.Get(task).Note != "" {
		s.change(tasks.Change{Op: tasks.Annotate, ID: task}) // it was about an earlier attempt
	}
	s.change(tasks.Change{Op: tasks.Complete, ID: task, Text: result})
	if r.AutoProceed != nil && !*r.AutoProceed {
		s.summon()
	}
}

// failAttempt spends an attempt. Where the reason is in baton's words, keyed is its gist.
func (s *State) failAttempt(task int, reason, keyed string) {
	s.emit(Event{Change: tasks.Change{Op: tasks.Fail, ID: task, Text: reason}, Keyed: keyed})
	if s.Board.Get(task).Tries < s.roleOf(task).MaxAttempts {
		s.change(tasks.Change{Op: tasks.Requeue, ID: task})
		return
	}
	s.giveUp(task)
}

func (s *State) giveUp(task int) {
	_ = s.editBoard(tasks.Engine, func(d *tasks.Draft) error { // it refuses nothing
		d.GiveUp(task, s.roleOf(task).AllowFailure)
		return nil
	})
	s.summon()
}

func (s *State) summon() {
	if s.Agent.Planner != "" && !s.work.summoned {
		s.emit(Event{Kind: Summoned})
	}
}

// onExit takes the output of a command preset. A command cannot be corrected, so a faulty result
// spends an attempt.
func (s *State) onExit(w *waking, in Input) {
	text := strings.TrimSpace(in.Text)
	switch {
	case in.Failed:
		s.failAttempt(w.task, cmp.Or(text, "failed"), "")
	case w.seat == Validator:
		s.approve(w, text)
	default:
		if problem := s.submit(w, parser.Command{Text: text}); problem != nil {
			s.failAttempt(w.task, "The command's output was not accepted: "+problem.Reason+".", "output not accepted")
		}
	}
}

func (s *State) onCheck(w *waking, in Input) {
	feedback := cmp.Or(strings.TrimSpace(in.Text), "failed")
	switch {
	case w.task != 0 && in.Failed:
		s.failAttempt(w.task, feedback, "")
	case w.task != 0:
		s.review(w.task, w.stage+1)
	case in.Failed:
		s.correct(w, &fault{Problem: parser.Problem{Verb: parser.Finish, Reason: "the answer failed a check: " + feedback}, keyed: digestOf(feedback)})
	default:
		if problem := s.checkAnswer(w, w.draft, w.stage+1); problem != nil {
			s.correct(w, problem)
		}
	}
}
