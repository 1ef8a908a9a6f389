package transcript

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/baton/baton/config"
	"github.com/baton/baton/orchestrator/internal/rules"
	"github.com/baton/baton/presets"
)

// DifferenceError is the first place where a run departs from its transcript.
type DifferenceError struct {
	Path    string
	Line    int // 0 when it concerns the end of the run
	Message string
}

func (d *DifferenceError) Error() string {
	if d.Line == 0 {
		return d.Path + ": " + d.Message
	}
	return fmt.Sprintf("%s:%d: %s", d.Path, d.Line, d.Message)
}

// Player plays transcripts, and reads each agent file only once. The zero value is ready, and is
// safe for concurrent use.
type Player struct {
	programs sync.Map // by agent and overrides, a func() (*rules.Program, error)
}

// Play returns nil if the run goes as the transcript says, and a *DifferenceError if it does not. Any
// other error means that the transcript or its agent could not be read.
func (p *Player) Play(path string) error {
	f, err := read(path)
	if err != nil {
		return err
	}
	program, err := p.program(f)
	if err == nil {
		_, err = play(f, program)
	}
	return err
}

func (p *Player) program(f *file) (*rules.Program, error) {
	path := filepath.FromSlash(f.Agent)
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(f.path), path)
	}
	overrides := config.Overrides{Goal: string(f.Goal), Model: f.Model, Limits: f.Limits}
	load, _ := p.programs.LoadOrStore(fmt.Sprintf("%q %q", path, overrides), sync.OnceValues(func() (*rules.Program, error) {
		agent, err := config.Loader{Overrides: overrides}.Load(path)
		if err != nil {
			return nil, err
		}
		return rules.Compile(agent)
	}))
	program, err := load.(func() (*rules.Program, error))()
	if err != nil {
		return nil, fmt.Errorf("%s: its agent cannot be loaded:\n%w", f.path, err)
	}
	return program, nil
}

// playback is one transcript being played.
type playback struct {
	*file
	state   *rules.State
	records []rules.Record
}

// play gives each hand-written reply that it gets through its turn key.
func play(f *file, program *rules.Program) ([]rules.Record, error) {
	b := &playback{file: f, state: rules.New(program)}
	start := rules.Start{Run: "transcript", Inputs: convert[string](f.Inputs), Chat: f.Chat, Held: f.Held}
	if missing := program.Missing(start); len(missing) > 0 {
		return nil, &DifferenceError{Path: f.path, Message: "the agent needs a value under inputs: for " + strings.Join(missing, ", ")}
	}
	if err := b.step(rules.Input{Kind: rules.Started, Start: &start}); err != nil {
		return nil, err
	}
	for i := range f.Turns {
		if err := b.take(&f.Turns[i], len(f.Turns)-i); err != nil {
			return b.records, &DifferenceError{Path: f.path, Line: f.Turns[i].line, Message: fmt.Sprintf("turn %d: %v", i+1, err)}
		}
	}
	if err := b.finish(); err != nil {
		return b.records, &DifferenceError{Path: f.path, Message: err.Error()}
	}
	return b.records, nil
}

func (b *playback) step(in rules.Input) error {
	record, err := b.state.Step(in)
	b.state.Next() // turns are matched with all outstanding calls, so the queue only needs emptying
	b.records = append(b.records, record)
	return err
}

func (b *playback) take(t *turn, left int) error {
	switch {
	case t.Edit != nil:
		if t.Edit.Op == rules.EditAsk && b.state.Status == rules.Running {
			_ = b.step(rules.Input{Kind: rules.Pausing}) // a running run can always pause
		}
		if err := b.step(rules.Input{Kind: rules.Edited, Edit: t.Edit.rule()}); err != nil {
			return fmt.Errorf("the edit is refused: %w", err)
		}
		return nil
	case t.Run == paused && !b.state.Status.Over():
		return b.step(rules.Input{Kind: rules.Pausing, Text: string(t.Cause)})
	case t.Run == resumed && !b.state.Status.Over():
		return b.step(rules.Input{Kind: rules.Resuming, Limits: t.Limits})
	case b.state.Status == rules.Paused:
		_ = b.step(rules.Input{Kind: rules.Resuming}) // it is not over, and no limit changes
	}
	if b.state.Status.Over() {
		return fmt.Errorf("the run is %s, and this turn and %d more are left over", b.outcome(), left-1)
	}
	in, kind := t.input()
	call, err := b.callFor(t, kind)
	if err == nil {
		err = b.compare(t, call)
	}
	if err != nil {
		return err
	}
	in.Task = call.Task
	return b.step(in)
}

func (b *playback) outcome() string {
	return strings.TrimSuffix(fmt.Sprintf("%s (%s)", b.state.Status, b.state.Cause), " ()")
}

// input returns what a turn feeds the run, and the kind of call that it answers.
func (t *turn) input() (rules.Input, rules.CallKind) {
	in := rules.Input{Failed: t.Failed, Text: string(*cmp.Or(t.Reply, t.Result, &t.Fault))}
	switch {
	case t.Tool != "":
		in.Kind = rules.ToolRan
		return in, rules.ToolCall
	case t.Check != "":
		in.Kind = rules.Checked
		return in, rules.CheckCall
	case t.Result != nil:
		in.Kind = rules.Exited
		return in, rules.CommandCall
	case t.Fault != "":
		in.Kind = rules.Refused
		return in, rules.ModelCall
	}
	in.Kind, in.CutOff, in.Fallback = rules.Replied, t.CutOff, t.Model
	for _, call := range t.ToolCalls {
		in.ToolCalls = append(in.ToolCalls, presets.ToolCall{Name: string(call.Name), Args: string(call.Args)})
	}
	return in, rules.ModelCall
}

// callFor finds the outstanding call that a turn answers.
func (b *playback) callFor(t *turn, kind rules.CallKind) (rules.Call, error) {
	name := cmp.Or(t.Preset, t.Tool, t.Check)
	differs := func(c rules.Call) bool { return c.Kind != kind || nameOf(c) != name }
	if c, ok := b.state.CallFor(t.Task); ok && !differs(c) {
		return c, nil
	}
	matches := slices.DeleteFunc(b.state.Outstanding(), differs)
	switch {
	case t.Task != 0 || len(matches) == 0:
		return rules.Call{}, fmt.Errorf("the transcript has %s, but the run waits for %s", describe(kind, name, t.Task), b.awaited())
	case len(matches) > 1:
		return rules.Call{}, fmt.Errorf("the run waits for %s; say which with a task key", b.awaited())
	}
	return matches[0], nil
}

func nameOf(c rules.Call) string {
	switch c.Kind {
	case rules.ToolCall:
		return toolName(c)
	case rules.CheckCall:
		return checkName(c)
	default:
		return c.Preset
	}
}

func describe(kind rules.CallKind, name string, task int) string {
	what := fmt.Sprintf("the result of %s %q", kind, name)
	if kind == rules.ModelCall {
		what = fmt.Sprintf("a reply of %q", name)
	} else if kind.ForPerson() {
		what = "a person's verdict on a " + string(kind)
	}
	if task != 0 {
		what += fmt.Sprintf(" on task %d", task)
	}
	return what
}

func (b *playback) awaited() string {
	var calls []string
	for _, c := range b.state.Outstanding() {
		calls = append(calls, describe(c.Kind, nameOf(c), c.Task))
	}
	return cmp.Or(strings.Join(calls[:min(len(calls), 8)], ", and "), "nothing")
}
