package orchestrator

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
)

// Result is a run as it stands. Its JSON is what the command line prints.
type Result struct {
	Run    string `json:"run"`
	Status Status `json:"status"`
	Answer string `json:"answer"`
	// Output is the answer again, when it is typed.
	Output json.RawMessage `json:"output,omitempty"`
	// Error says why the run failed or, with how to go on, why it is paused.
	Error string `json:"error"`
	// Stop is the same as data. It is nil for a run that is done or under way.
	Stop *Stop `json:"stop,omitempty"`
	// Notes say what was left out, shortened or estimated on the way.
	Notes []Note `json:"notes,omitempty"`
	// Remarks are the replies to the user that came ahead of the answer.
	Remarks   []string          `json:"remarks,omitempty"`
	Inputs    map[string]string `json:"inputs"`
	Tasks     []tasks.Task      `json:"tasks,omitzero"` // in plan order
	Questions []Question        `json:"questions,omitempty"`
	Usage     Usage             `json:"usage"`
	// Named has the values of the fixed tasks that have a name: an object if typed, a list for a for_each, and null unless done.
	Named map[string]json.RawMessage `json:"named,omitempty"`
	// Model names the models that answered, as PROVIDER/MODEL, with ", " between several.
	Model string `json:"model,omitempty"`

	Agent   string    `json:"agent"`
	Started time.Time `json:"started"`
	Updated time.Time `json:"updated"`
	// Died marks a run that is paused because its process was killed.
	Died bool `json:"died,omitempty"`

	// Cause is Error without the commands that go on with the run.
	Cause string `json:"-"`
	// Review is what its checks and validators did.
	Review runtype.Review `json:"-"`
	// Models are those that Model names.
	Models []string `json:"-"`
	// Seq is the number of the run's last record.
	Seq int `json:"-"`
	// Chat holds the asks and answers of a conversation. IsChat is set even before the first.
	Chat   []Exchange `json:"-"`
	IsChat bool       `json:"-"`
	// Halt is the error that made Run or Resume pause the run, if one did: a *presets.Error,
	// ErrBudget, ErrInterrupted or one of the program's own. Unlike Stop, it is not stored.
	Halt error `json:"-"`
}

// Show returns a run as it stands, whichever process owns it.
func (e *Engine) Show(ctx context.Context, id string) (*Result, error) {
	stored, err := e.find(ctx, id)
	if err != nil {
		return nil, err
	}
	return e.internal().Outcome(ctx, stored)
}

// Outcome is Show for a run whose row has been read from the Store already.
func (e internal) Outcome(ctx context.Context, stored journal.Run) (*Result, error) {
	v, err := e.fold(ctx, stored)
	if err != nil {
		return nil, err
	}
	return v.Result(), nil
}

// fold reads a whole run, without its prompts.
func (e *Engine) fold(ctx context.Context, stored journal.Run) (*foldedRun, error) {
	v, err := e.unfoldedRun(ctx, stored)
	if err != nil {
		return nil, err
	}
	v.state.SkipPrompts = true
	return v, v.foldTo(ctx, stored, nil)
}

// Result is the run as of the last record that has been folded.
func (v *foldedRun) Result() *Result {
	s, summary := v.state, summarize(v.stored)
	r := &Result{
		Run: v.id(), Status: summary.Status, Answer: s.Answer, Error: summary.Cause, Cause: summary.Cause, Stop: summary.Stop,
		Notes: slices.Clone(s.Notes()), Remarks: slices.Clone(s.Remarks()), Chat: slices.Clone(s.Chat()), IsChat: s.Start.Chat,
		Inputs: s.Inputs(), Tasks: make([]tasks.Task, 0, s.Board.Counts().Total), Usage: s.Usage, Seq: v.seq,
		Named: s.Named(), Review: v.reviews.Review, Agent: summary.Agent, Started: summary.Started, Updated: summary.Updated, Died: summary.Died,
	}
	for t := range s.Board.All() {
		r.Tasks = append(r.Tasks, *t)
	}
	for _, use := range s.ModelsUsed() {
		if model := config.ReferenceOf(s.Agent.Models[use.Name]); use.Answered && !slices.Contains(r.Models, model) {
			r.Models = append(r.Models, model)
		}
	}
	r.Model = strings.Join(r.Models, ", ")
	if s.Answer != "" && config.AnswerOutput(s.Agent) != nil && json.Valid([]byte(s.Answer)) {
		r.Output = json.RawMessage(s.Answer)
	}
	r.Questions = v.questions()
	if r.Status == Paused && !s.Unasked() {
		r.Error = v.engine.advise(r, summary.Batch != "")
	}
	return r
}

// summary is what the store's lists say of the run.
func (v *foldedRun) summary() journal.Summary {
	s, counts := v.state, v.state.Board.Counts()
	summary := journal.Summary{Status: string(s.Status), Usage: s.Usage, Tasks: counts.Total, OpenTasks: counts.Open, Questions: s.Questions()}
	if len(s.ToUndo()) > 0 { // it is not over yet, and after a crash it must be resumed
		summary.Status = journal.Running
		return summary
	}
	if s.Status.Over() {
		summary.Ended = time.UnixMilli(s.Ended())
	}
	if stop := s.Stop(); stop != nil {
		summary.Stop = *stop
		summary.Stop.Detail = strings.ReplaceAll(stop.Detail, "\x00", "\uFFFD")
		summary.Stop.Group = strings.ReplaceAll(cmp.Or(stop.Group, Describe(stop)), "\x00", "")
	}
	return summary
}
