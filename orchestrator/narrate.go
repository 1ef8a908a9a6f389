package orchestrator

import (
	"cmp"
	"time"

	"github.com/baton/baton/internal/core/protocol"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/presets"
)

// narrator turns the records of a run into events, whether they are being decided or read back.
type narrator struct {
	observed bool
	events   []Event
	input    record.Input
	mark     int    // where the events of input begin
	changed  bool   // the board, since the last status line
	lastLine string // the last status line
}

func (v *foldedRun) listen(observed bool) {
	v.observed, v.state.Observe, v.events = observed, nil, nil
	if observed {
		v.state.Observe = v.observe
	}
}

func (v *foldedRun) add(e Event) {
	e.Agent, e.Seq, e.Time = v.agent.Agent.Name, v.seq+1, time.UnixMilli(v.input.At)
	e.Run = v.id()
	if v.input.Start != nil {
		e.Run = v.input.Start.Run
	}
	if t := v.state.Board.Get(e.Task); t != nil {
		e.Title = t.Title
	}
	v.events = append(v.events, e)
}

func eventOf(kind EventKind, c rules.Call) Event {
	return Event{Kind: kind, Task: c.Task, Within: c.Within, Preset: c.Preset, Seat: Seat(c.Seat)}
}

// announce tells of an input, ahead of what is decided on it.
func (v *foldedRun) announce(in record.Input) {
	v.input, v.mark = in, len(v.events)
	if !v.observed {
		return
	}
	call, _ := v.state.CallFor(in.Task, in.Within)
	e := eventOf(EventReply, call)
	e.Text, e.Line, e.Failed = in.Text, in.Line, in.Failed || in.Kind == record.RequestFailed
	switch in.Kind {
	case record.Replied, record.RequestFailed, record.Exited:
		e.Spent = v.spent(call, in)
		if call.Summary && in.Kind == record.Replied {
			e.Summary, e.Text, e.Line = true, "", "🗜️ summarised its earlier messages"
		}
	case record.Lost:
		call.Model = in.Model
		e.Kind, e.Spent = EventLost, v.spent(call, in)
	case record.Unanswered:
		e.Kind = EventRetry
		if in.Text == "" {
			return
		}
	case record.Checked:
		e.Kind, e.Preset, e.Seat, e.Spent = EventCheck, "", "", &Spent{Milliseconds: in.Took}
	case record.Edited:
		if in.Edit == nil {
			return // the record is damaged
		}
		e = Event{Kind: EventEdit, Task: in.Edit.Task, Edit: in.Edit}
	default:
		return
	}
	v.add(e)
}

func (v *foldedRun) spent(call rules.Call, in record.Input) *Spent {
	spent := &Spent{Usage: in.Usage, Estimated: in.Estimated, Cost: in.Cost, Milliseconds: in.Took, Reused: in.Reused, Finish: finishOf(in)}
	switch preset := cmp.Or(call.Agent, v.agent.Agent).Presets[call.Preset]; {
	case len(preset.Command) > 0 && in.Kind != record.Lost:
		spent.Provider, spent.Model = "command", preset.Command[0]
	case call.Model == "":
		spent.Provider, spent.Model = "script", "scripted"
	default:
		model := v.agent.Agent.Models[cmp.Or(in.Fallback, call.Model)]
		spent.Provider, spent.Model = model.Provider, model.Model
	}
	return spent
}

// finishOf uses OpenTelemetry's words.
func finishOf(in record.Input) string {
	switch {
	case in.Fault == presets.Refused:
		return "content_filter"
	case in.Kind == record.RequestFailed || in.Kind == record.Lost || in.Unparsed != "":
		return "error"
	case in.CutOff:
		return "length"
	case len(in.ToolCalls) > 0:
		return "tool_call"
	}
	return "stop"
}

// retract takes back the announcement of an input that left no record.
func (v *foldedRun) retract() { v.events = v.events[:v.mark] }

func (v *foldedRun) endRecord() {
	v.reportPlan()
	v.seq++
}

func (v *foldedRun) reportPlan() {
	if !v.changed {
		return
	}
	v.changed = false
	if line := v.state.Board.StatusLine(); line != v.lastLine {
		v.lastLine = line
		v.add(Event{Kind: EventPlan, Text: line})
	}
}

func (v *foldedRun) observe(e record.Event, call rules.Call) {
	switch e.Kind {
	case record.Changed:
		change := e.Change
		v.changed = true
		v.add(Event{Kind: EventChange, Task: change.ID, Change: &change})
	case record.Began:
		v.add(Event{Kind: EventAsk, Text: v.state.Goal()})
	case record.Answered:
		v.reportPlan()
		v.add(Event{Kind: EventAnswer, Text: e.Text})
	case record.StatusChanged:
		v.reportPlan()
		v.add(Event{Kind: EventStatus, Status: e.Status, Stop: e.Stop, Text: causeOf(e.Stop)})
	case record.Remarked:
		v.add(Event{Kind: EventRemark, Text: e.Text})
	case record.Rejected:
		v.add(Event{Kind: EventRejected, Text: e.Text})
	case record.Noted:
		if e.Note.Text != "" { // or it is only counted
			v.add(Event{Kind: EventNote, Task: e.Note.Task, Note: e.Note, Text: e.Note.Text})
		}
	case record.Returned:
		v.observeTool(e, call)
	case record.Corrected, record.Reminded:
		correction := eventOf(EventCorrection, call)
		correction.Text = e.Text
		v.add(correction)
		fallthrough
	default:
		v.observeCall(call)
	}
}

func (v *foldedRun) observeCall(call rules.Call) {
	e := eventOf(EventCall, call)
	switch {
	case call.Kind.ForPerson():
		question := v.question(call)
		e.Kind, e.Question = EventQuestion, &question
	case call.Kind == record.ToolCall:
		e.Kind, e.Tool = EventToolCall, new(call.Tool)
	case !paid(call):
		return
	}
	v.add(e)
}

func (v *foldedRun) observeTool(returned record.Event, call rules.Call) {
	e := eventOf(EventToolCall, call)
	e.Tool = new(call.Tool)
	if call.OnBoard {
		e.Line = "📋 " + protocol.PlanVerb(call.Tool)
		v.add(e)
		v.changed, v.lastLine = false, v.state.Board.StatusLine()
		e.Line = v.lastLine
	} else if v.input.Kind == record.ToolRan {
		e.Line, e.Spent = v.input.Line, &Spent{Milliseconds: v.input.Took}
	}
	e.Kind, e.Text, e.Failed = EventTool, returned.Text, returned.Failed
	v.add(e)
}
