package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/runtype"
)

// This file tells the user what was left out, shortened or estimated.

// maxNotes is how many notes of one kind are listed. Further ones are only counted.
const maxNotes = 5

// note adds a note, unless the job has one of that kind already.
func (j *job) note(kind runtype.NoteKind, format string, args ...any) {
	if !slices.Contains(j.noted, kind) {
		j.run.note(j.task, kind, format, args...)
	}
}

// note adds a note on a task, or for 0 on the run, unless the same is there already. A child's go to the outermost run.
func (s *State) note(task int, kind runtype.NoteKind, format string, args ...any) {
	if root := s.root(); s != root {
		outer, _ := s.outerName(0)
		root.jobs[outer].note(kind, "%s", s.ofChild(fmt.Sprintf(format, args...)))
		return
	}
	note := &runtype.Note{Kind: kind, Task: task, Text: fmt.Sprintf(format, args...)}
	if slices.Contains(s.goal.notes, *note) {
		return
	}
	if s.countNotes(kind) >= maxNotes {
		note.Text = ""
	}
	s.emit(record.Event{Kind: record.Noted, Note: note})
}

func (s *State) countNotes(kind runtype.NoteKind) (count int) {
	for _, note := range s.goal.notes {
		if note.Kind == kind {
			count++
		}
	}
	return count
}

func (s *State) applyNoted(note *runtype.Note) error {
	if note == nil {
		return errors.New("a note is empty")
	}
	if j := s.jobs[note.Task]; j != nil {
		j.noted = append(j.noted, note.Kind)
	}
	if note.Text != "" {
		s.goal.notes = append(s.goal.notes, *note)
		return nil
	}
	for i, listed := range slices.Backward(s.goal.notes) {
		if listed.Kind == note.Kind {
			s.goal.notes[i].More++
			break
		}
	}
	return nil
}

// noteOutcome tells the user how the outcome of the job's call falls short.
func (j *job) noteOutcome(in record.Input) {
	if in.Estimated && j.run.countNotes(runtype.NoteEstimated) == 0 {
		j.note(runtype.NoteEstimated, "The model of %s reported no usage, so its tokens and cost are estimated.", j.describeSpeaker())
	}
	if in.PromptCut {
		j.note(runtype.NotePromptCut, "The server counted %d tokens in the prompt of %s, so it may have cut it. See that its context is as large as context_tokens.",
			in.Usage.Input, j.describeSpeaker())
	}
	if in.Untracked != "" && j.run.countNotes(runtype.NoteFiles) == 0 {
		j.note(runtype.NoteFiles, "Some changes to files are not tracked, so they cannot be shown or undone: %s.", in.Untracked)
	}
	if len(in.LeftOut) > 0 {
		j.note(runtype.NoteLeftOut, "%s", strings.Join(in.LeftOut, " "))
	}
	if in.Omitted > 0 {
		j.note(runtype.NoteShortened, "%d bytes were cut from the middle of what a %s gave%s.", in.Omitted, callKindOf[in.Kind], onTask(j.task))
	}
}

func (j *job) noteBrief() {
	c := j.speaker()
	if c.Seat == record.Role && j.part.Last && j.part.Number > 1 {
		j.note(runtype.NoteParts, "What task %d requires does not fit its context, so it got that in %d parts, each with its draft so far. A longer draft makes more parts.",
			j.task, j.part.Number)
	}
	if c.ChangesLeftOut > 0 {
		j.note(runtype.NoteLeftOut, "For length, %s was not shown %d bytes of the changes to files.", j.describeSpeaker(), c.ChangesLeftOut)
	}
	if c.FeedbackLeftOut > 0 {
		j.note(runtype.NoteShortened, "For length, %d bytes were cut from the middle of the feedback and check output for %s.", c.FeedbackLeftOut, j.describeSpeaker())
	}
	if c.LeftOut > 0 {
		j.note(runtype.NoteLeftOut, "For length, the prompt of %s left out %d of the earlier results.", j.describeSpeaker(), c.LeftOut)
	}
	if c.Forgotten > 0 {
		j.note(runtype.NoteLeftOut, "For length, the first %d exchanges of the chat were left out of the prompt of %s.", c.Forgotten, j.describeSpeaker())
	}
}

var seatNames = map[record.Seat]string{record.Planner: "planner", record.Solo: "agent", record.Role: "role", record.Validator: "validator"}

// name is the preset of a conversation with its seat, as in: validator "critic".
func (c *conversation) name() string { return fmt.Sprintf("%s %q", seatNames[c.Seat], c.Preset.Name) }

func (j *job) describeSpeaker() string { return j.speaker().name() + onTask(j.task) }

func onTask(task int) string {
	if task == 0 {
		return ""
	}
	return fmt.Sprintf(" on task %d", task)
}
