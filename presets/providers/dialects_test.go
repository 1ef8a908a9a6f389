package providers_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/presets"
)

var responsesAPI, claude = dialects[1], dialects[2]

// goOn adds a reply to a request, and a result for each of its calls.
func goOn(request presets.Request, reply presets.Reply) presets.Request {
	request.Messages = append(request.Messages, presets.Message{Speaker: presets.Assistant, Text: reply.Text, ToolCalls: reply.ToolCalls, Raw: reply.Raw})
	for _, call := range reply.ToolCalls {
		request.Messages = append(request.Messages, presets.Message{Speaker: presets.ToolResult, Text: "2", CallID: call.ID, Tool: call.Name})
	}
	return request
}

func withTools() presets.Request {
	request := hello()
	request.Tools = []presets.Tool{{Name: "add"}}
	return request
}

// wantSent makes a call, and compares parts of its request with their JSON.
func (d dialect) wantSent(t *testing.T, settings config.Model, request presets.Request, want map[string]string) {
	t.Helper()
	_, calls, err := d.ask(t, settings, request, answer{Body: d.plain})
	if err != nil {
		t.Fatal(err)
	}
	for path, value := range want {
		if got := calls[0].Get(path).Raw; got != value {
			t.Errorf("%s = %s, want %s in %s", path, got, value, calls[0].Body)
		}
	}
}

func TestRepeatedCallIDsAreMadeUnique(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		t.Helper()
		request := withTools()
		for range 3 {
			request = goOn(request, presets.Reply{ToolCalls: []presets.ToolCall{{ID: "f:0", Name: "add"}, {ID: "f:0", Name: "add"}, {ID: "f.0", Name: "add"}}})
		}
		d.wantSent(t, config.Model{}, request, nil)
	})
}

func TestCallsWithOneIndexAndNoID(t *testing.T) {
	piece := func(name, args string) string {
		return fmt.Sprintf(`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"","function":{"name":%q,"arguments":%q}}]}}]}`, name, args)
	}
	reply, _, err := chat.ask(t, config.Model{}, withTools(), answer{Body: events(piece("a", `{"n":`), piece("a", `{}}`), piece("a", `{"n":2}`), piece("b", ""), piece("", "{}"), "[DONE]")})
	if got := fmt.Sprint(reply.ToolCalls); err != nil || got != `[{ a {"n":{}}} { a {"n":2}} { b {}}]` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestGeminiGetsAPlaceholderForAnotherModelsCalls(t *testing.T) {
	request := goOn(withTools(), presets.Reply{ToolCalls: []presets.ToolCall{{ID: "a", Name: "add"}}})
	const path = "messages.2.tool_calls.0.extra_content.google.thought_signature"
	chat.wantSent(t, config.Model{Model: "gemini-3-flash"}, request, map[string]string{path: `"skip_thought_signature_validator"`})
	chat.wantSent(t, config.Model{}, request, map[string]string{path: ""})
}

func TestReasoningDetailsGoBackWhole(t *testing.T) {
	var chunks []string
	for _, detail := range []string{
		`"type":"reasoning.text","text":"Let","signature":""`, `"type":"reasoning.text","text":" me"`, `"type":"reasoning.text","signature":"S"`,
		`"type":"reasoning.encrypted","data":"A"`, `"type":"reasoning.encrypted","data":"B"`, `"type":"reasoning.text","text":"Next"`,
	} {
		chunks = append(chunks, `{"choices":[{"delta":{"content":"x","reasoning_details":[{"index":0,`+detail+`}]}}]}`)
	}
	settings := config.Model{Model: "anthropic/claude-x"}
	reply, _, err := chat.ask(t, settings, withTools(), answer{Body: events(append(chunks, "[DONE]")...)})
	if err != nil {
		t.Fatal(err)
	}
	request := goOn(withTools(), reply)
	chat.wantSent(t, settings, request, map[string]string{"messages.2.reasoning_details.#.[text,signature,data]": `[["Let me","S"],["A"],["B"],["Next"]]`})
	request.Messages[1].Stale = true
	chat.wantSent(t, settings, request, map[string]string{"messages.2.reasoning_details": ""})
}

func TestTheFinalAnswerIsTheReplyAndPhasesGoBack(t *testing.T) {
	message := func(phase, text string) string {
		return fmt.Sprintf(`{"type":"message","phase":%q,"content":[{"type":"output_text","text":%q}]}`, phase, text)
	}
	aside, final := message("commentary", "Let me see."), message("final_answer", "Four.")
	request, streamed := hello(), ""
	request.OnText = func(piece string) { streamed += piece }
	reply, _, err := responsesAPI.ask(t, config.Model{}, request, answer{Body: events(
		`{"type":"response.output_item.added","item":`+aside+`}`, `{"type":"response.output_text.delta","delta":"Let me see."}`,
		`{"type":"response.output_item.added","item":`+final+`}`, `{"type":"response.output_text.delta","delta":"Four."}`,
		`{"type":"response.completed","response":{"status":"completed","output":[`+aside+`,`+final+`]}}`)})
	if err != nil || reply.Text != "Four." || streamed != "Four." {
		t.Fatalf("got %+v, %v after streaming %q", reply, err, streamed)
	}
	responsesAPI.wantSent(t, config.Model{}, goOn(hello(), reply), map[string]string{"input.#.[phase,content]": `[["Hi"],["commentary","Let me see."],["final_answer","Four."]]`})
	responsesAPI.wantSent(t, config.Model{Model: "gpt-5.5"}, goOn(hello(), presets.Reply{Text: "Old."}), map[string]string{"input.1.phase": `"final_answer"`})
}

func TestParamsAreMergedWithBatonsOwnFields(t *testing.T) {
	request := hello()
	request.Schema = json.RawMessage(`{"type":"object","properties":{"z":{"type":"string"},"a":{"type":"string"}},"required":["z","a"]}`)
	claude.wantSent(t, config.Model{Params: map[string]any{"output_config": map[string]any{"effort": "low"}}}, request,
		map[string]string{"output_config.effort": `"low"`, "output_config.format.schema.properties.@keys": `["z","a"]`})
	for _, params := range []map[string]any{
		{"text": map[string]any{"verbosity": "low"}, "reasoning": map[string]any{"effort": "low", "summary": "auto"}, "max_output_tokens": 9},
		{"verbosity": "low", "reasoning_effort": "low", "reasoning": map[string]any{"summary": "auto"}, "max_completion_tokens": 9, "seed": 1, "stop": "x", "presence_penalty": 1},
	} {
		responsesAPI.wantSent(t, config.Model{StructuredOutput: new(true), Params: params}, request,
			map[string]string{"[text.verbosity,text.format.type,reasoning.effort,reasoning.summary,max_output_tokens]": `["low","json_schema","low","auto",9]`})
	}
}

func TestClaudeHasRoomToThink(t *testing.T) {
	claude.wantSent(t, config.Model{Model: "claude-x"}, hello(), map[string]string{"max_tokens": "64000"})
}

func TestARefusalKeepsItsUsageCategoryAndExplanation(t *testing.T) {
	reply, _, err := claude.ask(t, config.Model{}, hello(), answer{Body: events(`{"type":"message_start","message":{"content":[],"usage":{"input_tokens":7}}}`,
		`{"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"type":"refusal","category":"bio","explanation":"Too risky."}},"usage":{"output_tokens":2}}`,
		`{"type":"message_stop"}`)})
	wantFault(t, err, presets.Refused, "bio: Too risky.")
	if reply.Usage == nil || *reply.Usage != (presets.Usage{Input: 7, Output: 2}) {
		t.Errorf("got %+v", reply)
	}
}

func TestTheErrorsOfAFailedResponse(t *testing.T) {
	for code, fault := range map[string]presets.Fault{
		"server_error": presets.Outage, "rate_limit_exceeded": presets.Throttled, "data_residency_mismatch": presets.Setup,
		"bio_policy": presets.Refused, "misalignment_policy_violation": presets.Refused, "image_content_policy_violation": presets.Refused,
		"invalid_image": presets.Invalid, "image_too_large": presets.Invalid,
	} {
		_, _, err := responsesAPI.ask(t, config.Model{}, hello(), answer{Body: events(`{"type":"response.failed","response":{"status":"failed","error":{"code":"` + code + `","message":"no"}}}`)})
		wantFault(t, err, fault, "no")
	}
}

func TestACallThatTheServerCannotReadIsTheModelsSlip(t *testing.T) {
	for _, a := range []answer{
		{Status: 400, Body: `{"error":{"type":"invalid_request_error","code":"tool_use_failed","message":"Failed to call a function."}}`},
		{Status: 500, Text: "error parsing tool call: raw='the context length', err=not JSON"},
		{Body: events(`{"choices":[{"finish_reason":"MALFORMED_FUNCTION_CALL"}]}`)},
	} {
		if reply, _, err := chat.ask(t, config.Model{}, withTools(), a); err != nil || reply.Unparsed == "" {
			t.Errorf("%+v gave %+v, %v", a, reply, err)
		}
	}
}

func TestADelayInTheBody(t *testing.T) {
	_, _, err := chat.ask(t, config.Model{}, hello(), answer{Status: 429, Body: `[{"error":{"code":429,"details":[{"@type":"Help"},{"@type":"RetryInfo","retryDelay":"3.5s"}]}}]`})
	if fault, _ := errors.AsType[*presets.Error](err); fault == nil || fault.RetryAfter != 3500*time.Millisecond {
		t.Errorf("got %#v", err)
	}
}
