package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/config"
	"github.com/baton/baton/parser"
	"github.com/baton/baton/tasks"
)

// seatVerbs are the commands of each seat. Any seat may also list and show.
var seatVerbs = map[Seat][]parser.Verb{
	Planner:   {parser.Create, parser.Assign, parser.Retry, parser.Skip, parser.Commit, parser.Finish},
	Worker:    {parser.Done, parser.Fail},
	Validator: {parser.Approve, parser.Reject},
}

// fault is why a reply earns a correction.
type fault struct {
	parser.Problem
	keyed string // stands for any part of the reason that is not baton's own
}

func problemWith(c parser.Command, format string, args ...any) *fault {
	return &fault{Problem: parser.Problem{Verb: c.Verb, Source: c.Source, Reason: fmt.Sprintf(format, args...)}}
}

func (s *State) onReply(w *waking, in Input) {
	var reading parser.Reading
	switch {
	case in.CutOff:
		reading.Problem = &parser.Problem{Reason: "it was cut off at the token limit, so be briefer"}
	case len(w.pending) == 0 && s.fitsShape(w, in.Text):
		reading.Text = strings.TrimSpace(in.Text) // any markup is inside its strings
	case len(w.pending) == 0:
		reading = parser.Parse(in.Text)
	case s.callsTaskToolOnly(w):
		reading = readTaskCalls(w.pending)
	default:
		s.runTools(w)
		return
	}
	if problem := s.act(w, reading, in.CutOff); problem != nil {
		s.correct(w, problem)
	}
}

// act applies a reply whole, or changes nothing and returns its fault.
func (s *State) act(w *waking, reading parser.Reading, cutOff bool) *fault {
	switch {
	case cutOff || reading.StillThinking:
		return &fault{Problem: *reading.Problem}
	case w.seat == Solo:
		return s.soloAnswers(w, reading.Text)
	case s.isBareResult(w, reading):
		return s.submit(w, parser.Command{Verb: parser.Done, Text: reading.Text})
	case reading.Problem != nil:
		return &fault{Problem: *reading.Problem}
	}
	var actions, queries []parser.Command
	for _, c := range reading.Commands {
		switch {
		case c.Verb == parser.List || c.Verb == parser.Show:
			queries = append(queries, c)
		case slices.Contains(seatVerbs[w.seat], c.Verb):
			actions = append(actions, c)
		default:
			return problemWith(c, "a %s cannot use this command", seatNames[w.seat])
		}
	}
	switch {
	case len(queries) > 0 && !slices.ContainsFunc(actions, func(c parser.Command) bool { return !c.Verb.Passive() }):
		return s.answerQueries(w, queries)
	case w.seat == Planner:
		return s.plannerActs(w, actions, reading.Text)
	default:
		return s.reports(w, actions)
	}
}

// repliesBare reports whether a preset is asked for its result alone, with no command round it.
func (s *State) repliesBare(w *waking) bool {
	protocol := w.preset.Protocol
	return w.seat == Solo || w.seat == Worker &&
		(protocol == config.ProtocolPlain || protocol == config.ProtocolTags && s.roleOf(w.task).shape != nil)
}

// isBareResult also lets a typed role report with a command, as it must in order to fail.
func (s *State) isBareResult(w *waking, reading parser.Reading) bool {
	if !s.repliesBare(w) {
		return false
	}
	return w.preset.Protocol == config.ProtocolPlain || len(reading.Commands) == 0 && reading.Problem == nil || s.fitsShape(w, reading.Text)
}

// fitsShape reports a text that is, as it stands, the typed result or answer that is asked for.
func (s *State) fitsShape(w *waking, text string) bool {
	shape := s.standardOf(w.task).shape
	if shape == nil || w.seat == Validator || !strings.ContainsAny(text, "<[") {
		return false // without markup, reading it changes nothing
	}
	_, err := shape.Conform(strings.TrimSpace(text))
	return err == nil
}

func (s *State) answerQueries(w *waking, queries []parser.Command) *fault {
	if w.seat == Planner && w.nextID != s.Board.NextID() {
		s.wakeAfresh() // the ids that it was told no longer hold
		return nil
	}
	answer := Event{Kind: Told, Task: w.task}
	for _, q := range queries {
		if q.Verb == parser.List {
			list, ok := s.list(q.Text)
			if !ok {
				return problemWith(q, "a list takes nothing, all or failed")
			}
			answer.Text = joinText(answer.Text, list)
			continue
		}
		id := w.task
		if q.HasID {
			id = q.ID
		}
		if s.Board.Get(id) == nil {
			return problemWith(q, "it must name a task of the plan")
		}
		answer.Show = append(answer.Show, id)
	}
	s.askAgain(w, answer)
	return nil
}

func (s *State) list(filter string) (string, bool) {
	if filter == "" || filter == "active" || filter == "open" {
		return s.Board.ActiveList(), true
	}
	var picked []*tasks.Task
	status, isStatus := statusWords[filter]
	if filter == string(tasks.Validating) {
		status, isStatus = tasks.Validating, true
	}
	for t := range s.Board.All() {
		if filter == "all" || t.Status == status {
			picked = append(picked, t)
		}
	}
	return tasks.List(slices.Values(picked), len(picked)), filter == "all" || isStatus
}

// askAgain sends a preset a further message, unless its waking has used up its steps.
func (s *State) askAgain(w *waking, message Event) {
	if w.steps >= s.Limits.Steps {
		s.breakDown(w, fmt.Sprintf("reached the limit of %d steps without finishing", s.Limits.Steps))
		return
	}
	s.emit(message)
}

func (s *State) correct(w *waking, p *fault) {
	what := p.Reason
	if p.Source != "" {
		what = fmt.Sprintf("in %q: %s", shorten(p.Source, 160), p.Reason)
	}
	if w.corrections >= *s.Limits.Corrections {
		s.breakDown(w, fmt.Sprintf("gave no valid reply within the limit of %d corrections: %s", *s.Limits.Corrections, what))
		return
	}
	s.askAgain(w, Event{Kind: Corrected, Task: w.task, Keyed: p.keyed, Text: fmt.Sprintf(
		"Your reply was not accepted, and changed nothing. The fault: %s.\n%s",
		strings.TrimRight(what, ". \n"), s.prompting(w, p.Verb))})
}

// breakDown deals with a preset that will not act. Silence is never approval.
func (s *State) breakDown(w *waking, what string) {
	cause := fmt.Sprintf("%s %q %s", seatNames[w.seat], w.preset.name, what)
	switch w.seat {
	case Worker:
		s.failAttempt(w.task, cause, "broke down")
	case Validator:
		s.emit(Event{Kind: Stalled, Task: w.task, Text: fmt.Sprintf("on task %d, %s", w.task, cause)})
	default:
		s.end(Failed, cause)
	}
}

// onRefusal deals with a fault of the request itself, which trying again would not mend.
func (s *State) onRefusal(w *waking, cause string) {
	cause = fmt.Sprintf("%s %q: %s", seatNames[w.seat], w.preset.name, cmp.Or(cause, "the request was refused"))
	if w.task == 0 {
		s.end(Failed, cause)
		return
	}
	s.emit(Event{Change: tasks.Change{Op: tasks.Fail, ID: w.task, Text: cause}, Keyed: "refused"})
	s.giveUp(w.task)
}
