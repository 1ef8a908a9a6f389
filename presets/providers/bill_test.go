package providers_test

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/presets"
	"github.com/baton/baton/presets/providers"
)

type usage = presets.Usage

var free = presets.Reply{Bill: presets.Free}

func billed(streamed int, reported *usage) presets.Reply {
	return presets.Reply{Bill: presets.Billed, Streamed: streamed, Usage: reported}
}

func wantCost(t *testing.T, name string, got presets.Reply, err error, want presets.Reply) {
	t.Helper()
	if err == nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v with usage %+v and %v, want %+v with usage %+v", name, got, got.Usage, err, want, want.Usage)
	}
}

func TestBillOfAFailedResponse(t *testing.T) {
	started := map[string]presets.Reply{
		config.OpenAI:    billed(len(`hmHelloadd{"a"`), nil),
		"responses":      billed(len("Hello"), nil),
		config.Anthropic: billed(len(`Hellohmadd{"a":1}`), &usage{Input: 7, CacheRead: 4, CacheWrite: 2}),
		config.Ollama:    billed(len(`hmHelloadd{"a":1}`), nil),
	}
	eachDialect(t, func(t *testing.T, d dialect) {
		t.Helper()
		for name, c := range map[string]struct {
			answer answer
			want   presets.Reply
		}{
			"error status":        {answer{Status: 500}, free},
			"filtered request":    {answer{Status: 400, Body: `{"error":{"code":"content_filter"}}`}, free},
			"web page":            {answer{Body: "<html>"}, free},
			"error before output": {answer{Body: d.failure}, free},
			"filtered with 200":   {answer{Body: `{"error":{"code":"content_filter"}}`}, billed(0, nil)},
			"empty":               {answer{Body: "\n"}, billed(0, nil)},
			"broken off":          {answer{Body: d.start}, started[cmp.Or(d.api, d.provider)]},
			"error after output":  {answer{Body: d.start + d.failure}, started[cmp.Or(d.api, d.provider)]},
		} {
			reply, _, err := d.ask(t, config.Model{}, hello(), c.answer)
			wantCost(t, name, reply, err, c.want)
		}
	})
}

func TestUsageAndOutputOfAFailedResponse(t *testing.T) {
	responses, anthropic, ollama := dialects[1], dialects[2], dialects[3]
	const (
		chatUsage     = `"usage":{"prompt_tokens":7,"completion_tokens":3,"prompt_tokens_details":{"cached_tokens":4,"cache_write_tokens":2}}`
		responseUsage = `"usage":{"input_tokens":7,"output_tokens":3,"input_tokens_details":{"cached_tokens":4,"cache_write_tokens":2}}`
		messageStart  = `{"type":"message_start","message":{"content":[],"usage":{"input_tokens":1,"output_tokens":1,"cache_read_input_tokens":4,"cache_creation_input_tokens":2}}}`
	)
	whole := &usage{Input: 7, Output: 3, CacheRead: 4, CacheWrite: 2}
	for name, c := range map[string]struct {
		dialect dialect
		body    string
		want    presets.Reply
	}{
		"error after usage": {chat, events(`{`+chatUsage+`}`) + chat.failure, billed(0, whole)},
		"error with usage":  {chat, events(`{"error":{"code":502},` + chatUsage + `}`), billed(0, whole)},
		"filtered":          {chat, events(`{"choices":[{"delta":{"refusal":"No."},"finish_reason":"stop"}]}`, `{`+chatUsage+`}`), billed(3, whole)},
		"reasoning twice":   {chat, events(`{"choices":[{"delta":{"reasoning":"hm","reasoning_details":[{"text":"hm"}]}}]}`), billed(2, nil)},
		"reasoning details": {chat, events(`{"choices":[{"delta":{"reasoning_details":[{"text":"hm"},{"summary":"so"},{"data":"S"}]}}]}`), billed(4, nil)},
		"thinking part":     {chat, events(`{"choices":[{"delta":{"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]}]}}]}`), billed(2, nil)},
		"llama.cpp":         {dialect{provider: config.LlamaCpp}, events(`{"choices":[{"delta":{"reasoning_content":"hm"}}]}`), billed(2, nil)},

		"failed response":   {responses, events(`{"type":"response.failed","response":{"error":{"code":"server_error"},` + responseUsage + `}}`), billed(0, whole)},
		"failed with zeros": {responses, events(`{"type":"response.failed","response":{"error":{"code":"server_error"},"usage":{"input_tokens":0}}}`), free},
		"refused response":  {responses, `{"status":"completed","output":[{"type":"message","content":[{"refusal":"No."}]}],` + responseUsage + `}`, billed(3, whole)},
		"response deltas": {responses, events(`{"type":"response.reasoning_summary_text.delta","delta":"hm"}`,
			`{"type":"response.output_item.added","item":{"name":"add"}}`, `{"type":"response.function_call_arguments.delta","delta":"{"}`), billed(len("hmadd{"), nil)},

		"only the start": {anthropic, events(messageStart) + anthropic.failure, billed(0, &usage{Input: 7, CacheRead: 4, CacheWrite: 2})},
		"refused message": {anthropic, events(messageStart,
			`{"type":"message_delta","delta":{"stop_reason":"refusal"},"usage":{"output_tokens":3}}`, `{"type":"message_stop"}`), billed(0, whole)},

		"unloaded": {ollama, `{"done":true,"done_reason":"unload","prompt_eval_count":7,"prompt_eval_cached_count":4,"eval_count":3}`, billed(0, &usage{Input: 7, Output: 3, CacheRead: 4})},
	} {
		reply, _, err := c.dialect.ask(t, config.Model{}, hello(), answer{Body: c.body})
		wantCost(t, name, reply, err, c.want)
	}
}

func TestAWholeReplyIsMeasured(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		t.Helper()
		streamed := len(`hmHelloadd{"a":1}`)
		if d.api == "responses" {
			streamed -= len("hm") // its reasoning is encrypted
		}
		for body, want := range map[string]int{d.start + d.end: streamed, d.plain: len("Hello")} {
			if reply, _, err := d.ask(t, config.Model{}, hello(), answer{Body: body}); err != nil || reply.Streamed != want {
				t.Errorf("got %+v, %v, want %d bytes", reply, err, want)
			}
		}
	})
}

func TestBillOfACallWithNoResponse(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		t.Helper()
		ask := func(ctx context.Context, server *httptest.Server) (presets.Reply, error) {
			model, err := providers.New(config.Model{Provider: d.provider, API: d.api, Model: "m", BaseURL: server.URL, Retries: new(0)})
			if err != nil {
				t.Fatal(err)
			}
			return model.Complete(ctx, hello())
		}
		reply, _, err := d.ask(t, config.Model{APIKeyEnv: "UNSET_KEY"}, hello(), answer{})
		wantCost(t, "no key", reply, err, free)

		untrusted := httptest.NewUnstartedServer(nil)
		untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
		untrusted.StartTLS()
		reply, err = ask(t.Context(), untrusted)
		wantCost(t, "untrusted", reply, err, free)
		untrusted.Close()
		reply, err = ask(t.Context(), untrusted)
		wantCost(t, "no connection", reply, err, free)

		for name, cancelled := range map[string]bool{"cancelled": true, "dropped": false} {
			ctx, cancel := context.WithCancel(t.Context())
			server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				if cancelled {
					cancel()
					<-r.Context().Done()
				}
				panic(http.ErrAbortHandler)
			}))
			reply, err = ask(ctx, server)
			wantCost(t, name, reply, err, billed(0, nil))
			server.Close()
			cancel()
		}
	})
}

func TestEachBilledTryIsReportedOnce(t *testing.T) {
	outage, overBudget := &presets.Error{Fault: presets.Outage}, errors.New("over budget")
	for name, c := range map[string]struct {
		streamed       []int // by each try; one that streams nothing is free
		onLost         error
		timeout        time.Duration
		lost           []int
		want           presets.Reply
		wantErr        error
		withoutTheHook bool
	}{
		"retries spent":          {streamed: []int{1, 0, 3}, lost: []int{1}, want: billed(3, nil), wantErr: outage},
		"last try free":          {streamed: []int{1, 2, 0}, lost: []int{1, 2}, want: free, wantErr: outage},
		"stopped by the hook":    {streamed: []int{1}, onLost: overBudget, lost: []int{1}, want: free, wantErr: overBudget},
		"ended in the back-off":  {streamed: []int{1}, timeout: time.Millisecond, lost: []int{1}, want: free, wantErr: context.DeadlineExceeded},
		"ended after a free try": {streamed: []int{0}, timeout: time.Millisecond, want: free, wantErr: context.DeadlineExceeded},
		"ended with no hook":     {streamed: []int{1}, timeout: time.Millisecond, withoutTheHook: true, want: billed(1, nil), wantErr: context.DeadlineExceeded},
		"ended at the gate":      {timeout: -1, want: free, wantErr: context.DeadlineExceeded},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), cmp.Or(c.timeout, time.Hour))
			defer cancel()
			var lost []int
			tries, request := 0, hello()
			if !c.withoutTheHook {
				request.OnLost = func(partial presets.Reply) error {
					lost = append(lost, partial.Streamed)
					return c.onLost
				}
			}
			reply, err := providers.Wrap(presets.ModelFunc(func(context.Context, presets.Request) (presets.Reply, error) {
				tries++
				return presets.Reply{Text: "void", Streamed: c.streamed[tries-1]}, outage
			}), config.Model{Retries: new(2)}).Complete(ctx, request)
			wantCost(t, name, reply, err, c.want)
			if !errors.Is(err, c.wantErr) || tries != len(c.streamed) || !reflect.DeepEqual(lost, c.lost) {
				t.Errorf("%s: got %v after %d tries, with %v lost", name, err, tries, lost)
			}
		})
	}
}
