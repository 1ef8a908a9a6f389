package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"

	"github.com/baton/baton/presets"
	"github.com/baton/baton/presets/internal/wire"
)

func (m *model) completeResponse(ctx context.Context, request presets.Request) (presets.Reply, error) {
	reader := &responseReader{owner: m.owner(responsesAPI), tools: len(request.Tools) > 0, draft: wire.Draft{OnText: request.OnText}}
	return m.endpoint.Call(ctx, reader, func(ctx context.Context) (response *http.Response, err error) {
		err = m.responses.NewStreaming(ctx, m.responseParams(request), option.WithResponseInto(&response)).Err()
		return response, err
	})
}

func (m *model) responseParams(request presets.Request) responses.ResponseNewParams {
	system, messages := wire.Conversation(request, m.FoldSystem)
	params := responses.ResponseNewParams{Model: m.Model.Model, Store: sdk.Bool(false)}
	if system != "" {
		params.Instructions = sdk.String(system)
	}
	for _, message := range messages {
		params.Input.OfInputItemList = append(params.Input.OfInputItemList, m.inputItems(message)...)
	}
	if m.MaxOutputTokens > 0 {
		params.MaxOutputTokens = sdk.Int(int64(m.MaxOutputTokens))
	}
	tools, callable := wire.Declared(request)
	if !callable {
		params.ToolChoice.OfToolChoiceMode = param.NewOpt(responses.ToolChoiceOptionsNone)
	}
	for _, tool := range tools {
		function := &responses.FunctionToolParam{Name: tool.Name, Description: sdk.String(tool.Description), Strict: sdk.Bool(false)}
		function.SetExtraFields(map[string]any{"parameters": wire.Parameters(tool)})
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: function})
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	if schema, strict := m.schema(request); schema != nil {
		format := &responses.ResponseFormatTextJSONSchemaConfigParam{Name: schemaName, Strict: sdk.Bool(strict)}
		format.SetExtraFields(map[string]any{"schema": schema})
		params.Text.Format.OfJSONSchema = format
	}
	// One model's calls may use both APIs, which name this parameter differently.
	extra := maps.Clone(m.Params)
	if effort, ok := extra["reasoning_effort"].(string); ok {
		params.Reasoning.Effort = sdk.ReasoningEffort(effort)
		delete(extra, "reasoning_effort")
	}
	params.SetExtraFields(extra)
	return params
}

func (m *model) inputItems(message presets.Message) (items []responses.ResponseInputItemUnionParam) {
	if message.Speaker == presets.ToolResult {
		result := responses.ResponseInputItemParamOfFunctionCallOutput(message.Text)
		result.OfFunctionCallOutput.CallID = sdk.String(message.CallID)
		return append(items, result)
	}
	for _, reasoning := range wire.Kept[[]json.RawMessage](m.owner(responsesAPI), message.Raw) {
		items = append(items, param.Override[responses.ResponseInputItemUnionParam](reasoning))
	}
	if message.Text != "" {
		items = append(items, responses.ResponseInputItemParamOfMessage(message.Text, responses.EasyInputMessageRole(message.Speaker)))
	}
	for _, call := range message.ToolCalls {
		items = append(items, responses.ResponseInputItemParamOfFunctionCall(string(wire.Arguments(call)), call.ID, call.Name))
	}
	return items
}

// responseReader passes text on as it comes, and takes the reply from the final response.
type responseReader struct {
	owner string
	tools bool
	draft wire.Draft
	final gjson.Result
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
		r.draft.Write(event.Get("delta").Str)
	case "response.reasoning_text.delta", "response.reasoning_summary_text.delta", "response.refusal.delta", "response.function_call_arguments.delta":
		r.draft.Output(len(event.Get("delta").Str))
	case "response.output_item.added":
		r.draft.Output(len(event.Get("item.name").Str))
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
	var reasoning []json.RawMessage
	for _, item := range r.final.Get("output").Array() {
		switch item.Get("type").Str {
		case "message":
			for _, part := range item.Get("content").Array() {
				if refusal := part.Get("refusal").Str; refusal != "" {
					return reply, wire.Declined(refusal)
				}
				whole.Write(part.Get("text").Str)
			}
		case "function_call":
			whole.Count(len(item.Raw))
			reply.ToolCalls = append(reply.ToolCalls, presets.ToolCall{ID: item.Get("call_id").Str, Name: item.Get("name").Str, Args: item.Get("arguments").Str})
		case "reasoning":
			// Nothing is stored at the server, so an item without its content cannot be sent back.
			if r.tools && item.Get("encrypted_content").Str != "" {
				whole.Count(len(item.Raw))
				reasoning = append(reasoning, json.RawMessage(item.Raw))
			}
		}
	}
	reply.Text = whole.Text()
	// The API refuses reasoning that nothing follows.
	if reasoning != nil && (reply.Text != "" || reply.ToolCalls != nil) {
		reply.Raw, err = wire.Keep(r.owner, reasoning)
	}
	return reply, cmp.Or(whole.Err(), err)
}
