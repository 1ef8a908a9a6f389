package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// DifferenceError is the first place where a run departs from its transcript.
type DifferenceError struct {
	Path    string
	Line    int // 0 when it concerns the end of the run
	Message string
	// Diff shows drift. Transcripts that have drifted for the same edit of their agent have the same.
	Diff string
}

func (d *DifferenceError) Error() string {
	where := d.Path
	if d.Line != 0 {
		where += ":" + strconv.Itoa(d.Line)
	}
	return strings.TrimSuffix(where+": "+d.Message+"\n"+d.Diff, "\n")
}

// Player plays transcripts, and reads each agent file only once. The zero value is ready, and is
// safe for concurrent use.
type Player struct {
	// Agent, when set, is the agent file that every transcript is played with, whichever it names.
	Agent string
	// Accept lets Update record a decisive Change.
	Accept bool

	programs sync.Map // by agent and overrides, a func() (*program.Program, error)
}

// Play returns nil if the run goes as the transcript says, and a *DifferenceError if it does not. Any
// other error means that the transcript or its agent could not be read.
func (p *Player) Play(path string) error {
	f, err := read(path)
	if err != nil {
		return err
	}
	compiled, err := p.program(f)
	if err == nil {
		_, err = play(f, compiled)
	}
	return err
}

// FilesRead lists the transcripts and the files that their agents read, by path, with what each holds.
// The error is that of the first transcript or agent that cannot be read; the list then has the rest.
func (p *Player) FilesRead(paths ...string) (map[string]string, error) {
	files, listed := map[string]string{}, map[*program.Program]bool{}
	var firstErr error
	for _, path := range paths {
		files[path] = "a transcript under test"
		f, err := read(path)
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		compiled, err := p.program(f)
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
		} else if !listed[compiled] {
			listed[compiled] = true
			maps.Copy(files, config.FilesRead(compiled.Agent))
		}
	}
	return files, firstErr
}

func (p *Player) program(f *file) (*program.Program, error) {
	path := filepath.FromSlash(f.Agent)
	if p.Agent != "" {
		path = p.Agent
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(f.path), path)
	}
	overrides := config.Overrides{Goal: string(f.Goal), Model: f.Model, Limits: f.Limits, BaseURL: f.BaseURL, APIKeyEnv: f.APIKeyEnv}
	load, _ := p.programs.LoadOrStore(fmt.Sprintf("%q %q", path, overrides), sync.OnceValues(func() (*program.Program, error) {
		agent, err := config.Loader{Overrides: overrides}.Load(path)
		if err != nil {
			return nil, err
		}
		return program.Compile(agent)
	}))
	compiled, err := load.(func() (*program.Program, error))()
	if _, absent := os.Stat(path); absent != nil && p.Agent == "" {
		return nil, option.Errorf("%s: its agent cannot be loaded:\n%w\nIf the transcript was saved elsewhere, name its agent file with --agent FILE", f.path, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: its agent cannot be loaded:\n%w", f.path, err)
	}
	return compiled, nil
}

// playback is one transcript being played.
type playback struct {
	*file
	state   *rules.State
	records []record.Record
}

// play gives each hand-written reply that it gets through its turn key. A transcript of format 1 may
// have been recorded under that format's rules, so it passes if it plays under either.
func play(f *file, compiled *program.Program) ([]record.Record, error) {
	if f.Format > 1 {
		return playOn(f, rules.New(compiled))
	}
	asRecorded, earlier := *f, rules.New(compiled)
	asRecorded.Turns = slices.Clone(f.Turns)
	earlier.UseFormat1()
	records, err := playOn(f, rules.New(compiled))
	if err != nil {
		if records, err := playOn(&asRecorded, earlier); err == nil {
			return records, nil
		}
	}
	return records, err
}

func playOn(f *file, state *rules.State) ([]record.Record, error) {
	b := &playback{file: f, state: state}
	start := record.Start{Run: "transcript", Inputs: convert[string](f.Inputs), Chat: f.Chat, Held: f.Held, HouseRules: string(f.HouseRules)}
	start.PDFs, start.Unusable = f.pdfs(), string(f.Unusable)
	if missing := state.Missing(start.Inputs, start.Chat); len(missing) > 0 {
		return nil, &DifferenceError{Path: f.path, Message: "the agent needs a value under inputs: for " + strings.Join(missing, ", ")}
	}
	if err := b.step(record.Input{Kind: record.Started, Start: &start}); err != nil {
		return nil, err
	}
	for i := range f.Turns {
		if err := b.take(&f.Turns[i], len(f.Turns)-i); err != nil {
			difference := &DifferenceError{Path: f.path, Line: f.Turns[i].line, Message: fmt.Sprintf("turn %d: %v", i+1, err)}
			if drift, ok := errors.AsType[*driftError](err); ok {
				difference.Diff = drift.diff
			}
			return b.records, difference
		}
	}
	if err := b.finish(); err != nil {
		return b.records, &DifferenceError{Path: f.path, Message: err.Error()}
	}
	return b.records, nil
}

func (b *playback) step(in record.Input) error {
	rec, err := b.state.Step(in)
	b.state.Next() // turns are matched with all outstanding calls, so the queue only needs emptying
	b.records = append(b.records, rec)
	return err
}

func (b *playback) take(t *turn, left int) error {
	switch {
	case t.Edit != nil:
		isQuestion := func(c rules.Call) bool { return c.Kind == record.AskCall }
		if t.Edit.Op == runtype.EditAsk && b.state.Status == runtype.Running && !slices.ContainsFunc(b.state.Outstanding(), isQuestion) {
			_ = b.step(record.Input{Kind: record.Pausing}) // a running run can always pause
		}
		edit := t.Edit.rule()
		if question, asked := b.state.CallFor(edit.Task, t.Within); asked && t.Within != "" {
			edit.Question = question.Serial
		}
		if err := b.step(record.Input{Kind: record.Edited, Edit: edit}); err != nil {
			return fmt.Errorf("the edit is refused: %w", err)
		}
		return nil
	case t.Run == paused && !b.state.Status.Over():
		return b.step(record.Input{Kind: record.Pausing, Stop: t.stop()})
	case t.Run == resumed && !b.state.Status.Over():
		return b.step(record.Input{Kind: record.Resuming, Limits: t.Limits})
	case b.state.Status == runtype.Paused && !t.WhilePaused:
		_ = b.step(record.Input{Kind: record.Resuming}) // it is not over, and no limit changes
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
	in.Task, in.Within = call.Task, call.Within
	return b.step(in)
}

func (b *playback) outcome() string {
	return strings.TrimSuffix(fmt.Sprintf("%s (%s)", b.state.Status, orchestrator.Describe(b.state.Stop())), " ()")
}

// stop is why a turn pauses the run, or nil where that is for what the run awaits.
func (t *turn) stop() *runtype.Stop {
	if t.Stop == "" && t.Cause == "" {
		return nil
	}
	return &runtype.Stop{Kind: cmp.Or(runtype.StopKind(t.Stop), runtype.StopInterrupted), Detail: string(t.Cause)}
}

// input returns what a turn feeds the run, and the kind of call that it answers.
func (t *turn) input() (record.Input, record.CallKind) {
	in := record.Input{Failed: t.Failed, Tracked: t.Tracked, Stale: t.Stale, Text: string(*cmp.Or(t.Reply, t.Result, &t.Fault))}
	switch {
	case t.Files == record.DiffCall:
		in.Kind = record.Diffed
		return in, t.Files
	case t.Files == record.MergeCall:
		in.Kind = record.Merged
		return in, t.Files
	case t.Tool != "":
		in.Kind = record.ToolRan
		return in, record.ToolCall
	case t.Check != "":
		in.Kind = record.Checked
		return in, record.CheckCall
	case t.Result != nil:
		in.Kind = record.Exited
		return in, record.CommandCall
	case t.Fault != "":
		in.Kind = record.RequestFailed
		if t.Overflow {
			in.Fault = presets.Overflow
		} else if t.Filtered {
			in.Fault = presets.Refused
		}
		return in, record.ModelCall
	}
	in.Kind, in.CutOff, in.Unparsed, in.Fallback = record.Replied, t.CutOff, string(t.Unparsed), t.Model
	for _, call := range t.ToolCalls {
		in.ToolCalls = append(in.ToolCalls, presets.ToolCall{Name: string(call.Name), Args: string(call.Args)})
	}
	return in, record.ModelCall
}

// callFor finds the outstanding call that a turn answers.
func (b *playback) callFor(t *turn, kind record.CallKind) (rules.Call, error) {
	name := cmp.Or(t.Preset, t.Tool, t.Check)
	differs := func(c rules.Call) bool { return c.Kind != kind || nameOf(c) != name }
	if c, ok := b.state.CallFor(t.Task, t.Within); ok && !differs(c) {
		return c, nil
	}
	matches := slices.DeleteFunc(b.state.Outstanding(), func(c rules.Call) bool { return differs(c) || t.Task != 0 && c.Task != t.Task })
	switch {
	case t.Within != "" || len(matches) == 0:
		return rules.Call{}, fmt.Errorf("the transcript has %s, but the run waits for %s", describe(kind, name, t.Task), b.awaited())
	case len(matches) > 1:
		return rules.Call{}, fmt.Errorf("the run waits for %s; say which with the keys task and, in a child run, within", b.awaited())
	}
	return matches[0], nil
}

func nameOf(c rules.Call) string {
	switch c.Kind {
	case record.ToolCall:
		return toolName(c)
	case record.CheckCall:
		return checkName(c)
	case record.DiffCall, record.MergeCall:
		return ""
	default:
		return c.Preset
	}
}

func describe(kind record.CallKind, name string, task int) string {
	what := fmt.Sprintf("the result of %s %q", kind, name)
	if kind == record.ModelCall {
		what = fmt.Sprintf("a reply of %q", name)
	} else if kind == record.DiffCall || kind == record.MergeCall {
		what = "the " + string(kind) + " of its files"
	} else if kind == record.AskCall {
		what = "a person's answer to a question"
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
