package web

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/transcript"
	"github.com/baton/baton/orchestrator"
)

// seedBatch runs a batch in which every tenth row fails.
func (f *fixture) seedBatch(id string, rows int) {
	f.Helper()
	engine, agent := f.server.Engine, f.load("quick.yaml")
	claimed, err := engineapi.Of(engine).Store().ClaimBatch(f.Context(), journal.Batch{ID: id, Name: "quick", Source: "rows.csv", Total: rows})
	f.must(err)
	var runs errgroup.Group
	runs.SetLimit(256)
	for row := 1; row <= rows; row++ {
		runs.Go(func() error {
			var options orchestrator.RunOptions
			if row%10 == 0 {
				options.Inputs = map[string]string{"word": "bad"}
			}
			_, err := engineapi.Of(engine).RunRow(f.Context(), agent, options, journal.RowOptions{Batch: id, Key: strconv.Itoa(row), Position: row}, runtype.RowTerms{})
			return err
		})
	}
	f.must(runs.Wait())
	f.must(engineapi.Of(engine).Store().ReleaseBatch(claimed))
}

func TestOneIDStartsOneRun(t *testing.T) {
	f := newFixture(t)
	var created atomic.Int32
	var requests sync.WaitGroup
	for range 10 {
		requests.Go(func() {
			response := f.send("POST /api/runs", strings.NewReader(`{"agent": "quick.yaml", "id": "r"}`))
			defer response.Body.Close()
			if response.StatusCode == 201 {
				created.Add(1)
			} else if response.StatusCode != 200 {
				t.Error(response.Status)
			}
		})
	}
	requests.Wait()
	f.equal(created.Load(), 1)
	f.equal(f.await("r", "done").get("usage.calls"), 1)
}

func TestInputsAreTakenAsTheyAre(t *testing.T) {
	f := newFixture(t)
	f.write("secret.txt", "secret")
	atFile := "@" + filepath.Join(f.dir, "secret.txt")
	for i, c := range [][2]string{{quote(atFile), atFile}, {"1.50", "1.50"}, {"true", "true"}} {
		id := fmt.Sprint("r", i)
		f.start("quick.yaml", id, `"word": `+c[0])
		f.equal(f.await(id, "done").get("answer"), c[1])
	}
}

func TestAVerdictLandsOnlyOnTheQuestionThatWasSeen(t *testing.T) {
	f := newFixture(t)
	f.start("reviewed.yaml", "r", `"topic": "tides"`)
	f.answer("first")
	seen := f.await("r", "paused").get("questions.0.id")
	f.contains(f.ask(409, "POST /api/runs/r/tasks/1/reject", "").get("error"), "needs a note")
	f.equal(f.ask(200, "POST /api/runs/r/tasks/1/reject", `{"note": "shorter", "question": `+seen+`}`).get("status"), "running")
	f.ask(409, "POST /api/runs/r/resume", "")
	f.answer("second")
	f.await("r", "paused")
	f.contains(f.ask(409, "POST /api/runs/r/tasks/1/approve", `{"question": `+seen+`}`).get("error"), "answered already")
	f.ask(200, "POST /api/runs/r/tasks/1/approve", "")
	f.equal(f.await("r", "done").get("answer"), "second")
}

func TestAnEditResumesARunThatItReopens(t *testing.T) {
	f := newFixture(t)
	f.start("quick.yaml", "r", "")
	f.await("r", "done")
	f.equal(f.ask(200, "POST /api/runs/r/tasks", `{"title": "More"}`).get("said"), "added task 2")
	f.equal(f.await("r", "done").get("tasks.#.status"), `["done","done"]`)
}

func TestAnEditLeavesAStoppedRunStopped(t *testing.T) {
	f := newFixture(t)
	_, err := f.server.Engine.Create(t.Context(), f.load("quick.yaml"), orchestrator.RunOptions{ID: "r"})
	f.must(err)
	f.equal(f.ask(200, "POST /api/runs/r/tasks", `{"title": "More"}`).get("status"), "paused")
	f.contains(f.ask(400, "POST /api/runs/r/resume", `{"limits": {"cals": 1}}`).get("error"), "cals")
	f.equal(f.serve(1), 0)
	f.ask(200, "POST /api/runs/r/resume", "")
	f.await("r", "done")
}

func TestARunOfAnotherProcessIsFollowedAndEdited(t *testing.T) {
	f := newFixture(t)
	other, ended := f.open(f.scripted), make(chan error)
	defer other.Close()
	go func() {
		_, err := other.Run(t.Context(), f.load("reviewed.yaml"), orchestrator.RunOptions{ID: "r", Inputs: map[string]string{"topic": "x"}})
		ended <- err
	}()
	<-f.calls
	f.equal(f.ask(200, "POST /api/runs/r/tasks", `{"title": "More"}`).get("[status,tasks.#]"), `["running",2]`)
	f.ask(200, "POST /api/runs/r/cancel", "")
	f.must(<-ended)
	f.contains(f.ask(200, "GET /api/runs/r/events", "").text, `"status":"cancelled"`)
}

func TestRunsPastTheBoundWaitTheirTurn(t *testing.T) {
	f := newFixture(t)
	f.serve(1)
	f.equal(f.start("reviewed.yaml", "first", `"topic": "x"`).get("[status,queued]"), `["running"]`)
	f.equal(f.start("quick.yaml", "second", "").get("[status,queued]"), `["running",true]`)
	f.equal(f.ask(200, "GET /api/runs?status=paused", "").get("runs.#"), 0)
	f.answer("text")
	f.await("second", "done")
}

func TestARestartResumesOnlyWhatWasCutShort(t *testing.T) {
	f := newFixture(t)
	f.serve(1)
	f.start("reviewed.yaml", "asks", `"topic": "x"`)
	f.answer("text")
	f.await("asks", "paused")
	f.write("agents/poor.yaml", strings.Replace(quick, "tasks: [", "limits: {calls: 1}\ntasks: [{title: First, role: writer}, ", 1))
	f.start("poor.yaml", "poor", "")
	f.contains(f.await("poor", "paused").get("error"), "budget")
	// The server did not create this run, and owns it from the resume on.
	_, err := f.server.Engine.Create(t.Context(), f.load("reviewed.yaml"), orchestrator.RunOptions{ID: "busy", Inputs: map[string]string{"topic": "x"}})
	f.must(err)
	f.ask(200, "POST /api/runs/busy/resume", "")
	<-f.calls
	f.start("quick.yaml", "queued", "")

	f.equal(f.serve(2), 2)
	f.answer("after the restart")
	f.equal(f.await("busy", "paused").get("questions.0.text"), "after the restart")
	f.await("queued", "done")
	f.equal(f.serve(2), 0)
}

func TestListsArePagedAndFiltered(t *testing.T) {
	f := newFixture(t)
	f.seedBatch("b", 30)
	f.start("reviewed.yaml", "r", `"topic": "x"`)
	f.answer("text")
	f.await("r", "paused")
	first := f.ask(200, "GET /api/runs?limit=20", "")
	f.equal(first.get("[runs.#,runs.0.run]"), `[20,"r"]`)
	f.equal(f.ask(200, "GET /api/runs?limit=20&before="+first.get("next"), "").get("[runs.#,next]"), "[11]")
	b := f.ask(200, "GET /api/batches/b", "")
	f.equal(b.get("[statuses,causes.#.runs,usage.calls]"), `[{"done":27,"failed":3},[3],30]`)
	for query, want := range map[string]int{
		"status=failed": 3, "batch=b": 30, "single=true": 1, "waiting=true": 1, "agent=quick": 30, "agent=none": 0,
		"cause=" + url.QueryEscape(b.get("causes.0.cause")): 3,
	} {
		f.equal(query+f.ask(200, "GET /api/runs?"+query, "").get("runs.#"), query+strconv.Itoa(want))
	}
}

func TestAgentsAreListedWithTheirInputs(t *testing.T) {
	f := newFixture(t)
	f.write("agents/sub/broken.yml", "gaol: x")
	f.write("agents/shared.yaml", "presets: {writer: {script: [ok]}}")
	f.write("agents/.github/ci.yml", "on: push")
	f.write("agents/a"+transcript.Suffix, "format: 1")
	agents := f.ask(200, "GET /api/agents", "")
	f.equal(agents.get("agents.#.file"), `["quick.yaml","reviewed.yaml","sub/broken.yml"]`)
	f.equal(agents.get("agents.#.inputs.0"), `[{"name":"word","default":"fine","required":false},{"name":"topic","default":"","required":true}]`)
	if problem := agents.get("agents.2.problem"); !strings.HasPrefix(problem, "sub/broken.yml:1: ") {
		t.Error(problem)
	}
}

func TestATranscriptNamesItsAgentWithinTheFolder(t *testing.T) {
	f := newFixture(t)
	f.start("quick.yaml", "r", "")
	f.await("r", "done")
	got := f.ask(200, "GET /api/runs/last/transcript", "")
	f.contains(got.text, "agent: quick.yaml")
	f.equal(got.header.Get("Content-Disposition"), "attachment; filename=r.transcript.yaml")
}
