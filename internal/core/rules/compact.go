package rules

import (
	"errors"
	"strings"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/parser"
	"github.com/baton/baton/internal/runtype"
)

// This file keeps a conversation inside its model's context. Old tool results give way first, and then
// the preset sums up its earlier turns.

// fitContext is called when a model call has become due.
func (j *job) fitContext() {
	c := j.speaker()
	if c.Model.Name == "" || !j.run.has(compaction) {
		return
	}
	if asked := j.run.compactNext && c == j.author && j.task == 0; asked && c.Earlier() > 0 {
		j.emit(record.Event{Kind: record.Summarizing})
	}
	if c.Bytes() > 0 && c.Bytes() > c.Space() && !c.BriefTooLong() {
		j.compact(false)
	}
}

// compact reports whether anything gave way, or is about to.
func (j *job) compact(overflowed bool) bool {
	c := j.speaker()
	upTo := c.ToClear(c.Space()/2, overflowed)
	if upTo > 0 {
		j.emit(record.Event{Kind: record.Cleared, Count: upTo})
		j.note(runtype.NoteCleared, "For length, old tool results were cleared from the conversation of %s, with a line on how to get them again.", j.describeSpeaker())
	}
	switch {
	case overflowed && upTo == 0 && c.CanTrim():
		j.emit(record.Event{Kind: record.Trimmed})
		j.note(runtype.NoteCleared, "For length, the middles of long replies were cleared from the conversation of %s.", j.describeSpeaker())
	case !c.Summarizing && c.Bytes() > c.Space()/2 && c.WorthSummarizing():
		j.emit(record.Event{Kind: record.Summarizing})
	case overflowed && upTo == 0 && c.ToForget() > 0:
		j.emit(record.Event{Kind: record.Forgot, Count: c.ToForget()})
		j.note(runtype.NoteLeftOut, "The first messages in the conversation of %s were left out, as there was no room to summarise them.", j.describeSpeaker())
	default:
		return upTo > 0
	}
	return true
}

// retryWithLessContext reports false if there is nothing to shorten.
func (j *job) retryWithLessContext() bool {
	if c := j.speaker(); c.Bytes() == 0 || c.BriefTooLong() || !j.run.has(compaction) {
		return false
	}
	j.emit(record.Event{Kind: record.Overflowed})
	return j.compact(true)
}

func (j *job) onSummary(in record.Input) {
	c, reading := j.speaker(), parser.Parse(in.Text)
	summary := strings.TrimSpace(reading.Text)
	switch none := summary == "" || reading.StillThinking || len(in.ToolCalls) > 0 || in.Kind == record.RequestFailed; {
	case none && in.Kind == record.Replied && c.summaries < 2:
		j.emit(record.Event{Kind: record.Called, Call: record.ModelCall})
		return
	case none:
		j.note(runtype.NoteLeftOut, "The earlier messages of %s were left out for length, and it gave no summary of them.", j.describeSpeaker())
		summary = "(You wrote none. Look again at whatever you need.)"
	case in.CutOff:
		j.note(runtype.NoteSummarized, "For length, the earlier messages of %s were replaced by its own summary of them, which was cut off.", j.describeSpeaker())
		summary += "\n(Your notes were cut off here. Look again at whatever else you need.)"
	default:
		j.note(runtype.NoteSummarized, "For length, the earlier messages of %s were replaced by its own summary of them.", j.describeSpeaker())
	}
	j.emit(record.Event{Kind: record.Summarized, Text: text.Shorten(summary, c.SummaryBytes())})
}

func (j *job) applyCompaction(e record.Event) {
	c := j.speaker()
	if e.Kind == record.Summarizing || e.Kind == record.Summarized {
		c.summaries = 0
		c.Summarizing = e.Kind == record.Summarizing
		if j.task == 0 {
			j.run.compactNext = false
		}
	}
	switch {
	case j.run.SkipPrompts:
	case e.Kind == record.Overflowed:
		c.Overflowed()
	case e.Kind == record.Cleared:
		c.Clear(e.Count)
	case e.Kind == record.Trimmed:
		c.Trim()
	case e.Kind == record.Summarizing:
		c.BeginSummary()
	case e.Kind == record.Summarized:
		c.Summarize(e.Text)
	default:
		c.Forget(e.Count)
	}
	if e.Kind == record.Overflowed || e.Kind == record.Summarized {
		j.await(record.ModelCall)
	}
}

// compactChat leaves the summary until it is needed, so that a chat which ends here pays for none.
func (s *State) compactChat() (string, error) {
	if len(s.scene.Chat) == 0 {
		return "", errors.New("there is no conversation to summarise")
	} else if planner := s.Presets[s.Agent.Planner]; planner == nil || planner.Backing.Name == "" {
		return "", errors.New("only a model can summarise its conversation")
	}
	s.emit(record.Event{Kind: record.CompactNext})
	return "the conversation will be summarised ahead of the next reply", nil
}
