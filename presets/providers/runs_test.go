package providers_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/testkit/modeltest"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
	"github.com/baton/baton/presets/providers"
)

// This file puts whole runs before the strict stand-ins.

type stage struct {
	*testing.T
	engine *orchestrator.Engine
	server *modeltest.Server
	agent  *config.Agent
}

// newStage takes the settings of the agent's model, and the rest of its file.
func newStage(t *testing.T, model, rest string, reply func(modeltest.Call) answer) *stage {
	t.Helper()
	s := &stage{T: t, server: modeltest.Start(func(c modeltest.Call) answer {
		if why := refusal(c); why != "" {
			t.Errorf("%s: %s", why, c.Body)
			return answer{Status: http.StatusBadRequest, Text: why}
		}
		return reply(c)
	})}
	t.Cleanup(s.server.Close)
	path := filepath.Join(t.TempDir(), "agent.yaml")
	err := os.WriteFile(path, fmt.Appendf(nil, "model: m\nmodels: {m: {%s, base_url: %s}}\nworkspace: .\n%s", model, s.server.URL, rest), 0o600)
	if err == nil {
		s.agent, err = config.Load(path)
	}
	if err == nil {
		s.engine, err = orchestrator.Open(t.Context(), orchestrator.Options{DB: filepath.Join(t.TempDir(), "db"), NewModel: providers.New})
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.engine.Close() })
	return s
}

func (s *stage) run(options orchestrator.RunOptions, want orchestrator.Status) *orchestrator.Result {
	s.Helper()
	result, err := s.engine.Run(s.Context(), s.agent, options)
	if err != nil || result.Status != want {
		s.Fatalf("got %+v, %v", result, err)
	}
	return result
}

// marked is the text of a request up to its last cache mark.
func marked(c modeltest.Call) (prefix string) {
	var text string
	for _, part := range all(c, "[system,messages.#.content,input.#.content]") {
		text += part.Str + part.Get("text").Str
		if part.Get("cache_control").Exists() || part.Get("prompt_cache_breakpoint").Exists() {
			prefix = text
		}
	}
	return prefix
}

func TestRowsShareAMarkedPrefix(t *testing.T) {
	rules := strings.Repeat("Follow this rule. ", 200) + "Last rule."
	for model, d := range map[string]dialect{
		"provider: anthropic, model: m": claude, "provider: anthropic, model: m, fold_system: true": claude,
		"provider: openai, model: gpt-6-luna": chat, "provider: openai, model: gpt-5.6-luna, api: responses": responsesAPI,
	} {
		for _, texts := range [][3]string{
			{rules, "Sort [[input.text]]", "Sort it"},
			{rules + " Sort [[input.text]]", "Sort", "Sort it"},
			{"[[input.rules]] It is [[current_datetime]].", "Sort [[input.text]]", "Sort it"},
			{"Be brief.", rules + "\n[[input.text]]", "Sort it"},
			{"You do task [[task_id]]. " + rules, "Sort [[input.text]]", "Sort it"},
			{"Be brief.", "Sort", rules + " [[input.text]]"},
		} {
			s := newStage(t, model, fmt.Sprintf("inputs: {rules: %q}\npresets: {w: {protocol: plain, prompt: %q}}\ngoal: %q\nroles: {w: }\ntasks: [{title: A, description: %q}]",
				rules, texts[0], texts[1], texts[2]), func(modeltest.Call) answer { return answer{Body: d.plain} })
			for _, text := range []string{"apples", "pears"} {
				s.run(orchestrator.RunOptions{Inputs: map[string]string{"text": text}}, orchestrator.Done)
			}
			calls := s.server.Calls()
			whole := calls[0].Get("cache_control").Exists() || d.provider == config.OpenAI && calls[0].Get("prompt_cache_options.mode").Str != "explicit"
			if marked(calls[0]) != marked(calls[1]) || !strings.Contains(marked(calls[0]), "rule. Last") || whole {
				t.Errorf("%s, %.30q: sent %s", model, texts, strings.ReplaceAll(calls[0].Body, "Follow this rule. ", ""))
			}
		}
	}
	for _, model := range []string{"gpt-5.5", "gpt-35-turbo", "gpt-4o", "gpt-oss-120b"} { // the stand-in refuses marks for these
		request := hello()
		request.System = rules
		chat.wantSent(t, config.Model{Model: model}, request, nil)
	}
}

// thinks has Claude list the files four times, thinking each time, and then report.
func thinks(c modeltest.Call) answer {
	turn := len(c.Get("messages").Array())
	last := `{"type":"tool_use","id":"c","name":"list_files","input":{"path":"` + strings.Repeat("./", turn) + `"}}`
	if turn > 8 {
		last = `{"type":"text","text":"Done."}`
	}
	return answer{Body: fmt.Sprintf(`{"type":"message","stop_reason":"end_turn","content":[{"type":"thinking","thinking":"hm","signature":%q},%s]}`, signature(c, turn), last)}
}

func TestEachTurnOfAToolLoopRepeatsTheLast(t *testing.T) {
	agent := "goal: Look\nplanner: a\npresets: {a: {tools: [list_files], prompt: '" + strings.Repeat("Rule. ", 400) + "[[current_datetime]] [[agent_tasks]]'}}"
	for model, reply := range map[string]func(modeltest.Call) answer{
		"provider: anthropic, model: m": thinks,
		"provider: openai, model: gpt-6-luna": func(c modeltest.Call) answer {
			if c.Number < 5 {
				return answer{ToolCalls: []presets.ToolCall{{ID: "c", Name: "list_files", Args: `{"path":"` + strings.Repeat("./", c.Number) + `"}`}}}
			}
			return answer{Text: "Done."}
		},
	} {
		s := newStage(t, model, agent, reply)
		s.run(orchestrator.RunOptions{}, orchestrator.Done)
		calls := s.server.Calls()
		for i, c := range calls[1:] {
			sent := func(c modeltest.Call) string { return strings.TrimRight(c.Get("[tools,system,messages]").Raw, "]") }
			cachedToTheEnd := c.Get("cache_control").Exists() || c.Path != "/v1/messages" && !c.Get("prompt_cache_options").Exists()
			if !strings.HasPrefix(sent(c), sent(calls[i])) || marked(c) == "" || !cachedToTheEnd || len(calls) != 5 {
				t.Errorf("%s: call %d is %s", model, c.Number, c.Body)
			}
		}
	}
}

func TestThinkingIsLeftOutFromTheFirstChangeOn(t *testing.T) {
	s := newStage(t, "provider: anthropic, model: m", "goal: Look\nplanner: a\nlimits: {calls: 2}\npresets: {a: {tools: [list_files], prompt: 'Run [[run_id]]'}}", thinks)
	s.run(orchestrator.RunOptions{ID: "first"}, orchestrator.Paused)
	s.agent.Limits.Calls = 0
	if result := s.run(orchestrator.RunOptions{Reuse: "first"}, orchestrator.Done); result.Usage.Reused != 2 {
		t.Fatalf("%+v", result.Usage)
	}
	calls := s.server.Calls()
	if got := calls[len(calls)-1].Get(`messages.#(role=="assistant")#.content.0.type`).Raw; got != `["tool_use","tool_use","thinking","thinking"]` {
		t.Errorf("the replies went back as %s", got)
	}
}

func TestRejectedThinkingGetsOneTryWithout(t *testing.T) {
	s := newStage(t, "provider: anthropic, model: m", "goal: Look\nplanner: a\npresets: {a: {tools: [list_files]}}", func(c modeltest.Call) answer {
		if c.Number == 1 {
			return thinks(c)
		} else if strings.Contains(c.Body, "signature") {
			return answer{Status: http.StatusBadRequest, Text: "the block is bound to another account"}
		}
		return answer{Body: claude.plain}
	})
	s.run(orchestrator.RunOptions{}, orchestrator.Done)
	if s.server.Count() != 3 {
		t.Errorf("%d calls", s.server.Count())
	}
}

const oneTask = "presets: {w: {tools: [list_files]}}\nroles: {w: }\ntasks: [{title: A}]\n"

func TestTheModelIsToldOfACallThatItsServerCouldNotRead(t *testing.T) {
	s := newStage(t, "provider: openai, model: m", oneTask, modeltest.Script(answer{Status: 500, Text: "error parsing tool call"}, answer{Text: "[task done]ok[/task]"}))
	s.run(orchestrator.RunOptions{}, orchestrator.Done)
	if !strings.Contains(s.server.Calls()[1].Text(), "tool call could not be read") {
		t.Error(s.server.Calls()[1].Text())
	}
}

func TestReasoningPastTheLimitIsPaidForTwiceAtMost(t *testing.T) {
	for text, calls := range map[string]int{"": 2, "[task done]Half a": 9} {
		s := newStage(t, "provider: openai, model: m", oneTask, modeltest.Script(answer{Text: text, Finish: "length"}))
		if result := s.run(orchestrator.RunOptions{}, orchestrator.Failed); !strings.Contains(result.Error, "max_output_tokens") || s.server.Count() != calls {
			t.Errorf("%d calls: %s", s.server.Count(), result.Error)
		}
	}
}

func TestAPromptThatTheServerCut(t *testing.T) {
	for _, c := range []struct {
		goal   string
		usage  presets.Usage
		status orchestrator.Status
		noted  bool
	}{
		{strings.Repeat("word ", 8000), presets.Usage{Input: 2050}, orchestrator.Failed, false},
		{strings.Repeat("word ", 8000), presets.Usage{Input: 4096}, orchestrator.Failed, false},
		{strings.Repeat("漢字", 20000), presets.Usage{Input: 8190}, orchestrator.Failed, false},
		{strings.Repeat("word ", 8000), presets.Usage{Input: 3000}, orchestrator.Done, true},
		{strings.Repeat("word ", 8000), presets.Usage{Input: 8100}, orchestrator.Done, false},
		{strings.Repeat("word ", 3000), presets.Usage{Input: 4096}, orchestrator.Done, true},
		{strings.Repeat("word ", 3000), presets.Usage{Input: 89}, orchestrator.Done, true},
		{strings.Repeat("INV-20261234, 17.50; ", 700), presets.Usage{Input: 4096}, orchestrator.Failed, false},
		{strings.Repeat("word ", 8000), presets.Usage{Input: 2048, CacheRead: 6000}, orchestrator.Done, false},
		{strings.Repeat("a"+strings.Repeat(" -", 40), 500), presets.Usage{Input: 2000}, orchestrator.Done, false},
	} {
		s := newStage(t, "provider: openai, model: m", oneTask+"goal: "+strconv.Quote(c.goal), modeltest.Script(answer{Text: "[task done]ok[/task]", Usage: &c.usage}))
		result := s.run(orchestrator.RunOptions{}, c.status)
		if noted := len(result.Notes) == 1 && result.Notes[0].Kind == runtype.NotePromptCut; noted != c.noted || result.Usage.InputTokens != c.usage.Input {
			t.Errorf("%+v: %+v", c.usage, result)
		}
	}
}
