package rules

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
)

// Step decides what an input means, and applies it. An error means that the input was refused, and
// that nothing has changed. The record must be saved before anything acts on the new state, unless
// it is Trivial.
func (s *State) Step(in record.Input) (record.Record, error) {
	if in.Kind == record.Replied {
		s.stamp(&in)
	}
	if in.Kind == record.Resuming && s.Status.Over() || in.Kind == record.Pausing && s.Status != runtype.Running {
		return record.Record{}, fmt.Errorf("the run is %s", s.Status)
	}
	if err := s.take(in); err != nil {
		return record.Record{}, err
	}
	if in.OnlyCounts() {
		return record.Record{Input: in}, nil
	}
	s.events = recycled.Get().(*[usualEvents]record.Event)[:0]
	own := in
	at, task := s.findChild(in.Task, in.Within)
	own.Task = task
	said, err := at.decide(own)
	if err != nil {
		return record.Record{}, err
	}
	at.advance()
	decided := record.Record{Input: in, Events: s.events, Said: said}
	s.events = nil
	return decided, nil
}

// usualEvents is the most that all but a few inputs lead to.
const usualEvents = 8

var recycled = sync.Pool{New: func() any { return new([usualEvents]record.Event) }}

// Recycle takes back a record of Step that its caller is done with, so that the next needs no memory of its own.
func Recycle(r record.Record) {
	if cap(r.Events) == usualEvents {
		clear(r.Events)
		recycled.Put((*[usualEvents]record.Event)(r.Events[:usualEvents]))
	}
}

// stamp gives a reply its turn key, and an id to each tool call that came without.
func (s *State) stamp(in *record.Input) {
	call, ok := s.CallFor(in.Task, in.Within)
	if !ok || call.Kind != record.ModelCall {
		return
	}
	in.Key, in.ToolCalls = s.Key(call, in.Fallback), slices.Clone(in.ToolCalls)
	for i := range in.ToolCalls {
		if in.ToolCalls[i].ID == "" {
			in.ToolCalls[i].ID = "call_" + strconv.Itoa(call.Serial) + "_" + strconv.Itoa(i)
		}
	}
}

func (s *State) decide(in record.Input) (said string, err error) {
	j := s.jobs[in.Task]
	if j != nil {
		j.noteOutcome(in)
	} else if len(in.LeftOut) > 0 {
		s.note(0, runtype.NoteLeftOut, "%s", strings.Join(in.LeftOut, " "))
	}
	switch in.Kind {
	case record.Started:
		s.start(*in.Start)
		if in.Omitted > 0 {
			s.note(0, runtype.NoteShortened, "%d bytes were cut from the middle of AGENTS.md.", in.Omitted)
		}
	case record.Submitted: // taking it was all
	case record.Unanswered:
		if in.Stop != nil {
			s.root().pause(in.Stop)
		}
	case record.Replied:
		j.onReply(in)
	case record.RequestFailed:
		j.onRefusal(in)
	case record.ToolRan:
		j.emit(record.Event{Kind: record.Returned, Text: in.Text, Failed: in.Failed})
		j.runTools()
	case record.Exited:
		j.onExit(in)
	case record.Checked:
		j.onCheck(in)
	case record.Diffed:
		j.review(j.stage)
	case record.Merged:
		j.onMerge(in)
	case record.Undone:
		if in.Text != "" {
			s.note(in.Task, runtype.NoteFiles, "%s", in.Text)
		}
	case record.Pausing:
		s.pause(in.Stop)
	case record.Resuming:
		s.resume()
	case record.Edited:
		if in.Edit == nil {
			return "", errors.New("the edit is empty")
		}
		return s.edit(*in.Edit)
	default:
		return "", fmt.Errorf("unknown input %q", in.Kind)
	}
	return "", nil
}

// emit applies a decided event at once, so that the next decision builds on it.
func (s *State) emit(e record.Event) {
	if err := s.apply(e); err != nil {
		panic(fmt.Sprintf("the rules decided on an impossible event %+v: %v", e, err))
	}
	root := s.root()
	e.In = s.path
	root.events = append(root.events, e)
}

func (s *State) change(changes ...tasks.Change) {
	for _, c := range changes {
		s.emit(record.Event{Change: c})
	}
}

// editBoard applies an actor's edits whole or not at all.
func (s *State) editBoard(actor tasks.Actor, edit func(*tasks.Draft) error) error {
	changes, err := s.Board.Plan(actor, edit)
	s.change(changes...)
	return err
}

func (s *State) start(start record.Start) {
	switch {
	case start.Chat:
		s.pauseReady("it only holds a plan")
		return
	case start.Held:
		s.pauseReady("it has not started")
	default:
		s.setStatus(runtype.Running, nil)
	}
	s.begin("")
}

// resume also asks each validator again that gave no verdict.
func (s *State) resume() {
	s.setStatus(runtype.Running, nil)
	for j := range s.allJobs() {
		if j.stall != nil {
			j.review(j.stage)
		}
	}
}
