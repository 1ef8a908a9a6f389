package providers_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/testkit/modeltest"
	"github.com/baton/baton/presets"
	"github.com/baton/baton/presets/providers"
)

func TestMain(m *testing.M) {
	// Connections to a live server stay in the pool.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"), goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"))
}

type answer = modeltest.Answer

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

// A dialect holds scripted responses in one API's format. All say "Hello". start and end make up a
// stream that also thinks and calls add; sent is what the next request must then hold.
type dialect struct {
	provider, api, path       string
	start, end, plain, cutOff string
	failure                   string
	sent                      map[string]string
	schemaAt                  string
}

var chat = dialect{
	provider: config.OpenAI, path: "/v1/chat/completions", schemaAt: "response_format.json_schema.schema",
	start: ": ping\n\n" + events(`{"choices":[{"delta":{"content":null,"reasoning_content":"hm"}}]}`, `{"choices":[{"delta":{"content":"Hel"}}]}`,
		`{"choices":[{"delta":{"content":"lo","tool_calls":[{"index":0,"id":"c1","extra_content":{"sig":"S"},"function":{"name":"add","arguments":"{\"a\""}}]}}]}`),
	end: events(`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":":1}"}}]},"finish_reason":"tool_calls"}]}`,
		`{"choices":[],"usage":{"prompt_tokens":7,"completion_tokens":3}}`),
	plain:   "\n\n" + `{"choices":[{"message":{"content":"Hello"},"finish_reason":"stop"}]}`,
	cutOff:  events(`{"choices":[{"delta":{"content":"Hello"},"finish_reason":"length"}]}`, "[DONE]"),
	failure: events(`{"error":{"code":502,"message":"gone"}}`),
	sent: map[string]string{
		"messages.#.role": `["system","user","assistant","tool"]`, "messages.2.reasoning_content": "hm", "max_tokens": "9", "temperature": "",
		"messages.2.tool_calls.0.extra_content.sig": "S", "messages.3.tool_call_id": "c1", "tools.0.function.parameters.type": "object", "service_tier": "auto",
	},
}

var dialects = []dialect{chat, {
	provider: config.OpenAI, api: "responses", path: "/v1/responses", schemaAt: "text.format.schema",
	start: events(`{"type":"response.output_text.delta","delta":"Hello"}`),
	end: events(`{"type":"response.completed","response":{"status":"completed","error":null,"usage":{"input_tokens":7,"output_tokens":3},"output":[` +
		`{"type":"reasoning","id":"r","summary":[],"encrypted_content":"S"},{"type":"message","content":[{"type":"output_text","text":"Hello"}]},` +
		`{"type":"function_call","call_id":"c1","name":"add","arguments":"{\"a\":1}"}]}}`),
	plain:   `{"status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"Hello"}]}]}`,
	cutOff:  events(`{"type":"response.incomplete","response":{"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"}}}`),
	failure: events(`{"type":"response.failed","response":{"status":"failed","error":{"code":"server_error","message":"gone"}}}`),
	sent: map[string]string{
		"store": "false", "include.0": "reasoning.encrypted_content", "input.1.encrypted_content": "S", "input.2.content": "Hello",
		"input.3.name": "add", "input.4.call_id": "c1", "tools.0.parameters.type": "object", "max_output_tokens": "9", "service_tier": "auto",
	},
}, {
	provider: config.Anthropic, path: "/v1/messages", schemaAt: "output_config.format.schema",
	start: events(`{"type":"message_start","message":{"content":[],"usage":{"input_tokens":1,"cache_read_input_tokens":4,"cache_creation_input_tokens":2}}}`, `{"type":"ping"}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Hello"}}`,
		`{"type":"content_block_start","index":1,"content_block":{"type":"thinking","thinking":"hm"}}`,
		`{"type":"content_block_delta","index":1,"delta":{"type":"signature_delta","signature":"S"}}`,
		`{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"c1","name":"add","input":{}}}`,
		`{"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"{\"a\":1}"}}`),
	end:     events(`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":3}}`, `{"type":"message_stop"}`),
	plain:   `{"type":"message","content":[{"type":"text","text":"Hello"}],"stop_reason":"end_turn"}`,
	cutOff:  events(`{"type":"message_delta","delta":{"stop_reason":"model_context_window_exceeded"}}`, `{"type":"message_stop"}`),
	failure: events(`{"type":"error","error":{"type":"overloaded_error","message":"gone"}}`),
	sent: map[string]string{
		"messages.1.content.#.type": `["text","thinking","tool_use"]`, "messages.1.content.1.signature": "S", "messages.1.content.2.input.a": "1",
		"messages.2.content.0.tool_use_id": "c1", "system.0.cache_control.type": "ephemeral", "cache_control.type": "ephemeral",
		"tools.0.input_schema.type": "object", "max_tokens": "9", "service_tier": "auto",
	},
}, {
	provider: config.Ollama, path: "/api/chat", schemaAt: "format",
	start:   `{"message":{"thinking":"hm"}}` + "\n" + `{"message":{"content":"Hello","tool_calls":[{"id":"c1","function":{"name":"add","arguments":{"a":1}}}]}}` + "\n",
	end:     `{"done":true,"done_reason":"stop","prompt_eval_count":7,"eval_count":3}`,
	plain:   `{"message":{"content":"Hello"},"done":true}`,
	cutOff:  `{"done":true,"done_reason":"length"}`,
	failure: `{"error":"gone"}`,
	sent: map[string]string{
		"truncate": "false", "shift": "false", "options.num_ctx": "16384", "options.num_predict": "9", "options.service_tier": "auto",
		"messages.2.thinking": "hm", "messages.2.tool_calls.0.function.arguments.a": "1", "messages.3.tool_name": "add",
	},
}}

func hello() presets.Request {
	return presets.Request{System: "Be brief.", Messages: []presets.Message{{Speaker: presets.User, Text: "Hi"}}}
}

// ask makes one try against a server that gives one answer.
func (d dialect) ask(t *testing.T, settings config.Model, request presets.Request, a answer) (presets.Reply, []modeltest.Call, error) {
	t.Helper()
	server := modeltest.Start(func(c modeltest.Call) answer {
		if why := refusal(c); why != "" && d.provider != config.LlamaCpp {
			return answer{Status: http.StatusBadRequest, Text: why}
		}
		return a
	})
	defer server.Close()
	settings.Provider, settings.API, settings.Model, settings.BaseURL, settings.Retries = d.provider, d.api, cmp.Or(settings.Model, "m"), server.URL, new(0)
	model, err := providers.New(settings)
	if err != nil {
		t.Fatal(err)
	}
	reply, err := model.Complete(t.Context(), request)
	return reply, server.Calls(), err
}

func eachDialect(t *testing.T, test func(*testing.T, dialect)) {
	t.Helper()
	for _, d := range dialects {
		t.Run(cmp.Or(d.api, d.provider), func(t *testing.T) { test(t, d) })
	}
}

func wantFault(t *testing.T, err error, fault presets.Fault, text string) {
	t.Helper()
	if err == nil || presets.FaultOf(err) != fault || !strings.Contains(err.Error(), text) {
		t.Errorf("got %s: %v, want %s with %q", presets.FaultOf(err), err, fault, text)
	}
}

func TestToolLoop(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		t.Helper()
		request, streamed := hello(), ""
		request.Tools, request.OnText = []presets.Tool{{Name: "add"}}, func(piece string) { streamed += piece }
		reply, _, err := d.ask(t, config.Model{}, request, answer{Body: d.start + d.end})
		if err != nil || reply.Text != "Hello" || streamed != "Hello" || reply.Usage.Input != 7 || reply.Usage.Output != 3 || fmt.Sprint(reply.ToolCalls) != `[{c1 add {"a":1}}]` {
			t.Fatalf("got %+v, %v after streaming %q", reply, err, streamed)
		}
		request.Messages = append(request.Messages,
			presets.Message{Speaker: presets.Assistant, Text: reply.Text, ToolCalls: reply.ToolCalls, Raw: reply.Raw},
			presets.Message{Speaker: presets.ToolResult, Text: "2", CallID: "c1", Tool: "add"})
		reply, calls, err := d.ask(t, config.Model{MaxOutputTokens: 9, Params: map[string]any{"service_tier": "auto"}}, request, answer{Body: d.plain})
		if err != nil || reply.Text != "Hello" || reply.Usage != nil || calls[0].Path != d.path {
			t.Fatalf("plain JSON gave %+v, %v for %v", reply, err, calls)
		}
		for path, want := range d.sent {
			if got := calls[0].Get(path).String(); got != want {
				t.Errorf("%s = %q, want %q in %s", path, got, want, calls[0].Body)
			}
		}
	})
}

func TestIncompleteReplies(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		t.Helper()
		if reply, _, err := d.ask(t, config.Model{}, hello(), answer{Body: d.cutOff}); err != nil || !reply.CutOff {
			t.Errorf("got %+v, %v, want a cut-off reply", reply, err)
		}
		for body, text := range map[string]string{d.start: "broke off", d.plain[:30]: "broke off", d.start + d.failure: "gone"} {
			_, _, err := d.ask(t, config.Model{}, hello(), answer{Body: body})
			wantFault(t, err, presets.Outage, text)
		}
		unfinished := func(err error) bool {
			fault, _ := errors.AsType[*presets.Error](err)
			return fault.Unfinished
		}
		if _, _, err := d.ask(t, config.Model{}, hello(), answer{Body: d.start}); !unfinished(err) {
			t.Errorf("%v is not marked as unfinished", err)
		}
		partial, _, err := d.ask(t, config.Model{Timeout: time.Millisecond}, hello(), answer{Hold: make(chan struct{})})
		wantFault(t, err, presets.Outage, "timeout of 1ms")
		if unfinished(err) != (partial.Bill == presets.Billed) {
			t.Errorf("%+v with %+v", err, partial)
		}
	})
}

func TestKeysGoOnlyWhereTheyBelong(t *testing.T) {
	for _, name := range []string{"API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID", "CUSTOM_HEADERS", "BASE_URL"} {
		t.Setenv("OPENAI_"+name, "X-Canary: canary")
		t.Setenv("ANTHROPIC_"+name, "X-Canary: canary")
	}
	const key = "sk-mine-0123456789"
	t.Setenv("MY_KEY", key+"\n")
	keyed := config.Model{APIKeyEnv: "MY_KEY"}
	elsewhere := modeltest.Start(modeltest.Script(answer{}))
	defer elsewhere.Close()
	eachDialect(t, func(t *testing.T, d dialect) {
		t.Helper()
		_, calls, err := d.ask(t, config.Model{}, hello(), answer{Body: d.plain})
		if err != nil || strings.Contains(fmt.Sprint(calls), "canary") || calls[0].Header.Get("Authorization") != "" {
			t.Errorf("got %v after %v", err, calls)
		}
		reply, calls, _ := d.ask(t, keyed, hello(), answer{Body: strings.Replace(d.plain, "Hello", key, 1)})
		if calls[0].Header.Get("Authorization") != "Bearer "+key || reply.Text != key { // the engine redacts replies
			t.Errorf("got %+v after %v", reply, calls)
		}
		_, _, err = d.ask(t, keyed, hello(), answer{Status: 403, Text: "bad " + key})
		wantFault(t, err, presets.Auth, "refused the key in MY_KEY (403): bad [redacted]")
		_, _, err = d.ask(t, config.Model{APIKeyEnv: "UNSET_KEY"}, hello(), answer{})
		wantFault(t, err, presets.Auth, "UNSET_KEY is not set")
		_, _, err = d.ask(t, keyed, hello(), answer{Status: 307, Header: http.Header{"Location": {elsewhere.URL}}})
		wantFault(t, err, presets.Setup, "redirects to")
		if elsewhere.Count() > 0 {
			t.Error("the redirect was followed")
		}
	})
}

func TestStructuredOutput(t *testing.T) {
	const open = `{"type":"object","properties":{"z":{"type":"integer"},"a":{"type":"string"}},"required":["z","a"]`
	eachDialect(t, func(t *testing.T, d dialect) {
		t.Helper()
		request := hello()
		request.Schema = json.RawMessage(open + "}")
		for on, want := range map[bool]string{true: open + `,"additionalProperties":false}`, false: ""} {
			if _, calls, _ := d.ask(t, config.Model{StructuredOutput: &on}, request, answer{Body: d.plain}); calls[0].Get(d.schemaAt).Raw != want {
				t.Errorf("with structured_output %v, sent %s", on, calls[0].Body)
			}
		}
		request.Schema = json.RawMessage(open + `,"minProperties":1}`)
		if _, calls, _ := d.ask(t, config.Model{}, request, answer{Body: d.plain}); calls[0].Get(d.schemaAt).Exists() {
			t.Errorf("sent a schema that strict mode refuses: %s", calls[0].Body)
		}
	})
}

func TestOnlyAModelThatSeesTheSchemaIsNotToldItAgain(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		t.Helper()
		request := presets.Request{
			System: "Sort it.\n\nAn outline.\n\nBe brief.", Messages: []presets.Message{{Speaker: presets.User, Text: "A ticket\n\nOnly JSON."}},
			Schema:    json.RawMessage(`{"type":"object","properties":{"a":{"type":"string"}},"required":["a"]}`),
			Restating: []string{"An outline.", "Only JSON."},
		}
		for _, name := range []string{"gpt-4o-mini", "gpt-oss-20b", "qwen3"} {
			for _, on := range []bool{true, false} {
				_, calls, _ := d.ask(t, config.Model{Model: name, StructuredOutput: &on}, request, answer{Body: d.plain})
				sees := on && name == "gpt-4o-mini" && d.provider == config.OpenAI
				body := calls[0].Body
				if strings.Contains(body, `Sort it.\n\nBe brief.`) != sees || strings.Contains(body, "Only JSON.") == sees {
					t.Errorf("%s with structured_output %v was sent %s", name, on, body)
				}
			}
		}
	})
}

func TestAFittedSchemaIsSentAsItIs(t *testing.T) {
	const schema = `{"type":"object","properties":{"a":{"type":"string","minLength":1}},"required":["a"],"additionalProperties":false}`
	eachDialect(t, func(t *testing.T, d dialect) {
		t.Helper()
		request := hello()
		request.Schema, request.Fitted = json.RawMessage(schema), true
		if _, calls, _ := d.ask(t, config.Model{StructuredOutput: new(true)}, request, answer{Body: d.plain}); calls[0].Get(d.schemaAt).Raw != schema {
			t.Errorf("sent %s", calls[0].Body)
		}
	})
}

func TestWithheldToolsCannotBeCalled(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		t.Helper()
		request := hello()
		request.Withheld = []presets.Tool{{Name: "add"}}
		_, calls, _ := d.ask(t, config.Model{}, request, answer{Body: d.plain})
		forbidden := calls[0].Get("tool_choice").Str == "none" || calls[0].Get("tool_choice.type").Str == "none"
		// These two hosts want a conversation's tools declared to its end.
		if declared := d.provider == config.Anthropic || d.api == "responses"; calls[0].Get("tools").Exists() != declared || forbidden != declared {
			t.Errorf("sent %s", calls[0].Body)
		}
	})
}
