package transcript

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
	"gopkg.in/yaml.v3"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// Export returns the transcript of a stored run, with its agent's path relative to a folder.
func Export(ctx context.Context, engine *orchestrator.Engine, run, folder string) ([]byte, error) {
	f, err := fromRun(ctx, engine, run, folder)
	if err != nil {
		return nil, err
	}
	return f.encode()
}

// Record writes the transcript of a stored run to a file, which it replaces whole or not at all.
func Record(ctx context.Context, engine *orchestrator.Engine, run, path string) error {
	f, err := fromRun(ctx, engine, run, filepath.Dir(path))
	if err != nil {
		return err
	}
	return f.write(path)
}

func (f *file) write(path string) error {
	data, err := f.encode()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o666)
}

// encodedAtOnce bounds a piece of a list, since the YAML library holds a hundred times a document's size while it writes.
var encodedAtOnce = 256

func (f *file) encode() (data []byte, err error) {
	// add writes a mapping, less the lines that an earlier piece has written.
	add := func(mapping any, repeated int) {
		var piece bytes.Buffer
		encoder := yaml.NewEncoder(&piece)
		encoder.SetIndent(2)
		if err = cmp.Or(err, encoder.Encode(mapping), encoder.Close()); err == nil {
			data = append(data, bytes.SplitN(piece.Bytes(), []byte("\n"), repeated+1)[repeated]...)
		}
	}
	head, expect := *f, f.Expect
	head.Turns, head.Expect, head.Sources = f.Turns[:min(len(f.Turns), encodedAtOnce)], expectation{}, nil
	add(head, 0)
	for turns := range slices.Chunk(f.Turns[len(head.Turns):], encodedAtOnce) {
		add(map[string]any{"turns": turns}, 1)
	}
	expect.Tasks = expect.Tasks[:min(len(expect.Tasks), encodedAtOnce)]
	add(map[string]any{"expect": expect}, 0)
	for tasks := range slices.Chunk(f.Expect.Tasks[len(expect.Tasks):], encodedAtOnce) {
		add(map[string]any{"expect": expectation{Tasks: tasks}}, 2)
	}
	repeated := 0
	for places := range slices.Chunk(slices.Sorted(maps.Keys(f.Sources)), encodedAtOnce) {
		piece := sources{}
		for _, place := range places {
			piece[place] = f.Sources[place]
		}
		add(map[string]any{"recorded_with": piece}, repeated)
		repeated = 1
	}
	return data, err
}

func fromRun(ctx context.Context, engine *orchestrator.Engine, run, folder string) (*file, error) {
	history, result, err := engineapi.Of(engine).History(ctx, run)
	if err != nil {
		return nil, err
	}
	agent := history.Agent
	if agent.File == "" {
		return nil, fmt.Errorf("run %s has an agent that was built in code, and a transcript needs an agent file", result.Run)
	}
	if folder, err = filepath.Abs(folder); err != nil {
		return nil, err
	}
	relative, err := filepath.Rel(folder, agent.File)
	if err != nil {
		return nil, err
	}
	return fromHistory(history, result, filepath.ToSlash(relative))
}

func fromHistory(history record.History, result *orchestrator.Result, agentPath string) (*file, error) {
	agent := history.Agent
	compiled, err := program.Compile(agent)
	if err != nil {
		return nil, err
	}
	start := history.Records[0].Start
	f := &file{
		Format: Format, Agent: agentPath, Goal: text(agent.Overrides.Goal), Model: agent.Overrides.Model,
		BaseURL: agent.Overrides.BaseURL, APIKeyEnv: agent.Overrides.APIKeyEnv,
		Limits: agent.Overrides.Limits, Inputs: convert[text](start.Inputs), Chat: start.Chat, Held: start.Held && !start.Chat,
		HouseRules: text(start.HouseRules), Expect: expectationOf(result), Sources: convert[text](compiled.Sources()),
	}
	f.keepAddress(agent)
	f.keepPDFs(start)
	state := rules.New(compiled)
	state.SkipPrompts = true
	for _, rec := range history.Records {
		if rec.Kind != record.Started && rec.Kind != record.Submitted && rec.Kind != record.Unanswered && rec.Kind != record.Undone && !rec.OnlyCounts() {
			call, _ := state.CallFor(rec.Task, rec.Within)
			t := turnOf(rec.Input, call)
			if rec.Edit != nil {
				question, _ := state.CallNumbered(rec.Edit.Task, rec.Edit.Question)
				t.Within = question.Within
			}
			t.WhilePaused = t.Preset != "" && state.Status == runtype.Paused
			f.Turns = append(f.Turns, t)
		}
		if err := state.Replay(rec); err != nil {
			return nil, err
		}
	}
	if state.Status == runtype.Running {
		f.Turns, f.Expect.Status = append(f.Turns, turn{Run: paused, Cause: "it was exported while under way"}), paused
	}
	return f, nil
}

// keepAddress stores an address from the environment as if it were the flag's, or recording again in another shell would
// call the maker. That cannot be done where the models are served in different ways.
func (f *file) keepAddress(agent *config.Agent) {
	var first config.Model
	for i, name := range config.ModelsInUse(agent) {
		m := agent.Models[name]
		if i == 0 {
			first = m
		}
		if !m.AddressFromEnv || m.BaseURL != first.BaseURL || m.APIKeyEnv != first.APIKeyEnv {
			return
		}
	}
	if first.AddressFromEnv {
		f.BaseURL = first.BaseURL
		if os.Getenv(first.APIKeyEnv) != "" {
			f.APIKeyEnv = first.APIKeyEnv
		}
	}
}

func convert[To, From ~string](values map[string]From) map[string]To {
	converted := make(map[string]To, len(values))
	for name, value := range values {
		converted[name] = To(value)
	}
	return converted
}

func turnOf(in record.Input, call rules.Call) turn {
	t := turn{Task: in.Task, Within: in.Within, Failed: in.Failed, Tracked: in.Tracked, Stale: in.Stale}
	switch in.Kind {
	case record.Replied:
		t.Preset, t.Key, t.Model, t.CutOff, t.Unparsed = call.Preset, in.Key, in.Fallback, in.CutOff, text(in.Unparsed)
		for _, c := range in.ToolCalls {
			t.ToolCalls, t.Signed = append(t.ToolCalls, toolCall{text(c.Name), arguments(c.Args)}), len(in.Raw) > 0
		}
		if in.Text != "" || len(in.ToolCalls) == 0 {
			t.Reply = new(text(in.Text))
		}
	case record.RequestFailed:
		t.Preset, t.Fault, t.Overflow = call.Preset, text(cmp.Or(in.Text, "the request was refused")), in.Fault == presets.Overflow
		t.Filtered = in.Fault == presets.Refused && call.Summary
	case record.Diffed, record.Merged:
		t.Files = call.Kind
		if in.Text != "" {
			t.Result = new(text(in.Text))
		}
	case record.Exited:
		t.Preset, t.Result = call.Preset, new(text(in.Text))
	case record.ToolRan:
		t.Tool, t.Result = toolName(call), new(text(in.Text))
	case record.Checked:
		t.Check, t.Result = checkName(call), new(text(in.Text))
	case record.Edited:
		e := in.Edit
		t.Edit = &edit{Op: e.Op, Task: e.Task, Title: text(e.Title), Role: e.Role, Tool: e.Tool, Text: text(e.Text), Result: text(e.Result)}
	case record.Pausing:
		t.Run = paused
		if in.Stop != nil {
			t.Stop, t.Cause = string(in.Stop.Kind), text(in.Stop.Detail)
		}
	default:
		t.Run, t.Limits = resumed, in.Limits
	}
	return t
}

func toolName(call rules.Call) string { return cmp.Or(call.Tool.Name, "(unnamed)") }

// checkName leaves out the folder of a program, which differs from machine to machine.
func checkName(call rules.Call) string {
	if len(call.Check.Command) == 0 {
		return call.Check.Custom
	}
	return filepath.Base(call.Check.Command[0])
}

func expectationOf(result *orchestrator.Result) expectation {
	expect := expectation{Status: string(result.Status), Answer: new(text(result.Answer))}
	for _, t := range result.Tasks {
		expect.Tasks = append(expect.Tasks, expectedTask{ID: t.ID, Status: new(string(t.Status)), Attempts: new(t.Attempts)})
	}
	return expect
}
