package openai

import (
	"context"
	"encoding/json"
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
	return m.endpoint.Call(wire.Enclosing(ctx, request), reader, func(ctx context.Context) (response *http.Response, err error) {
		err = m.responses.NewStreaming(ctx, m.responseParams(request), option.WithResponseInto(&response)).Err()
		return response, err
	})
}

func (m *model) responseParams(request presets.Request) responses.ResponseNewParams {
	request = m.withoutRestating(request)
	system, messages := wire.Conversation(request, m.FoldSystem)
	params := responses.ResponseNewParams{Model: m.Model.Model, Store: sdk.Bool(false)}
	params.PromptCacheOptions.Mode = m.cacheMode(request, messages)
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
	params.SetExtraFields(wire.Merged(params.MarshalJSON, paramsForResponses(m.Params)))
	input := &params.Input.OfInputItemList
	ofSystem, ofFirst := m.stableParts(request, system, messages)
	if ofSystem.Stable != "" { // instructions cannot be marked
		*input = append(*input, contentMessage(presets.Message{}, ofSystem, responses.EasyInputMessageRoleDeveloper))
	} else if system != "" {
		params.Instructions = sdk.String(system)
	}
	if ofFirst.Stable != "" {
		*input, messages = append(*input, contentMessage(messages[0], ofFirst, responses.EasyInputMessageRoleUser)), messages[1:]
	}
	for _, message := range messages {
		*input = append(*input, m.inputItems(message)...)
	}
	return params
}

func contentMessage(message presets.Message, text wire.Parts, role responses.EasyInputMessageRole) responses.ResponseInputItemUnionParam {
	return responses.ResponseInputItemParamOfMessage(content(message, text), role)
}

func content(message presets.Message, text wire.Parts) (parts responses.ResponseInputMessageContentListParam) {
	for _, piece := range wire.Pieces(message, text) {
		var part responses.ResponseInputContentUnionParam
		switch a := piece.Attachment; {
		case a == nil:
			part = responses.ResponseInputContentParamOfInputText(piece.Text)
			if piece.Marked {
				part.OfInputText.PromptCacheBreakpoint.Mode = "explicit"
			}
		case a.IsImage():
			part.OfInputImage = &responses.ResponseInputImageParam{ImageURL: sdk.String(wire.DataURL(a)), Detail: responses.ResponseInputImageDetailAuto}
		default:
			part.OfInputFile = &responses.ResponseInputFileParam{Filename: sdk.String(a.Name), FileData: sdk.String(wire.DataURL(a))}
		}
		parts = append(parts, part)
	}
	return parts
}

// The phases of what a model says.
const (
	commentary  = responses.EasyInputMessagePhaseCommentary
	finalAnswer = responses.EasyInputMessagePhaseFinalAnswer
)

func assistantItem(text string, phase responses.EasyInputMessagePhase) responses.ResponseInputItemUnionParam {
	item := responses.ResponseInputItemParamOfMessage(text, responses.EasyInputMessageRoleAssistant)
	item.OfMessage.Phase = phase
	return item
}

func (m *model) inputItems(message presets.Message) (items []responses.ResponseInputItemUnionParam) {
	switch message.Speaker {
	case presets.ToolResult:
		result := responses.ResponseInputItemParamOfFunctionCallOutput(message.Text)
		result.OfFunctionCallOutput.CallID = sdk.String(message.CallID)
		if len(message.Attachments) > 0 { // the SDK has other types for the same parts here
			result.OfFunctionCallOutput.SetExtraFields(map[string]any{"output": content(message, wire.Parts{})})
		}
		return append(items, result)
	case presets.User:
		if len(message.Attachments) > 0 {
			return append(items, contentMessage(message, wire.Parts{}, responses.EasyInputMessageRoleUser))
		}
		return append(items, responses.ResponseInputItemParamOfMessage(message.Text, responses.EasyInputMessageRoleUser))
	case presets.Assistant:
	}
	text := message.Text
	addText := func(phase responses.EasyInputMessagePhase) {
		if text != "" {
			items, text = append(items, assistantItem(text, phase)), ""
		}
	}
	for _, kept := range wire.Kept[[]json.RawMessage](m.owner(responsesAPI), message.Raw) {
		if phase := gjson.ParseBytes(kept); phase.Type == gjson.String { // the place of the message's text
			addText(responses.EasyInputMessagePhase(phase.Str))
		} else {
			items = append(items, param.Override[responses.ResponseInputItemUnionParam](kept))
		}
	}
	switch {
	case !m.hasPhases:
		addText("")
	case len(message.ToolCalls) > 0:
		addText(commentary)
	default:
		addText(finalAnswer)
	}
	for _, call := range message.ToolCalls {
		items = append(items, responses.ResponseInputItemParamOfFunctionCall(string(wire.Arguments(call)), call.ID, call.Name))
	}
	return items
}
