package term

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/orchestrator"
)

const shownCauses = 8

// BatchSummary says how a batch went and how to go on. out is the output file, if any, and command is
// how a command line starts.
func BatchSummary(r *batch.Report, out, command string) string {
	lines := []string{batchCounts(r), "Used " + Usage(r.Usage) + " in " + roughly(r.Elapsed) + "."}
	if Cost(r.AllUsage.Cost) != Cost(r.Usage.Cost) {
		lines[1] += " With earlier invocations, the batch has cost " + Cost(r.AllUsage.Cost) + "."
	}
	lines = append(lines, batchCauses(r)...)
	lines = append(lines, batchNotes(r, command)...)
	lines = append(lines, batchOutput(r, out)...)
	if p := r.Projection; p != nil {
		line := fmt.Sprintf("Projected from %s, all %d take %s", Count(p.From, "row"), r.Total, Usage(p.Usage))
		if p.Bound != "" {
			line += fmt.Sprintf(", and about %s (set by %s)", roughly(p.Time), p.Bound)
		}
		lines = append(lines, line+".")
		if len(p.Unpriced) > 0 {
			lines = append(lines, "For the cost, give "+strings.Join(p.Unpriced, ", ")+" a price under models:.")
		}
	}
	return Safe(strings.Join(append(lines, batchAdvice(r, command)...), "\n"))
}

// BatchEstimate says what a batch is likely to take, and what that assumes.
func BatchEstimate(e batch.Estimate) string {
	if e.Calls == 0 {
		return Count(e.Rows, "row") + ": no calls of a model, since scripts and commands make none. For a real model, add --model PROVIDER/MODEL."
	}
	text := fmt.Sprintf("%s: about %s, %d input tokens and %d output tokens", Count(e.Rows, "row"), Count(e.Calls, "call"), e.InputTokens, e.OutputTokens)
	if len(e.Unpriced) == 0 || e.Cost > 0 {
		text += ", cost " + Cost(e.Cost)
	}
	text += ".\nThis assumes replies of a usual length, no retry and no tool call, and counts finished rows too. --first 20 measures a sample."
	if len(e.Unpriced) > 0 {
		text += "\nFor the cost, give " + strings.Join(e.Unpriced, ", ") + " a price under models:."
	}
	return Safe(text)
}

func batchCounts(r *batch.Report) string {
	parts := appendCount(appendCount([]string{fmt.Sprintf("%d done", r.Done)}, r.Failed, "failed"), r.Paused, "paused")
	rest := "not started"
	if r.Partial {
		rest = "not reached"
	}
	text := Count(r.Total, "row")
	if r.Wanted < r.Total {
		text = fmt.Sprintf("The first %d of %s", r.Wanted, text)
	}
	text += ": " + strings.Join(appendCount(parts, r.Wanted-r.Settled(), rest), ", ") + "."
	if r.Due > 0 {
		return text + fmt.Sprintf(" Kept %s from before, with %d still to run again.", Count(r.Kept, "row"), r.Due)
	} else if r.Kept > 0 {
		return text + " Kept " + Count(r.Kept, "row") + " from before."
	}
	return text
}

// onlyWaiting are the stops of rows that have no fault of their own.
var onlyWaiting = []runtype.StopKind{runtype.StopInterrupted, runtype.StopBatchAPI, runtype.StopReady}

func batchCauses(r *batch.Report) (lines []string) {
	others := r.Failed + r.Paused
	for _, c := range r.Causes[:min(len(r.Causes), shownCauses)] {
		others -= c.Rows
		if c.Status == orchestrator.Paused && r.Pause != nil && (c.Stop.Detail == r.Pause.Error() || slices.ContainsFunc(onlyWaiting, c.Stop.Is)) {
			continue // the advice has it
		}
		lines = append(lines,
			fmt.Sprintf("  %d %s: %s", c.Rows, c.Status, Line(cmp.Or(c.Error, "no cause was given"), 400)),
			fmt.Sprintf("      first in row %d (line %d), run %s", c.Row, c.Line, c.Run))
	}
	if others > 0 {
		lines = append(lines, fmt.Sprintf("  %d with other causes: see error in the output", others))
	}
	return lines
}

// rowNotes say what a row with a note of each kind met.
var rowNotes = map[runtype.NoteKind]string{
	runtype.NoteParts:      "a task worked through its inputs in parts",
	runtype.NoteLeftOut:    "earlier results or messages were left out of a prompt",
	runtype.NoteShortened:  "the output of a tool or a command was shortened",
	runtype.NoteEstimated:  "tokens and cost are estimated",
	runtype.NoteFiles:      "changes to files were undone, left alone or not tracked",
	runtype.NoteFailed:     "a task failed, and the run went on under allow_failure",
	runtype.NotePromptCut:  "the server may have cut a prompt",
	runtype.NoteCleared:    "old tool results were cleared from a long conversation",
	runtype.NoteSummarized: "a long conversation was replaced by a summary",
	runtype.NoteRepeated:   "a preset repeated a tool call until it lost its tools",
}

// RowNotes has a line for each kind of note that rows of a batch have.
func RowNotes(rows map[runtype.NoteKind]int) (lines []string) {
	for _, kind := range slices.Sorted(maps.Keys(rows)) {
		lines = append(lines, fmt.Sprintf("Note: in %s, %s.", Count(rows[kind], "row"), cmp.Or(rowNotes[kind], string(kind))))
	}
	return lines
}

func batchNotes(r *batch.Report, command string) (lines []string) {
	if lines = RowNotes(r.Notes); len(lines) > 0 {
		lines = append(lines, "For a row's notes: "+command+" show RUN.")
	}
	if r.LeftOut > 0 {
		lines = append(lines, "Left out, as not done in the earlier batch: "+Count(r.LeftOut, "row")+".")
	}
	return lines
}

func batchOutput(r *batch.Report, out string) (lines []string) {
	switch {
	case out != "" && r.Written == 0:
		return []string{out + " was left as it was."}
	case r.UpToDate:
		lines = append(lines, out+" is up to date.")
	case r.Partial:
		lines = append(lines, "The output stops after "+Count(r.Written, "row")+"; the store may have more.")
	case out != "":
		lines = append(lines, "Wrote "+Count(r.Written, "row")+" to "+out+".")
	}
	if r.CutCells > 0 {
		lines = append(lines, "Too long for a spreadsheet, and marked as cut: "+Count(r.CutCells, "cell")+
			". To write them whole at no cost, give the same agent and rows with --keep --out FILE.jsonl, and no --fresh or --retry-failed.")
	}
	return lines
}

func batchAdvice(r *batch.Report, command string) (lines []string) {
	if r.Failed > 0 {
		lines = append(lines, "To look into a row: "+command+" show RUN --turns. To run the failed rows anew, add --retry-failed.")
	}
	if r.Earlier > 0 {
		lines = append(lines, "Finished by an earlier agent, so that no tool call or verdict was repeated: "+Count(r.Earlier, "row")+
			". To run such rows with this one, add --rerun.")
	}
	if r.Outdated > 0 {
		lines = append(lines, "Written as an earlier agent left them, being past --first: "+Count(r.Outdated, "row")+
			". To run them with this one, give --rerun without --first.")
	}
	if r.Pinned > 0 {
		lines = append(lines, "Still on an earlier agent, so that no tool call or verdict is repeated: "+Count(r.Pinned, "paused row")+
			". To start one anew: "+command+" cancel RUN, then --retry-failed.")
	}
	if r.Submitted > 0 && !errors.Is(r.Pause, batch.ErrWithdrawn) {
		lines = append(lines, fmt.Sprintf("Waiting for a Batch API: %s. To withdraw what has been submitted: %s cancel AGENT.", Count(r.Submitted, "call"), command))
	}
	switch {
	case errors.Is(r.Pause, batch.ErrDetached):
		lines = append(lines, "To collect the replies and go on, run the same command again.")
	case errors.Is(r.Pause, batch.ErrWithdrawn):
		lines = append(lines, "The batch is paused, as "+r.Pause.Error()+". To go on, run the same command again.")
	case errors.Is(r.Pause, orchestrator.ErrInterrupted):
		lines = append(lines, "The batch was interrupted. To go on, run the same command again.")
	case r.Pause != nil:
		lines = append(lines, "The batch is paused: "+strings.TrimRight(r.Pause.Error(), ". ")+".", "Once that is dealt with, run the same command again to go on.")
	case r.Paused > 0:
		lines = append(lines, "Once the paused rows can go on, run the same command again.")
	case r.Wanted < r.Total:
		lines = append(lines, "To run the rest, leave out --first.")
	}
	return lines
}
