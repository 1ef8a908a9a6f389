package acp

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

// call is a tool call or a question that the editor shows as unfinished. A job has one at a time.
type call struct {
	job
	// id is baton's own, since the ids that models give their calls repeat.
	id      sdk.ToolCallId
	title   string
	kind    sdk.ToolKind
	subject []sdk.ToolCallContent // what a person is asked about
	args    string
	review  int // the id of the question whose verdict ends it, or 0
}

// job is a task, or one within its child run.
type job struct {
	task   int
	within string
}

func anyCall(*call) bool { return true }

// find returns the first open call that matches, or nil.
func (d *display) find(matches func(*call) bool) *call {
	if i := slices.IndexFunc(d.calls, matches); i >= 0 {
		return d.calls[i]
	}
	return nil
}

func (d *display) callOf(j job) *call { return d.find(func(c *call) bool { return c.job == j }) }

func content(text string) []sdk.ToolCallContent {
	return []sdk.ToolCallContent{sdk.ToolContent(sdk.TextBlock(fence(text)))}
}

func (d *display) begin(c *call, options ...sdk.ToolCallStartOpt) {
	c.title = term.Line(c.title, 200)
	if c.within != "" && c.review == 0 { // a review's subject says so itself
		c.title += term.ChildMark(c.task)
	}
	c.id, d.calls = sdk.ToolCallId(rand.Text()), append(d.calls, c)
	d.post(sdk.StartToolCall(c.id, c.title, append(options, sdk.WithStartKind(c.kind))...))
}

func (d *display) startTool(e orchestrator.Event) {
	if c := d.callOf(job{e.Task, e.Within}); c != nil { // a shell command that has been approved
		d.send(sdk.UpdateToolCall(c.id, sdk.WithUpdateStatus(sdk.ToolCallStatusInProgress)))
		return
	}
	options := []sdk.ToolCallStartOpt{sdk.WithStartStatus(sdk.ToolCallStatusInProgress)}
	if json.Valid([]byte(e.Tool.Args)) {
		options = append(options, sdk.WithStartRawInput(json.RawMessage(e.Tool.Args)))
	}
	c := &call{job: job{e.Task, e.Within}, args: e.Tool.Args, title: e.Tool.Name, kind: kindOf(e.Tool.Name), subject: content(e.Tool.Args)}
	switch path := gjson.Get(e.Tool.Args, "path").Str; {
	case e.Kind == orchestrator.EventToolCall && e.Line != "":
		c.title, c.kind = e.Line, sdk.ToolKindThink
	case c.kind == sdk.ToolKindExecute:
		c.title += ": " + gjson.Get(e.Tool.Args, "command").Str
	case c.kind != sdk.ToolKindOther && path != "":
		c.title += ": " + path
		if d.root != "" && filepath.IsLocal(path) {
			options = append(options, sdk.WithStartLocations([]sdk.ToolCallLocation{{Path: filepath.Join(d.root, path)}}))
		}
	}
	d.begin(c, options...)
}

func kindOf(tool string) sdk.ToolKind {
	switch tool {
	case config.ReadFile:
		return sdk.ToolKindRead
	case config.WriteFile, config.EditFile:
		return sdk.ToolKindEdit
	case config.ListFiles, config.SearchFiles:
		return sdk.ToolKindSearch
	case config.Shell:
		return sdk.ToolKindExecute
	default:
		return sdk.ToolKindOther
	}
}

func (d *display) endTool(e orchestrator.Event) {
	if d.callOf(job{e.Task, e.Within}) == nil { // it began before a pause
		d.startTool(e)
	}
	result := e.Text
	if !strings.Contains(result, e.Line) {
		result = e.Line + "\n" + result
	}
	d.endCall(d.callOf(job{e.Task, e.Within}), !e.Failed, result)
}

func (d *display) endCall(c *call, well bool, result string) {
	d.calls = slices.DeleteFunc(d.calls, func(open *call) bool { return open == c })
	status, shown := sdk.ToolCallStatusFailed, content(result)
	if well {
		status = sdk.ToolCallStatusCompleted
	}
	if c.review != 0 {
		shown = slices.Concat(c.subject, shown)
	}
	d.send(sdk.UpdateToolCall(c.id, sdk.WithUpdateStatus(status), sdk.WithUpdateContent(shown)))
}

// endCalls leaves nothing spinning in the editor.
func (d *display) endCalls(why string, which func(*call) bool) {
	for c := d.find(which); c != nil; c = d.find(which) {
		d.endCall(c, false, why)
	}
}

// pose shows a question, unless it is shown already.
func (d *display) pose(q orchestrator.Question) *call {
	if c := d.callOf(job{q.Task, q.Within}); c != nil {
		return c
	}
	c := &call{job: job{q.Task, q.Within}, title: strings.TrimSuffix("Review "+q.Subject()+": "+q.Title, ": "), kind: sdk.ToolKindOther, subject: content(q.Text), review: q.ID}
	c.subject = append(c.subject, d.diffContent(term.DiffOf(q))...)
	if q.Kind == orchestrator.AboutShell {
		c.title, c.kind, c.review = config.Shell+": "+q.Text, sdk.ToolKindExecute, 0
	}
	d.begin(c, sdk.WithStartStatus(sdk.ToolCallStatusPending), sdk.WithStartContent(c.subject))
	return c
}

// decide ends a review with its verdict, wherever that was given.
func (d *display) decide(edit orchestrator.Edit) {
	c := d.find(func(c *call) bool {
		return c.task == edit.Task && c.review != 0 && (edit.Question == 0 || edit.Question == c.review)
	})
	switch {
	case c == nil:
	case edit.Op == orchestrator.EditApprove:
		d.endCall(c, true, cmp.Or(edit.Text, "Approved."))
	case edit.Op == orchestrator.EditReject:
		d.endCall(c, false, "Rejected: "+edit.Text)
	}
}
