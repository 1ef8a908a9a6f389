package openai

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/baton/baton/config"
	"github.com/baton/baton/presets"
	"github.com/baton/baton/presets/internal/grammar"
	"github.com/baton/baton/presets/internal/wire"
)

func (m *model) completeChat(ctx context.Context, request presets.Request) (presets.Reply, error) {
	reader := &chatReader{owner: m.owner(chatAPI), draft: wire.Draft{OnText: request.OnText}, tools: len(request.Tools) > 0}
	params := m.chatParams(request)
	reply, err := m.endpoint.Call(ctx, reader, func(ctx context.Context) (response *http.Response, err error) {
		// The SDK's own stream knows only OpenAI's dialect, so the response is read here.
		err = m.chat.NewStreaming(ctx, params, option.WithResponseInto(&response)).Err()
		return response, err
	})
	// A server that has ignored the grammar, or was given the author's own, gets no such help.
	if _, sent := params.ExtraFields()["grammar"]; sent && m.Params["grammar"] == nil && !reply.CutOff && strings.HasPrefix(reply.Text, "[task") {
		reply.Text = grammar.Close(reply.Text)
	}
	return reply, err
}

func (m *model) chatParams(request presets.Request) sdk.ChatCompletionNewParams {
	params := sdk.ChatCompletionNewParams{
		Model:         m.Model.Model,
		Messages:      m.chatMessages(request),
		StreamOptions: sdk.ChatCompletionStreamOptionsParam{IncludeUsage: sdk.Bool(true)},
	}
	switch limit := int64(m.MaxOutputTokens); {
	case limit == 0:
	case m.atOpenAI() || m.atAzure():
		params.MaxCompletionTokens = sdk.Int(limit)
	default:
		params.MaxTokens = sdk.Int(limit)
	}
	for _, tool := range request.Tools {
		function := sdk.FunctionDefinitionParam{Name: tool.Name, Description: sdk.String(tool.Description)}
		function.SetExtraFields(map[string]any{"parameters": wire.Parameters(tool)})
		params.Tools = append(params.Tools, sdk.ChatCompletionFunctionTool(function))
	}
	extra := map[string]any{}
	if schema, strict := m.schema(request); schema != nil {
		params.ResponseFormat.OfJSONSchema = &sdk.ResponseFormatJSONSchemaParam{
			JSONSchema: sdk.ResponseFormatJSONSchemaJSONSchemaParam{Name: schemaName, Schema: schema, Strict: sdk.Bool(strict)},
		}
	} else if m.Provider == config.LlamaCpp && request.Legal != nil && len(request.Tools) == 0 {
		// llama.cpp refuses a grammar beside tools, for which it builds its own.
		if rules := grammar.Of(*request.Legal); rules != "" {
			extra["grammar"] = rules
		}
	}
	maps.Copy(extra, m.Params)
	params.SetExtraFields(extra)
	return params
}

func (m *model) chatMessages(request presets.Request) []sdk.ChatCompletionMessageParamUnion {
	system, conversation := wire.Conversation(request, m.FoldSystem)
	messages := make([]sdk.ChatCompletionMessageParamUnion, 0, len(conversation)+1)
	if system != "" {
		messages = append(messages, sdk.SystemMessage(system))
	}
	for _, message := range conversation {
		switch message.Speaker {
		case presets.Assistant:
			messages = append(messages, m.assistantMessage(message))
		case presets.ToolResult:
			messages = append(messages, sdk.ToolMessage(message.Text, message.CallID))
		default:
			messages = append(messages, sdk.UserMessage(message.Text))
		}
	}
	return messages
}

// chatKept is what compatible servers want back in a tool loop.
type chatKept struct {
	// Fields holds the reasoning, under the name that it came by.
	Fields map[string]any `json:"fields,omitempty"`
	// Calls holds the extra_content of tool calls, by position.
	Calls map[int]json.RawMessage `json:"calls,omitempty"`
}

func (m *model) assistantMessage(message presets.Message) sdk.ChatCompletionMessageParamUnion {
	kept := wire.Kept[chatKept](m.owner(chatAPI), message.Raw)
	assistant := sdk.AssistantMessage(message.Text)
	assistant.OfAssistant.SetExtraFields(kept.Fields)
	for i, call := range message.ToolCalls {
		function := &sdk.ChatCompletionMessageFunctionToolCallParam{
			ID:       call.ID,
			Function: sdk.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: string(wire.Arguments(call))},
		}
		if extra, ok := kept.Calls[i]; ok {
			function.SetExtraFields(map[string]any{"extra_content": extra})
		}
		assistant.OfAssistant.ToolCalls = append(assistant.OfAssistant.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{OfFunction: function})
	}
	return assistant
}
