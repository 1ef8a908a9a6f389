package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/config"
	"github.com/baton/baton/parser"
	"github.com/baton/baton/presets"
)

// This file holds baton's own wording. The turn key leaves it out, so it can be improved without
// failing a transcript. Users pay for it on every call, so it stays short.

var seatNames = map[Seat]string{Planner: "planner", Solo: "agent", Worker: "role", Validator: "validator"}

// blanks name the text of each command.
var blanks = map[parser.Verb]string{
	parser.Create: "title", parser.Finish: "answer", parser.Done: "result", parser.Fail: "reason", parser.Reject: "feedback",
}

// dots stand for a command's text in examples. Small models copy an example whatever it holds, and
// a copy of these can be told from a result, which a copy of a sample text cannot.
const dots = "…"

var tagInstructions = map[Seat]string{
	Planner: `You plan, and the roles do the work. Create the few tasks that the goal needs, a line each:
[task]<title> | role: <role> | <what to do>[/task]
Tasks run in order, and each is given the earlier results. To run tasks side by side, put after: <ids> or after: none as a field after the role.
You will be told the results. Then, or if the goal needs no work, give the complete answer in place of the dots:
[task finish]…[/task]`,
	Worker: `Do your task, and put the complete result in place of the dots. Nothing outside the command is kept.
[task done]<id> | …[/task]
Only if it cannot be done, say why:
[task fail]<id> | …[/task]`,
	Validator: `Judge whether the result does what its task asks. Approve it, or say what must change in place of the dots:
[task approve]<id>[/task]
[task reject]<id> | …[/task]`,
}

var toolInstructions = map[Seat]string{
	Planner: "You plan, and the roles do the work. Create the few tasks that the goal needs with the task tool. They run " +
		"in order, and each is given the earlier results. You will be told the results. Then finish with the complete answer.",
	Worker:    "Do your task, then report the complete result with the task tool. Nothing outside that call is kept.",
	Validator: "Judge whether the result does what its task asks, and give your verdict with the task tool.",
}

// instructions is the text of [[command_instructions]].
func (s *State) instructions(w *waking) string {
	switch {
	case len(w.preset.Command) > 0 || s.repliesBare(w):
		return ""
	case w.preset.Protocol == config.ProtocolTools:
		return toolInstructions[w.seat]
	default:
		return tagInstructions[w.seat]
	}
}

// writeSystem puts the author's prompt first, unless it changes from call to call: providers
// cache a prompt only up to its first change.
func (s *State) writeSystem(w *waking) {
	p, prompt := &w.system, w.preset.prompt
	p.pieces, p.keyed = make([]string, 0, 12), make([]string, 0, 12)
	p.keyed = append(p.keyed, string(w.seat), w.preset.setup)
	addPrompt := func() {
		if text := strings.TrimSpace(prompt.Fill(s.values(w))); text != "" {
			p.paragraph(text)
		}
	}
	p.keyed = append(p.keyed, prompt.Fill(s.keyedValues(w)))
	changes := slices.ContainsFunc(prompt.Names(), func(name string) bool {
		return name != presets.AgentRoles && name != presets.CommandInstructions
	})
	if !changes {
		addPrompt()
	}
	if text := s.instructions(w); text != "" && !prompt.Uses(presets.CommandInstructions) && !s.instructedLast(w) {
		p.paragraph(text)
	}
	if w.seat == Planner && !prompt.Uses(presets.AgentRoles) {
		p.paragraph("Roles:\n")
		s.quote(p, "roles", s.roleList)
	}
	if shape := s.standardOf(w.task).shape; shape != nil && w.seat != Validator {
		p.paragraph("The ", s.product(w), " must be one JSON object that fits this JSON Schema:\n")
		s.quote(p, "shape", string(shape.Schema))
	}
	if w.preset.Language != "" {
		p.paragraph("Write all your text in ")
		s.quote(p, "language", w.preset.Language)
		p.say(", but leave commands and names as they are.")
	}
	if changes {
		addPrompt()
	}
}

func (s *State) product(w *waking) string {
	if w.task == 0 {
		return "answer"
	}
	return "result"
}

// instructedLast reports a role or validator whose only instructions are the line that ends its
// message, where the call can name the real task. That is the shortest way to tell it.
func (s *State) instructedLast(w *waking) bool {
	p := w.preset
	return w.task != 0 && p.Protocol == config.ProtocolTags && !p.hasGrammar && !p.prompt.Uses(presets.CommandInstructions)
}

// closing ends the first message of a waking. Where a grammar enforces the form, the examples are
// left out: a small model would only copy them.
func (s *State) closing(w *waking) string {
	switch {
	case len(w.preset.Command) > 0:
		return ""
	case s.instructedLast(w) || s.repliesBare(w) || w.seat == Planner && !w.preset.hasGrammar:
		return s.prompting(w, "")
	case w.seat != Planner:
		return ""
	}
	lines := strings.Split(s.prompting(w, ""), "\n")
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "[task") }), "\n")
}

// prompting shows the valid call that the preset most likely needs now. For a
// correction, about is the command that was at fault.
func (s *State) prompting(w *waking, about parser.Verb) string {
	id := strconv.Itoa(w.task)
	switch {
	case s.repliesBare(w) && s.standardOf(w.task).shape != nil:
		return "Reply with the JSON object alone."
	case s.repliesBare(w):
		return "Reply with the " + s.product(w) + " alone."
	case w.seat == Worker:
		return "Reply " + example(w, parser.Done, id, "", dots) + " with your whole result, or " +
			example(w, parser.Fail, id, "", dots) + " with why not."
	case w.seat == Validator:
		return "Reply " + example(w, parser.Approve, id, "", "") + " if the result does the task, else " +
			example(w, parser.Reject, id, "", dots) + " with what must change."
	default:
		return s.promptPlanner(w, about)
	}
}

func (s *State) promptPlanner(w *waking, about parser.Verb) string {
	role := s.roleNames[0]
	create := example(w, parser.Create, "", role, "<what to do>")
	finish := example(w, parser.Finish, "", "", dots)
	var advice []string
	for _, t := range firstOf(s.Board.Active()) {
		if t.Role == "" {
			advice = append(advice, "Give each task without a role one:\n"+example(w, parser.Assign, strconv.Itoa(t.ID), role, ""))
			break
		}
	}
	for t := range s.Board.Blockers() {
		if !slices.Contains(s.work.failed, t.ID) {
			continue // it belongs to an earlier ask
		}
		id := strconv.Itoa(t.ID)
		if t.Retriable() {
			advice = append(advice, "To try a failed task again, with new guidance:\n"+example(w, parser.Retry, id, t.Role, dots))
		}
		advice = append(advice, "To go on without it, and say why:\n"+example(w, parser.Skip, id, "", dots))
		break
	}
	switch {
	case s.untouched() && s.Board.Counts().Open == 0:
		advice = append(advice, "Create the tasks now:\n"+create)
		if about != "" {
			advice = append(advice, "A goal that needs no work is answered with:\n"+finish)
		}
	case about == parser.Create:
		advice = append(advice, "A task has this form:\n"+create)
		fallthrough
	default:
		if s.Board.Counts().Open == 0 {
			advice = append(advice, "No task is open. Unless more work is needed, give the complete answer to the goal:\n"+finish)
		} else if s.canGoOn() {
			advice = append(advice, "Change the plan if it needs it. Otherwise reply:\n"+example(w, parser.Commit, "", "", ""))
		}
	}
	return strings.Join(advice, "\n")
}

func (s *State) howToFetch(w *waking) string {
	if len(w.preset.Command) > 0 || s.repliesBare(w) {
		return ""
	}
	return " To read one: " + example(w, parser.Show, "<id>", "", "")
}

// example writes a command in the preset's protocol. Empty parts are left out.
func example(w *waking, verb parser.Verb, id, role, text string) string {
	title := ""
	if verb == parser.Create {
		title = "<title>"
	}
	if w.preset.Protocol == config.ProtocolTools {
		call := fmt.Appendf(nil, `task({"action":%q`, verb)
		if id != "" {
			call = append(call, `,"id":`+id...)
		}
		for _, field := range [][2]string{{"title", title}, {"role", role}, {"text", text}} {
			if field[1] != "" {
				call = fmt.Appendf(call, ",%q:%q", field[0], field[1])
			}
		}
		return string(call) + "})"
	}
	opener := "[task " + string(verb) + "]"
	if verb == parser.Create {
		opener = "[task]"
	}
	if role != "" {
		role = "role: " + role
	}
	return opener + join(join(id+title, " | ", role), " | ", text) + "[/task]"
}
