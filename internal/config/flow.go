package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/support/expression"
	"github.com/baton/baton/internal/support/lazy"
	"github.com/baton/baton/internal/support/placeholder"
)

// This file checks what fixed tasks say of each other: their names, conditions and lists.

var (
	taskName      = lazy.Regexp(`^[a-z][a-z0-9_]*$`)
	placeholderIn = lazy.Regexp(`\[\[(\s*(?:task\.|input\.|item\b)[^\[\],]*)\]\]`)
	// nearPlaceholder is a task's value or an item in another tool's form.
	nearPlaceholder = lazy.Regexp(`(\\?)(?:\{\{\s*(task\.(\w+)|item\b)[^{}\n]*\}\}|\[\[\s*(task\.(\w+)|item\b)[\w.]*\[[^\n]*?\]\])`)
)

// reference is a variable that a fixed task reads, with the field names that follow it.
type reference struct {
	at      place
	path    []string
	written string
	read    expression.Read // zero for a placeholder
}

// texts are those of a task in which placeholders are filled, by their keys.
func (t Task) texts() map[string]string {
	texts := map[string]string{"title": t.Title, "description": t.Description, "group": t.Group}
	for name, text := range t.With {
		texts["with."+name] = text
	}
	return texts
}

// placesItem reports whether a text that the task's role is given has the item. A near miss counts, as it has its own message.
func (t Task) placesItem() bool {
	for key, text := range t.texts() {
		placed := slices.ContainsFunc(placeholder.ParseTemplate(text).Names(), func(name string) bool {
			variable, _, _ := strings.Cut(name, ".")
			return variable == expression.Item
		})
		missed := slices.ContainsFunc(nearPlaceholder().FindAllStringSubmatch(text, -1), func(found []string) bool {
			return found[1] == "" && found[2]+found[4] == expression.Item
		})
		if key != "group" && (placed || missed) {
			return true
		}
	}
	return false
}

// references also gives the mistakes in its expressions, by their keys.
func (t Task) references(at place) (all []reference, mistakes map[string]error) {
	for key, source := range byName(map[string]string{"when": t.When, "for_each": t.ForEach}) {
		if source == "" {
			continue
		}
		compiled, err := checkExpression(source, expression.Compile)
		if err != nil {
			mistakes = with(mistakes, key, err)
			continue
		}
		for _, read := range compiled.Reads {
			all = append(all, reference{at.to(key), read.Path, strings.Join(read.Path, "."), read})
		}
	}
	for key, text := range byName(t.texts()) {
		for _, name := range placeholder.ParseTemplate(text).Names() {
			if placeholder.IsOfTask(name) {
				all = append(all, reference{at.to(strings.SplitN(key, ".", 2)...), strings.Split(name, "."), name, expression.Read{}})
			}
		}
	}
	return all, mistakes
}

func checkExpression(source string, compile func(string) (*expression.Expression, error)) (*expression.Expression, error) {
	if found := placeholderIn().FindStringSubmatch(source); found != nil {
		return nil, fmt.Errorf("this is an expression, which takes no placeholders; write %s without the brackets", strings.TrimSpace(found[1]))
	}
	return compile(source)
}

func with[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}

// flow resolves names to numbers. A task may refer only to earlier ones, so there is no cycle.
func (r *resolver) flow() {
	a, numbers := r.agent, map[string]int{}
	for i := range a.Tasks {
		task, at := &a.Tasks[i], place{"tasks"}.item(i)
		for _, name := range task.AfterNames {
			if number, known := r.earlierTask(at.to("after"), name, numbers); known {
				task.After = append(slices.Clip(task.After), number)
			}
		}
		task.AfterNames, task.Uses = nil, nil
		if task.When != "" || task.ForEach != "" || len(task.With) > 0 || strings.Contains(task.Title+task.Description+task.Group, "[[") {
			r.references(at, task, numbers)
		}
		r.nearPlaceholders(at, *task, numbers)
		switch {
		case task.Name == "":
		case !taskName().MatchString(task.Name) || task.Name == "none":
			r.add(at.to("name"), "%q cannot be a task's name; use small letters, digits and _, starting with a letter", brief(task.Name))
		case numbers[task.Name] != 0:
			r.add(at.to("name"), "task %d has this name too; rename one", numbers[task.Name])
		default:
			numbers[task.Name] = i + 1
		}
	}
}

// nearPlaceholders reports only what could have been filled, so that a text about another tool's templates stays text.
func (r *resolver) nearPlaceholders(at place, task Task, numbers map[string]int) {
	if len(numbers) == 0 && task.ForEach == "" {
		return
	}
	for key, text := range byName(task.texts()) {
		for _, found := range nearPlaceholder().FindAllStringSubmatch(text, -1) {
			if name := found[3] + found[5]; found[1] == "" && (numbers[name] > 0 || name == "" && task.ForEach != "") {
				r.addNear(at.to(strings.SplitN(key, ".", 2)...), found[0], "%s is not filled; write [[%s]], with any fields and places in a list behind dots, as in [[%[2]s.lines.0]]",
					brief(found[0]), found[2]+found[4])
			}
		}
	}
}

func (r *resolver) earlierTask(at place, name string, numbers map[string]int) (int, bool) {
	if number, known := numbers[name]; known {
		return number, true
	} else if slices.ContainsFunc(r.agent.Tasks, func(t Task) bool { return t.Name == name }) {
		r.addNear(at, name, "task %q does not come before this one; a task may refer only to earlier ones", name)
	} else if len(numbers) == 0 {
		r.addNear(at, name, "unknown task %q; give an earlier task that name with name:", brief(name))
	} else {
		r.addNear(at, name, "%s", r.unknown("task", name, maps.Keys(numbers)))
	}
	return 0, false
}

func (r *resolver) references(at place, task *Task, numbers map[string]int) {
	references, mistakes := task.references(at)
	for key, err := range byName(mistakes) {
		r.add(at.to(key), "%v", err)
	}
	if task.ForEach != "" && task.Role == "" && RoleByDefault(r.agent) == "" {
		r.add(at.to("role"), "missing; a task with for_each needs a role")
	}
	if task.ForEach != "" && len(mistakes) == 0 && !task.placesItem() {
		r.add(at.to("for_each"), "no model would see the item, so each task would be the same; write [[item]] in the title, the description or with")
	}
	var item gjson.Result // its schema, where the list is just a task's field
	for _, ref := range references {
		switch ref.path[0] {
		case expression.Task:
			number, known := r.earlierTask(ref.at, ref.path[1], numbers)
			if !known {
				continue
			}
			task.Uses = append(task.Uses, number)
			schema := r.field(ref, r.schemaOf(r.agent.Tasks[number-1]), 2)
			r.literals(ref, schema)
			r.equatedWithInput(ref, schema, "")
			if ref.at.id() == at.to("for_each").id() && ref.read.Whole && schema.Exists() {
				item = schema.Get("items")
				if !allows(schema, "array") {
					r.add(ref.at, "%s is not a list", ref.written)
				}
			}
		case expression.Item:
			if task.ForEach == "" || ref.at.id() == at.to("for_each").id() {
				r.addNear(ref.at, ref.written, "there is no item here; only the texts and the when of a task with for_each have one")
			} else {
				schema := r.field(ref, item, 1)
				r.literals(ref, schema)
				r.equatedWithInput(ref, schema, "")
			}
		}
	}
	slices.Sort(task.Uses)
	task.Uses = slices.Compact(task.Uses)
}

// literals reports a comparison with what a value can never be.
func (r *resolver) literals(ref reference, schema gjson.Result) {
	for _, literal := range ref.read.Literals {
		fits := allows(schema, "boolean")
		switch literal.(type) {
		case string:
			fits = allows(schema, "string")
		case float64:
			fits = allows(schema, "number") || allows(schema, "integer")
		}
		if choices := schema.Get("enum"); choices.Exists() && !slices.ContainsFunc(choices.Array(), func(choice gjson.Result) bool { return choice.Value() == literal }) {
			r.add(ref.at, "%s is never %#v, but one of %s", ref.written, literal, brief(choices.Raw))
		} else if !fits {
			r.add(ref.at, "%s is never %#v, as its type is %s", ref.written, literal, schema.Get("type").String())
		}
	}
}

// equatedWithInput refuses a number or a boolean beside an input, which is text and so never equal to it.
func (r *resolver) equatedWithInput(ref reference, schema gjson.Result, otherRemedy string) {
	switch input := ref.read.EquatedWith; {
	case input == "" || allows(schema, "string") || allows(schema, "array") || allows(schema, "object"):
	case allows(schema, "boolean"):
		r.add(ref.at, `%s is text, and %s is not; write (lower(%[1]s) == "true")%[3]s`, input, ref.written, otherRemedy)
	default:
		r.add(ref.at, "%s is text, and %s is not; write float(%[1]s)%[3]s", input, ref.written, otherRemedy)
	}
}

// schemaOf is that of a task's value. It is empty where a planner may yet choose the role.
func (r *resolver) schemaOf(t Task) gjson.Result {
	role, known := RoleOf(r.agent, t)
	schema := `{"type":"string"}`
	if role.Output != nil {
		schema = string(role.Output.Schema)
	}
	if !known || r.isUnread(place{"roles", t.Role}) {
		schema = ""
	} else if t.ForEach != "" {
		schema = `{"type":"array","items":` + schema + "}"
	}
	return gjson.Parse(schema)
}

// allows is true too for a schema that names no type.
func allows(schema gjson.Result, kind string) bool {
	kinds := schema.Get("type").Array()
	return len(kinds) == 0 || slices.ContainsFunc(kinds, func(k gjson.Result) bool { return k.Str == kind })
}

// field follows a reference through a schema from one of its names on, as far as the schema says what is there.
func (r *resolver) field(ref reference, schema gjson.Result, from int) gjson.Result {
	for i, name := range ref.path[from:] {
		fields, owner := schema.Get("properties").Map(), strings.Join(ref.path[:from+i], ".")
		_, notIndex := strconv.Atoi(name)
		switch {
		case fields[name].Exists():
			schema = fields[name]
			continue
		case notIndex == nil && allows(schema, "array"):
			schema = schema.Get("items")
			continue
		case len(fields) > 0:
			r.addNear(ref.at, ref.written, "in %s, %s", owner, r.unknown("field", name, maps.Keys(fields)))
		case !allows(schema, "object"):
			r.addNear(ref.at, ref.written, "%s has no field %q, as its type is %s; only a role's output gives a result fields", owner, brief(name), schema.Get("type").String())
		}
		return gjson.Result{}
	}
	return schema
}

// RoleOf returns the role of a fixed task, unless a planner is to choose one.
func RoleOf(a *Agent, t Task) (Role, bool) {
	if t.Role == "" {
		t.Role = RoleByDefault(a)
	}
	role, known := a.Roles[t.Role]
	return role, known
}

// evaluatedInputs lists the inputs that expressions read.
func (a *Agent) evaluatedInputs() (inputs []reference) {
	for i, task := range a.Tasks {
		if task.When != "" || task.ForEach != "" {
			references, _ := task.references(place{"tasks"}.item(i))
			inputs = append(inputs, slices.DeleteFunc(references, func(ref reference) bool { return ref.path[0] != expression.Input })...)
		}
	}
	return inputs
}

// EvaluatesInput reports whether an expression reads the text of an input, here or in a child that is given it.
func (a *Agent) EvaluatesInput(name string) bool {
	places := func(used string) bool {
		return placeholder.InputKey(used) == placeholder.InputPrefix+placeholder.InputKey(name)
	}
	for _, task := range a.Tasks {
		for own, text := range task.With {
			role, _ := RoleOf(a, task)
			if child := a.Presets[role.Preset].Agent; child != nil && child.EvaluatesInput(own) && slices.ContainsFunc(placeholder.ParseTemplate(text).Names(), places) {
				return true
			}
		}
	}
	return slices.ContainsFunc(a.evaluatedInputs(), func(ref reference) bool {
		return placeholder.InputKey(ref.path[1]) == placeholder.InputKey(name) && !ref.read.OnlyTestsBlank()
	})
}
