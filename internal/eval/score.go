package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/checks"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/support/expression"
	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/orchestrator"
)

// score is a compiled config.Score.
type score struct {
	config.Score
	name string
	// inputs are all that it names. Of those, expected hold the right result, and labels are what the agent does not see.
	inputs, expected, labels []string
	readsTasks               bool

	equals placeholder.Template
	expr   *expression.Expression
	check  checks.Text // nil if its text has placeholders
	judge  *judge
}

func (e *Evaluation) compileScores() (err error) {
	agent := e.options.Scoring
	for _, name := range slices.Sorted(maps.Keys(agent.Eval)) {
		s := &score{Score: agent.Eval[name], name: name, equals: placeholder.ParseTemplate(agent.Eval[name].Equals)}
		s.inputs, s.expected = config.ScoreInputs(agent, s.Score)
		if s.Expr != "" {
			if s.expr, err = expression.CompileScore(s.Expr); err != nil {
				return err
			}
		} else if !checks.HasPlaceholders(s.Check) {
			s.check = checks.Compile(s.Fill(nil))
		}
		s.readsTasks = s.expr.Uses(expression.Task) || config.Subject(agent, name, s.Score)[0] == expression.Task
		e.scores = append(e.scores, s)
	}
	return nil
}

// runsOutside reports a score that waits for a command or for a Go program's check.
func (s *score) runsOutside() bool { return s.Command != nil || s.Custom != "" }

func joinPath(names []string) string { return strings.Join(names, ".") }

// results are those of a run, or what they would have been with a draft.
type results struct {
	answer string
	named  map[string]json.RawMessage
}

func (t *trial) final() results { return results{t.Answer, t.Named} }

func (t *trial) withDraft(of subject, draft string) results {
	if of.task == "" {
		return results{draft, t.Named}
	}
	r := results{t.Answer, map[string]json.RawMessage{}}
	maps.Copy(r.named, t.Named)
	r.named[of.task] = json.RawMessage(draft)
	if !of.typed {
		r.named[of.task], _ = json.Marshal(draft) // any text can be encoded
	}
	return r
}

// lacks reports a task that failed or was skipped, in a run that went on without it.
func (r results) lacks(of subject) bool {
	if of.task == "" {
		return r.answer == ""
	}
	return gjson.ParseBytes(r.named[of.task]).Type == gjson.Null
}

// value is null for a field that the result lacks.
func (r results) value(of subject) gjson.Result {
	whole := gjson.Result{Type: gjson.String, Str: r.answer}
	if of.task != "" {
		whole = gjson.ParseBytes(r.named[of.task])
	} else if of.typed && expression.Holds(r.answer) {
		whole = gjson.Parse(r.answer)
	}
	field, _ := expression.Field(whole, of.path)
	return field
}

// marking is one score at work on one run.
type marking struct {
	*score
	engine  *orchestrator.Engine
	variant *variant
	of      subject
	row     row
	trial   *trial
	// verdicts are the judge's on this row, by the text that it was given.
	verdicts map[string]Mark
	redact   func(string) string
}

// marks are those of a run's final result, and of each attempt that was sent back.
type marks struct {
	final    Mark
	sentBack []Verdict // empty for an attempt that gave no result
	tested   bool      // there was a final result to test
}

func (m marks) firstTry() Verdict {
	if len(m.sentBack) > 0 {
		return m.sentBack[0]
	}
	return m.final.Verdict
}

func (m *marking) markAll(ctx context.Context) (all marks) {
	switch {
	case !m.isLabelled(m.row):
		return marks{final: Mark{Verdict: Unlabelled}}
	case m.trial.Status != orchestrator.Done:
		all.final = Mark{Verdict: Wrong, Expected: m.expectedText(), Reason: "the run " + describeEnd(m.trial)}
	case m.expr == nil && m.trial.final().lacks(m.of): // an expression may ask for just that
		all.final = Mark{Verdict: Wrong, Expected: m.expectedText(), Reason: "there is no result, as its task failed or was skipped"}
	default:
		all.final, all.tested = m.mark(ctx, m.trial.final()), true
	}
	for _, draft := range m.trial.SentBack[m.of.task] {
		var verdict Verdict
		if draft != "" {
			verdict = m.mark(ctx, m.trial.withDraft(m.of, draft)).Verdict
		}
		all.sentBack = append(all.sentBack, verdict)
	}
	return all
}

func describeEnd(t *trial) string {
	if t.Status == orchestrator.Cancelled {
		return "was cancelled"
	}
	return "failed: " + t.Error
}

func (m *marking) expectedText() string {
	if m.Equals == "" {
		return ""
	}
	return strings.TrimSpace(m.equals.Fill(m.row.fill))
}

func (m *marking) mark(ctx context.Context, r results) (mark Mark) {
	if m.expr != nil {
		return m.evaluate(r)
	}
	value := r.value(m.of)
	text := expression.Text(value)
	switch {
	case m.Equals != "":
		mark.Expected = m.expectedText()
		mark.Verdict = verdictOf(equal(value, mark.Expected, m.of.schema))
	case m.judge != nil && strings.TrimSpace(text) == "":
		mark = Mark{Verdict: Wrong, Reason: "there is nothing to judge"}
	case m.judge != nil:
		mark = m.verdicts[text]
	case m.Command != nil:
		mark = m.runCommand(ctx, text)
	case m.Custom != "":
		mark = markOf(engineapi.Of(m.engine).Check(m.Custom)(ctx, text))
	case m.check != nil:
		mark = markOf(m.check(text))
	default:
		mark = m.fillAndCheck(text)
	}
	mark.Got = text
	return mark
}

func verdictOf(right bool) Verdict {
	if right {
		return Right
	}
	return Wrong
}

// markOf takes a check's feedback.
func markOf(feedback error) Mark {
	if feedback != nil {
		return Mark{Verdict: Wrong, Reason: feedback.Error()}
	}
	return Mark{Verdict: Right}
}

func unscored(why error) Mark { return Mark{Verdict: Unscored, Reason: why.Error()} }

func (m *marking) fillAndCheck(text string) Mark {
	filled := m.Fill(m.row.fill)
	if checks.Describe(filled) == "" {
		return unscored(errors.New("the text that it looks for is empty"))
	}
	return markOf(checks.Compile(filled)(text))
}

func (m *marking) evaluate(r results) Mark {
	inputs, tasks := map[string]any{}, map[string]any{}
	var output any
	for _, read := range m.expr.Reads {
		switch path := read.Path; {
		case path[0] == expression.Input:
			inputs[placeholder.InputKey(path[1])] = expression.InputValue(m.row.input(path[1]))
		case path[0] == expression.Task:
			tasks[path[1]] = expression.Value(gjson.ParseBytes(r.named[path[1]]))
		case path[0] == expression.Output && output == nil:
			output = expression.InputValue(r.answer)
		}
	}
	value, err := m.expr.RunScore(inputs, tasks, output, r.answer)
	right, isBool := value.(bool)
	if err != nil {
		return unscored(err)
	} else if !isBool {
		return unscored(fmt.Errorf("it gave %.80s, and not true or false", fmt.Sprint(value)))
	}
	return Mark{Verdict: verdictOf(right)}
}
