package openai

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/presets"
	"github.com/baton/baton/presets/internal/grammar"
	"github.com/baton/baton/presets/internal/wire"
)

// This file writes a request for Chat Completions. The SDK's types encode each level of it anew, which took a fifth of
// a batch's time and most of a long conversation's. The tests hold these requests to those types.

type object = wire.Object

type chatMessage struct {
	Role      string     `json:"role"`
	Content   any        `json:"content"` // a text, or a list of parts
	ToolCalls []chatCall `json:"tool_calls,omitempty"`
	CallID    string     `json:"tool_call_id,omitempty"`
}

type chatCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

type responseFormat struct {
	Type   string      `json:"type"`
	Schema namedSchema `json:"json_schema"`
}

type namedSchema struct {
	Name   string          `json:"name"`
	Schema json.RawMessage `json:"schema"`
	Strict bool            `json:"strict"`
}

func (m *model) completeChat(ctx context.Context, request presets.Request) (presets.Reply, error) {
	reader := &chatReader{owner: m.owner(chatAPI), draft: wire.Draft{OnText: request.OnText}, tools: len(request.Tools) > 0}
	body := m.chatBody(request, object{"stream": true, "stream_options": json.RawMessage(`{"include_usage":true}`)})
	reply, err := m.endpoint.Call(wire.Enclosing(ctx, request), reader, func(ctx context.Context) (*http.Response, error) {
		return m.endpoint.Post(ctx, m.chatURL, body)
	})
	// A server that has ignored the grammar, or was given the author's own, gets no such help.
	if body["grammar"] != nil && m.Params["grammar"] == nil && !reply.CutOff && strings.HasPrefix(reply.Text, "[task") {
		reply.Text = grammar.Close(reply.Text)
	}
	return reply, err
}

// chatBody adds a request to what a body has already.
func (m *model) chatBody(request presets.Request, body object) object {
	request = m.withoutRestating(request)
	system, messages := wire.Conversation(request, m.FoldSystem)
	body["model"] = m.Model.Model
	if mode := m.cacheMode(request, messages); mode != "" {
		body["prompt_cache_options"] = object{"mode": mode}
	}
	given, limit := m.Params, "max_tokens"
	if m.atOpenAI() || m.atAzure() {
		given, limit = paramsForChat(given), "max_completion_tokens"
	}
	if m.MaxOutputTokens > 0 {
		body[limit] = m.MaxOutputTokens
	}
	var tools []object
	for _, tool := range request.Tools {
		tools = append(tools, object{"type": "function", "function": object{"name": tool.Name, "description": tool.Description, "parameters": wire.Parameters(tool)}})
		body["tools"] = tools
	}
	if schema, strict := m.schema(request); schema != nil {
		body["response_format"] = &responseFormat{"json_schema", namedSchema{schemaName, schema, strict}}
	} else if m.Provider == config.LlamaCpp && request.Legal != nil && len(request.Tools) == 0 {
		// llama.cpp refuses a grammar beside tools, for which it builds its own.
		if rules := grammar.Of(*request.Legal); rules != "" {
			body["grammar"] = rules
		}
	}
	streams := body["stream"] != nil
	maps.Copy(body, wire.Merged(func() ([]byte, error) { return wire.Encode(body) }, given))
	if streams {
		body["stream"] = true
	}
	body["messages"] = m.chatMessages(request, system, wire.AttachAfterResults(messages))
	return body
}

func (m *model) chatMessages(request presets.Request, system string, conversation []presets.Message) []any {
	messages := make([]any, 0, len(conversation)+1)
	ofSystem, ofFirst := m.stableParts(request, system, conversation)
	if ofSystem.Stable != "" {
		messages = append(messages, &chatMessage{Role: "system", Content: m.chatParts(ofSystem)})
	} else if system != "" {
		messages = append(messages, &chatMessage{Role: "system", Content: system})
	}
	for i, message := range conversation {
		var text wire.Parts
		if i == 0 {
			text = ofFirst
		} else if i == len(conversation)-1 && m.isRoutedClaude() {
			text.Stable = message.Text // the next turn repeats it
		}
		switch {
		case message.Speaker == presets.Assistant:
			messages = append(messages, m.assistantMessage(message))
		case message.Speaker == presets.ToolResult && text.Stable != "":
			messages = append(messages, &chatMessage{Role: "tool", Content: m.chatParts(text), CallID: message.CallID})
		case message.Speaker == presets.ToolResult:
			messages = append(messages, &chatMessage{Role: "tool", Content: message.Text, CallID: message.CallID})
		case text.Stable != "" || len(message.Attachments) > 0:
			messages = append(messages, &chatMessage{Role: "user", Content: m.userParts(wire.Pieces(message, text))})
		default:
			messages = append(messages, &chatMessage{Role: "user", Content: message.Text})
		}
	}
	return messages
}

func textPart(text string) object { return object{"type": "text", "text": text} }

func (m *model) userParts(pieces []wire.Piece) (parts []object) {
	for _, piece := range pieces {
		switch a := piece.Attachment; {
		case piece.Marked:
			parts = append(parts, m.chatParts(wire.Parts{Stable: piece.Text})...)
		case a == nil:
			parts = append(parts, textPart(piece.Text))
		case a.IsImage():
			parts = append(parts, object{"type": "image_url", "image_url": object{"url": wire.DataURL(a)}})
		default:
			parts = append(parts, object{"type": "file", "file": object{"filename": a.Name, "file_data": wire.DataURL(a)}})
		}
	}
	return parts
}

func (m *model) chatParts(text wire.Parts) []object {
	parts := []object{textPart(text.Stable)}
	if m.marksCache {
		parts[0]["prompt_cache_breakpoint"] = object{"mode": "explicit"}
	} else {
		parts[0]["cache_control"] = object{"type": "ephemeral"}
	}
	if text.Rest != "" {
		parts = append(parts, textPart(text.Rest))
	}
	return parts
}

// chatKept is what compatible servers want back in a tool loop.
type chatKept struct {
	// Fields holds the reasoning, under the name that it came by.
	Fields map[string]any `json:"fields,omitempty"`
	// Calls holds the extra_content of tool calls, by position.
	Calls map[int]json.RawMessage `json:"calls,omitempty"`
}

// unsigned is what Gemini documents for a call that it did not make itself.
const unsigned = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

func (m *model) assistantMessage(message presets.Message) any {
	var kept chatKept
	if message.Raw != nil {
		kept = wire.Kept[chatKept](m.owner(chatAPI), message.Raw)
	}
	name := strings.ToLower(m.Model.Model)
	details, detailed := kept.Fields[reasoningDetails].([]any)
	switch {
	case message.Stale && strings.Contains(name, "claude"):
		kept.Fields = nil
	case detailed:
		kept.Fields[reasoningDetails] = joinDetails(details) // format 1 stored the fragments
	case len(kept.Calls) == 0 && strings.Contains(name, "gemini"):
		kept.Calls = map[int]json.RawMessage{0: json.RawMessage(unsigned)}
	}
	assistant := &chatMessage{Role: "assistant", Content: message.Text, ToolCalls: make([]chatCall, len(message.ToolCalls))}
	for i, call := range message.ToolCalls {
		sent := &assistant.ToolCalls[i]
		sent.ID, sent.Type, sent.Extra = call.ID, "function", kept.Calls[i]
		sent.Function.Name, sent.Function.Arguments = call.Name, string(wire.Arguments(call))
	}
	if len(kept.Fields) == 0 {
		return assistant
	}
	kept.Fields["role"], kept.Fields["content"] = assistant.Role, assistant.Content
	if len(assistant.ToolCalls) > 0 {
		kept.Fields["tool_calls"] = assistant.ToolCalls
	}
	return kept.Fields
}
