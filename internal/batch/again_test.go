package batch_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

func TestRowsAreKnownByContent(t *testing.T) {
	f := newFixture(t)
	f.write("rows.csv", "id,topic\n1,a\n2,b\n2,b\n")
	f.run(batch.Options{})
	f.wantAsked("a", "b", "b")
	f.write("rows.csv", " TOPIC;Id\nnew;3\nb;2\na;1\nb;2\nb;2\na;01\n")
	if report := f.run(batch.Options{}); report.Kept != 3 || !report.Complete() {
		t.Errorf("%+v", report)
	}
	f.wantAsked("a", "b", "new")
	f.wantAnswers("new", "b", "a", "b", "b", "a")
}

func TestAMovedProjectKeepsItsRows(t *testing.T) {
	f := newFixture(t, "a")
	f.run(batch.Options{})
	f.must(f.engine.Close())
	moved := t.TempDir() + "/moved"
	f.must(os.Rename(f.dir, moved))
	f.dir = moved
	f.open()
	f.run(batch.Options{})
	f.wantAsked("a")
}

func TestAChangedAgent(t *testing.T) {
	f := newFixture(t, "a", "b")
	f.edit("max_attempts: 1", "validator: critic")
	f.run(batch.Options{})
	f.asked()
	f.edit("Judge.", "Judge harshly.")
	for range 2 {
		_, err := f.try(t.Context(), batch.Options{})
		if changed, ok := errors.AsType[*batch.ChangedError](err); !ok || changed.Done != 2 {
			t.Fatal(err)
		}
		f.run(batch.Options{Policy: batch.Keep})
		f.wantAsked()
	}
	f.run(batch.Options{Policy: batch.Rerun})
	f.wantAsked("judge a", "judge b")
	f.run(batch.Options{})
	f.wantAsked()
}

func TestInputsAreDefaultsAndPartOfTheAgent(t *testing.T) {
	f := newFixture(t, "a")
	f.edit("]]>>", "]] [[input.tone]]>>")
	f.run(batch.Options{Inputs: map[string]string{"Topic": "unused", "tone": "warm"}})
	f.wantAnswers("a warm")
	_, err := f.try(t.Context(), batch.Options{Inputs: map[string]string{"Topic": "unused", "tone": "cold"}})
	if _, ok := errors.AsType[*batch.ChangedError](err); !ok {
		t.Fatal(err)
	}
}

func TestAnInterruptedRedoPaysNothingTwice(t *testing.T) {
	for name, redo := range map[string]batch.Options{"fresh": {Policy: batch.Fresh}, "rerun": {Policy: batch.Rerun}, "retry": {RetryFailed: true}} {
		for how, next := range map[string]batch.Options{"same": redo, "plain": {}} {
			t.Run(name+" then "+how, func(t *testing.T) {
				f := newFixture(t, "a", "b", "c")
				f.answer = failing("a", "b", "c")
				f.run(batch.Options{})
				f.asked()
				f.edit("Write.", "Write well.")
				if report := f.interruptAt("b", redo); report.Due != 1 {
					t.Errorf("%d rows are due", report.Due)
				}
				f.wantAnswers("failed", "paused", "failed")
				f.run(next)
				f.wantAsked("a", "b", "b", "c")
				f.run(batch.Options{})
				f.wantAsked()
				f.run(batch.Options{Policy: batch.Fresh})
				f.wantAsked("a", "b", "c")
			})
		}
	}
}

func TestFirstDoesNotEndARedo(t *testing.T) {
	f := newFixture(t, "a", "b", "c")
	f.run(batch.Options{})
	f.asked()
	f.interruptAt("b", batch.Options{Policy: batch.Fresh})
	f.run(batch.Options{First: 2})
	f.run(batch.Options{Policy: batch.Fresh})
	f.wantAsked("a", "b", "b", "c")
}

func TestKeepGivesUpARedo(t *testing.T) {
	f := newFixture(t, "a", "b")
	f.run(batch.Options{})
	f.interruptAt("a", batch.Options{Policy: batch.Fresh})
	f.asked()
	f.run(batch.Options{Policy: batch.Keep})
	f.run(batch.Options{})
	f.wantAsked("a")
}

func TestFirstLeavesTheOtherRowsAlone(t *testing.T) {
	f := newFixture(t, "a", "b", "c", "d")
	f.edit("max_output_tokens: 10", "max_output_tokens: 10, requests_per_minute: 2")
	p := f.run(batch.Options{First: 1}).Projection
	if p.Usage.Cost != 4 || p.Usage.Calls != 4 || p.Time.Minutes() != 2 || p.Bound != "requests_per_minute" {
		t.Errorf("%+v", p)
	}
	f.wantAnswers("a")
	f.run(batch.Options{})
	f.wantAsked("a", "b", "c", "d")
	f.run(batch.Options{First: 2, Policy: batch.Fresh})
	f.wantAnswers("a", "b", "c", "d")
	f.run(batch.Options{})
	f.wantAsked("a", "b")
}

func TestFreshKeepsTheVerdictsThatItWaitedFor(t *testing.T) {
	f := newFixture(t, "a")
	f.edit("max_attempts: 1", "validator: human")
	f.run(batch.Options{Policy: batch.Fresh})
	f.approve(f.lines[0])
	f.run(batch.Options{Policy: batch.Fresh})
	f.wantAsked("a")
	f.wantAnswers("a")
}

func (f *fixture) approve(line batch.Line) {
	f.Helper()
	_, err := f.engine.Edit(f.Context(), line.Run, line.Questions[0].Answer(orchestrator.Verdict{Approve: true}))
	f.must(err)
}

var refusal = &presets.Error{Fault: presets.Auth, Message: "the key was refused"}

func TestACorrectedAddressReachesPausedRows(t *testing.T) {
	f := newFixture(t, "a")
	f.edit("max_attempts: 1", "validator: critic")
	f.answer = func(_ context.Context, c call) (presets.Reply, error) {
		if c.Preset == "critic" && strings.HasSuffix(c.address, "old") {
			return presets.Reply{}, refusal
		}
		return presets.Reply{}, nil
	}
	f.run(batch.Options{})
	f.edit("/old", "/new")
	f.run(batch.Options{})
	f.wantAsked("a", "judge a", "judge a")
	f.wantAnswers("a")
}

func TestARowThatWaitsForAPersonKeepsItsRun(t *testing.T) {
	f := newFixture(t, "a", "b")
	f.edit("max_attempts: 1", "validator: human")
	f.run(batch.Options{})
	before := f.lines
	f.approve(before[0])
	f.edit("/old", "/new")
	f.run(batch.Options{})
	f.wantAnswers("a", "paused")
	if f.lines[0].Run != before[0].Run || f.lines[1].Run != before[1].Run {
		t.Error("a run was replaced")
	}
}

func TestAnotherFileSaysWhichQuestionsLeaveTheInbox(t *testing.T) {
	f := newFixture(t, "a", "b", "c")
	f.edit("max_attempts: 1", "validator: human")
	f.run(batch.Options{})
	f.write("rows.csv", "topic\nc\nd")
	var notes string
	f.run(batch.Options{OnNote: func(note string) { notes += note }})
	if !strings.Contains(notes, "Their questions (2) are out of the Inbox") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestARowWithEffectsKeepsItsRun(t *testing.T) {
	f := newFixture(t, "a", "b")
	f.edit("Write.}", "Write., tools: [write_file]}", "model: m\n", "model: m\nworkspace: out\nlimits: {calls: 1}\n")
	refusing, writes := true, 0
	f.answer = func(_ context.Context, c call) (presets.Reply, error) {
		if c.topic == "a" && len(c.Messages) == 1 {
			writes++
			return presets.Reply{ToolCalls: []presets.ToolCall{{ID: "1", Name: "write_file", Args: `{"path": "a", "content": "x"}`}}}, nil
		} else if c.topic == "a" && refusing {
			return presets.Reply{}, refusal
		}
		return presets.Reply{}, nil
	}
	if report := f.run(batch.Options{First: 1}); report.Pause != nil || report.Paused != 1 {
		t.Fatalf("a row's own limit: %+v", report)
	}
	f.edit("limits: {calls: 1}", "", "Write.", "Write well.")
	if report := f.run(batch.Options{Concurrency: 1}); report.Pause != nil || report.Pinned != 1 {
		t.Fatalf("a fault under an earlier agent: %+v", report)
	}
	f.wantAnswers("paused", "b")
	refusing = false
	f.run(batch.Options{})
	f.wantAnswers("a", "b")
	if f.read("out/a") != "x" || writes != 1 {
		t.Errorf("the write was asked for %d times", writes)
	}
}

func TestRowsPastFirstAreReportedAsOutdated(t *testing.T) {
	f := newFixture(t, "a", "b", "c")
	f.run(batch.Options{})
	same := f.run(batch.Options{First: 1})
	f.edit("Write.", "Write well.")
	if changed := f.run(batch.Options{First: 1, Policy: batch.Rerun}); same.Outdated != 0 || changed.Outdated != 2 {
		t.Errorf("%d, then %d rows are outdated", same.Outdated, changed.Outdated)
	}
}

func TestALocalServerIsProjectedAtItsOwnPace(t *testing.T) {
	f := newFixture(t, numbered(40)...)
	f.edit("provider: openai", "provider: ollama")
	if p := f.run(batch.Options{First: 2}).Projection; p.Bound != "the pace of the local server" {
		t.Errorf("the projection is %+v", p)
	}
}
