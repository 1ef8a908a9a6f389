package openai

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/presets"
	"github.com/baton/baton/presets/internal/wire"
)

// responseReader passes text on as it comes, and takes the reply from the final response.
type responseReader struct {
	owner string
	tools bool
	draft wire.Draft
	final gjson.Result
	aside bool // the item under way is commentary, which may not be the reply
}

func (r *responseReader) Read(data []byte) error {
	if string(data) == wire.Done {
		return nil
	}
	if !gjson.ValidBytes(data) {
		return errors.New("an event is not JSON")
	}
	switch event := gjson.ParseBytes(data); event.Get("type").Str {
	case "response.output_text.delta":
		if piece := event.Get("delta").Str; r.aside {
			r.draft.Output(len(piece))
		} else {
			r.draft.Write(piece)
		}
	case "response.reasoning_text.delta", "response.reasoning_summary_text.delta", "response.refusal.delta", "response.function_call_arguments.delta":
		r.draft.Output(len(event.Get("delta").Str))
	case "response.output_item.added":
		r.draft.Output(len(event.Get("item.name").Str))
		r.aside = event.Get("item.phase").Str == string(commentary)
	case "response.completed", "response.incomplete", "response.failed":
		r.final = event.Get("response")
	case "": // not streamed
		r.final = event
	}
	return r.draft.Err()
}

func (r *responseReader) Spent() (*presets.Usage, int) {
	tokens := r.final.Get("usage")
	count := func(path string) int { return max(int(tokens.Get(path).Int()), 0) }
	usage := wire.Reported(presets.Usage{
		Input: count("input_tokens"), Output: count("output_tokens"),
		CacheRead: count("input_tokens_details.cached_tokens"), CacheWrite: count("input_tokens_details.cache_write_tokens"),
	})
	// The final response repeats what was streamed, if anything was.
	final := textBytes(r.final.Get("output.#.[name,arguments,content.#.text,content.#.refusal,summary.#.text]"))
	return usage, max(r.draft.Streamed(), final)
}

func (r *responseReader) Reply() (reply presets.Reply, err error) {
	switch status := r.final.Get("status").Str; {
	case r.final.Get("error").IsObject():
		return reply, wire.EventError(r.final.Get("error").Raw)
	case r.final.Get("incomplete_details.reason").Str == "content_filter":
		return reply, wire.Declined("the reply was filtered")
	case status == "incomplete":
		reply.CutOff = true
	case status != "completed":
		return reply, wire.ErrBrokenOff
	}
	var whole wire.Draft
	if r.draft.Text() == "" {
		whole.OnText = r.draft.OnText
	}
	if refusal := r.final.Get("output.#.content.#.refusal|@flatten|0").Str; refusal != "" {
		return reply, wire.Declined(refusal)
	}
	var kept []any // items to send back, and a phase in the place of the reply's text
	answered := r.final.Get(`output.#(phase=="` + string(finalAnswer) + `")`).Exists()
	for _, item := range r.final.Get("output").Array() {
		switch phase := item.Get("phase").Str; item.Get("type").Str {
		case "message":
			text := partsText(item.Get("content.#.text"))
			if answered && phase == string(commentary) {
				whole.Count(len(text))
				kept = append(kept, assistantItem(text, commentary))
				continue
			} else if whole.Text() != "" && text != "" {
				whole.Write("\n\n")
			}
			whole.Write(text)
			if phase != "" && (r.tools || kept != nil) {
				kept = append(kept, phase)
			}
		case "function_call":
			whole.Count(len(item.Raw))
			reply.ToolCalls = append(reply.ToolCalls, presets.ToolCall{ID: item.Get("call_id").Str, Name: item.Get("name").Str, Args: item.Get("arguments").Str})
		case "reasoning":
			// Nothing is stored at the server, so an item without its content cannot be sent back.
			if r.tools && item.Get("encrypted_content").Str != "" {
				whole.Count(len(item.Raw))
				kept = append(kept, json.RawMessage(item.Raw))
			}
		}
	}
	reply.Text = whole.Text()
	// The API refuses reasoning that nothing follows.
	if kept != nil && (reply.Text != "" || reply.ToolCalls != nil) {
		reply.Raw, err = wire.Keep(r.owner, kept)
	}
	return reply, cmp.Or(whole.Err(), err)
}
