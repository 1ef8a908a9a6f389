package rules

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/checks"
	"github.com/baton/baton/internal/core/prompt"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/parser"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/presets"
)

// This file deals with replies and requests that are at fault.

// correction is why a reply earns a correction.
type correction struct {
	parser.Problem
	keyed   string // stands for any part of the reason that is not baton's own
	forUser string // is added if the fault lasts
	group   string // is the same for replies that are at fault alike
}

func correctionOf(p parser.Problem) *correction {
	return &correction{Problem: p, group: record.Gist(p.Reason)}
}

func correctionFor(c parser.Command, format string, args ...any) *correction {
	return correctionOf(parser.Problem{Verb: c.Verb, Source: c.Source, Reason: fmt.Sprintf(format, args...)})
}

// shapeCorrection is the fault of a result or an answer that does not have its shape.
func shapeCorrection(c parser.Command, lead string, err error) *correction {
	f := correctionFor(c, "%s%v", lead, err)
	if cause, ok := errors.AsType[*checks.MisfitError](err); ok {
		f.group = cause.Summary()
	}
	return f
}

func (j *job) correct(f *correction) {
	c, what := j.speaker(), f.Reason
	if f.Source != "" {
		what = fmt.Sprintf("in %q: %s", text.Shorten(f.Source, 160), f.Reason)
	}
	if limit := *j.run.Limits.Corrections; c.corrections >= limit {
		j.stopAtLimit(runtype.LimitCorrections,
			fmt.Sprintf("gave no valid reply within the limit of %d corrections: %s", limit, text.Join(what, "; ", f.forUser)), "gave no valid reply: "+f.group)
		return
	}
	form := c.Form()
	if form == prompt.Tool && !c.repeats.exhausted() && j.withholdsTools(c.corrections+1) {
		form = prompt.Tags
	}
	if c.Crowded() {
		j.note(runtype.NoteLeftOut, "For length, a faulty reply of %s was left out when it was asked again.", j.describeSpeaker())
	}
	j.callAgain(record.Event{Kind: record.Corrected, Keyed: f.keyed, Text: fmt.Sprintf(
		"Your reply was not accepted, and changed nothing. The fault: %s.\n%s",
		strings.TrimRight(what, ". \n"), j.run.scene.HowToReply(&c.Conversation, form, j.legal(), cmp.Or(f.Verb, parser.List)))})
}

// stopAtLimit deals with a preset that will not act within a limit. Silence is never approval.
func (j *job) stopAtLimit(limit runtype.Limit, what, group string) {
	c := j.speaker()
	stop := &runtype.Stop{Kind: runtype.StopPlanner, Limit: limit, Task: j.task, Detail: c.name() + " " + what, Group: c.name() + " " + group}
	switch c.Seat {
	case record.Role:
		j.failAttempt(failure{reason: stop.Detail, keyed: "broke down", limit: limit, group: stop.Group})
	case record.Validator:
		stop.Kind, stop.Detail = runtype.StopPerson, "on "+j.describeProduct()+", "+stop.Detail
		j.emit(record.Event{Kind: record.Stalled, Stop: stop})
	default:
		j.run.end(runtype.Failed, stop)
	}
}

func (j *job) describeProduct() string {
	switch j.kind {
	case taskJob:
		return fmt.Sprintf("task %d", j.task)
	case roundJob:
		return "the plan"
	default:
		return "the answer"
	}
}

// onRefusal deals with a fault of the request itself, which trying it again as it is would not mend.
func (j *job) onRefusal(in record.Input) {
	if in.Fault == presets.Overflow {
		if retried := j.retryWithLessContext(); retried {
			return
		}
	} else if in.Fault == presets.Refused && j.speaker().Summarizing {
		j.onSummary(in)
		return
	}
	cause := j.speaker().name() + ": " + cmp.Or(in.Text, "the request was refused")
	if fixed, _ := j.run.fixedOf(j.task); in.Fault == presets.Overflow && fixed != nil && len(fixed.Uses) > 0 {
		cause += "; if a result that its text places is too long, name that task in after instead, which hands it over in parts"
	}
	stop := &runtype.Stop{Kind: runtype.StopPlanner, Fault: in.Fault, Detail: cause, Group: record.Gist(cause)}
	switch j.kind {
	case taskJob:
		j.run.failForGood(j.task, cause, "refused", &runtype.Stop{Fault: in.Fault})
	case answerJob:
		stop.Kind = runtype.StopAnswer
		fallthrough
	default:
		j.run.end(runtype.Failed, stop)
	}
}
