package orchestrator

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/baton/baton/config"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/orchestrator/internal/rules"
	"github.com/baton/baton/tasks"
)

// Status is where a run stands.
type Status string

// The statuses of a run.
const (
	Running   = Status(rules.Running)
	Paused    = Status(rules.Paused)
	Done      = Status(rules.Done)
	Failed    = Status(rules.Failed)
	Cancelled = Status(rules.Cancelled)
)

// Over reports whether the run has ended. An edit can still reopen it.
func (s Status) Over() bool { return rules.Status(s).Over() }

// Usage sums up the replies of a run. Reused replies count nowhere else.
type Usage struct {
	Calls        int     `json:"calls"`
	Reused       int     `json:"reused"`
	InputTokens  int     `json:"input_tokens"`
	OutputTokens int     `json:"output_tokens"`
	Cost         float64 `json:"cost"`
}

// Result is a run as it stands. Its JSON is what the command line prints.
type Result struct {
	Run    string `json:"run"`
	Status Status `json:"status"`
	Answer string `json:"answer"`
	// Output is the answer again, when it is typed.
	Output json.RawMessage `json:"output,omitempty"`
	// Error says why the run failed or, with how to go on, why it is paused.
	Error     string            `json:"error"`
	Inputs    map[string]string `json:"inputs"`
	Tasks     []tasks.Task      `json:"tasks,omitzero"` // in plan order
	Questions []Question        `json:"questions,omitempty"`
	Usage     Usage             `json:"usage"`

	Agent   string    `json:"agent"`
	Started time.Time `json:"started"`
	Updated time.Time `json:"updated"`
	// Died marks a run that is paused because its process was killed.
	Died bool `json:"died,omitempty"`

	// Cause is Error without the advice, and Kind is the same for causes that belong together.
	Cause string `json:"-"`
	Kind  string `json:"-"`
	// Chat holds the asks and answers of a conversation. IsChat is set even before the first.
	Chat   []Exchange `json:"-"`
	IsChat bool       `json:"-"`
	// Halt is the error that made Run or Resume pause the run, if one did: a *presets.Error,
	// ErrBudget, ErrInterrupted or another. It is not stored.
	Halt error `json:"-"`
}

// Exchange is one ask of a chat, and its answer if it got one.
type Exchange struct {
	Ask    string `json:"ask"`
	Answer string `json:"answer"`
}

// AnswerOutput is the shape of a resolved agent's answer, or nil when that is free text.
func AnswerOutput(agent *config.Agent) *config.Output { return rules.AnswerOutput(agent) }

// Show returns a run as it stands, whichever process owns it.
func (e *Engine) Show(ctx context.Context, id string) (*Result, error) {
	stored, err := e.find(ctx, id)
	if err != nil {
		return nil, err
	}
	return e.Outcome(ctx, stored)
}

// Outcome is Show for a run whose row has been read from the Store already.
func (e *Engine) Outcome(ctx context.Context, stored journal.Run) (*Result, error) {
	v, err := e.emptyView(ctx, stored)
	if err != nil {
		return nil, err
	}
	v.state.Unspoken = true
	if err := v.foldTo(ctx, stored, nil); err != nil {
		return nil, err
	}
	return v.Result(), nil
}

// Result is the run as of the view's last record.
func (v *view) Result() *Result {
	s, summary := v.state, summarize(v.stored)
	r := &Result{
		Run: v.id(), Status: summary.Status, Answer: s.Answer, Error: summary.Cause, Cause: summary.Cause, Kind: summary.Kind,
		Inputs: s.Inputs(), Tasks: make([]tasks.Task, 0, s.Board.Counts().Total), Usage: Usage(s.Usage),
		Agent: summary.Agent, Started: summary.Started, Updated: summary.Updated, Died: summary.Died, IsChat: s.Start.Chat,
	}
	for t := range s.Board.All() {
		r.Tasks = append(r.Tasks, *t)
	}
	for _, exchange := range s.Chat {
		r.Chat = append(r.Chat, Exchange(exchange))
	}
	if s.Answer != "" && rules.AnswerOutput(s.Agent) != nil && json.Valid([]byte(s.Answer)) {
		r.Output = json.RawMessage(s.Answer)
	}
	for _, c := range s.Outstanding() {
		if c.Kind.ForPerson() {
			r.Questions = append(r.Questions, v.question(c))
		}
	}
	if r.Status == Paused && !s.Unasked() {
		if len(r.Questions) > 0 {
			r.Error = strings.TrimPrefix(strings.TrimRight(s.Cause, ".")+"; "+v.engine.howToAnswer(r.Questions), "; ")
		}
		if !strings.HasSuffix(s.Cause, "--max-cost") { // only its batch can raise that
			r.Error = v.engine.howToResume(r.Run, r.Error)
		}
	}
	return r
}

// summary is what the store's lists say of the run.
func (v *view) summary() journal.Summary {
	s, counts := v.state, v.state.Board.Counts()
	cause := s.Cause
	if s.Status == rules.Paused && s.Questions() > 0 {
		cause = cmp.Or(cause, "it waits for a person")
	} else if s.Status == rules.Paused {
		cause = cmp.Or(cause, "it is ready to go on")
	}
	return journal.Summary{
		Status: string(s.Status), Cause: strings.ReplaceAll(cause, "\x00", "\uFFFD"), Kind: kindOf(cause), Usage: journal.Usage(s.Usage),
		Tasks: counts.Total, OpenTasks: counts.Open, Questions: s.Questions(),
	}
}

var (
	// What differs between causes of one kind: a task's title, a quoted reply, numbers.
	taskFailure = regexp.MustCompile(`(?s)^task \d+ \(.*?\) failed: `)
	quotedReply = regexp.MustCompile(`in "(?:[^"\\]|\\.)*": | \(and \d+ more failed\)$`)
	numbers     = regexp.MustCompile(`\d+(?:\.\d+)?`)
)

// kindOf reduces a cause to what it has in common with others like it.
func kindOf(cause string) string {
	if cause == "" {
		return ""
	}
	kind := taskFailure.ReplaceAllString(cause[:min(len(cause), 2000)], "")
	kind = numbers.ReplaceAllString(quotedReply.ReplaceAllString(kind, ""), "N")
	kind, _, _ = strings.Cut(strings.TrimSpace(kind), "\n")
	return strings.ReplaceAll(strings.ToValidUTF8(kind[:min(len(kind), 120)], ""), "\x00", "")
}
