package orchestrator_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/journal/postgres/postgrestest"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// TestFormat1TranscriptPlays plays the transcripts in this folder too.
const releasedFolder = "testdata/format1/released"

const (
	guideAnswer = "The guide is ready."
	paidReply   = "Paid text." // of every priced model, at 0.25 a call
)

// released is an engine on a copy of a frozen store.
type released struct {
	*stage
	test             *testing.T // the subtest of this database
	database, folder string
	// shown is what the released version printed of each run, oldest first.
	shown []object
}

// object is printed JSON. It is held apart from Result, whose fields may change.
type object = map[string]any

func onReleasedStores(t *testing.T, test func(*released)) {
	t.Helper()
	for _, database := range []string{"sqlite", "postgres"} {
		t.Run(database, func(t *testing.T) {
			r := &released{test: t, database: database, folder: t.TempDir()}
			must(t, os.CopyFS(r.folder, os.DirFS(releasedFolder)))
			r.shown = r.printed(t, "show.jsonl")
			reply := func(context.Context, string, presets.Request) (presets.Reply, error) {
				return say(paidReply)
			}
			r.stage = newStage(t, reply, func(o *orchestrator.Options) {
				if database == "sqlite" {
					o.DB = filepath.Join(r.folder, "store.db")
					return
				}
				url := postgrestest.URL(t)
				postgrestest.Exec(t, url, string(get(os.ReadFile(filepath.Join(r.folder, "postgres", "store.sql")))(t)))
				// The killed processes' leases must count as lost whatever this server's clock, age and pids are.
				postgrestest.Exec(t, url, "UPDATE leases SET renewed = pg_postmaster_start_time() + interval '1 millisecond', backend = 0")
				o.DB = url
			})
			test(r)
		})
	}
}

// printed reads a frozen file of JSON values.
func (r *released) printed(t *testing.T, name string) (all []object) {
	t.Helper()
	text := get(os.ReadFile(filepath.Join(r.folder, r.database, name)))(t)
	if filepath.Ext(name) == ".jsonl" {
		text = []byte("[" + strings.ReplaceAll(strings.TrimSpace(string(text)), "\n", ",") + "]")
	}
	// The command printed these, and it names a limit by its flag.
	text = regexp.MustCompile(`--limit (\w+)=N`).ReplaceAll(text, []byte(`Limits[\"$1\"]`))
	must(t, json.Unmarshal(text, &all))
	return all
}

// idOf finds a run by its id or, since the ids of chats are made up, by its agent.
func (r *released) idOf(t *testing.T, name string) string {
	t.Helper()
	for _, field := range []string{"run", "agent"} {
		if i := slices.IndexFunc(r.shown, func(run object) bool { return run[field] == name }); i >= 0 {
			return r.shown[i]["run"].(string)
		}
	}
	t.Fatalf("no run %s is frozen", name)
	return ""
}

func (r *released) load(t *testing.T, agent string) *config.Agent {
	t.Helper()
	return get(config.Load(filepath.Join(r.folder, "agents", agent+".yaml")))(t)
}

func (r *released) turns(t *testing.T, id string) (all []orchestrator.Turn) {
	t.Helper()
	for turn, err := range r.Turns(t.Context(), id) {
		must(t, err)
		all = append(all, turn)
	}
	return all
}

func asPrinted(t *testing.T, value any) (printed any) {
	t.Helper()
	must(t, json.Unmarshal(get(json.Marshal(value))(t), &printed))
	return printed
}

// narrowed drops from got what a later version may add to want: fields, and questions.
func narrowed(got, want any) any {
	switch want := want.(type) {
	case object:
		all, _ := got.(object)
		kept := object{}
		for field := range want {
			kept[field] = narrowed(all[field], want[field])
		}
		if want["run"] == "stalled-validator" && want["error"] != nil { // it is a question now, with the commands that answer it
			kept["error"] = regexp.MustCompile(`; the result of task 1 waits.*"why"`).ReplaceAllString(all["error"].(string), "")
		}
		if asked, ok := want["questions"].([]any); ok {
			now, _ := all["questions"].([]any)
			kept["questions"] = narrowed(slices.DeleteFunc(slices.Clone(now), func(question any) bool {
				return !slices.ContainsFunc(asked, func(old any) bool {
					return old.(object)["id"] == question.(object)["id"]
				})
			}), asked)
		}
		return kept
	case []any:
		all, _ := got.([]any)
		kept := slices.Clone(all)
		for i := range min(len(kept), len(want)) {
			kept[i] = narrowed(kept[i], want[i])
		}
		return append([]any{}, kept...)
	}
	return got
}

func stillPrints(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, narrowed(asPrinted(t, got), want)); diff != "" {
		t.Errorf("%s (-released +now):\n%s", what, diff)
	}
}

// onlyOpens is a run that was cancelled while its plan waited. What it says of that plan may change.
const onlyOpens = "plan-cancelled"

func TestReleasedRunsShowAsTheyDid(t *testing.T) {
	onReleasedStores(t, func(r *released) {
		t := r.test
		turns := r.printed(t, "turns.jsonl")
		for i, want := range r.shown {
			id := want["run"].(string)
			t.Run(id, func(t *testing.T) {
				result, taken := get(r.Show(t.Context(), id))(t), r.turns(t, id)
				if id != onlyOpens {
					stillPrints(t, "the run", result, want)
					stillPrints(t, "its turns", object{"run": id, "turns": taken}, turns[i])
				}
			})
		}
	})
}

func TestReleasedRunsAreListedAsTheyWere(t *testing.T) {
	onReleasedStores(t, func(r *released) {
		t := r.test
		var listed []orchestrator.Summary
		for summary, err := range r.Runs(t.Context(), orchestrator.Filter{}) {
			must(t, err)
			listed = append(listed, summary)
		}
		printed := r.printed(t, "runs.json")
		if len(listed) != len(printed) {
			t.Fatalf("%d runs are listed, want %d", len(listed), len(printed))
		}
		for i, want := range printed {
			id := listed[i].Run
			if id == onlyOpens {
				continue
			}
			stillPrints(t, "run "+id, get(r.Show(t.Context(), id))(t), want)
			// A list reads the run's row, where Show reads its records.
			stillPrints(t, "the summary of "+id, listed[i], object{"run": want["run"], "agent": want["agent"], "status": want["status"], "usage": want["usage"]})
		}
	})
}

// approving rejects with each note in turn, then approves. It counts the questions.
func approving(asked *int, notes ...string) orchestrator.Attendance {
	return orchestrator.Attendance{Approve: func(context.Context, orchestrator.Question) (orchestrator.Verdict, error) {
		*asked++
		if *asked <= len(notes) {
			return orchestrator.Verdict{Note: notes[*asked-1]}, nil
		}
		return orchestrator.Verdict{Approve: true}, nil
	}}
}

func TestReleasedRunsGoOn(t *testing.T) {
	onReleasedStores(t, func(r *released) {
		t := r.test
		for _, c := range []struct {
			run, answer      string
			limits           map[string]string
			ask              string // the next message of a chat
			calls, questions int
			cost             float64 // in all
			// told is in the last turn's messages, and untold is not.
			told, untold string
		}{
			{run: "calls-budget", limits: map[string]string{"calls": "6"}, calls: 4, answer: guideAnswer},
			{run: "cost-budget", limits: map[string]string{"cost": "1"}, calls: 3, cost: 0.75, answer: guideAnswer},
			{run: "plan-waits", questions: 1, calls: 5, answer: guideAnswer},
			{run: "human-waits", questions: 2, calls: 2, answer: guideAnswer},
			{run: "shell-waits", questions: 1, calls: 1, answer: "Text 1", told: "42 cups"},
			{run: "stalled-validator", calls: 2, answer: guideAnswer},
			{run: "open-steps", calls: 2, answer: "The tea is poured."},
			{run: "outage", calls: 2, cost: 0.25, answer: guideAnswer},
			{run: "interrupted", calls: 2, cost: 0.25, answer: guideAnswer},
			{run: "reopened", calls: 3, answer: guideAnswer},
			{run: "plan-approved", limits: map[string]string{"calls": "6"}, calls: 3, answer: guideAnswer},
			{run: "killed-in-check", calls: 2, answer: guideAnswer},
			{run: "killed-in-command", calls: 2, answer: guideAnswer, told: "2 words"},
			{run: "killed-in-tool", calls: 2, answer: "Text 1", told: "one parcel", untold: "the parcel has left"},
			{run: "solo-chat", ask: "Thank you.", calls: 1, answer: "You are welcome.", told: "Now wash up."},
			{run: "team-chat", ask: "Now polish it.", calls: 4, answer: guideAnswer},
			{run: "queued", calls: 6, answer: guideAnswer},
		} {
			if c.run == "queued" && r.database != "postgres" {
				continue
			}
			t.Run(c.run, func(t *testing.T) {
				id, asked := r.idOf(t, c.run), 0
				before, earlier := get(r.Show(t.Context(), id))(t), len(r.turns(t, id))
				options := orchestrator.ResumeOptions{Limits: c.limits, Attendance: approving(&asked)}
				var after *orchestrator.Result
				if c.ask != "" {
					after = get(r.Ask(t.Context(), id, c.ask, options))(t)
				} else {
					after = get(r.Resume(t.Context(), id, options))(t)
				}
				equal(t, "status", after.Status, orchestrator.Done)
				equal(t, "error", after.Error, "")
				equal(t, "answer", after.Answer, c.answer)
				equal(t, "further calls", after.Usage.Calls-before.Usage.Calls, c.calls)
				equal(t, "cost", after.Usage.Cost, c.cost)
				equal(t, "questions", asked, c.questions)
				for _, task := range after.Tasks {
					equal(t, "status of "+task.Title, string(task.Status), "done")
				}
				stillPrints(t, "the run, read again", get(r.Show(t.Context(), id))(t), asPrinted(t, after))

				turns := r.turns(t, id)
				equal(t, "further turns", len(turns)-earlier, c.calls)
				var messages strings.Builder
				for _, message := range turns[len(turns)-1].Messages {
					fmt.Fprintln(&messages, message.Text)
				}
				contains(t, messages.String(), c.told)
				if c.untold != "" && strings.Contains(messages.String(), c.untold) {
					t.Errorf("%q is in:\n%s", c.untold, &messages)
				}
			})
		}
	})
}

func TestReleasedRunsThatAreOverStayOver(t *testing.T) {
	onReleasedStores(t, func(r *released) {
		t := r.test
		for _, want := range r.shown {
			if id := want["run"].(string); id != onlyOpens && want["status"] != "paused" && want["status"] != "running" {
				stillPrints(t, "run "+id, r.resume(id, nil), want)
			}
		}
		equal(t, "calls", r.calls(), "")
	})
}

func TestReleasedRunsAreReusedForNothing(t *testing.T) {
	onReleasedStores(t, func(r *released) {
		t := r.test
		for _, c := range []struct {
			run, agent, goal string // the agent is named like the run, unless it is given
			rejections, asks []string
		}{
			{run: "finished", agent: "team"},
			{run: "plan-rejected", agent: "replanned", rejections: []string{"One task will do"}},
			{run: "task-failed", agent: "hopeless"},
			{run: "planner-broke", agent: "broken"},
			{run: "rounds-limit", agent: "endless"},
			{run: "solo-chat", asks: []string{"Make tea.", "Now wash up."}},
			{run: "team-chat", asks: []string{"Outline a guide to tea.", "Now draft it."}},

			// The runs of the other transcripts, less those whose replies now mean something else or whose
			// last task lacked results that it required.
			{run: "typed"},
			{run: "json-verdict"},
			{run: "after-range"},
			{run: "one-role"},
			{run: "other-goal", goal: "Write a guide to coffee."},
		} {
			t.Run(c.run, func(t *testing.T) {
				if c.agent == "" {
					c.agent = c.run
				}
				id, agent := r.idOf(t, c.run), r.load(t, c.agent)
				if c.goal != "" {
					agent.Goal = c.goal
				}
				old := get(r.Show(t.Context(), id))(t)
				options := orchestrator.RunOptions{
					Reuse: id, Inputs: old.Inputs, Chat: c.asks != nil, Dir: t.TempDir(), Attendance: approving(new(int), c.rejections...),
				}
				var again *orchestrator.Result
				if options.Chat {
					chat := get(r.Create(t.Context(), agent, options))(t)
					for _, ask := range c.asks {
						again = get(r.Ask(t.Context(), chat, ask, orchestrator.ResumeOptions{}))(t)
					}
				} else {
					again = get(r.Run(t.Context(), agent, options))(t)
				}
				equal(t, "calls", again.Usage.Calls, 0)
				equal(t, "status", again.Status, old.Status)
				equal(t, "answer", again.Answer, old.Answer)
			})
		}
	})
}

// batch runs a frozen batch again, and returns its report and its rows.
func (r *released) batch(t *testing.T, name string, options batch.Options) (*batch.Report, []orchestrator.Result) {
	t.Helper()
	agent := r.load(t, name)
	if r.database == "postgres" { // where a batch is known by its agent file's absolute path
		if resolved, err := filepath.EvalSymlinks("/tmp"); err == nil && resolved != "/tmp" {
			t.Skip("/tmp is a link here, so no agent file can have the path that names the frozen batch")
		}
		agent.File = "/tmp/frozen/agents/" + name + ".yaml"
	}
	var output strings.Builder
	options.Rows, options.Stream = filepath.Join(r.folder, "agents", name+".csv"), &output
	report := get(get(batch.Prepare(t.Context(), agent, options))(t).Run(t.Context(), r.Engine))(t)
	var rows []orchestrator.Result
	for line := range strings.Lines(output.String()) {
		var row orchestrator.Result
		must(t, json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	return report, rows
}

func standing(report *batch.Report) string {
	return fmt.Sprintf("%d done, %d failed, %d paused; %d calls, %d in all",
		report.Done, report.Failed, report.Paused, report.Usage.Calls, report.AllUsage.Calls)
}

// The first four of eight rows were run. Two are done, and differ only in a column that the agent
// does not use. One has failed, and one waits for a person, as each row does between its two calls.
func TestReleasedBatchDoesOnlyItsUnfinishedRows(t *testing.T) {
	onReleasedStores(t, func(r *released) {
		t := r.test
		report, stored := r.batch(t, "tickets", batch.Options{First: 4})
		equal(t, "the stored rows", standing(report), "2 done, 1 failed, 1 paused; 0 calls, 6 in all")

		report, rows := r.batch(t, "tickets", batch.Options{})
		equal(t, "all rows", standing(report), "2 done, 1 failed, 5 paused; 4 calls, 10 in all")

		for _, row := range rows {
			for _, question := range row.Questions {
				get(r.Edit(t.Context(), row.Run, question.Answer(orchestrator.Verdict{Approve: true})))(t)
			}
		}
		report, rows = r.batch(t, "tickets", batch.Options{})
		equal(t, "once approved", standing(report), "7 done, 1 failed, 0 paused; 5 calls, 15 in all")
		if len(stored) != 4 || len(rows) != 8 {
			t.Fatalf("%d and %d rows were written, want 4 and 8", len(stored), len(rows))
		}
		for i, customer := range []string{"Ada", "Ben", "Cy", "Di"} {
			equal(t, customer+"'s run", rows[i].Run, r.idOf(t, stored[i].Run))
			equal(t, "customer", rows[i].Inputs["customer"], customer)
		}
	})
}

// Each of six rows takes two calls. A cap of 1.3 stopped the batch halfway through the third.
func TestReleasedBatchKeepsWhatItHasSpent(t *testing.T) {
	onReleasedStores(t, func(r *released) {
		t := r.test
		report, _ := r.batch(t, "capped", batch.Options{MaxCost: 1.3, Concurrency: 1})
		equal(t, "it pauses under the same cap", errors.Is(report.Pause, orchestrator.ErrBudget), true)
		equal(t, "calls under the same cap", r.calls(), "")
		equal(t, "cost so far", report.AllUsage.Cost, 1.25)

		report, _ = r.batch(t, "capped", batch.Options{MaxCost: 4})
		equal(t, "under a higher cap", standing(report), "6 done, 0 failed, 0 paused; 7 calls, 12 in all")
		equal(t, "calls that reached the model", len(strings.Fields(r.calls())), 7)
		equal(t, "cost", report.AllUsage.Cost, 3)
		equal(t, "input tokens", report.AllUsage.InputTokens, 1200)
		equal(t, "output tokens", report.AllUsage.OutputTokens, 120)
	})
}
