package batch_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
)

func TestPackedFilesFollowTheRulesOfOut(t *testing.T) {
	for _, name := range []string{"out.xlsx", "out.json"} {
		f := newFixture(t, "a", "b", "c")
		options := batch.Options{Out: f.path(name)}
		if report := f.interruptAt("b", options); report.Written != 2 {
			t.Errorf("%s: %d rows were written at an interrupt", name, report.Written)
		}
		if report := f.run(options); report.Written != 3 || report.UpToDate || !f.run(options).UpToDate {
			t.Errorf("%s: %+v", name, report)
		}
		f.write(name, f.read(name)+" ")
		if _, err := f.try(t.Context(), options); err == nil || !strings.Contains(err.Error(), "changed since") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestJSONIsOneList(t *testing.T) {
	f := newFixture(t, "a", "b")
	f.run(batch.Options{Out: f.path("out.json")})
	f.must(json.Unmarshal([]byte(f.read("out.json")), &f.lines))
	f.wantAnswers("a", "b")
}

// runNext runs a second agent with the given goal on a file, and returns its notes and report.
func (f *fixture) runNext(goal, rows string) (notes []string, report *batch.Report, err error) {
	f.write("next.yaml", strings.Replace(agentFile, "Handle <<[[input.topic]]>>", goal, 1))
	agent, err := config.Load(f.path("next.yaml"))
	f.must(err)
	f.asked()
	next, err := batch.Prepare(f.Context(), agent, batch.Options{Rows: f.path(rows), OnNote: func(note string) { notes = append(notes, note) }})
	if err == nil {
		report, err = next.Run(f.Context(), f.engine)
	}
	return notes, report, err
}

func TestOneBatchFeedsTheNext(t *testing.T) {
	const goal = "Go on with <<[[input.answer]]>>"
	for _, name := range []string{"first.jsonl", "first.json"} {
		f := newFixture(t, "a", "b", "c")
		f.answer = failing("b")
		f.run(batch.Options{Out: f.path(name)})
		notes, report, err := f.runNext(goal, name)
		f.must(err)
		if report.LeftOut != 1 || !slices.ContainsFunc(notes, func(note string) bool { return strings.Contains(note, "1 of 3 rows are left out") }) {
			t.Errorf("%s: %q", name, notes)
		}
		f.wantAsked("a", "c")

		f.answer = nil
		f.run(batch.Options{Out: f.path(name), Policy: batch.Fresh})
		_, _, err = f.runNext(goal, name)
		f.must(err)
		f.wantAsked("b")
	}
}

func TestOnlyABatchsOwnRowsAreLeftOut(t *testing.T) {
	const goal = "Go on with <<[[input.answer]]>>"
	f := newFixture(t, "a")
	f.write("tickets.jsonl", `{"row": 1, "run": "r", "status": "failed", "answer": "x", "error": ""}`)
	_, _, err := f.runNext(goal, "tickets.jsonl")
	f.must(err)
	f.wantAsked("x")

	f.answer = failing("a")
	f.run(batch.Options{Out: f.path("first.jsonl")})
	if _, _, err := f.runNext(goal, "first.jsonl"); err == nil || !strings.Contains(err.Error(), "none of its rows is done") {
		t.Error(err)
	}
}

func TestARowIsKnownByTheFieldsThatTheAgentSees(t *testing.T) {
	f := newFixture(t)
	f.edit("input.topic", "input.topic.Vendor.0", "role: writer}", `role: writer, when: "input.topic.total > 0"}`)
	run := func(cell string) error {
		f.write("rows.csv", "topic\n\""+strings.ReplaceAll(cell, `"`, `""`)+`"`)
		_, err := f.try(t.Context(), batch.Options{})
		return err
	}
	for _, c := range []struct {
		cell  string
		asked []string
	}{
		{`{"Vendor": ["a"], "total": 1, "note": "x"}`, []string{"a"}},
		{`{"note": "y", "total": 1, "Vendor": ["a", "z"]}`, nil},
		{`{"Vendor": ["b"], "total": 1}`, []string{"b"}},
		{`{"Vendor": ["b"], "total": 2}`, []string{"b"}},
	} {
		f.must(run(c.cell))
		f.wantAsked(c.asked...)
	}
	for _, cell := range []string{`{"vendor": ["a"], "total": 1}`, "no JSON"} {
		if err := run(cell); err == nil || !strings.Contains(err.Error(), `rows.csv:2: the row has no field "topic.Vendor.0"`) {
			t.Errorf("%s: %v", cell, err)
		}
	}

	f.edit("<<[[input.topic.Vendor.0]]>>", "<<[[input.topic.Vendor.0]]>> of [[input.topic]]")
	for _, note := range []string{"p", "q"} {
		f.must(run(`{"Vendor": ["c"], "total": 1, "note": "` + note + `"}`))
		f.wantAsked("c")
	}
}
