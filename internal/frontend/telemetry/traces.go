package telemetry

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/orchestrator"
)

// Tracer makes a trace of each stretch in which a run is running: a span for the run, one for each
// attempt at a task, and one for each call.
type Tracer struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
	root     context.Context
	withText bool

	mutex sync.Mutex
	runs  map[string]*runTrace
}

type runTrace struct {
	span  trace.Span
	tasks map[int]trace.Span
}

// Observe takes in an event. It is safe for concurrent use, and never waits for the collector.
func (t *Tracer) Observe(e orchestrator.Event) {
	if e.Kind == orchestrator.EventText {
		return
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if e.Kind == orchestrator.EventStatus && e.Status == orchestrator.Running {
		t.endRun(e.Run, e.Time) // it is still open if its store failed under it
		_, span := t.tracer.Start(t.root, "invoke_agent", trace.WithTimestamp(e.Time), trace.WithAttributes(
			attribute.String("gen_ai.operation.name", "invoke_agent"), attribute.String("gen_ai.conversation.id", e.Run),
			attribute.String("gen_ai.agent.name", e.Agent)))
		t.runs[e.Run] = &runTrace{span, map[int]trace.Span{}}
		return
	}
	run := t.runs[e.Run]
	if run == nil {
		return // an edit of a run that is not running
	}
	switch e.Kind {
	case orchestrator.EventStatus:
		run.span.SetAttributes(attribute.String("baton.run.status", string(e.Status)))
		t.setText(run.span, "baton.run.cause", e.Text)
		describeStop(run.span, e.Stop)
		if e.Status == orchestrator.Failed {
			fail(run.span, "run_failed")
		}
		t.endRun(e.Run, e.Time)
	case orchestrator.EventChange:
		t.observeChange(run, e)
	case orchestrator.EventReply, orchestrator.EventTool, orchestrator.EventCheck:
		t.observeCall(run, e)
	case orchestrator.EventRetry, orchestrator.EventCorrection, orchestrator.EventRejected:
		t.mark(run, e)
	case orchestrator.EventQuestion:
		t.mark(run, e, attribute.String("baton.question.kind", string(e.Question.Kind)))
	case orchestrator.EventNote:
		task := attribute.Int("baton.task.id", e.Task)
		if run.tasks[e.Task] == nil {
			e.Task = 0 // a task's changes are undone after its last attempt, and that is no further one
		}
		t.mark(run, e, attribute.String("baton.note.kind", string(e.Note.Kind)), task)
	}
}

func (t *Tracer) mark(run *runTrace, e orchestrator.Event, attributes ...attribute.KeyValue) {
	t.spanOf(run, e, e.Time).AddEvent("baton."+string(e.Kind), trace.WithTimestamp(e.Time), trace.WithAttributes(attributes...))
}

// describeStop leaves the stop's texts out, since they may quote a model or a person.
func describeStop(span trace.Span, stop *orchestrator.Stop) {
	if stop == nil {
		return
	}
	span.SetAttributes(attribute.String("baton.stop.kind", string(stop.Kind)))
	if stop.Limit != "" {
		span.SetAttributes(attribute.String("baton.stop.limit", string(stop.Limit)))
	}
	if stop.Task != 0 {
		span.SetAttributes(attribute.Int("baton.stop.task", stop.Task))
	}
}

func (t *Tracer) endRun(id string, at time.Time) {
	if run := t.runs[id]; run != nil {
		for _, span := range run.tasks {
			span.End(trace.WithTimestamp(at))
		}
		run.span.End(trace.WithTimestamp(at))
		delete(t.runs, id)
	}
}

func (t *Tracer) start(parent trace.Span, name string, e orchestrator.Event, at time.Time, kind trace.SpanKind) trace.Span {
	_, span := t.tracer.Start(trace.ContextWithSpan(t.root, parent), name, trace.WithTimestamp(at), trace.WithSpanKind(kind),
		trace.WithAttributes(attribute.String("gen_ai.conversation.id", e.Run), attribute.Int("baton.task.id", e.Task)))
	return span
}

// spanOf returns the span of an event's task, or of the run for the planner and the answer's review.
// A resumed run tells of no start for the tasks that were under way, so the first event of a task
// opens its span.
func (t *Tracer) spanOf(run *runTrace, e orchestrator.Event, at time.Time) trace.Span {
	if e.Task == 0 {
		return run.span
	}
	if run.tasks[e.Task] == nil {
		run.tasks[e.Task] = t.start(run.span, "task", e, at, trace.SpanKindInternal)
		t.setText(run.tasks[e.Task], "baton.task.title", e.Title)
	}
	return run.tasks[e.Task]
}

func (t *Tracer) observeChange(run *runTrace, e orchestrator.Event) {
	switch op, span := e.Change.Op, run.tasks[e.Task]; {
	case op == tasks.Start:
		t.spanOf(run, e, e.Time)
	case span != nil && (op == tasks.Complete || op == tasks.Fail || op == tasks.PutBack || op == tasks.Remove):
		span.SetAttributes(attribute.String("baton.task.outcome", string(op)))
		if op == tasks.Fail {
			fail(span, "attempt_failed")
			t.setText(span, "baton.task.feedback", e.Change.Text)
		}
		span.End(trace.WithTimestamp(e.Time))
		delete(run.tasks, e.Task)
	}
}

// observeCall makes a whole span of a call that has ended, since only then is it known which model answered.
func (t *Tracer) observeCall(run *runTrace, e orchestrator.Event) {
	began := e.Time
	if e.Spent != nil {
		began = began.Add(-time.Duration(e.Spent.Milliseconds) * time.Millisecond)
	}
	parent := t.spanOf(run, e, began)
	var span trace.Span
	switch {
	case e.Kind == orchestrator.EventCheck:
		span = t.start(parent, "check", e, began, trace.SpanKindInternal)
		t.setText(span, "baton.output", e.Text)
	case e.Kind == orchestrator.EventTool:
		span = t.start(parent, "execute_tool "+clip(e.Tool.Name, 64), e, began, trace.SpanKindInternal)
		span.SetAttributes(attribute.String("gen_ai.operation.name", "execute_tool"),
			attribute.String("gen_ai.tool.name", clip(e.Tool.Name, 64)), attribute.String("gen_ai.tool.call.id", clip(e.Tool.ID, 128)))
		t.setText(span, "gen_ai.tool.call.arguments", e.Tool.Args)
		t.setText(span, "gen_ai.tool.call.result", e.Text)
	case e.Spent.Provider == "command":
		span = t.start(parent, "command "+e.Preset, e, began, trace.SpanKindInternal)
		t.setText(span, "baton.output", e.Text)
	default:
		span = t.start(parent, "chat "+e.Spent.Model, e, began, trace.SpanKindClient)
		t.describeReply(span, e)
	}
	if e.Preset != "" {
		span.SetAttributes(attribute.String("baton.preset", e.Preset), attribute.String("baton.seat", string(e.Seat)))
	}
	if e.Failed {
		fail(span, "call_failed")
	}
	span.End(trace.WithTimestamp(e.Time))
}

func (t *Tracer) describeReply(span trace.Span, e orchestrator.Event) {
	span.SetAttributes(
		attribute.String("gen_ai.operation.name", "chat"),
		attribute.String("gen_ai.provider.name", e.Spent.Provider),
		attribute.String("gen_ai.request.model", e.Spent.Model),
		attribute.StringSlice("gen_ai.response.finish_reasons", []string{e.Spent.Finish}),
		attribute.Bool("baton.reused", e.Spent.Reused),
	)
	if !e.Spent.Reused {
		span.SetAttributes(
			attribute.Int("gen_ai.usage.input_tokens", e.Spent.Input),
			attribute.Int("gen_ai.usage.output_tokens", e.Spent.Output),
			attribute.Int("gen_ai.usage.cache_read.input_tokens", e.Spent.CacheRead),
			attribute.Int("gen_ai.usage.cache_creation.input_tokens", e.Spent.CacheWrite),
			attribute.Bool("baton.usage.estimated", e.Spent.Estimated),
			attribute.Float64("baton.cost", e.Spent.Cost),
		)
	}
	if e.Summary { // its text is not in the event
		span.SetAttributes(attribute.Bool("baton.summary", true))
	} else if t.withText {
		parts := []map[string]string{{"type": "text", "content": clip(e.Text, mostText)}}
		messages, _ := json.Marshal([]map[string]any{{"role": "assistant", "parts": parts}}) // only strings
		span.SetAttributes(attribute.String("gen_ai.output.messages", string(messages)))
	}
}

func fail(span trace.Span, kind string) {
	span.SetStatus(codes.Error, "")
	span.SetAttributes(attribute.String("error.type", kind))
}

// mostText keeps a batch of spans within what collectors accept.
const mostText = 8 << 10

// setText adds what a model or a person wrote, if that was asked for.
func (t *Tracer) setText(span trace.Span, name, text string) {
	if t.withText && text != "" {
		span.SetAttributes(attribute.String(name, clip(text, mostText)))
	}
}

// clip also makes a text valid UTF-8, without which the whole batch could not be encoded.
func clip(text string, most int) string {
	if len(text) > most {
		text = text[:most] + "…"
	}
	return strings.ToValidUTF8(text, "")
}
