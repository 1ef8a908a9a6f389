package batch_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

func numbered(n int) []string {
	topics := make([]string, n)
	for i := range topics {
		topics[i] = fmt.Sprint(i)
	}
	return topics
}

func TestASlowRowStallsNoOther(t *testing.T) {
	topics := numbered(300)
	f := newFixture(t, topics...)
	var others sync.WaitGroup
	others.Add(len(topics) - 1)
	f.answer = func(_ context.Context, c call) (presets.Reply, error) {
		if c.topic == "0" {
			others.Wait()
		} else {
			others.Done()
		}
		return presets.Reply{}, nil
	}
	for range 2 {
		f.run(batch.Options{})
		f.wantAnswers(topics...)
	}
}

func TestAFaultOfTheProviderPausesTheBatch(t *testing.T) {
	for _, fault := range []presets.Fault{presets.Auth, presets.Billing, presets.Setup, presets.Outage} {
		t.Run(string(fault), func(t *testing.T) {
			f := newFixture(t, numbered(100)...)
			f.answer = func(context.Context, call) (presets.Reply, error) {
				return presets.Reply{}, &presets.Error{Fault: fault, Message: "no"}
			}
			report := f.run(batch.Options{Concurrency: 100})
			cause, _ := errors.AsType[*presets.Error](report.Pause)
			if calls := len(f.asked()); calls > 4 || cause == nil || cause.Fault != fault || report.Failed > 0 {
				t.Fatalf("%d calls, %+v", calls, report)
			}
			f.answer = nil
			f.run(batch.Options{})
			f.wantAnswers(numbered(100)...)
		})
	}
}

func TestOneRefusedRowDoesNotPauseTheBatch(t *testing.T) {
	f := newFixture(t, "a", "blocked", "c")
	f.answer = func(_ context.Context, c call) (reply presets.Reply, err error) {
		if c.topic == "blocked" {
			err = refusal
		}
		return reply, err
	}
	f.run(batch.Options{Concurrency: 1})
	f.wantAnswers("a", "paused", "c")
}

func TestMaxCostSpansInvocations(t *testing.T) {
	f := newFixture(t, numbered(30)...)
	for _, step := range []struct {
		options batch.Options
		calls   int
	}{{batch.Options{MaxCost: 10}, 10}, {batch.Options{MaxCost: 10}, 0}, {batch.Options{MaxCost: 13, Policy: batch.Fresh}, 3}} {
		report := f.run(step.options)
		if calls := len(f.asked()); calls != step.calls || !errors.Is(report.Pause, orchestrator.ErrBudget) || math.Round(report.AllUsage.Cost) != step.options.MaxCost {
			t.Fatalf("%d calls, %+v", calls, report)
		}
	}
}

func TestARowsOwnBudgetPausesOnlyThatRow(t *testing.T) {
	f := newFixture(t, "a", "b", "c")
	f.edit("max_attempts: 1", "validator: critic", "model: m\n", "model: m\nlimits: {cost: 1.5}\n")
	if report := f.run(batch.Options{Concurrency: 1, MaxCost: 100}); report.Pause != nil || report.Paused != 3 {
		t.Fatalf("%+v", report)
	}
	f.edit("cost: 1.5", "cost: 2")
	f.run(batch.Options{})
	f.wantAsked("a", "b", "c", "judge a", "judge b", "judge c")
}

func TestFailuresAreGroupedByCause(t *testing.T) {
	f := newFixture(t, "fine", "odd", "7", "12")
	f.answer = func(_ context.Context, c call) (reply presets.Reply, _ error) {
		if c.topic != "fine" {
			reply.Text = "[task fail]1 | no order " + c.topic + "[/task]"
		}
		return reply, nil
	}
	causes := f.run(batch.Options{}).Causes
	if len(causes) != 2 || causes[0].Rows != 2 || causes[0].Row != 3 || causes[0].Line != 4 || !strings.Contains(causes[0].Error, "no order 7") {
		t.Errorf("%+v", causes)
	}
}

func TestOneProcessAtATime(t *testing.T) {
	f := newFixture(t, "a")
	f.answer = func(ctx context.Context, _ call) (presets.Reply, error) {
		if _, err := f.try(ctx, batch.Options{}); !errors.Is(err, orchestrator.ErrOwned) {
			t.Errorf("a second invocation: %v", err)
		}
		return presets.Reply{}, nil
	}
	f.run(batch.Options{})
	f.wantAsked("a")
}

func TestAStoppedBatchWritesAllThatTheStoreHolds(t *testing.T) {
	f := newFixture(t, numbered(300)...)
	options := batch.Options{Out: f.path("out.jsonl")}
	f.run(options)
	f.must(os.Chmod(options.Out, 0o640))
	f.write("rows.csv", "topic\nnew\nnewer\n"+strings.Join(numbered(300), "\n"))
	report := f.interruptAt("new", options)
	info, err := os.Stat(options.Out)
	f.must(err)
	if report.Written != 301 || strings.Count(f.read("out.jsonl"), "\n") != 301 || info.Mode() != 0o640 {
		t.Errorf("%+v, %v", report, info.Mode())
	}
}

func TestOutIsWrittenAgainOnlyIfItWouldDiffer(t *testing.T) {
	f := newFixture(t, "a", "b")
	f.answer = failing("b")
	options := batch.Options{Out: f.path("out.csv")}
	for _, change := range []func(){
		func() {},
		func() { f.write("out.csv", "") },
		func() { f.must(os.Remove(options.Out)) },
		func() { f.write("rows.csv", "topic\nb\na") },
		func() { f.write("rows.csv", "Topic\nb\na") },
		func() { f.write("rows.csv", "Topic\nb") },
		func() { f.run(batch.Options{RetryFailed: true}) },
		func() {
			f.run(batch.Options{})
			_, err := f.engine.Edit(t.Context(), f.lines[0].Run, orchestrator.Edit{Op: orchestrator.EditRetry, Task: 1})
			f.must(err)
			_, err = f.engine.Resume(t.Context(), f.lines[0].Run, orchestrator.ResumeOptions{})
			f.must(err)
		},
	} {
		change()
		first, second := f.run(options), f.run(options)
		if first.UpToDate || !second.UpToDate || second.Done != first.Done || !slices.Equal(second.Causes, first.Causes) {
			t.Fatalf("%+v, then %+v", first, second)
		}
	}
}

func TestOutIsNoFileInUse(t *testing.T) {
	f := newFixture(t, "a")
	f.must(errors.Join(os.Symlink("rows.csv", f.path("soft.csv")), os.Link(f.path("rows.csv"), f.path("hard.csv")), os.Symlink(".", f.path("here"))))
	for out, want := range map[string]string{
		"rows.csv": "the rows", "soft.csv": "the rows", "hard.csv": "the rows", "here/./rows.csv": "the rows", "agent.yaml": "the agent",
		".baton/baton.db": "the store", "here/.baton/baton.db-wal": "the store", ".baton/baton.db-journal": "the store",
		"here": "not a folder", "new/": "not a folder", "missing/out.csv": "cannot write", "out.ods": "name an .xlsx or .csv",
	} {
		if _, err := f.try(t.Context(), batch.Options{Out: f.dir + "/" + out}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", out, err)
		}
	}
	f.wantAsked()
}

func TestRefusals(t *testing.T) {
	for want, edit := range map[string][]string{
		"must set workspace":      {"Write.}", "Write., tools: [edit_file]}"},
		"there is no price for m": {", price: {input: 0, output: 100000}", ""},
		`no column "subject"`:     {"input.topic", "input.subject"},
	} {
		f := newFixture(t, "a")
		f.edit(edit...)
		if _, err := f.try(t.Context(), batch.Options{MaxCost: 5}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func BenchmarkKeptRows(b *testing.B) {
	const rows = 5000
	f := newFixture(b, numbered(rows)...)
	options := batch.Options{Out: f.path("out.jsonl"), Concurrency: 64}
	f.run(options)
	for b.Loop() {
		f.must(os.Remove(options.Out))
		f.run(options)
	}
	b.ReportMetric(float64(rows*b.N)/b.Elapsed().Seconds(), "rows/s")
}
