package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/support/expression"
	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/internal/support/spelling"
)

// Score says whether a run's result is right. Exactly one of Equals, Expr, Judge and the kinds of Check is set.
type Score struct {
	Equals string `json:"equals,omitempty"`
	Expr   string `json:"expr,omitempty"`
	Judge  string `json:"judge,omitempty"` // a preset
	Check
	// Of is what is scored: answer, output or task.NAME, with any fields behind dots. See Agent.Subject.
	Of string `json:"of,omitempty"`
	// Min is the share of rows that must pass.
	Min float64 `json:"min,omitempty"`
}

// Subject is the path of what a score tests: its Of, else the output field of its name, else the answer.
// An expression's is the result that it reads, or the first of several.
func Subject(a *Agent, name string, s Score) []string {
	if compiled, err := expression.CompileScore(s.Expr); err == nil {
		for _, read := range compiled.Reads {
			if path := read.Path; path[0] == expression.Task && !compiled.Uses(expression.Output) && !compiled.Uses(expression.Answer) {
				return path[:2]
			}
		}
		return []string{expression.Answer}
	}
	switch typed := AnswerOutput(a); {
	case s.Of != "":
		return strings.Split(strings.TrimSpace(s.Of), ".")
	case typed != nil && slices.Contains(typed.Fields, name):
		return []string{expression.Output, name}
	}
	return []string{expression.Answer}
}

// SubjectSchema is the JSON Schema of what a score tests. It is empty for a free answer.
func SubjectSchema(a *Agent, name string, s Score) gjson.Result {
	r := resolver{report: &report{}, agent: a}
	return r.resultField(reference{at: place{"eval", name}, path: Subject(a, name, s)})
}

// ScoreInputs lists the inputs that a score names, and those of them that hold the expected result.
func ScoreInputs(a *Agent, s Score) (all, expected []string) {
	for _, t := range append(s.texts(nil), authorText{template: placeholder.ParseTemplate(a.Presets[s.Judge].Prompt)}) {
		for _, used := range t.template.Names() {
			if name, isInput := strings.CutPrefix(used, placeholder.InputPrefix); isInput {
				all = append(all, strings.TrimSpace(name))
			}
		}
	}
	if s.Equals != "" {
		return all, all
	}
	if compiled, err := expression.CompileScore(s.Expr); err == nil {
		all = nil
		for _, read := range compiled.Reads {
			if name := strings.Join(read.Path[1:], "."); read.Path[0] == expression.Input && !read.InList {
				all = append(all, name)
				if read.Expected {
					expected = append(expected, name)
				}
			}
		}
	}
	return all, expected
}

func (s Score) texts(at place) []authorText {
	onlyInputs := []string{placeholder.InputPrefix}
	return append(s.Check.texts(at, onlyInputs), authorText{at.to("equals"), placeholder.ParseTemplate(s.Equals), "", onlyInputs})
}

// scoreTexts are apart from the agent's texts, since a run needs none of their inputs.
func (a *Agent) scoreTexts() (texts []authorText) {
	for name, s := range byName(a.Eval) {
		texts = append(texts, s.texts(place{"eval", name})...)
	}
	return texts
}

// CheckScores reports the scores of another agent that read a field or a task which this one lacks.
func CheckScores(a *Agent, scores map[string]Score) error {
	r := resolver{report: &report{}, agent: a}
	for name, s := range byName(scores) {
		r.scoredFields(place{"eval", name}, name, s)
	}
	return r.err()
}

func (r *resolver) scores() {
	a := r.agent
	a.Eval = maps.Clone(a.Eval)
	for name, s := range byName(a.Eval) {
		at := place{"eval", name}
		switch countSet(s.Equals != "", s.Expr != "", s.Judge != "") + s.kinds() {
		case 0:
			r.add(at, "this tests nothing; set equals, expr, judge, or a check such as contains")
		case 1:
		default:
			r.add(at, "this holds more than one test; make each a score of its own")
		}
		if !IsAmount(s.Min) || s.Min > 1 {
			r.add(at.to("min"), "this is a share of the rows; write it from 0 to 1, as in 0.9")
		}
		if strings.EqualFold(s.Judge, Human) {
			r.add(at.to("judge"), "a judge is a preset; put a person's verdicts in a column, and score them with equals")
		} else if s.Judge != "" {
			r.validators(at.to("judge"), []string{s.Judge})
		}
		s.Check = r.check(at, s.Check)
		r.scoredFields(at, name, s)
		a.Eval[name] = s
	}
}

func (r *resolver) scoredFields(at place, name string, s Score) {
	switch typed := AnswerOutput(r.agent); {
	case s.Expr != "" && s.Of != "":
		r.add(at.to("of"), "an expression names what it scores, as in output.FIELD; remove this")
	case s.Expr != "":
		compiled, err := checkExpression(s.Expr, expression.CompileScore)
		if err != nil {
			r.add(at.to("expr"), "%v", err)
			return
		}
		for _, read := range compiled.Reads {
			if read.Path[0] == expression.Output || read.Path[0] == expression.Task {
				ref := reference{at.to("expr"), read.Path, strings.Join(read.Path, "."), read}
				r.equatedWithInput(ref, r.resultField(ref), ", or use equals")
			}
		}
	case s.Of != "":
		r.resultField(reference{at: at.to("of"), path: Subject(r.agent, name, s), written: s.Of})
	case s.Equals != "" && (typed == nil || !slices.Contains(typed.Fields, name)):
		// By a slip, the label would be compared with the whole answer.
		if task, found := r.agent.taskWithField(name); found {
			r.add(at, "this is a field of the task %q, and not of the answer; add of: task.%s.%s, or of: answer", brief(task.Title), cmp.Or(task.Name, "NAME"), name)
		} else if typed == nil {
			return
		} else if meant := spelling.Nearest(name, typed.Fields); meant != "" {
			r.add(at, "the answer has no field of this name; rename the score, or add of: output.%s", meant)
		}
	}
}

func (a *Agent) taskWithField(name string) (Task, bool) {
	for _, task := range a.Tasks {
		if role, _ := RoleOf(a, task); role.Output != nil && slices.Contains(role.Output.Fields, name) {
			return task, true
		}
	}
	return Task{}, false
}

// resultField checks a path into the answer or into a named task's result, and returns the schema of what is there.
func (r *resolver) resultField(ref reference) (schema gjson.Result) {
	a := r.agent
	switch typed := AnswerOutput(a); {
	case ref.path[0] == expression.Output && typed != nil:
		schema = r.field(ref, gjson.ParseBytes(typed.Schema), 1)
		r.literals(ref, schema)
	case ref.path[0] == expression.Output:
		if len(ref.path) > 1 && !r.answerIsList() && len(r.unread) == 0 {
			r.addNear(ref.at, ref.written, "the answer has no field %q, as it is free text; only an output gives it fields", brief(ref.path[1]))
		}
	case ref.path[0] == expression.Task && len(ref.path) > 1:
		numbers := map[string]int{}
		for i, task := range a.Tasks {
			if task.Name != "" {
				numbers[task.Name] = i + 1
			}
		}
		if number, known := r.earlierTask(ref.at, ref.path[1], numbers); known {
			schema = r.field(ref, r.schemaOf(a.Tasks[number-1]), 2)
			r.literals(ref, schema)
		}
	case ref.path[0] != expression.Answer || len(ref.path) > 1:
		r.add(ref.at, "cannot use %q; write answer, output.FIELD or task.NAME.FIELD", brief(ref.written))
	}
	return schema
}

func (r *resolver) answerIsList() bool {
	a := r.agent
	return a.Planner == "" && len(a.Tasks) > 0 && a.Tasks[len(a.Tasks)-1].ForEach != ""
}
