package orchestrator_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// callsOnce is a model that makes one call, and then repeats what came of it.
func callsOnce(tool, args string) script {
	return func(_ context.Context, _ string, r presets.Request) (presets.Reply, error) {
		if len(r.Messages) == 1 {
			return presets.Reply{ToolCalls: []presets.ToolCall{{Name: tool, Args: args}}}, nil
		}
		return say("%s", promptOf(presets.Request{Messages: r.Messages[len(r.Messages)-1:]}))
	}
}

func TestAllowedCommandsRunUnasked(t *testing.T) {
	const agent = `{model: ollama/m, presets: {w: {protocol: plain, tools: [shell], allow: [%s]}}, roles: {w: }, tasks: [{title: A}]}`
	for args, questions := range map[string]int{
		`{"command":"echo a | echo b"}`:            0,
		`{"command":"echo a; touch x"}`:            1,
		`{"command":"echo a","Command":"touch x"}`: 1,
		`{"command":"echo a","command":"touch x"}`: 1,
		`{"command":"touch x","command":"echo a"}`: 0,
	} {
		s := newStage(t, callsOnce("shell", args))
		equal(t, args, len(s.run(fmt.Sprintf(agent, "echo"), orchestrator.RunOptions{}).Questions), questions)
		_, err := os.Stat(filepath.Join(s.dir, "x"))
		equal(t, args+" made no file", os.IsNotExist(err), true)
	}
	s := newStage(t, nil)
	fingerprint := func(allow string) string {
		return get(engineapi.Of(s.Engine).Fingerprint(s.agent(fmt.Sprintf(agent, allow))))(t)
	}
	equal(t, "fingerprint", fingerprint("ls"), fingerprint(""))
}

func TestAResumedRunKnowsItsAgentsFiles(t *testing.T) {
	s := newStage(t, callsOnce("write_file", `{"path":"p.md","content":"x"}`))
	must(t, os.WriteFile(filepath.Join(s.dir, "p.md"), []byte("Work."), 0o600))
	s.run(`{model: ollama/m, presets: {first: {script: [ok], protocol: plain}, w: {protocol: plain, prompt_file: p.md, tools: [write_file]}},
roles: {first: {validator: human}, w: }, tasks: [{title: A, role: first}, {title: B, role: w}]}`, orchestrator.RunOptions{ID: "r"})
	get(s.Edit(t.Context(), "r", orchestrator.Edit{Op: orchestrator.EditApprove, Task: 1}))(t)
	s.Engine = s.another()
	contains(t, s.resume("r", nil).Answer, "the file holds a prompt")
}

func TestASecretInACommandOrPathStillWorks(t *testing.T) {
	const key = "tok&0123456789"
	t.Setenv("MY_TOKEN", key)
	s := newStage(t, nil)
	s.run(`{workspace: "w-`+key+`", presets: {w: {command: [tee, "f-`+key+`"], env: [MY_TOKEN]}, first: {script: [ok], protocol: plain}},
roles: {first: {validator: human}, w: {checks: [{command: [test, -f, "f-`+key+`"]}]}},
tasks: [{title: "A `+key+`", role: first}, {title: B, role: w}]}`, orchestrator.RunOptions{ID: "r"})
	get(s.Edit(t.Context(), "r", orchestrator.Edit{Op: orchestrator.EditApprove, Task: 1}))(t)

	t.Setenv("MY_TOKEN", "")
	_, err := s.another().Resume(t.Context(), "r", orchestrator.ResumeOptions{})
	contains(t, fmt.Sprint(err), "the secret in MY_TOKEN")

	t.Setenv("MY_TOKEN", key)
	s.Engine = s.another()
	equal(t, "status", s.resume("r", nil).Status, orchestrator.Done)
	get(os.Stat(filepath.Join(s.dir, "w-"+key, "f-"+key)))(t)
	for _, suffix := range []string{"", "-wal"} {
		equal(t, "the key is stored", bytes.Contains(get(os.ReadFile(s.Path()+suffix))(t), []byte("0123456789")), false)
	}
}
