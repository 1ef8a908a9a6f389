package record

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/lazy"
	"github.com/baton/baton/internal/tasks"
)

// This file reads format 1, which had only a sentence for why a run stopped, and kept a plan's
// approval in the planner's conversation. Those sentences are frozen, so matching them is safe here.

func (r *Record) upgradeFormat1() {
	has := func(kind EventKind, call CallKind) bool {
		return slices.ContainsFunc(r.Events, func(e Event) bool { return e.Kind == kind && e.Call == call })
	}
	unapproved := has(Called, PlanCall)
	if r.Start != nil {
		r.Start.Untracked = true
	}
	events := make([]Event, 0, len(r.Events)+1)
	if r.Edit != nil && r.Edit.Op == runtype.EditApprove && r.Edit.Task == 0 && has(RoundEnded, "") {
		events = append(events, Event{Change: tasks.Change{Op: tasks.Approve}})
	}
	for _, e := range r.Events {
		switch {
		case e.Change.Op == tasks.Create:
			e.Change.Unapproved = unapproved
		case e.Kind == StatusChanged:
			e.Stop, e.Text = StopOfFormat1(e.Status, e.Text), ""
		case e.Kind == Stalled:
			e.Stop, e.Text = StopOfFormat1(runtype.Paused, e.Text), ""
		case e.Kind == Called && e.Call == CheckCall && e.Text != "":
			events, e.Text = append(events, Event{Kind: Proposed, Text: e.Text}), ""
		}
		events = append(events, e)
	}
	r.Events = events
	if r.Kind == Pausing {
		r.Stop, r.Text = StopOfFormat1(runtype.Paused, r.Text), ""
	}
}

// sentences are those of format 1. A group named task, limit or advice takes that part of the stop.
var sentences = []struct {
	status  runtype.Status
	pattern string
	stop    runtype.Stop
}{
	{runtype.Paused, `^(it waits for a person)?$`, runtype.Stop{Kind: runtype.StopPerson}},
	{runtype.Paused, `^on task (?P<task>\d+), validator `, runtype.Stop{Kind: runtype.StopPerson, Limit: runtype.LimitCorrections}},
	{runtype.Paused, `(?P<advice>; raise it with --limit (?P<limit>\w+)=N)$`, runtype.Stop{Kind: runtype.StopBudget}},
	{runtype.Paused, `^the cost budget is spent`, runtype.Stop{Kind: runtype.StopBudget, Limit: runtype.LimitCost, Shared: true}},
	{runtype.Paused, `^it was interrupted$`, runtype.Stop{Kind: runtype.StopInterrupted}},
	{runtype.Paused, `^the process that ran it died$`, runtype.Stop{Kind: runtype.StopDied}},
	{runtype.Paused, `stopped with \d+ of its steps open$`, runtype.Stop{Kind: runtype.StopOpenSteps}},
	{runtype.Paused, `^it (only holds|has not started|was reopened|has a new|is ready)`, runtype.Stop{Kind: runtype.StopReady}},
	{runtype.Paused, `could not start|MCP server|^a call panicked|^its batch is under way`, runtype.Stop{Kind: runtype.StopSetup}},
	{runtype.Paused, ``, runtype.Stop{Kind: runtype.StopProvider}},
	{runtype.Failed, `^task (?P<task>\d+) \(`, runtype.Stop{Kind: runtype.StopTask}},
	{runtype.Failed, `^there is no answer`, runtype.Stop{Kind: runtype.StopAnswer}},
	{runtype.Failed, `^\w+ "[^"]*" [a-z ]+ limit of \d+ (?P<limit>steps|rounds|corrections)`, runtype.Stop{Kind: runtype.StopPlanner}},
	{runtype.Failed, ``, runtype.Stop{Kind: runtype.StopPlanner}},
	{runtype.Cancelled, ``, runtype.Stop{Kind: runtype.StopCancelled}},
}

var patterns = sync.OnceValue(func() (compiled []*regexp.Regexp) {
	for _, sentence := range sentences {
		compiled = append(compiled, regexp.MustCompile(sentence.pattern))
	}
	return compiled
})

// particulars are what differed between the sentences of runs that stopped alike.
var particulars = lazy.Regexp(`(?s)^task \d+ \(.*?\) failed: |in "(?:[^"\\]|\\.)*": | \(and \d+ more failed\)$`)

// StopOfFormat1 reads the sentence that format 1 gave for a status. It is nil for a run that has not stopped.
func StopOfFormat1(status runtype.Status, cause string) *runtype.Stop {
	for i, sentence := range sentences {
		if sentence.status != status {
			continue
		}
		pattern := patterns()[i]
		match := pattern.FindStringSubmatch(cause)
		if match == nil {
			continue
		}
		stop := sentence.stop
		stop.Detail, stop.Group = cause, Gist(particulars().ReplaceAllString(cause, ""))
		for group, name := range pattern.SubexpNames() {
			switch name {
			case "task":
				stop.Task, _ = strconv.Atoi(match[group]) // too many digits name no task
			case "limit":
				stop.Limit = runtype.Limit(match[group])
			case "advice":
				stop.Detail = strings.TrimSuffix(cause, match[group])
			}
		}
		return &stop
	}
	return nil
}
