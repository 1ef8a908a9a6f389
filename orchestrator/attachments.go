package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/support/attach"
	"github.com/baton/baton/presets"
)

// This file turns the references in a request into attachments.

// attachments are those that a run's own inputs and tool results brought. They are safe to use beside the loop.
type attachments struct {
	store  *journal.Store
	team   *preparedAgent
	run    string
	inputs map[string]string
}

func (r *run) attachments() attachments {
	return attachments{r.engine.store, r.agent, r.id(), r.state.Start.Inputs}
}

// load returns ErrNotFound for a reference that was only written, by a model or in a row.
func (a attachments) load(ctx context.Context, ref attach.Ref) ([]byte, error) {
	data, err := a.store.BlobOf(ctx, a.run, ref.Digest)
	switch {
	case err != nil:
		return nil, err
	case attach.Digest(data) != ref.Digest:
		return nil, fmt.Errorf("the stored copy of %s is damaged", ref.Name)
	case attach.TypeOf(data) != ref.Type:
		return nil, ErrNotFound
	}
	return data, nil
}

// keep stores the files of a tool's result, and returns its text with a reference to each, even if it was cut.
func (a attachments) keep(text string, files []File) (string, error) {
	if len(files) == 0 {
		return text, nil
	}
	for _, file := range files {
		if !strings.Contains(text, a.team.redact(file.Value)) {
			text += "\n" + file.Value
		}
	}
	return text, a.store.KeepBlobs(a.run, blobsOf(files))
}

// mention is the first place in a request that refers to an attachment.
type mention struct {
	attach.Ref
	message int  // the first, for the system prompt
	isInput bool // so that the call is of no use without it
}

func (a attachments) mentions(request presets.Request) (found []mention) {
	add := func(message int, text string) {
		for _, ref := range attach.Find(text) {
			if !slices.ContainsFunc(found, func(m mention) bool { return m.Digest == ref.Digest && m.Type == ref.Type }) {
				found = append(found, mention{ref, message, a.isInput(ref)})
			}
		}
	}
	add(0, request.System)
	for i, m := range request.Messages {
		if m.Speaker != presets.Assistant {
			add(i, m.Text)
		}
	}
	return found
}

func (a attachments) isInput(ref attach.Ref) bool {
	for _, value := range a.inputs {
		if own, is := attach.Parse(value); is && own.Digest == ref.Digest {
			return true
		}
	}
	for _, own := range a.team.fieldReferences(a.inputs) {
		if own.Digest == ref.Digest {
			return true
		}
	}
	return false
}

// sized gives a request that is not to be sent the tokens of its attachments.
func (a attachments) sized(request presets.Request, host attach.Host) presets.Request {
	for _, m := range a.mentions(request) {
		if m.isInput || request.Messages[m.message].Speaker == presets.ToolResult {
			request = withAttachment(request, m.message, presets.Attachment{Tokens: host.Tokens(m.Ref)})
		}
	}
	return request
}

func withAttachment(request presets.Request, message int, attachment presets.Attachment) presets.Request {
	request.Messages = slices.Clone(request.Messages)
	to := &request.Messages[message]
	to.Attachments = append(slices.Clip(to.Attachments), attachment)
	return request
}

// send makes a call with its attachments. Where the server says that it takes none, the call is made once more with
// what can be had as text, unless that would leave an input out.
func (a attachments) send(ctx context.Context, request presets.Request, host attach.Host, call func(presets.Request) (record.Input, error)) (record.Input, error) {
	mentions := a.mentions(request)
	if len(mentions) == 0 {
		return call(request)
	}
	try := func(p attacher) (record.Input, error) {
		for _, m := range mentions {
			if err := p.add(ctx, m); presets.FaultOf(err) == presets.Invalid {
				return a.team.outcomeOf(presets.Reply{}, err), nil
			} else if err != nil {
				return record.Input{}, err
			}
		}
		input, err := call(p.request)
		input.LeftOut = p.leftOut
		return input, err
	}
	input, err := try(attacher{attachments: a, request: request, host: host})
	refusal, ok := errors.AsType[*presets.Error](err)
	if !ok || refusal.Unsupported == "" {
		return input, err
	}
	host.PDFAsText = true
	noImages := refusal.Unsupported == presets.Images
	if noImages && slices.ContainsFunc(mentions, func(m mention) bool { return m.isInput && m.Type != attach.PDF }) {
		return input, err
	}
	request.OnRetry(fmt.Errorf("the model takes no %s, so it gets only their text, if they have any", refusal.Unsupported), 0)
	return try(attacher{attachments: a, request: request, host: host, noImages: noImages})
}

// attacher is a request that is being given its attachments.
type attacher struct {
	attachments
	request  presets.Request
	host     attach.Host
	noImages bool
	bytes    int
	leftOut  []string
}

// add fails with an Invalid fault for an input that the model cannot be given. A tool's attachment gives way to the cause.
func (p *attacher) add(ctx context.Context, m mention) error {
	data, err := p.load(ctx, m.Ref)
	switch missing := errors.Is(err, ErrNotFound); {
	case missing && !m.isInput:
		return nil
	case missing:
		err = errors.New("only a reference to it was given; give the file itself")
	case err != nil:
		return err
	default:
		err = p.attach(m, data)
	}
	if err != nil && m.isInput {
		return &presets.Error{Fault: presets.Invalid, Message: m.Name + ": " + err.Error()}
	} else if err != nil {
		p.leftOut = append(p.leftOut, p.team.redact(fmt.Sprintf("%s was not shown to the model: %v.", m.Name, err)))
		p.replace(m, fmt.Sprintf("[%s is left out: %v]", m.Name, err))
	}
	return nil
}

func (p *attacher) attach(m mention, data []byte) error {
	switch {
	case m.Type == attach.PDF && p.host.PDFAsText:
		text, leftOut, err := p.team.textOfPDF(m.Ref, data)
		if err != nil {
			return fmt.Errorf("%w, and this model takes a PDF only as text", err)
		}
		p.leftOut = append(p.leftOut, leftOut...)
		p.replace(m, text)
		return nil
	case p.noImages:
		return errors.New("the model takes no images")
	}
	if err := p.host.Check(m.Ref, len(data), p.bytes); err != nil {
		return err
	}
	p.bytes += len(data)
	p.request = withAttachment(p.request, m.message, presets.Attachment{Name: m.FileName(), MediaType: string(m.Type), Data: data, Tokens: p.host.Tokens(m.Ref)})
	return nil
}

// replace puts a text in the place of the first reference.
func (p *attacher) replace(m mention, text string) {
	p.request.Messages = slices.Clone(p.request.Messages)
	in := &p.request.Messages[m.message].Text
	if strings.Contains(p.request.System, m.String()) {
		in = &p.request.System
	}
	*in = strings.Replace(*in, m.String(), text, 1)
}
