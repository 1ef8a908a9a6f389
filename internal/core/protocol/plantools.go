package protocol

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/presets"
)

// This file describes the plan tool and the five todo tools, and words their results.

const (
	statusSchema = `"status":{"type":"string","enum":["open","in_progress","done","failed","skipped"]}`
	stepsSchema  = `{"type":"array","items":{"type":"string"}}`
)

func objectSchema(properties, required string) []byte {
	return []byte(`{"type":"object","properties":{` + properties + `},"required":[` + required + `]}`)
}

var planTools = []presets.Tool{
	{
		Name: "plan",
		Description: "Keeps your plan for a request of several steps. create lays it out (tasks), update sets one " +
			"task's status, next starts the next one, status shows the plan, delete drops your open tasks.",
		Schema: objectSchema(`"action":{"type":"string","enum":["create","update","next","status","delete"]},"tasks":`+
			stepsSchema+`,"task":{"type":"integer"},`+statusSchema+`,"note":{"type":"string"}`, `"action"`),
	},
	{Name: "todo_list", Description: "Shows the plan, which the user edits too.", Schema: objectSchema("", "")},
	{
		Name: "todo_add", Description: "Adds one step, at the end of a group or after one of your steps.",
		Schema: objectSchema(`"title":{"type":"string"},"note":{"type":"string"},"group":{"type":"string"},`+
			`"after":{"type":"integer"}`, `"title"`),
	},
	{
		Name: "todo_update", Description: "Changes one step: in_progress when you start it, done when it is finished.",
		Schema: objectSchema(`"id":{"type":"integer"},`+statusSchema+`,"title":{"type":"string"},"note":{"type":"string"}`, `"id"`),
	},
	{
		Name: "todo_remove", Description: "Drops one of your steps that is not done.",
		Schema: objectSchema(`"id":{"type":"integer"}`, `"id"`),
	},
	{
		Name: "todo_write", Description: "Lays out the plan before you start, a group per request. Replaces your open steps.",
		Schema: objectSchema(`"groups":{"type":"array","items":`+
			string(objectSchema(`"title":{"type":"string"},"steps":`+stepsSchema, `"title","steps"`))+`}`, `"groups"`),
	},
}

// PlanTools describes the plan tool, then the five todo tools. The caller must not change it.
func PlanTools() []presets.Tool { return planTools }

// PlanTool is the first of PlanTools, as a list of one.
func PlanTool() []presets.Tool { return planTools[:1] }

// TodoTools are the rest of PlanTools.
func TodoTools() []presets.Tool { return planTools[1:] }

// planVerb is one action of the plan tool, or one todo tool.
type planVerb struct {
	// valid is the arguments of a valid call, with %d for the step that the faulty one named. It is
	// empty where any example would change a step that was not meant.
	valid string
	edit  func(group string, d *tasks.Draft, args arguments) error
	lists bool // its result shows the whole plan
}

var planVerbs = map[string]planVerb{
	"plan: create": {`{"action":"create","tasks":["First step","Second step"]}`, createSteps, true},
	"plan: update": {`{"action":"update","task":%d,"status":"in_progress"}`, updateStatus, false},
	"plan: next":   {``, startNext, false},
	"plan: status": {``, nil, true},
	"plan: delete": {``, deleteOpen, true},
	"todo_list":    {``, nil, true},
	"todo_add":     {`{"title":"Add a test","group":"Fix login"}`, addStep, true},
	"todo_update":  {`{"id":%d,"status":"in_progress"}`, updateStep, false},
	"todo_remove":  {``, removeStep, false},
	"todo_write":   {`{"groups":[{"title":"Fix login","steps":["Find the cause","Mend it"]}]}`, writeSteps, true},
}

// PlanVerb names a call of a plan or todo tool for people, as in "plan: create" or "todo_add".
func PlanVerb(call presets.ToolCall) string {
	if call.Name != "plan" {
		return call.Name
	}
	args, _ := readArguments(call)
	return strings.TrimSuffix("plan: "+args.Action, ": ")
}

// PlanChanges returns what a call of a plan or todo tool changes, which is for the caller to apply.
// Its error quotes the call, names the fault and shows a valid call.
func PlanChanges(board *tasks.Board, group string, call presets.ToolCall) (changes []tasks.Change, err error) {
	if call.Name == TaskToolName {
		return nil, errors.New("nothing was reported: call task on its own, once you have seen your other tools' results")
	}
	verb, known := planVerbs[PlanVerb(call)]
	args, err := readArguments(call)
	switch {
	case !known && call.Name != "plan":
		return nil, fmt.Errorf("there is no tool %q", call.Name)
	case !known:
		err = cmp.Or(err, errors.New(`"action" must be create, update, next, status or delete`))
		if board.Counts().Open == 0 {
			verb = planVerbs["plan: create"]
		}
	case err == nil && verb.edit != nil:
		changes, err = board.Plan(tasks.Model, func(d *tasks.Draft) error { return verb.edit(group, d, args) })
	}
	if err != nil {
		return nil, fmt.Errorf("%s(%s) changed nothing: %w. A valid call: %s", call.Name, text.Shorten(call.Args, 200), err, safeCall(board, call.Name, verb, args))
	}
	return changes, nil
}

// safeCall is a call that a model may copy as it is. It never names another step than the faulty
// call did, so where that one cannot be mended it only looks at the plan.
func safeCall(board *tasks.Board, tool string, verb planVerb, args arguments) string {
	_, badStatus := args.status()
	switch takesID := strings.Contains(verb.valid, "%d"); {
	case verb.valid != "" && !takesID:
		return tool + "(" + verb.valid + ")"
	case takesID && badStatus != nil && args.ID != nil && board.Get(int(*args.ID)) != nil && board.Get(int(*args.ID)).Status.Open():
		return tool + "(" + fmt.Sprintf(verb.valid, int(*args.ID)) + ")"
	case tool == "plan":
		return `plan({"action":"status"})`
	default:
		return "todo_list({})"
	}
}

// PlanResult is the result of a call whose changes have been applied.
func PlanResult(board *tasks.Board, call presets.ToolCall) string {
	result := cmp.Or(board.StatusLine(), "The plan is empty.")
	if planVerbs[PlanVerb(call)].lists {
		result = text.Lines(Outline(board), result)
	}
	return text.Lines(result, nudge(board, call.Name))
}

// nudge tells the model what comes next.
func nudge(board *tasks.Board, tool string) string {
	t := board.Current()
	switch {
	case t == nil:
		return ""
	case t.Status.Working():
		return fmt.Sprintf("In progress: #%d %s. Mark it done once it is finished.", t.ID, t.Title)
	case tool == "plan":
		return fmt.Sprintf("Next: #%d %s. Do it, then update it to done.", t.ID, t.Title)
	default:
		return fmt.Sprintf("Nothing is in progress. Next: #%d %s. Set it to in_progress as you start.", t.ID, t.Title)
	}
}
