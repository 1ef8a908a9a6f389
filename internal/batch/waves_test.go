package batch_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/batchapi"
	"github.com/baton/baton/internal/testkit/modeltest"
	"github.com/baton/baton/internal/transcript"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
	"github.com/baton/baton/presets/providers"
)

// overnight is a reviewed batch on a scripted Batch API, where a call costs 0.5.
type overnight struct {
	*fixture
	server *modeltest.BatchServer
	topics []string
	// line may take a call over, by returning true. Its name is the topic, after "judge " for the validator.
	line   func(name string, c modeltest.Call) (modeltest.Answer, bool)
	direct atomic.Int64
}

var (
	inWaves  = batch.Options{BatchAPI: true}
	detached = batch.Options{BatchAPI: true, Detach: true}
)

func newOvernight(t *testing.T, provider string, rows int) *overnight {
	t.Helper()
	o := &overnight{}
	for i := range rows {
		o.topics = append(o.topics, strconv.Itoa(i))
	}
	o.fixture, o.server = newFixture(t, o.topics...), modeltest.StartBatches(o.answerLine, true)
	t.Cleanup(o.server.Close)
	o.edit("openai", provider, "http://127.0.0.1:1/old", o.server.URL, "{max_attempts: 1}", "{validator: critic, max_attempts: 2}")
	o.reopen(providers.New)
	return o
}

func (o *overnight) reopen(newModel func(config.Model) (presets.Model, error)) {
	o.must(o.engine.Close())
	var err error
	o.engine, err = orchestrator.Open(o.Context(), orchestrator.Options{DB: o.path(orchestrator.DefaultDB), NewModel: newModel})
	o.must(err)
}

func (o *overnight) answerLine(c modeltest.Call) modeltest.Answer {
	topic := topicIn.FindStringSubmatch(c.Text())[1]
	name, answer := topic, modeltest.Answer{Text: "[task done]1 | " + topic + "[/task]"}
	if strings.Contains(c.Text(), "Judge") {
		name, answer.Text = "judge "+topic, "[task approve]1[/task]"
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.calls = append(o.calls, name)
	if c.Get("stream").Bool() {
		o.direct.Add(1)
	}
	if o.line != nil {
		if other, ok := o.line(name, c); ok {
			return other
		}
	}
	return answer
}

// times gives an answer to the first few calls of a name.
func times(count int, name string, answer modeltest.Answer) func(string, modeltest.Call) (modeltest.Answer, bool) {
	return func(called string, _ modeltest.Call) (modeltest.Answer, bool) {
		if called == name {
			count--
		}
		return answer, called == name && count >= 0
	}
}

func (o *overnight) wantSizes(want ...int) {
	o.Helper()
	if !slices.Equal(o.server.Sizes(), want) {
		o.Fatalf("submissions of %v lines, want %v", o.server.Sizes(), want)
	}
}

func (o *overnight) finish(options batch.Options, cost float64) *batch.Report {
	o.Helper()
	report := o.run(options)
	o.wantAnswers(o.topics...)
	if report.Pause != nil || report.AllUsage.Cost != cost || report.Submitted != 0 {
		o.Fatalf("want the cost %v, and got %+v", cost, report)
	}
	return report
}

func (o *overnight) detach(submitted int) {
	o.Helper()
	if report := o.run(detached); !errors.Is(report.Pause, batch.ErrDetached) || report.Submitted != submitted {
		o.Fatalf("want %d calls submitted, and got %+v", submitted, report)
	}
}

func (o *overnight) agent() *config.Agent {
	return &config.Agent{File: o.path("agent.yaml")}
}

func atBothProviders(t *testing.T, rows int, test func(*overnight)) {
	t.Helper()
	t.Parallel()
	for _, provider := range []string{config.OpenAI, config.Anthropic} {
		t.Run(provider, func(t *testing.T) { test(newOvernight(t, provider, rows)) })
	}
}

func TestAPipelineGoesInWavesAtHalfPrice(t *testing.T) {
	atBothProviders(t, 40, func(o *overnight) {
		o.line = times(1, "judge 7", modeltest.Answer{Text: "[task reject]1 | again[/task]"})
		estimate, err := o.prepare("agent.yaml", batch.Options{Rows: o.path("rows.csv"), BatchAPI: true}).Estimate(o.Context())
		report := o.finish(batch.Options{BatchAPI: true, Concurrency: 2}, 41)
		o.wantSizes(40, 40, 1, 1)
		if o.direct.Load() > 0 || o.server.Files() > 0 || report.Kept > 0 || err != nil || estimate.Cost != 40 {
			o.Errorf("%d direct calls, %d uploads left, %d rows kept, estimate %+v, %v", o.direct.Load(), o.server.Files(), report.Kept, estimate, err)
		}
		if report := o.finish(inWaves, 41); report.Kept != 40 {
			o.Errorf("%+v", report)
		}
		o.wantSizes(40, 40, 1, 1)
	})
}

func TestAPlannerWithParallelTasksAndToolsInWaves(t *testing.T) {
	atBothProviders(t, 3, func(o *overnight) {
		o.edit("tasks: [{title: Do it, role: writer}]", "planner: lead", "{prompt: Write.}", "{prompt: Write., tools: [list_files]}\n  lead: {prompt: Lead.}")
		o.line = func(name string, c modeltest.Call) (modeltest.Answer, bool) {
			switch text := c.Text(); {
			case strings.Contains(text, "Lead.") && strings.Contains(text, "finding"):
				return modeltest.Answer{Text: name}, true
			case strings.Contains(text, "Lead."):
				return modeltest.Answer{Text: "[task]A | role: writer | after: none[/task][task]B | role: writer | after: none[/task]"}, true
			case strings.Contains(text, "Judge."):
				return modeltest.Answer{Text: "[task approve][/task]"}, true
			case !strings.Contains(c.Body, "call_1"):
				return modeltest.Answer{ToolCalls: []presets.ToolCall{{ID: "call_1", Name: "list_files", Args: "{}"}}}, true
			}
			return modeltest.Answer{Text: "[task done]a finding[/task]"}, true
		}
		o.finish(inWaves, 12)
		o.wantSizes(3, 6, 6, 6, 3)
		o.must(transcript.Record(o.Context(), o.engine, o.lines[0].Run, o.path("row.test.yaml")))
		o.must(new(transcript.Player).Play(o.path("row.test.yaml")))
	})
}

func TestDetachingAndCollecting(t *testing.T) {
	atBothProviders(t, 5, func(o *overnight) {
		o.server.SetIdle(true)
		o.detach(5)
		o.detach(5)
		alone, err := o.engine.Resume(o.Context(), o.lines[0].Run, orchestrator.ResumeOptions{})
		o.wantSizes(5)
		if err != nil || !alone.Stop.Is(runtype.StopBatchAPI) || !strings.Contains(alone.Error, "batch command") {
			o.Fatalf("resumed by itself: %+v, %v", alone, err)
		}
		o.server.SetIdle(false)
		o.detach(5)
		o.finish(batch.Options{}, 5)
		o.wantSizes(5, 5)
	})
}

func TestWithoutTheOptionFurtherCallsAreDirect(t *testing.T) {
	o := newOvernight(t, config.OpenAI, 4)
	o.detach(4)
	o.finish(batch.Options{}, 2+4)
	o.wantSizes(4)
}

func TestAModelMayOptOutOrBeFallenBackOn(t *testing.T) {
	o := newOvernight(t, config.OpenAI, 4)
	direct := fmt.Sprintf("models:\n  d: {provider: openai, model: d, base_url: %q, batch_api: false, price: {input: 0, output: 100000}}", o.server.URL)
	o.edit("models:", direct, "{prompt: Judge.}", "{prompt: Judge., model: d}", "model: m, ", "model: m, retries: 1, fallback: d, ")
	o.line = times(2, "3", modeltest.Answer{Status: 500})
	o.finish(inWaves, 1.5+1+4)
	o.wantSizes(4, 1)
	if o.direct.Load() != 5 || o.lines[3].Model != "openai/d" {
		t.Errorf("%d direct calls, and the last row is from %q", o.direct.Load(), o.lines[3].Model)
	}
}

func TestWhatBecomesOfEachKindOfLine(t *testing.T) {
	atBothProviders(t, 7, func(o *overnight) {
		late := times(2, "1", modeltest.Answer{Status: modeltest.Expired})
		o.edit("model: m, ", "model: m, retries: 2, ")
		o.line = func(name string, c modeltest.Call) (modeltest.Answer, bool) {
			if answer, ok := map[string]modeltest.Answer{
				"2": {Status: 500}, "3": {Status: 400, Text: "bad"}, "4": {Finish: "refusal"}, "5": {Status: 401}, "judge 6": {Text: "Hm."},
			}[name]; ok {
				return answer, true
			}
			return late(name, c)
		}
		report := o.run(inWaves)
		o.wantAnswers("0", "1", "paused", "failed", "failed", "paused", "paused")
		o.wantAsked("0", "1", "1", "1", "2", "2", "2", "3", "4", "5", "6", "judge 0", "judge 1", "judge 6", "judge 6", "judge 6")
		if used := report.AllUsage; used.Lost != 1 || used.Cost != 4.5 || o.lines[1].Tasks[0].Attempts != 1 || o.lines[5].Stop.Fault != presets.Auth {
			o.Errorf("used %+v", used)
		}
		o.line = nil
		o.run(inWaves)
		o.wantAnswers("0", "1", "2", "failed", "failed", "5", "6")
	})
}

func TestStragglersDoNotHoldUpTheOthers(t *testing.T) {
	o := newOvernight(t, config.OpenAI, 20)
	o.line = times(1, "3", modeltest.Answer{Status: modeltest.Stuck})
	o.finish(inWaves, 20)
	o.wantSizes(20, 20, 1)
}

func TestAFullQueueIsWaitedOut(t *testing.T) {
	atBothProviders(t, 50, func(o *overnight) {
		o.server.QueueLines = 12
		o.finish(inWaves, 50)
		if sizes := o.server.Sizes(); len(o.asked()) != 100 || len(sizes) > 30 || o.server.Files() > 0 {
			o.Errorf("submissions of %v lines, and %d uploads left", sizes, o.server.Files())
		}
	})
}

// narrow is a model whose Batch API takes less at once.
type narrow struct {
	presets.Model
	batchapi.API
	lines, bytes int
}

func (n narrow) BatchAPI() batchapi.API     { return n }
func (n narrow) Limits() (lines, bytes int) { return n.lines, n.bytes }

func TestAWaveIsSplitAtAProvidersLimits(t *testing.T) {
	const rowBytes = 20_000 // far more than the rest of a call
	for name, limit := range map[string]narrow{"lines": {lines: 3, bytes: 100 * rowBytes}, "bytes": {lines: 100, bytes: 4 * rowBytes}} {
		t.Run(name, func(t *testing.T) {
			atBothProviders(t, 7, func(o *overnight) {
				o.edit("{validator: critic, max_attempts: 2}", "{}", "Write.", strings.Repeat("w", rowBytes))
				o.reopen(func(settings config.Model) (presets.Model, error) {
					model, err := providers.New(settings)
					return narrow{model, batchapi.Of(model), limit.lines, limit.bytes}, err
				})
				o.finish(inWaves, 3.5)
				o.wantSizes(3, 3, 1)
			})
		})
	}
}

func TestTheCapReservesForSubmittedCalls(t *testing.T) {
	atBothProviders(t, 10, func(o *overnight) {
		o.edit("max_output_tokens: 10", "max_output_tokens: 1000") // a call may cost 50
		o.server.SetIdle(true)
		o.run(batch.Options{BatchAPI: true, Detach: true, MaxCost: 170})
		o.detach(3)
		held := slices.IndexFunc(o.lines, func(l batch.Line) bool { return l.Stop.Is(runtype.StopBudget) })
		if alone, err := o.engine.Resume(o.Context(), o.lines[held].Run, orchestrator.ResumeOptions{}); err != nil || !alone.Stop.Is(runtype.StopBudget) {
			o.Fatalf("a row by itself got past the cap: %+v, %v", alone, err)
		}
		o.server.SetIdle(false)
		o.finish(inWaves, 10) // what a wave did not need goes to the next
	})
}

func TestACapStartsOnlyTheRowsThatItCanFinish(t *testing.T) {
	o := newOvernight(t, config.OpenAI, 40)
	report := o.run(batch.Options{BatchAPI: true, MaxCost: 10.2})
	o.wantSizes(10, 10)
	if !errors.Is(report.Pause, orchestrator.ErrBudget) || report.Done != 10 || report.AllUsage.Cost != 10 {
		t.Fatalf("%+v", report)
	}
	o.finish(batch.Options{BatchAPI: true, LiftCap: true}, 40)
}

func TestCallsThatWereSubmittedWithoutAPriceCountAtTheLaterOne(t *testing.T) {
	o := newOvernight(t, config.OpenAI, 12)
	const price = ", price: {input: 0, output: 100000}"
	o.edit(price, ", retries: 5")
	o.run(batch.Options{BatchAPI: true, Detach: true, First: 6})
	o.edit(", retries: 5", price)
	if report := o.run(batch.Options{BatchAPI: true, MaxCost: 3}); !errors.Is(report.Pause, orchestrator.ErrBudget) || report.AllUsage.Cost != 3 {
		t.Errorf("%+v", report)
	}
	o.wantSizes(6)
}

func TestKeepKeepsSubmittedReplies(t *testing.T) {
	o := newOvernight(t, config.OpenAI, 3)
	o.detach(3)
	o.edit("Write.", "Write well.")
	o.finish(batch.Options{BatchAPI: true, Policy: batch.Keep}, 3)
}

func TestACapAndItsLiftingAreRefusedTogether(t *testing.T) {
	newOvernight(t, config.OpenAI, 3).wantRefused(batch.Options{MaxCost: 3, LiftCap: true}, "only one of")
}

func TestDetachAloneCallsNothing(t *testing.T) {
	newOvernight(t, config.OpenAI, 3).wantRefused(batch.Options{Detach: true}, "add Options.BatchAPI")
}

func TestAWithdrawalDuringTheUploadReachesTheProvider(t *testing.T) {
	o := newOvernight(t, config.OpenAI, 3)
	o.server.SetIdle(true)
	var cancelled atomic.Bool
	o.server.Intercept(func(step modeltest.Step, _ http.ResponseWriter, _ *http.Request, _ http.Handler) bool {
		if step == modeltest.Upload {
			_, _ = batch.Withdraw(t.Context(), o.engine, o.agent())
		}
		if step == modeltest.Cancel {
			cancelled.Store(true)
		}
		return false
	})
	if report := o.run(inWaves); !errors.Is(report.Pause, batch.ErrWithdrawn) || !cancelled.Load() {
		t.Errorf("cancelled: %v; %+v", cancelled.Load(), report)
	}
}

func TestAResultThatNeverComesIsNotPaidForAgainUnasked(t *testing.T) {
	o := newOvernight(t, config.OpenAI, 3)
	o.server.Intercept(func(step modeltest.Step, w http.ResponseWriter, r *http.Request, usual http.Handler) bool {
		if step != modeltest.Download {
			return false
		}
		whole := httptest.NewRecorder()
		usual.ServeHTTP(whole, r)
		lines := strings.SplitAfter(whole.Body.String(), "\n")
		fmt.Fprint(w, lines[0], lines[0], lines[1])
		return true
	})
	if report := o.run(inWaves); !strings.Contains(fmt.Sprint(report.Pause), "3 results, but only 2 came") {
		t.Fatalf("%+v", report)
	}
	_, err := batch.Withdraw(t.Context(), o.engine, o.agent())
	if report := o.run(batch.Options{}); err != nil || report.Done != 3 || report.AllUsage.Lost != 1 {
		t.Errorf("%+v, %v", report, err)
	}
}

func TestASubmissionThatIsRejectedLineByLineFailsNoRow(t *testing.T) {
	atBothProviders(t, 10, func(o *overnight) {
		o.line = func(_ string, c modeltest.Call) (modeltest.Answer, bool) {
			return modeltest.Answer{Status: http.StatusBadRequest, Text: "This account is resting."}, c.Number > 1 && c.Number <= 10
		}
		if report := o.run(inWaves); report.Failed > 0 || report.Paused != 9 {
			o.Fatalf("%+v", report)
		}
		o.line = nil
		o.finish(inWaves, 10)
	})
}

func TestARowsOwnLimitsCountSubmittedCalls(t *testing.T) {
	for limit, calls := range map[string]int{"calls: 2": 2, "cost: 1.6": 3} {
		o := newOvernight(t, config.OpenAI, 1)
		o.edit("tasks: [{title: Do it, role: writer}]", "limits: {"+limit+"}\ntasks: ["+strings.Repeat("{title: Do it, role: writer, after: []},", 4)+"]")
		o.line = func(string, modeltest.Call) (modeltest.Answer, bool) {
			return modeltest.Answer{Text: "[task done]it[/task]"}, true
		}
		o.run(inWaves)
		if len(o.asked()) != calls || !o.lines[0].Stop.Is(runtype.StopBudget) {
			t.Errorf("under %s: submissions of %v lines, and %+v", limit, o.server.Sizes(), o.lines[0].Stop)
		}
	}
}

func TestAChangedAgentKeepsWhatWasSubmitted(t *testing.T) {
	o := newOvernight(t, config.OpenAI, 3)
	o.detach(3)
	o.edit("Judge.", "Judge well.")
	if _, err := o.try(t.Context(), inWaves); !errors.As(err, new(*batch.ChangedError)) {
		t.Fatalf("got %v", err)
	}
	o.finish(batch.Options{BatchAPI: true, Policy: batch.Rerun}, 3)
	o.wantSizes(3, 3)
	if !strings.Contains(o.server.Calls()[5].Text(), "Judge well.") {
		t.Error("the earlier validator was asked")
	}
}

func TestFreshWithdrawsWhatItReplacesAndCountsWhatWasAnswered(t *testing.T) {
	o := newOvernight(t, config.OpenAI, 3)
	o.line = times(1, "0", modeltest.Answer{Status: modeltest.Stuck})
	o.detach(3)
	if report := o.finish(batch.Options{BatchAPI: true, Policy: batch.Fresh}, 1+3); report.AllUsage.Lost != 2 {
		t.Errorf("%+v", report.AllUsage)
	}
}

func TestWithdrawing(t *testing.T) {
	atBothProviders(t, 4, func(o *overnight) {
		o.line = times(1, "0", modeltest.Answer{Status: modeltest.Stuck})
		var looks atomic.Int64
		o.server.Intercept(func(step modeltest.Step, _ http.ResponseWriter, _ *http.Request, _ http.Handler) bool {
			if step == modeltest.Look && looks.Add(1) == 2 {
				if n, err := batch.Withdraw(o.Context(), o.engine, o.agent()); n != 1 || err != nil {
					o.Errorf("withdrew %d, %v", n, err)
				}
			}
			return false
		})
		if report := o.run(inWaves); !errors.Is(report.Pause, batch.ErrWithdrawn) {
			o.Fatalf("%+v", report)
		}
		o.wantSizes(4)
		o.finish(inWaves, 4)
	})
}

func TestCancelledRowsWithdrawASubmissionOnceNoneWaits(t *testing.T) {
	o := newOvernight(t, config.OpenAI, 2)
	o.server.SetIdle(true)
	o.detach(2)
	for want, line := range o.lines {
		_, err := o.engine.Edit(t.Context(), line.Run, orchestrator.Edit{Op: orchestrator.EditCancel})
		summary, other := o.engine.Summary(t.Context(), line.Run)
		o.must(errors.Join(err, other))
		if withdrawn, _, err := batch.WithdrawUnwanted(t.Context(), o.engine, summary.Batch); withdrawn != want || err != nil {
			t.Fatalf("withdrew %d, %v", withdrawn, err)
		}
	}
	if report := o.run(inWaves); report.Failed != 2 || report.AllUsage.Cost != 0 || report.Pause != nil {
		t.Errorf("%+v", report)
	}
}

// breaking answers the first requests of a step with a status, after acting on them or not.
func breaking(count int64, at modeltest.Step, status int, act bool) func(modeltest.Step, http.ResponseWriter, *http.Request, http.Handler) bool {
	var seen atomic.Int64
	return func(step modeltest.Step, w http.ResponseWriter, r *http.Request, usual http.Handler) bool {
		if step != at || seen.Add(1) > count {
			return false
		}
		recorded := httptest.NewRecorder()
		if act {
			usual.ServeHTTP(recorded, r)
		}
		if status != http.StatusOK {
			http.Error(w, `{"error": {"message": "no"}}`, status)
		} else {
			first, _ := recorded.Body.ReadBytes('\n')
			_, _ = w.Write(first)
		}
		return true
	}
}

func TestAProvidersPassingFaultsCostNothing(t *testing.T) {
	for _, fault := range []struct {
		step   modeltest.Step
		status int
		act    bool
	}{
		{modeltest.Upload, 500, true}, {modeltest.Create, 502, true}, {modeltest.Create, 502, false}, {modeltest.Create, 413, false},
		{modeltest.Look, 503, false}, {modeltest.Download, 500, false}, {modeltest.Download, 200, true},
	} {
		t.Run(fmt.Sprint(fault), func(t *testing.T) {
			atBothProviders(t, 6, func(o *overnight) {
				o.server.Intercept(breaking(2, fault.step, fault.status, fault.act))
				o.finish(inWaves, 6)
				if len(o.asked()) != 12 {
					o.Errorf("submissions of %v lines", o.server.Sizes())
				}
			})
		})
	}
}

func TestAServerWithNoBatchAPI(t *testing.T) {
	o := newOvernight(t, config.OpenAI, 3)
	o.server.Intercept(breaking(99, modeltest.Upload, 404, false))
	if report := o.run(inWaves); report.Pause == nil || !strings.Contains(report.Pause.Error(), "batch_api: false") {
		t.Fatalf("%+v", report)
	}
	o.finish(batch.Options{}, 6)
}

func TestASubmissionThatIsGoneIsGivenUpOnlyWhenAsked(t *testing.T) {
	o := newOvernight(t, config.OpenAI, 2)
	o.server.Intercept(breaking(3, modeltest.Download, 404, false))
	for range 2 {
		if report := o.run(inWaves); report.Pause == nil || !strings.Contains(report.Pause.Error(), "cannot be collected") {
			t.Fatalf("%+v", report)
		}
	}
	o.wantSizes(2)
	_, err := batch.Withdraw(t.Context(), o.engine, o.agent())
	o.must(err)
	o.finish(inWaves, 1+2)
}

func TestInterruptingLeavesSubmissionsStanding(t *testing.T) {
	o := newOvernight(t, config.Anthropic, 3)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	o.server.SetIdle(true)
	o.server.Intercept(func(step modeltest.Step, _ http.ResponseWriter, _ *http.Request, _ http.Handler) bool {
		if step == modeltest.Look {
			interrupt()
		}
		return false
	})
	report, err := o.try(ctx, inWaves)
	if err != nil || !errors.Is(report.Pause, orchestrator.ErrInterrupted) || report.Submitted != 3 {
		t.Fatalf("%+v, %v", report, err)
	}
	o.server.SetIdle(false)
	o.finish(inWaves, 3)
}

func TestAModelThatHidesItsBatchAPIIsNotCalledAtFullPrice(t *testing.T) {
	f := newFixture(t, "a")
	f.run(inWaves)
	f.wantAsked()
	if !strings.Contains(f.lines[0].Error, "no Batch API") {
		t.Errorf("%+v", f.lines[0])
	}
}
