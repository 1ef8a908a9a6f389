package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/presets"
	"github.com/baton/baton/tasks"
)

// This file translates the plan tool and the five todo tools into edits of the board.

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

// planVerb is one action of the plan tool, or one todo tool.
type planVerb struct {
	valid string // the arguments of a valid call
	edit  func(*State, *tasks.Draft, arguments) error
	lists bool // its result shows the whole plan
}

var planVerbs = map[string]planVerb{
	"plan: create": {`{"action":"create","tasks":["First step","Second step"]}`, createSteps, true},
	"plan: update": {`{"action":"update","task":1,"status":"done"}`, updateStatus, false},
	"plan: next":   {`{"action":"next"}`, startNext, false},
	"plan: status": {`{"action":"status"}`, nil, true},
	"plan: delete": {`{"action":"delete"}`, deleteOpen, true},
	"todo_list":    {`{}`, nil, true},
	"todo_add":     {`{"title":"Add a test","group":"Fix login"}`, addStep, true},
	"todo_update":  {`{"id":1,"status":"done"}`, updateStep, false},
	"todo_remove":  {`{"id":1}`, removeStep, false},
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

// useBoardTool carries out a call. Its error quotes the call, names the fault and shows a valid call.
func (s *State) useBoardTool(call presets.ToolCall) (string, error) {
	if call.Name == taskToolName {
		return "", errors.New("nothing was reported: call task on its own, once you have seen your other tools' results")
	}
	verb, known := planVerbs[PlanVerb(call)]
	args, err := readArguments(call)
	switch {
	case !known && call.Name != "plan":
		return "", fmt.Errorf("there is no tool %q", call.Name)
	case !known:
		verb, err = planVerbs["plan: create"], cmp.Or(err, errors.New(`"action" must be create, update, next, status or delete`))
	case err == nil && verb.edit != nil:
		err = s.editBoard(tasks.Model, func(d *tasks.Draft) error { return verb.edit(s, d, args) })
	}
	if err != nil {
		return "", fmt.Errorf("%s(%s) changed nothing: %w. A valid call: %s(%s)", call.Name, shorten(call.Args, 200), err, call.Name, verb.valid)
	}
	result := cmp.Or(s.Board.StatusLine(), "The plan is empty.")
	if verb.lists {
		result = joinLines(s.outline(), result)
	}
	return joinLines(result, s.nudge(call.Name)), nil
}

// nudge tells the model what comes next.
func (s *State) nudge(tool string) string {
	t := s.Board.Current()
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

// outline shows the plan by group. Of a long plan it shows the part where the work is, and the
// user's open items.
func (s *State) outline() string {
	total, from := s.Board.Counts().Total, 1
	if current := s.Board.Current(); total > tasks.MaxListed {
		from = total - tasks.MaxListed + 1
		if current != nil {
			from = max(1, min(from, current.Place()-5))
		}
	}
	var shown []tasks.Task
	for place := from; place <= total && len(shown) < tasks.MaxListed; place++ {
		shown = append(shown, *s.Board.At(place))
	}
	for place, end := total, len(shown); place >= from+end && len(shown) < 2*tasks.MaxListed; place-- {
		if s.Board.At(place).Origin != tasks.FromUser {
			break
		}
		shown = slices.Insert(shown, end, *s.Board.At(place))
	}
	var lines []string
	for _, group := range tasks.Groups(shown) {
		if group.Origin == tasks.FromUser {
			lines = append(lines, "From the user:")
		} else if group.Title != "" {
			lines = append(lines, group.Title+":")
		}
		for _, t := range group.Tasks {
			lines = append(lines, strings.TrimSuffix(t.Line()+" ("+cmp.Or(t.Note, t.Description)+")", " ()"))
		}
	}
	if len(shown) < total {
		lines = append(lines, fmt.Sprintf("… and %d more", total-len(shown)))
	}
	return strings.Join(lines, "\n")
}

// createSteps leaves out steps that are open already, since small models repeat a create.
func createSteps(s *State, d *tasks.Draft, args arguments) error {
	if len(args.Tasks) == 0 {
		return missing("tasks")
	}
	open := map[string]bool{}
	for t := range d.Active() {
		open[t.Title] = true
	}
	for _, title := range args.Tasks {
		if open[strings.TrimSpace(string(title))] {
			continue
		}
		if _, err := d.Add(tasks.New{Title: string(title), Group: s.work.group}); err != nil {
			return err
		}
	}
	return nil
}

func updateStatus(_ *State, d *tasks.Draft, args arguments) error {
	if args.ID == nil {
		return missing("task")
	}
	status, err := args.status()
	if err != nil {
		return err
	}
	return d.SetStatus(int(*args.ID), status, args.Note)
}

func startNext(_ *State, d *tasks.Draft, _ arguments) error {
	if t := d.Current(); t != nil {
		return d.SetStatus(t.ID, tasks.InProgress, "")
	}
	return nil
}

func deleteOpen(_ *State, d *tasks.Draft, _ arguments) error {
	for _, t := range slices.Backward(slices.Collect(d.Active())) {
		if t.Origin == tasks.FromAgent {
			if err := d.Remove(t.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

func addStep(_ *State, d *tasks.Draft, args arguments) error {
	if args.Title == "" {
		return missing("title")
	}
	after := 0
	if len(args.After) > 0 {
		after = int(slices.Max(args.After))
	}
	id, err := d.AddStep(args.Title, args.Group, after)
	if err != nil {
		return err
	}
	return d.Annotate(id, args.Note)
}

func updateStep(s *State, d *tasks.Draft, args arguments) error {
	if args.ID == nil {
		return missing("id")
	}
	if args.Title != "" {
		if err := d.Rename(int(*args.ID), args.Title); err != nil {
			return err
		}
	}
	if args.Status == "" && args.Title+args.Note != "" {
		return d.Annotate(int(*args.ID), args.Note)
	}
	return updateStatus(s, d, args)
}

func removeStep(_ *State, d *tasks.Draft, args arguments) error {
	if args.ID == nil {
		return missing("id")
	}
	return d.Remove(int(*args.ID))
}

func writeSteps(s *State, d *tasks.Draft, args arguments) error {
	if len(args.Groups) == 0 {
		return missing("groups")
	}
	var outline []tasks.Outline
	for _, group := range args.Groups {
		o := tasks.Outline{Title: s.groupOr(strings.TrimSpace(group.Title))}
		if o.Title == "" {
			return missing("title")
		} else if len(group.Steps) == 0 {
			return missing("steps")
		}
		for _, title := range group.Steps {
			o.Steps = append(o.Steps, string(title))
		}
		outline = append(outline, o)
	}
	return d.Rewrite(outline)
}
