package transcript

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// update records a transcript again on a scripted model, and returns how often that was called.
func update(t *testing.T, path string, reply presets.Reply, fault error) (int, error) {
	t.Helper()
	var calls atomic.Int64
	model := presets.ModelFunc(func(context.Context, presets.Request) (presets.Reply, error) {
		calls.Add(1)
		return reply, fault
	})
	engine, err := orchestrator.Open(t.Context(), orchestrator.Options{DB: filepath.Join(t.TempDir(), "db"), Models: map[string]presets.Model{"m": model}})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	err = new(Player).Update(t.Context(), engine, path, orchestrator.Attendance{})
	return int(calls.Load()), err
}

func TestUpdateKeepsEditsVerdictsAndAssertions(t *testing.T) {
	const agent = `{model: custom/m, presets: {w: {prompt: Write.}}, roles: {w: {validator: human}}, default_role: w, tasks: [{title: A}]}`
	path := folderWith(t, agent, `format: 1
agent: agent.yaml
turns:
  - {preset: w, reply: "[task done]a[/task]", prompt_contains: [Write]}
  - edit: {op: reject, task: 1, text: Longer}
  - edit: {op: add, title: Mine}
  - {preset: w, reply: "[task done]aa[/task]"}
  - edit: {op: approve, task: 1}
  - {preset: w, reply: "[task done]b[/task]"}
  - edit: {op: approve, task: 2}
expect: {answer: outdated}
`)
	if calls, err := update(t, path, presets.Reply{}, nil); err != nil || calls != 0 {
		t.Fatalf("%d calls for a change of expect alone: %v", calls, err)
	}
	recorded, _ := os.ReadFile(path)
	if err := os.WriteFile(filepath.Join(filepath.Dir(path), "agent.yaml"), []byte(strings.Replace(agent, "Write.", "Write well.", 1)), 0o600); err != nil {
		t.Fatal(err)
	}

	_, err := update(t, path, presets.Reply{}, errors.New("down"))
	if now, _ := os.ReadFile(path); err == nil || string(now) != string(recorded) {
		t.Fatalf("an outage changed the transcript, or was not reported: %v", err)
	}

	if calls, err := update(t, path, presets.Reply{Text: "[task done]new[/task]"}, nil); err != nil || calls != 3 {
		t.Fatalf("%d calls: %v", calls, err)
	}
	now, _ := os.ReadFile(path)
	for _, want := range []string{"prompt_contains: [Write]", "text: Longer", "title: Mine", "answer: new", "{id: 2, status: done, attempts: 1}"} {
		if !strings.Contains(string(now), want) {
			t.Errorf("%q is not in:\n%s", want, now)
		}
	}
	if err := new(Player).Play(path); err != nil {
		t.Error(err)
	}
}

func TestUpdateNeverApprovesAShellCommand(t *testing.T) {
	path := folderWith(t, `{model: custom/m, workspace: ., presets: {w: {tools: [shell]}}, roles: {w: }, tasks: [{title: A, role: w}]}`, `format: 1
agent: agent.yaml
turns:
  - {preset: w, tool_calls: [{name: shell, args: {command: ls}}]}
  - edit: {op: approve, task: 1}
  - {tool: shell, result: files}
  - {preset: w, reply: "[task done]a[/task]"}
expect: {answer: outdated}
`)
	_, err := update(t, path, presets.Reply{ToolCalls: []presets.ToolCall{{Name: "shell", Args: `{"command":"touch ran"}`}}}, nil)
	if _, missing := os.Stat(filepath.Join(filepath.Dir(path), "ran")); err == nil || missing == nil {
		t.Errorf("the command ran, or the update went through: %v", err)
	}
}
