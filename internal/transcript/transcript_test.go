package transcript

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/internal/core/rules/rulestest"
	"github.com/baton/baton/internal/runtype"
	_ "github.com/baton/baton/internal/testkit/seeded"
	"github.com/baton/baton/orchestrator"
)

func decisions(records []record.Record) (all []any) {
	for _, rec := range records {
		for _, e := range rec.Events {
			if e.Stop.Is(runtype.StopBatchAPI) { // a replay submits nothing
				e.Stop.Kind = runtype.StopReady
			}
		}
		all = append(all, rec.Kind, rec.Key, rec.Events)
	}
	return all
}

func TestAnyRunReplaysToTheSameEvents(t *testing.T) {
	defer func(usual int) { encodedAtOnce = usual }(encodedAtOnce)
	encodedAtOnce = 2
	rapid.Check(t, func(t *rapid.T) {
		draw := rapid.SampledFrom([]func(*rapid.T) *config.Agent{
			rulestest.Team, rulestest.Team, rulestest.Solo, func(t *rapid.T) *config.Agent { return rulestest.Pipeline(t, 2) },
		}).Draw(t, "kind")
		compiled, err := program.Compile(draw(t))
		if err != nil {
			t.Fatal(err)
		}
		state := rules.New(compiled)
		var records []record.Record
		rulestest.Drive(t, state, func(rec record.Record, _ rules.Call) { records = append(records, rec) })
		result := &orchestrator.Result{Status: state.Status, Answer: state.Answer}
		for task := range state.Board.All() {
			result.Tasks = append(result.Tasks, *task)
		}
		f, err := fromHistory(record.History{Agent: compiled.Agent, Records: records}, result, "agent.yaml")
		if err != nil {
			t.Fatal(err)
		}
		data, err := f.encode()
		if err == nil {
			f, err = parse("r"+Suffix, data)
		}
		var replayed []record.Record
		if err == nil {
			replayed, err = play(f, compiled)
		}
		records = slices.DeleteFunc(records, func(rec record.Record) bool {
			return rec.Kind == record.Submitted || rec.Kind == record.Unanswered || rec.Kind == record.Undone
		}) // how a reply came is no turn
		if diff := cmp.Diff(decisions(records), decisions(replayed)); err != nil || diff != "" {
			t.Fatalf("%v\n%s\n%s", err, diff, data)
		}
	})
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{"", "no", "007", " a\nb", "\ta\n", "a\n\n", "a \nb", "\n", "a\r\nb", "🙂\n🙂", "<<", "~", "a\u2028b\n", "#\n---\n", "a\n\tb", "a\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		reply = strings.ToValidUTF8(reply, "")
		data, err := (&file{
			Format: Format, Agent: "a", Inputs: map[string]text{"x": text(reply)},
			Turns: []turn{{Preset: "p", Reply: new(text(reply)), ToolCalls: []toolCall{{"t", arguments(reply)}}}},
		}).encode()
		if err != nil {
			t.Fatal(err)
		}
		got, err := parse("t", data)
		if err != nil || string(*got.Turns[0].Reply) != reply || string(got.Turns[0].ToolCalls[0].Args) != reply || string(got.Inputs["x"]) != reply {
			t.Fatalf("%q does not come back from:\n%s%v", reply, data, err)
		}
	})
}

const (
	agentFile = `
goal: Sum [[input.n]]
model: custom/m
presets: {lead: , writer: {prompt: "You write.\nPlainly."}}
planner: lead
roles: {writer: }
`
	byHand = `format: 1
agent: agent.yaml
inputs: {n: 007}
turns:
  - {preset: lead, reply: "[task]A | role: writer | after: none[/task][task]B | role: writer | after: none[/task]"}
  - {preset: writer, task: 2, reply: "[task done]b[/task]", prompt_contains: [Sum 007]}
  - {preset: writer, reply: "[task done]a[/task]"}
  - {preset: lead, reply: Both.}
expect: {status: done, answer: Both., tasks: [{id: 2, result: b}]}
`
)

func folderWith(tb testing.TB, agent, transcript string) (path string) {
	tb.Helper()
	path = filepath.Join(tb.TempDir(), "a"+Suffix)
	for name, content := range map[string]string{path: transcript, filepath.Join(filepath.Dir(path), "agent.yaml"): agent} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	return path
}

func TestDifferencesAndDamage(t *testing.T) {
	for _, c := range []struct {
		old, replacement, want string
		differs                bool
	}{
		{"\n", "\r\n", "", false},
		{"format", "\uFEFFformat", "", false},
		{"preset: writer, task: 2", "preset: lead, task: 2", `yaml:6: turn 2: the transcript has a reply of "lead" on task 2, but the run waits for a reply of "writer" on task 1`, true},
		{"task: 2, ", "", "yaml:6: turn 2: the run waits for", true},
		{"[Sum 007]", "[Sum 7]", `does not contain "Sum 7"`, true},
		{"  - {preset: lead, reply: Both.}\n", "", `turns are missing: the run still waits for a reply of "lead"`, true},
		{"expect", "  - {preset: lead, reply: More.}\nexpect", "yaml:9: turn 5: the run is done, and this turn and 0 more are left over", true},
		{"answer: Both.", "answer: One.", "-One.\n+Both.", true},
		{"result: b", "result: c", "task 2: the result is not as expected", true},
		{"id: 2", "id: 3", "task 3: it is expected", true},
		{"inputs: {n: 007}\n", "", "under inputs: for n", true},
		{"reply: Both.", "reply: Both., key: abc", "drift", true},
		{"reply: Both.", "replies: Both.", `yaml:8: unknown key "replies"`, false},
		{", reply: Both.", "", "yaml:8: a preset's turn has a reply", false},
		{"reply: Both.", "reply: [task]", "yaml:8: a seq does not belong here", false},
		{"Both.}\nexpect", "Bo\x00th.}\nexpect", "yaml:8: control characters", false},
		{"expect", "---\nexpect", "one YAML document", false},
		{"format: 1", "format: 3\nlater: true", "a newer baton", false},
		{"format: 1\n", "", "starts with format: 2", false},
		{"agent.yaml", "other.yaml", "other.yaml", false},
		{byHand, "", "it is empty", false},
	} {
		err := new(Player).Play(folderWith(t, agentFile, strings.ReplaceAll(byHand, c.old, c.replacement)))
		if (err == nil) != (c.want == "") || err != nil && (!strings.Contains(err.Error(), c.want) || Differs(err) != c.differs) {
			t.Errorf("with %q for %q: %v\nwant %q, as a difference: %v", c.replacement, c.old, err, c.want, c.differs)
		}
	}
}

func FuzzPlay(f *testing.F) {
	f.Add(byHand)
	scenarios, _ := filepath.Glob("../../orchestrator/testdata/scenarios/*" + Suffix)
	for _, path := range scenarios {
		data, _ := os.ReadFile(path)
		f.Add(string(data))
	}
	agent, err := config.Load(filepath.Join(filepath.Dir(folderWith(f, agentFile, "")), "agent.yaml"))
	if err != nil {
		f.Fatal(err)
	}
	program, _ := program.Compile(agent)
	f.Fuzz(func(t *testing.T, content string) {
		parsed, err := parse("a", []byte(content))
		if err == nil {
			_, err = play(parsed, program)
		}
		if err != nil && !strings.HasPrefix(err.Error(), "a:") {
			t.Fatalf("the error does not name the file: %v", err)
		}
	})
}

func TestJUnit(t *testing.T) {
	report, err := JUnit([]Outcome{{Path: "a"}, {Path: "b<", Err: &DifferenceError{Path: "b", Message: "x\x1b</failure>"}}, {Path: "c", Err: &json.SyntaxError{}}})
	for _, want := range []string{`tests="3" failures="1" errors="1"`, `name="b&lt;"`, "&lt;/failure&gt;"} {
		if err != nil || !strings.Contains(string(report), want) {
			t.Errorf("%q is not in %s (%v)", want, report, err)
		}
	}
}
