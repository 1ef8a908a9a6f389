package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/support/attach"
	"github.com/baton/baton/internal/support/expression"
	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/internal/tasks"
)

// This file gives a fixed task's expressions and placeholders their values.

// scope is what one fixed task can refer to. It keeps its first failure.
type scope struct {
	state         *State
	fixed         *program.FixedTask
	named         map[string]gjson.Result
	placed        map[string]string // the placeholders of tasks, as they have been filled
	inputs, tasks map[string]any
	err           error
}

func (s *State) scopeOf(fixed *program.FixedTask, first int) *scope {
	in := &scope{state: s, fixed: fixed, named: map[string]gjson.Result{}, placed: map[string]string{}, inputs: map[string]any{}, tasks: map[string]any{}}
	for _, number := range fixed.Uses {
		in.named[s.Fixed[number-1].Name] = gjson.ParseBytes(s.valueOf(first + number - 1))
	}
	return in
}

func (in *scope) fail(format string, args ...any) {
	in.err = cmp.Or(in.err, fmt.Errorf(format, args...))
}

// load gives an expression the inputs and results that it reads.
func (in *scope) load(e *expression.Expression) {
	if e == nil {
		return
	}
	for _, read := range e.Reads {
		switch read.Path[0] {
		case expression.Task:
			in.tasks[read.Path[1]] = expression.Value(in.named[read.Path[1]])
		case expression.Input:
			in.loadInput(read)
		}
	}
}

func (in *scope) loadInput(read expression.Read) {
	name := placeholder.InputKey(read.Path[1])
	text, _ := in.state.scene.Inputs.Get(name)
	switch _, loaded := in.inputs[name]; {
	case read.OnlyTestsBlank() && len(read.Path) == 2:
		if !loaded {
			in.inputs[name] = text
		}
	case !read.AsText && expression.Holds(text) || len(read.Path) > 2:
		in.inputs[name] = expression.Value(gjson.Parse(text))
		in.require(read, gjson.Parse(text), 2)
	default:
		in.inputs[name] = in.textOf(name, text)
	}
}

// textOf gives a PDF's text in the place of its reference. A child has that only from the outermost run.
func (in *scope) textOf(name, value string) string {
	start := in.state.root().Start
	for given, pdf := range start.PDFs {
		if start.Inputs[given] != value {
			continue
		} else if pdf.Error != "" {
			in.fail("the input %s: %s", name, pdf.Error)
		}
		return pdf.Text
	}
	if refs := attach.Find(value); len(refs) > 0 {
		in.fail("an expression needs the text of the input %s, and %s there is an attachment without any; have a task read it first", name, refs[0].Name)
	}
	return value
}

// require fails for a field that is not in a value, or in any item of a list. Nothing could check that beforehand, and the
// expression would take it for nil.
func (in *scope) require(read expression.Read, value gjson.Result, from int) {
	owners := []gjson.Result{value}
	for i := from; i < len(read.Path) && !read.Optional; i++ {
		var fields []gjson.Result
		name := read.Path[i]
		for _, owner := range owners {
			if read.InList && owner.IsArray() && name == expression.EachItem {
				fields = append(fields, owner.Array()...)
			} else if field := owner.Get(gjson.Escape(name)); owner.Type == gjson.JSON && field.Exists() {
				fields = append(fields, field)
			}
		}
		switch path := strings.Join(read.Path[:i], "."); {
		case len(fields) > 0 || !slices.ContainsFunc(owners, gjson.Result.IsObject):
		case read.InList && read.Path[i-1] == expression.EachItem:
			in.fail("no item of %s has the field %q; if that may be so, write #?.%[2]s", strings.Join(read.Path[:i-1], "."), name)
		default:
			in.fail("%s has no field %q; if that may be so, write %[1]s?.%[2]s", path, name)
		}
		owners = fields
	}
}

// holds tests the condition, for an item if that is given.
func (in *scope) holds(item gjson.Result) bool {
	if in.fixed.When == nil {
		return true
	}
	for _, read := range in.fixed.When.Reads {
		if read.Path[0] == expression.Item {
			in.require(read, item, 1)
		}
	}
	value, err := in.fixed.When.Run(in.inputs, in.tasks, expression.Value(item))
	holds, isBool := value.(bool)
	if in.state.root().isDryRun && (len(in.tasks) > 0 || in.err != nil || err != nil) {
		in.err = nil
		return true
	} else if err != nil {
		in.fail("its when failed: %w", err)
	} else if !isBool && value != nil {
		in.fail("its when gave %.80s, and not true or false", encode(value))
	}
	return holds
}

func (in *scope) items() []gjson.Result {
	reads := in.fixed.ForEach.Reads
	in.load(in.fixed.ForEach)
	value, err := in.fixed.ForEach.Run(in.inputs, in.tasks, nil)
	list := gjson.ParseBytes(encode(value))
	switch {
	case in.state.root().isDryRun && (in.err != nil || err != nil || !list.IsArray()):
		in.err = nil
		return madeUpItems
	case err != nil:
		in.fail("its for_each failed: %w", err)
	case !list.IsArray() && value != nil:
		in.fail("its for_each gave %.80s, which is not a list", list.Raw)
	case len(reads) == 1 && reads[0].Whole:
		list = in.asWritten(reads[0].Path)
	}
	return list.Array()
}

// asWritten is a value with its fields in their order, and its numbers in all their digits.
func (in *scope) asWritten(path []string) gjson.Result {
	value := in.named[path[1]]
	if path[0] == expression.Input {
		text, _ := in.state.scene.Inputs.Get(path[1])
		value = gjson.Parse(text)
	}
	for _, name := range path[2:] {
		value = value.Get(gjson.Escape(name))
	}
	return value
}

// fill never looks at what a value holds: results and items are data.
func (in *scope) fill(text placeholder.Template, item gjson.Result) string {
	return in.state.scene.FillTask(text, func(name string) string {
		if placed, known := in.placed[name]; known {
			return placed
		}
		variable, path, _ := strings.Cut(name, ".")
		value := item
		if variable == expression.Task {
			variable, path, _ = strings.Cut(path, ".")
			value = in.named[variable]
		}
		field, found := expression.Field(value, path)
		if !found && in.state.root().isDryRun {
			field = madeUpItems[0]
		} else if !found {
			in.fail("there is nothing for [[%s]] in %.200s", name, value.Raw)
		} else if strings.HasPrefix(name, placeholder.TaskPrefix) {
			in.placed[name] = expression.Text(field)
		}
		return expression.Text(field)
	})
}

// filled is a task as it is to be created.
func (in *scope) filled(item gjson.Result) tasks.Change {
	fixed := in.fixed
	c := tasks.Change{Title: in.fill(fixed.Title, item), Text: in.fill(fixed.Description, item), Group: in.fill(fixed.Group, item)}
	for _, input := range fixed.With {
		if c.Inputs == nil {
			c.Inputs = map[string]string{}
		}
		c.Inputs[input.Name] = in.fill(input.Value, item)
	}
	return c
}
