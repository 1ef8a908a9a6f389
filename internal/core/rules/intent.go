package rules

import (
	"slices"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/protocol"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/parser"
)

// This file refuses replies that are well formed, and would lose work or say what was not meant.

// checkIntent is the fault of such a command.
func (j *job) checkIntent(command parser.Command, reading parser.Reading) *correction {
	switch {
	case !j.run.has(intentChecks), command.Verb == parser.Create:
		return nil
	case command.Verb == parser.Approve:
		if protocol.IsTakenBack(reading.Text, command.Source) {
			return correctionFor(command, "the text round it may say otherwise; give one verdict, with nothing after it")
		}
		return nil
	case command.Verb == parser.Finish && j.misnamesResults(command.Text):
		return correctionFor(command, misnamed)
	case protocol.OnlyPoints(command.Text, reading.Outside, j.speaker().discardedBytes):
		return correctionFor(command, "only what stands inside the command is kept, and that only points at other text; put the whole text inside")
	default:
		return nil
	}
}

// slipInBare is the fault of such a reply where it is a result or an answer as a whole.
func (j *job) slipInBare(reply string) *correction {
	c := j.speaker()
	hasTools, shape := c.Preset.HasTools || len(boardTools(c)) > 0, c.Standard.Shape
	switch {
	case !j.run.has(intentChecks):
		return nil
	case hasTools && protocol.IsWrittenCall(reply, j.toolNames()) && (shape == nil || !shape.Exact(reply)):
		if c.repeats.exhausted() {
			return noToolNow()
		}
		return correctionFor(parser.Command{}, "it is a tool call written as text, so nothing was called; make a real call of the tool if you still need it")
	case j.misnamesResults(reply):
		return correctionFor(parser.Command{Verb: parser.Finish}, misnamed)
	case c.Seat == record.Planner && shape == nil && protocol.IsWrittenPlan(reply):
		return correctionFor(parser.Command{Verb: parser.Create}, "it is no command, so nothing was done; if it is your answer, put it in the finish command")
	case (!j.run.Start.Chat || c.Task != 0) && protocol.OnlyPoints(reply, 0, c.discardedBytes): // a chat's user has read the rest
		return correctionFor(parser.Command{}, "only your last reply is kept, and it only points at other text; give the whole text")
	default:
		return nil
	}
}

const misnamed = "to answer with results, give use: and their ids with nothing else; any other text is itself the answer"

func (j *job) misnamesResults(answer string) bool {
	c := j.speaker()
	return c.Seat == record.Planner && c.Standard.Shape == nil && j.run.Board.Counts().Done > 0 && protocol.NamesResults(answer)
}

// toolNames are what the rules know of a preset's tools.
func (j *job) toolNames() protocol.ToolNames {
	c := j.speaker()
	names := protocol.ToolNames{Known: slices.Clone(c.Preset.Tools), More: len(j.run.Agent.Skills) > 0}
	for _, tool := range boardTools(c) {
		names.Known = append(names.Known, tool.Name)
	}
	names.More = names.More || slices.ContainsFunc(c.Preset.Tools, func(name string) bool {
		name, _ = config.SplitTool(j.run.Agent, name)
		return config.IsServer(j.run.Agent.Tools[name])
	})
	return names
}

// dropsDraft is the fault of a result that is far shorter than the draft that it replaces. The last part
// may well end in a short result, so a role that has been told may give it again.
func dropsDraft(c *conversation, done parser.Command) *correction {
	if c.corrected || !protocol.Replaces(done.Text, c.draftBytes) {
		return nil
	}
	return correctionFor(done, "this replaces your draft, which would be lost; give the whole draft, changed or not, or this again if it really is all that the task needs")
}
