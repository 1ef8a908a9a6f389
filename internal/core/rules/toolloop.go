package rules

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/protocol"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/shell"
	"github.com/baton/baton/presets"
)

// runTools works through the tool calls of a reply in order. It carries out the board's own tools,
// and stops at any other for the engine or a person.
func (j *job) runTools() {
	c := j.speaker()
	for len(c.Pending) > 0 {
		call := c.Pending[0]
		if !isBoardTool(c, call.Name) {
			kind := record.ToolCall
			if call.Name == config.Shell && c.Preset.Approve != "never" && slices.Contains(c.Preset.Tools, config.Shell) &&
				!shell.Allows(c.Preset.Allow, shellCommand(call)) {
				kind = record.ShellCall
			}
			j.emit(record.Event{Kind: record.Called, Call: kind})
			return
		}
		result, err := j.run.useBoardTool(call)
		if err != nil {
			result = err.Error()
		}
		if c.Seat == record.Solo && j.stale {
			result = text.Paragraphs(result, "The user has edited the plan. Open now:\n"+j.run.Board.ActiveList())
		}
		j.emit(record.Event{Kind: record.Returned, Text: result, Failed: err != nil})
	}
	if r := c.repeats; r.failures > max(*j.run.Limits.Corrections, 1) {
		j.stopAtLimit(runtype.LimitCorrections,
			fmt.Sprintf("made the same failing call of %s %d times, past the limit of corrections", r.failed.Name, r.failures),
			"repeated a failing call of "+r.failed.Name)
		return
	} else if r.exhausted() {
		j.note(runtype.NoteRepeated, "The %s made the same call %d times with the same result, so it had to report without tools.", j.describeSpeaker(), r.times)
	}
	j.callAgain(record.Event{Kind: record.Called, Call: record.ModelCall})
}

// useBoardTool carries out a call of a plan or todo tool.
func (s *State) useBoardTool(call presets.ToolCall) (string, error) {
	changes, err := protocol.PlanChanges(&s.Board, s.goal.group, call)
	if err != nil {
		return "", err
	}
	s.change(changes...)
	return protocol.PlanResult(&s.Board, call), nil
}

func (j *job) applyReturned(e record.Event) Call {
	c := j.speaker()
	tool, onBoard := c.Pending[0], isBoardTool(c, c.Pending[0].Name)
	j.await("")
	c.corrections = 0
	c.repeats.add(tool, e.Text, e.Failed)
	advice := ""
	if len(c.Pending) == 1 && j.run.has(repeatWarnings) {
		advice = c.repeats.endStep() + j.warnOfLastStep()
	}
	j.run.scene.AddResult(&c.Conversation, e, onBoard, advice)
	if onBoard && c.Seat == record.Solo {
		j.stale = false // it has just been shown the plan
	}
	call := Call{Kind: record.ToolCall, Seat: c.Seat, Preset: c.Preset.Name, Agent: j.run.Agent, Tool: tool, OnBoard: onBoard}
	call.Task, call.Within = j.run.outerName(j.task)
	return call
}

// shellCommand is what a person is asked to approve: the command, or the whole call where it
// holds anything else, so that nothing in it goes unseen.
func shellCommand(call presets.ToolCall) string {
	var args map[string]string
	if json.Unmarshal([]byte(call.Args), &args) != nil || len(args) != 1 || args["command"] == "" {
		return call.Args
	}
	return args["command"]
}

func (j *job) answerShell(approved bool, note string) {
	if approved {
		j.emit(record.Event{Kind: record.Called, Call: record.ToolCall})
		return
	}
	j.emit(record.Event{
		Kind: record.Returned, Failed: true, Keyed: "refused " + note,
		Text: text.Paragraphs("The user refused to run this command.", note),
	})
	j.runTools()
}
