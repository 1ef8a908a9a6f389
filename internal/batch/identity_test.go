package batch_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/support/sizes"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

func (f *fixture) wantRefused(options batch.Options, words string) {
	f.Helper()
	if report, err := f.try(f.Context(), options); report != nil || !strings.Contains(fmt.Sprint(err), words) || len(f.calls) > 0 {
		f.Fatalf("got %v after the calls %q, want a refusal with %q", err, f.calls, words)
	}
}

func (f *fixture) prepare(file string, options batch.Options) *batch.Batch {
	agent, err := config.Load(f.path(file))
	f.must(err)
	b, err := batch.Prepare(f.Context(), agent, options)
	f.must(err)
	return b
}

func TestColumnsThatTheAgentCannotSeeChangeFreely(t *testing.T) {
	f := newFixture(t)
	options := batch.Options{Out: f.path("out.jsonl")}
	f.write("rows.csv", "topic,state,old\na,open,x\nb,open,x")
	f.run(options)
	f.write("rows.csv", "topic,state\na,closed\nb,open")
	f.run(options)
	f.wantAsked("a", "b")
	if !strings.Contains(f.read("out.jsonl"), `"inputs":{"state":"closed","topic":"a"}`) {
		t.Error(f.read("out.jsonl"))
	}
}

func TestEachVariantKeepsItsRows(t *testing.T) {
	const plain, wider = "Write.}", `"Write for [[input.state]]."}`
	f := newFixture(t)
	f.write("rows.csv", "topic,state\na,open\nb,open")
	f.run(batch.Options{})
	f.asked()
	f.edit(plain, wider)
	f.wantRefused(batch.Options{}, "Policy Rerun")
	f.run(batch.Options{Policy: batch.Rerun})
	f.wantAsked("a", "b")
	f.edit(wider, plain)
	f.write("rows.csv", "topic,state\na,closed\nb,open")
	f.run(batch.Options{})
	f.wantAsked()
	f.edit(plain, wider)
	f.run(batch.Options{})
	f.wantAsked("a") // it was answered for another state
	f.wantAnswers("a", "b")
}

func TestRowsThatAnEarlierAgentToldApartKeepTheirOwnResults(t *testing.T) {
	f := newFixture(t)
	f.write("rows.csv", "topic,subject\nAnn,refund\nBob,refund")
	f.run(batch.Options{})
	f.edit("input.topic", "input.subject")
	f.write("rows.csv", "topic,subject\nCy,refund\nBob,refund\nAnn,refund")
	f.run(batch.Options{Policy: batch.Keep})
	f.wantAnswers("refund", "Bob", "Ann")
	f.run(batch.Options{Policy: batch.Rerun})
	f.asked()
	f.write("rows.csv", "subject\nrefund\nrefund\nrefund")
	f.run(batch.Options{})
	f.wantAsked()
	f.wantAnswers("refund", "refund", "refund")
}

func TestAWorkspaceCountsAsTheAgentWhereItIsOnlyRead(t *testing.T) {
	for tools, counts := range map[string]bool{"[read_file]": true, "[read_file, write_file]": false, "[]": false} {
		t.Run(tools, func(t *testing.T) {
			f := newFixture(t, "a")
			for _, folder := range []string{"old", "new"} {
				f.must(os.Mkdir(f.path(folder+"-facts"), 0o700))
				f.write(folder+"-facts/fact.txt", folder)
			}
			f.edit("Write.}", "Write., tools: "+tools+"}", "\nmodel: m", "\nmodel: m\nworkspace: "+f.path("old-facts"))
			f.answer = func(_ context.Context, c call) (presets.Reply, error) {
				if last := c.Messages[len(c.Messages)-1]; len(c.Messages) > 1 {
					return presets.Reply{Text: "[task done]1 | " + last.Text + "[/task]"}, nil
				} else if counts {
					return presets.Reply{ToolCalls: []presets.ToolCall{{ID: "1", Name: "read_file", Args: `{"path":"fact.txt"}`}}}, nil
				}
				return presets.Reply{}, nil
			}
			f.run(batch.Options{})
			f.asked()
			f.edit("old-facts", "new-facts")
			if !counts {
				f.run(batch.Options{})
				f.wantAsked()
				return
			}
			f.wantRefused(batch.Options{}, "Policy Rerun")
			f.run(batch.Options{Policy: batch.Rerun})
			f.wantAsked("a") // the call of the tool is reused
			f.wantAnswers("new")
		})
	}
}

func TestRowsFromAnotherAddressArePointedOut(t *testing.T) {
	f := newFixture(t, "a")
	noted := func(options batch.Options) (found bool) {
		options.OnNote = func(note string) { found = found || strings.Contains(note, "openai/m at another address") }
		f.run(options)
		return found
	}
	got := []bool{noted(batch.Options{}), noted(batch.Options{})}
	f.edit("/old", "/new")
	got = append(got, noted(batch.Options{}), noted(batch.Options{Policy: batch.Fresh}), noted(batch.Options{}))
	if fmt.Sprint(got) != "[false false true false false]" {
		t.Error(got)
	}
	f.wantAsked("a", "a")
}

func TestARenamedAgentKeepsItsBatchAndACopyDoesNot(t *testing.T) {
	f := newFixture(t, "a")
	options := batch.Options{Rows: f.path("rows.csv")}
	f.run(options)
	f.asked()
	f.must(os.Rename(f.path("agent.yaml"), f.path("renamed.yaml")))
	_, err := f.prepare("renamed.yaml", options).Run(t.Context(), f.engine)
	f.must(err)
	f.wantAsked()
	f.write("copy.yaml", f.read("renamed.yaml"))
	_, err = f.prepare("copy.yaml", options).Run(t.Context(), f.engine)
	f.must(err)
	f.wantAsked("a")
}

func TestAnAgentFromAFolderThatIsNotHereIsAnother(t *testing.T) {
	f := newFixture(t, "a")
	f.must(os.Mkdir(f.path("elsewhere"), 0o700))
	f.write("elsewhere/agent.yaml", agentFile)
	_, err := f.prepare("elsewhere/agent.yaml", batch.Options{Rows: f.path("rows.csv")}).Run(t.Context(), f.engine)
	f.must(errors.Join(err, os.RemoveAll(f.path("elsewhere"))))
	f.run(batch.Options{})
	f.wantAsked("a", "a")
}

func TestAnEditedScriptIsAChange(t *testing.T) {
	f := newFixture(t, "a")
	f.edit("{prompt: Write.}", "{command: [sh, post.sh]}", "model: m\n", "model: m\nworkspace: .\n")
	f.write("post.sh", "echo one")
	f.run(batch.Options{})
	f.write("post.sh", "echo two")
	f.wantRefused(batch.Options{}, "Policy Rerun")
	f.run(batch.Options{Policy: batch.Rerun})
	f.wantAnswers("two")
}

func TestDedup(t *testing.T) {
	topics := strings.Fields(strings.Repeat("a b c ", 200))
	f := newFixture(t, topics...)
	for _, want := range [][]string{{"a", "b", "c"}, nil} {
		report := f.run(batch.Options{Dedup: true})
		f.wantAsked(want...)
		f.wantAnswers(topics...)
		if report.Done != len(topics) || f.lines[3].Usage.Cost != 0 || f.lines[3].Model != "openai/m" {
			t.Fatalf("%+v; the fourth row is %+v", report, f.lines[3].Result)
		}
	}
}

func TestTheWrongColumnsAreRefused(t *testing.T) {
	f := newFixture(t)
	f.edit("model: m\n", "model: m\ninputs: {topic: sample}\n")
	f.write("rows.csv", "id,Topics\n1,a")
	f.wantRefused(batch.Options{}, `"Topics"`)
	f.write("rows.csv", "subject\na")
	f.wantRefused(batch.Options{}, "[[input.subject]]")
}

func TestCount(t *testing.T) {
	f := newFixture(t)
	f.edit("input.topic", "input.n")
	for _, count := range []int{2, 3} {
		_, err := f.prepare("agent.yaml", batch.Options{Count: count}).Run(t.Context(), f.engine)
		f.must(err)
	}
	f.wantAsked("1", "2", "3")
}

func TestRowsThatAllFailAlikePauseTheBatch(t *testing.T) {
	var topics []string
	for i := range 40 {
		topics = append(topics, strconv.Itoa(i))
	}
	f := newFixture(t, topics...)
	f.answer = failing(topics...)
	if report := f.run(batch.Options{Concurrency: 1}); !errors.Is(report.Pause, batch.ErrAllAlike) || report.Failed != 10 {
		t.Fatalf("%+v", report)
	}
	if report := f.run(batch.Options{KeepGoing: true}); report.Pause != nil || report.Failed != 40 {
		t.Fatalf("%+v", report)
	}
}

func TestARowThatIsApprovedMeanwhileIsInTheOutput(t *testing.T) {
	f := newFixture(t, "a", "b")
	f.edit("max_attempts: 1", "validator: human")
	f.answer = func(ctx context.Context, c call) (presets.Reply, error) {
		if c.topic == "b" {
			waiting, err := engineapi.Of(f.engine).Store().Runs(ctx, journal.Filter{Waiting: true}, 1)
			f.must(err)
			_, err = f.engine.Edit(ctx, waiting[0].ID, orchestrator.Edit{Op: orchestrator.EditApprove, Task: 1})
			f.must(err)
		}
		return presets.Reply{}, nil
	}
	report := f.run(batch.Options{Concurrency: 1})
	f.wantAnswers("a", "paused")
	if report.Done != 1 || report.Paused != 1 || report.Kept != 0 {
		t.Errorf("%+v", report)
	}
}

func TestOutReplacesOnlyWhatTheStoreCanWriteAgain(t *testing.T) {
	f := newFixture(t, "a")
	options := batch.Options{Out: f.path("out.csv")}
	f.write("out.csv", "mine")
	f.wantRefused(options, "no batch of this store wrote")
	f.run(batch.Options{Out: options.Out, Overwrite: true})
	f.asked()
	written := f.read("out.csv")
	f.write("out.csv", written+"mended")
	f.wantRefused(options, "has been changed")

	f.write("out.csv", written)
	f.write("rows.csv", "topic\na\nb")
	f.answer = func(context.Context, call) (presets.Reply, error) {
		f.write("out.csv", "meanwhile")
		return presets.Reply{}, nil
	}
	if _, err := f.try(t.Context(), options); !strings.Contains(fmt.Sprint(err), "while the batch ran") || f.read("out.csv") != "meanwhile" {
		t.Fatal(err)
	}
}

func TestWhatIsPrunedIsGone(t *testing.T) {
	f := newFixture(t, "CONFIDENTIAL")
	options := batch.Options{Out: f.path("out.csv")}
	f.run(options)
	f.asked()
	_, err := engineapi.Of(f.engine).Store().Prune(t.Context(), time.Now().Add(time.Hour))
	f.must(err)
	if bytes.Contains([]byte(f.read(orchestrator.DefaultDB)+f.read(orchestrator.DefaultDB+"-wal")), []byte("CONFIDENTIAL")) {
		t.Error("the input can still be read in the store")
	}
	f.wantRefused(options, "its runs are gone")
}

func TestEstimatesAndProjectionsGoBySize(t *testing.T) {
	long := strings.Repeat("x", 30_000)
	f := newFixture(t, "a", "b", long, long+"y")
	f.edit("max_attempts: 1", "validator: critic", "Write.}", "Write., tools: [read_file, search_files]}")
	estimate, err := f.prepare("agent.yaml", batch.Options{Rows: f.path("rows.csv")}).Estimate(t.Context())
	f.must(err)
	f.wantAsked()
	var sent int
	f.answer = func(_ context.Context, c call) (presets.Reply, error) {
		sent += sizes.Request(c.Request) / sizes.BytesPerToken
		return presets.Reply{Text: map[string]string{"writer": "[task done]ok[/task]"}[c.Preset]}, nil
	}
	if p := f.run(batch.Options{First: 2, Concurrency: 1}).Projection; p.Usage.Calls != 8 || p.Usage.InputTokens < 5*800 {
		t.Errorf("the projection is %+v", p)
	}
	f.run(batch.Options{Concurrency: 1})
	if estimate.Calls != 8 || estimate.Cost != 8 || estimate.InputTokens < sent*99/100 || estimate.InputTokens > sent*101/100 {
		t.Errorf("the estimate is %+v, and %d tokens were sent", estimate, sent)
	}
}

func TestAnEstimateCountsTheItemsOfInputs(t *testing.T) {
	f := newFixture(t, "a", "a b c d e", "skip")
	f.write("agent.yaml", `{model: ollama/m, presets: {w: {}}, roles: {w: },
  tasks: [{title: "[[item]]", for_each: 'split(input.topic, " ")', when: input.topic != "skip"}]}`)
	estimate, err := f.prepare("agent.yaml", batch.Options{Rows: f.path("rows.csv")}).Estimate(t.Context())
	if err != nil || estimate.Calls != 6 {
		t.Errorf("the estimate is %+v: %v", estimate, err)
	}
}

func TestAColumnThatRepeatsADefaultCostsNothing(t *testing.T) {
	f := newFixture(t, "a", "b")
	f.edit("Write.}", "'Write in [[input.language]].'}", "model: m\n", "model: m\ninputs: {language: English}\n")
	f.run(batch.Options{})
	f.wantAsked("a", "b")
	f.write("rows.csv", "topic,language\na,English\nb,French")
	f.run(batch.Options{})
	f.wantAsked("b")
	f.edit("English", "French")
	f.run(batch.Options{Policy: batch.Keep})
	f.wantAsked()
}

func TestTheCapOutlastsPruning(t *testing.T) {
	f := newFixture(t, "a", "b", "c")
	f.run(batch.Options{First: 1, MaxCost: 2})
	f.asked()
	_, err := f.engine.Prune(t.Context(), time.Now().Add(time.Hour))
	f.must(err)
	if report := f.run(batch.Options{Concurrency: 1}); !errors.Is(report.Pause, orchestrator.ErrBudget) {
		t.Errorf("%+v", report)
	}
	f.wantAsked("a", "b")
}

func TestAVariantThatHasDoneARowIsNotPausedByFailures(t *testing.T) {
	f := newFixture(t, "a")
	f.run(batch.Options{})
	f.edit("Write.", "Write well.")
	f.run(batch.Options{Policy: batch.Fresh})
	bad := strings.Split("bcdefghijklm", "")
	f.write("rows.csv", "topic\n"+strings.Join(bad, "\n"))
	f.answer = failing(bad...)
	if report := f.run(batch.Options{Concurrency: 1}); report.Pause != nil || report.Failed != len(bad) {
		t.Errorf("%+v", report)
	}
}
