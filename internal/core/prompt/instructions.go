package prompt

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/parser"
	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/presets"
)

// This file says how to reply. The turn key leaves it out, so it can be improved without failing a
// transcript. Users pay for it on every call, so it stays short.

// Dots stand for a command's text in examples. Small models copy an example whatever it holds, and
// a copy of these can be told from a result, which a copy of a sample text cannot.
const Dots = "…"

const plannerDuty = "You plan, and the roles do the work. Create the few tasks that the goal needs"

var tagInstructions = map[record.Seat]string{
	record.Planner: plannerDuty + `, a line each:
[task]<title> | role: <role> | <what to do>[/task]
Tasks run in order, and each is given the earlier results. To run tasks side by side, put after: <ids> or after: none as a field after the role.
You will be told the results. Then, or if the goal needs no work, give the complete answer in place of the dots:
[task finish]…[/task]`,
	record.Role: `Do your task, and put the complete result in place of the dots. Nothing outside the command is kept.
[task done]<id> | …[/task]
Only if it cannot be done, say why:
[task fail]<id> | …[/task]`,
	record.Validator: `Judge whether the result does what its task asks. Approve it, or say what must change in place of the dots:
[task approve]<id>[/task]
[task reject]<id> | …[/task]`,
}

const answerValidatorInstructions = `Judge whether the answer meets the goal. Approve it, or say what must change in place of the dots:
[task approve][/task]
[task reject]…[/task]`

var toolInstructions = map[record.Seat]string{
	record.Planner: plannerDuty + " with the task tool. They run in order, and each is given the earlier results. " +
		"You will be told the results. Then finish with the complete answer.",
	record.Role:      "Do your task, then report the complete result with the task tool. Nothing outside that call is kept.",
	record.Validator: "Judge whether the result does what its task asks, and give your verdict with the task tool.",
}

var jsonInstructions = map[record.Seat]string{
	record.Planner: plannerDuty + ". They run in order, and each is given the earlier results. You will be told the results.",
}

// instructions introduces the main commands of the preset's seat.
func (c *Conversation) instructions() string {
	switch c.Form() {
	case Tags, Grammar:
		if c.Seat == record.Validator && c.Task == 0 {
			return answerValidatorInstructions
		}
		return tagInstructions[c.Seat]
	case Tool:
		return toolInstructions[c.Seat]
	case JSON:
		return jsonInstructions[c.Seat]
	default:
		return ""
	}
}

// allInstructions is the text of [[command_instructions]], which names every command that the preset may use.
func (c *Conversation) allInstructions() string {
	form := c.Form()
	if form != Tags && form != Grammar {
		return c.instructions()
	}
	all := c.instructions()
	if c.Seat == record.Planner {
		all += `
Results that are the answer as they stand: [task finish]use: <ids>[/task]
To change the plan: [task assign]<id> | role: <role>[/task], [task retry]<id> | …[/task], [task skip]<id> | …[/task]. To leave it: [task commit][/task]`
	}
	return text.Lines(all+"\nTo look at tasks: [task list][/task], [task list]all[/task], [task show]<id>[/task]", c.howToAsk(form))
}

// standingInstructions go into the system prompt, unless the author's prompt places them. A role or
// validator needs only the line that ends its brief, which can name the real task.
func (c *Conversation) standingInstructions() string {
	if c.Preset.Template.Uses(placeholder.CommandInstructions) || c.Form() == Tags && c.Seat != record.Planner {
		return ""
	}
	if c.Seat == record.Solo && c.Preset.Ask != nil {
		return c.howToAsk(Bare) // in a chat its reply is a question like any other
	}
	return c.instructions()
}

// closing ends a brief. Where a grammar enforces the form, the examples are left out: a small model
// would only copy them.
func (s *Scene) closing(c *Conversation, legal *presets.Legal) string {
	switch form := c.Form(); {
	case form == Stdout:
		return ""
	case c.Seat == record.Planner && form == Grammar:
		var lines []string
		for line := range strings.Lines(s.HowToReply(c, form, legal, "")) {
			if !strings.HasPrefix(line, "[task") {
				lines = append(lines, strings.TrimSpace(line))
			}
		}
		return strings.Join(lines, "\n")
	case c.Seat == record.Planner, form == Bare, form == JSON, form == Tags && !c.Preset.Template.Uses(placeholder.CommandInstructions):
		return s.HowToReply(c, form, legal, "")
	default:
		return ""
	}
}

// HowToReply shows the replies that the preset may give now, in a form. For a correction, about is
// the command that was at fault. Only a planner needs legal.
func (s *Scene) HowToReply(c *Conversation, form Form, legal *presets.Legal, about parser.Verb) string {
	id, reply := "", ""
	if c.Task != 0 {
		id = strconv.Itoa(c.Task)
	}
	switch {
	case form == Bare && c.Standard.Shape != nil:
		reply = askForJSON
	case form == Bare:
		reply = "Reply with the " + c.product() + " alone."
	case c.Seat == record.Role && form == JSON && about == "":
		reply = `Do the task. Reply in JSON, with your whole result as "result".`
	case c.Seat == record.Role && form == JSON:
		reply = `Reply {"result": "…"} with your whole result, or {"fail": "…"} with why not.`
	case c.Seat == record.Role:
		reply = "Reply " + example(form, parser.Done, id, "", Dots) + " with your whole result inside it, or " +
			example(form, parser.Fail, id, "", Dots) + " with why not. Only the command is kept."
	case c.Seat == record.Validator && form == JSON && about == "":
		// A small model's verdicts swing from all approvals to all rejections with this sentence: measure any change.
		reply = "If the " + c.product() + " is wrong or incomplete, reject it and say what must change. If it is correct, approve it. Give your verdict as JSON."
	case c.Seat == record.Validator && form == JSON:
		reply = `Reply {"verdict": "approve", "feedback": "…"} if the ` + c.criterion() + `, else {"verdict": "reject", "feedback": "…"} with what must change.`
	case c.Seat == record.Validator:
		reply = "Reply " + example(form, parser.Approve, id, "", "") + " if the " + c.criterion() + ", else " +
			example(form, parser.Reject, id, "", Dots) + " with what must change."
	default:
		reply = s.plannerChoices(form, legal, about)
	}
	return text.Lines(reply, c.howToAsk(form))
}

func (c *Conversation) criterion() string {
	if c.Task == 0 {
		return "answer meets the goal"
	}
	return "result does the task"
}

// plannerChoices lists what is legal, each with an example on a line of its own.
func (s *Scene) plannerChoices(form Form, legal *presets.Legal, about parser.Verb) string {
	role, choices := legal.Roles[0], make([]string, 0, len(legal.Forms)+1)
	offer := func(when string, verb parser.Verb, id, role, text string) {
		choices = append(choices, when+":\n"+example(form, verb, id, role, text))
	}
	mayEnd := allows(legal, string(parser.Finish)) || allows(legal, string(parser.Commit))
	if form == JSON && about == "" && len(legal.Forms) == 1 && allows(legal, string(parser.Create)) {
		return "Split the goal into tasks, one for each step. Reply in JSON." // given an example, a small model makes one task
	}
	for _, f := range legal.Forms {
		switch verb := parser.Verb(f.Verb); verb {
		case parser.Create:
			when := "Create the tasks now"
			if mayEnd && legal.NextID > 1 {
				when = "Only if a part of the goal has no task yet"
			} else if mayEnd {
				when = "If it needs work, create the tasks"
			}
			offer(when, verb, "", role, "<what to do>")
			if !mayEnd && about != "" && form != JSON {
				offer("A goal that needs no work is answered with", parser.Finish, "", "", Dots)
			}
		case parser.Assign:
			offer("Give each task without a role one", verb, strconv.Itoa(f.IDs[0]), role, "")
		case parser.Retry:
			offer("To try a failed task again, with new guidance", verb, strconv.Itoa(f.IDs[0]), s.Board.Get(f.IDs[0]).Role, Dots)
		case parser.Skip:
			offer("To drop an open task or go on without a failed one, and say why", verb, "<id>", "", Dots)
		case parser.Commit:
			offer("To leave the plan as it is", verb, "", "", "")
		case parser.Finish:
			when := "No task is open. Unless more work is needed, give the complete answer to the goal"
			if len(f.IDs) > 0 {
				choices = append(choices, "No task is open. If results are the answer as they stand, do not retype them, but name them:\n"+useExample(form))
				when = "Else give the complete answer to the goal"
			}
			offer(when, verb, "", "", Dots)
		}
	}
	return strings.Join(choices, "\n")
}

func (c *Conversation) howToAsk(form Form) string {
	if !c.MayAsk {
		return ""
	}
	if form == Bare {
		form = Tags
	}
	return "Only if you cannot go on without the user, ask:\n" + example(form, parser.Ask, "", "", Dots)
}

func (c *Conversation) howToFetch() string {
	if form := c.Form(); form != Stdout && form != Bare && (form != JSON || c.Seat != record.Validator) {
		return " To read one: " + example(form, parser.Show, "<id>", "", "")
	}
	return ""
}

func useExample(form Form) string {
	switch form {
	case Tool:
		return `task({"action":"finish","use":[<ids>]})`
	case JSON:
		return `{"use": [<ids>]}`
	default:
		return "[task finish]use: <ids>[/task]"
	}
}

// jsonExamples has the id, the role and the text of each command as %[1]s, %[2]q and %[3]q.
var jsonExamples = map[parser.Verb]string{
	parser.Create: `{"tasks": [{"title": "<title>", "role": %[2]q, "description": %[3]q}]}`,
	parser.Assign: `{"assign": [{"id": %[1]s, "role": %[2]q}]}`,
	parser.Retry:  `{"retry": [{"id": %[1]s, "role": %[2]q, "text": %[3]q}]}`,
	parser.Skip:   `{"skip": [{"id": %[1]s, "text": %[3]q}]}`,
	parser.Commit: `{"wait": true}%.0[1]s`,
	parser.Finish: `{"answer": %[3]q}`,
	parser.Ask:    `{"ask": %[3]q}`,
	parser.Show:   `{"show": %[1]s}`,
}

// example writes a command in a form. Empty parts are left out.
func example(form Form, verb parser.Verb, id, role, body string) string {
	title := ""
	if verb == parser.Create {
		title = "<title>"
	}
	switch form {
	case JSON:
		return fmt.Sprintf(jsonExamples[verb], id, role, body)
	case Tool:
		call := fmt.Appendf(nil, `task({"action":%q`, verb)
		if id != "" {
			call = append(call, `,"id":`+id...)
		}
		for _, field := range [][2]string{{"title", title}, {"role", role}, {"text", body}} {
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
	return opener + text.Join(text.Join(id+title, " | ", role), " | ", body) + "[/task]"
}

// allows reports whether a command is among the legal forms.
func allows(l *presets.Legal, verb string) bool {
	return slices.ContainsFunc(l.Forms, func(f presets.Form) bool { return f.Verb == verb })
}
