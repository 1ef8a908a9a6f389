package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/support/expression"
	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/orchestrator"
)

// variant is a candidate with its batch.
type variant struct {
	Candidate
	name     string
	batch    *batch.Batch
	trials   *spool
	subjects []subject // by score
	// costOfReused is set once there is an engine.
	costOfReused func(*orchestrator.Result) (all, inReview float64, err error)
}

// subject is where a score finds its value in the results of one agent.
type subject struct {
	task   string       // "" for the answer
	path   string       // within that result
	typed  bool         // the result is JSON
	schema gjson.Result // of the value; empty for free text
	// checked and validated say what review the result has.
	checked, validated bool
}

// trial is what scoring needs of one run.
type trial struct {
	Run    string              `json:"r"`
	Status orchestrator.Status `json:"s"`
	Error  string              `json:"e,omitempty"`
	Answer string              `json:"a"`
	// Named are the values of named tasks, if a score reads any.
	Named map[string]json.RawMessage `json:"n,omitempty"`
	// SentBack are by subject.task, in order. An attempt that gave no result has an empty one.
	SentBack map[string][]string `json:"b,omitempty"`

	Usage    orchestrator.Usage  `json:"u"`
	InReview *orchestrator.Usage `json:"v,omitempty"`
	// Reused is what the replies that it took over had cost. That of InReview includes its part.
	Reused float64 `json:"c,omitempty"`
	// Failed is the usage of each earlier run of its row that failed.
	Failed   []orchestrator.Usage `json:"f,omitempty"`
	FellBack bool                 `json:"k,omitempty"`
}

func (e *Evaluation) addVariant(ctx context.Context, name string, c Candidate) (err error) {
	v, options := &variant{Candidate: c, name: name}, e.options.Options
	if v.Agent, err = c.Agent.Resolve(); err != nil {
		return err
	}
	if err := config.CheckScores(v.Agent, e.options.Scoring.Eval); err != nil {
		return fmt.Errorf("%s cannot be given the scores of the first agent:\n%w", name, err)
	}
	for _, s := range e.scores {
		if err := s.checkHidden(v); err != nil {
			return err
		}
		of := subjectOf(v.Agent, s)
		if of.typed {
			of.schema = config.SubjectSchema(v.Agent, s.name, s.Score)
		}
		v.subjects = append(v.subjects, of)
	}
	withTasks := slices.ContainsFunc(e.scores, func(s *score) bool { return s.readsTasks })
	options.First *= e.options.Repeat
	encode := func(result *orchestrator.Result, failed []orchestrator.Usage) ([]byte, error) {
		return v.encode(result, failed, withTasks)
	}
	if v.batch, v.trials, err = e.prepareBatch(ctx, v.Agent, options, batch.Part{Model: c.Model, Plain: c.Plain, Encode: encode}); err != nil {
		return err
	}
	source, origin, summary := v.batch.Source()
	scored := min(cmp.Or(e.options.First, summary.Count), summary.Count)
	if len(e.variants) == 0 {
		e.source, e.origin, e.columns, e.rows = source, origin, summary.Columns, scored
	} else if scored != e.rows || !slices.Equal(summary.Columns, e.columns) {
		return fmt.Errorf("%s: %s finds its header in another line than %s does; remove what is above the header", origin, name, e.variants[0].name)
	}
	if repeats := make([]string, e.options.Repeat); len(repeats) > 1 {
		v.batch.Expand(summary.Count*len(repeats), func(int) ([]string, error) { return repeats, nil })
	}
	e.variants = append(e.variants, v)
	return nil
}

func subjectOf(agent *config.Agent, s *score) subject {
	path := config.Subject(agent, s.name, s.Score)
	found := subject{path: joinPath(path[1:]), typed: path[0] == expression.Output}
	var task config.Task
	switch {
	case path[0] == expression.Task:
		task = agent.Tasks[slices.IndexFunc(agent.Tasks, func(t config.Task) bool { return t.Name == path[1] })]
		found.task, found.path = task.Name, joinPath(path[2:])
	case agent.Planner == "":
		task = agent.Tasks[len(agent.Tasks)-1]
	default:
		found.checked, found.validated = len(agent.Checks) > 0, len(agent.Validators) > 0
		return found
	}
	role, _ := config.RoleOf(agent, task)
	found.checked, found.validated = len(role.Checks) > 0, len(role.Validators) > 0
	found.typed = found.typed || found.task != "" && (role.Output != nil || task.ForEach != "")
	return found
}

func (v *variant) encode(result *orchestrator.Result, failed []orchestrator.Usage, withTasks bool) ([]byte, error) {
	t := trial{Run: result.Run, Status: result.Status, Error: result.Cause, Answer: result.Answer, Usage: result.Usage, Failed: failed, FellBack: result.Review.FellBack}
	if withTasks {
		t.Named = result.Named
	}
	if len(result.Review.SentBack) > 0 {
		t.SentBack = v.sentBack(result)
	}
	if result.Usage == (orchestrator.Usage{}) { // it shares the run of an earlier row
		return frame(&t)
	}
	inReview := result.Review.Usage
	if result.Usage.Reused > 0 {
		all, ofReview, err := v.costOfReused(result)
		if err != nil {
			return nil, err
		}
		t.Reused, inReview.Cost = all, inReview.Cost+ofReview
	}
	if inReview != (orchestrator.Usage{}) {
		t.InReview = &inReview
	}
	return frame(&t)
}

func (v *variant) sentBack(result *orchestrator.Result) map[string][]string {
	drafts, answering := map[string][]string{}, v.answeringTask(result.Tasks)
	for _, attempt := range result.Review.SentBack {
		if attempt.Task == answering {
			drafts[""] = append(drafts[""], attempt.Result)
		}
		if fixed := v.Agent.Tasks; 0 < attempt.Task && attempt.Task <= len(fixed) && fixed[attempt.Task-1].Name != "" {
			name := fixed[attempt.Task-1].Name
			drafts[name] = append(drafts[name], attempt.Result)
		}
	}
	return drafts
}

// answeringTask is 0 for a planner, and else the last fixed task that its condition did not skip.
func (v *variant) answeringTask(plan []tasks.Task) (id int) {
	for _, t := range plan {
		if v.Agent.Planner == "" && t.ID <= len(v.Agent.Tasks) && !t.Unneeded {
			id = max(id, t.ID)
		}
	}
	return id
}
