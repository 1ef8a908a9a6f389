package openai

import (
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/support/lazy"
)

// This file fits a request to its model and its API. One model's calls may use both APIs.

var gptVersion = lazy.Regexp(`(?i)(?:^|[/:.])gpt-(\d(?:\.\d)?)(?:$|[^\d])`)

// since reports a GPT of at least a version, such as "5.6".
func since(model, version string) bool {
	found := gptVersion().FindStringSubmatch(model)
	return found != nil && found[1] >= version
}

// twins are the paths of one setting in Chat Completions and in Responses.
var twins = [][2]string{
	{"reasoning_effort", "reasoning.effort"}, {"verbosity", "text.verbosity"}, {"response_format", "text.format"},
	{"max_completion_tokens", "max_output_tokens"}, {"max_tokens", "max_output_tokens"},
}

// What the other API has no place for.
var (
	onlyInChat = []string{
		"frequency_penalty", "presence_penalty", "seed", "stop", "n", "logit_bias", "logprobs", "prediction", "modalities", "audio",
		"web_search_options", "stream_options",
	}
	onlyInResponses = []string{"reasoning", "text", "include", "truncation", "max_tool_calls", "context_management"}
)

func paramsForResponses(given map[string]any) map[string]any {
	params := maps.Clone(given)
	if format, ok := params["response_format"].(map[string]any); ok {
		params["response_format"] = flattened(format, "json_schema")
	}
	for _, twin := range twins {
		value, set := params[twin[0]]
		if object, field, nested := strings.Cut(twin[1], "."); set && nested {
			params[object] = flattened(map[string]any{field: value, object: params[object]}, object)
		} else if set {
			params[twin[1]] = value
		}
		delete(params, twin[0])
	}
	return without(params, onlyInChat)
}

// paramsForChat is for OpenAI's own hosts, since others give some of these names a meaning in Chat Completions.
func paramsForChat(given map[string]any) map[string]any {
	params := maps.Clone(given)
	for _, twin := range twins {
		name, field, nested := strings.Cut(twin[1], ".")
		value := params[name]
		if object, _ := value.(map[string]any); nested {
			value = object[field]
		} else {
			delete(params, name)
		}
		if format, ok := value.(map[string]any); ok && format["type"] == "json_schema" {
			value = map[string]any{"type": format["type"], "json_schema": without(maps.Clone(format), []string{"type"})}
		}
		if value != nil {
			params[twin[0]] = value
		}
	}
	return without(params, onlyInResponses)
}

// flattened returns an object with the fields of its inner one in that one's place.
func flattened(object map[string]any, inner string) map[string]any {
	flat := without(maps.Clone(object), []string{inner})
	fields, _ := object[inner].(map[string]any)
	maps.Copy(flat, fields)
	return flat
}

func without(object map[string]any, names []string) map[string]any {
	maps.DeleteFunc(object, func(name string, _ any) bool { return slices.Contains(names, name) })
	return object
}
