package rules

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/prompt"
	"github.com/baton/baton/internal/core/protocol"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/parser"
	"github.com/baton/baton/internal/runtype"
)

// This file reads a model's reply, and hands its commands to the rules of its seat.

const raiseOutput = "raise its model's max_output_tokens"

func (j *job) onReply(in record.Input) {
	c := j.speaker()
	var f *correction
	switch {
	case c.Summarizing:
		j.onSummary(in)
	case in.CutOff && c.Seat == record.Role && c.corrections > 0 && strings.TrimSpace(in.Text) == "" && j.run.has(failOnEmptyCutOff):
		// Further attempts would each pay for as much reasoning.
		j.run.failForGood(j.task, c.name()+" reached the token limit again before it wrote anything; "+raiseOutput+", or have it reason less", "cut off", &runtype.Stop{})
	case in.CutOff:
		f = correctionFor(parser.Command{}, "it was cut off at the token limit, so be briefer")
		f.forUser = raiseOutput
	case in.Unparsed != "":
		f = correctionFor(parser.Command{}, "its tool call could not be read; call one of your tools by its name, with valid JSON as the arguments")
		f.forUser = in.Unparsed
	case len(c.Pending) == 0:
		f = j.act(j.read(in.Text))
	case c.Form() == prompt.Tool && protocol.OnlyTaskCalls(c.Pending):
		f = j.act(protocol.ReadTaskCalls(c.Pending, in.Text))
	case c.repeats.exhausted():
		f = noToolNow()
	default:
		j.runTools()
	}
	if f != nil {
		j.correct(f)
	}
}

// read takes JSON as a whole before it looks for markup, which may be inside its strings.
func (j *job) read(reply string) parser.Reading {
	c := j.speaker()
	reply = strings.TrimSpace(reply)
	if reading, ok := j.readJSON(reply); ok {
		return reading
	}
	if c.Seat != record.Validator && c.Standard.Shape != nil && strings.ContainsAny(reply, "<[") && c.Standard.Shape.Exact(reply) {
		return parser.Reading{Text: reply}
	}
	reading := parser.Parse(reply)
	if len(reading.Text) < len(reply) && !reading.StillThinking { // it had reasoning ahead of it
		if asJSON, ok := j.readJSON(reading.Text); ok {
			return asJSON
		}
	}
	return reading
}

func (j *job) readJSON(reply string) (parser.Reading, bool) {
	switch c := j.speaker(); {
	case !j.run.has(jsonReplies):
		return parser.Reading{}, false
	case c.Seat == record.Validator:
		return protocol.ReadVerdict(reply)
	case c.heldToSchema():
		return c.dialect().ReadJSON(reply)
	default:
		return parser.Reading{}, false
	}
}

// act applies a reply whole, or changes nothing and returns its fault.
func (j *job) act(reading parser.Reading) *correction {
	c := j.speaker()
	if f := j.run.correctionInFormat1(reading); f != nil {
		return f
	}
	switch {
	case reading.StillThinking:
		return correctionOf(*reading.Problem)
	case reading.Text == "" && len(reading.Commands) == 0 && reading.Problem == nil && c.Seat != record.Planner:
		return emptyReply()
	case c.Form() == prompt.Bare && !c.reportsByCommand(reading):
		return j.takeBare(reading.Text)
	case reading.Problem != nil:
		return correctionOf(*reading.Problem)
	}
	var queries []parser.Command
	for _, command := range reading.Commands {
		switch {
		case command.Verb == parser.List || command.Verb == parser.Show:
			queries = append(queries, command)
		case !slices.Contains(seatVerbs[c.Seat], command.Verb) && (command.Verb != parser.Ask || !c.MayAsk):
			return correctionFor(command, "a %s cannot use this command", seatNames[c.Seat])
		default:
			if f := j.checkIntent(command, reading); f != nil {
				return f
			}
		}
	}
	actions := reading.Commands
	if len(queries) > 0 {
		actions = slices.DeleteFunc(slices.Clone(actions), func(c parser.Command) bool { return c.Verb == parser.List || c.Verb == parser.Show })
	}
	switch {
	case len(queries) > 0 && !slices.ContainsFunc(actions, func(c parser.Command) bool { return !c.Verb.Passive() }):
		return j.answerQueries(queries)
	case slices.ContainsFunc(actions, func(c parser.Command) bool { return c.Verb == parser.Ask }):
		return j.askUser(actions, reading)
	case c.Seat == record.Planner:
		return j.plan(actions, reading.Text)
	default:
		return j.report(actions)
	}
}

// reportsByCommand tells whether a preset that is asked for its result alone has given a command
// instead. A typed role must, in order to fail. To any other, markup is text, but for a question.
func (c *conversation) reportsByCommand(reading parser.Reading) bool {
	if c.Seat == record.Role && c.Preset.Protocol != config.ProtocolPlain {
		return len(reading.Commands) > 0 || reading.Problem != nil
	}
	if p := reading.Problem; p != nil {
		return c.MayAsk && p.Verb == parser.Ask && strings.HasPrefix(reading.Text, p.Source)
	}
	return c.MayAsk && len(reading.Commands) == 1 && reading.Commands[0].Verb == parser.Ask &&
		strings.HasSuffix(reading.Text, reading.Commands[0].Source)
}

// takeBare takes a reply that is a result or an answer as a whole.
func (j *job) takeBare(reply string) *correction {
	if f := j.slipInBare(reply); f != nil {
		return f
	}
	if j.speaker().Seat == record.Solo {
		return j.soloAnswers(reply)
	}
	return j.submit(parser.Command{Verb: parser.Done, Text: reply})
}

func noToolNow() *correction {
	return correctionFor(parser.Command{}, "no tool may be called now, so say in plain sentences what you have done")
}

func emptyReply() *correction {
	return correctionFor(parser.Command{}, "it is empty, or holds only reasoning")
}

func (j *job) answerQueries(queries []parser.Command) *correction {
	if j.speaker().Seat == record.Planner && j.nextID != j.run.Board.NextID() {
		j.run.planAfresh() // the ids that it was told no longer hold
		return nil
	}
	answer := record.Event{Kind: record.Told}
	for _, q := range queries {
		if q.Verb == parser.List {
			list, ok := protocol.List(&j.run.Board, q.Text)
			if !ok {
				return correctionFor(q, "a list takes nothing, all or failed")
			}
			answer.Text = text.Paragraphs(answer.Text, list)
			continue
		}
		id := j.task
		if q.HasID {
			id = q.ID
		}
		if j.run.Board.Get(id) == nil {
			return correctionFor(q, "it must name a task of the plan")
		}
		answer.TaskIDs = append(answer.TaskIDs, id)
	}
	if j.speaker().queries[queryOf(answer)] >= warnAfterRepeats-1 && j.run.has(repeatWarnings) {
		j.note(runtype.NoteRepeated, "The %s asked to see the same thing %d times, and was not shown it again.", j.describeSpeaker(), warnAfterRepeats)
		return correctionFor(parser.Command{}, "you have been shown this twice already; go on with what you have")
	}
	j.callAgain(answer)
	return nil
}

// blanks name the text of each command.
var blanks = map[parser.Verb]string{
	parser.Create: "title", parser.Finish: "answer", parser.Done: "result", parser.Fail: "reason", parser.Reject: "feedback",
	parser.Ask: "question",
}

// isBlank reports a command with no text, or with a placeholder for one.
func isBlank(c parser.Command) bool {
	body := strings.Trim(c.Text, prompt.Dots+". \t\r\n")
	return body == "" || strings.EqualFold(body, "<"+blanks[c.Verb]+">")
}
