// Package modeltest is a loopback stand-in for a Chat Completions or Messages server and for Batch APIs, for tests and benchmarks.
// Its replies are scripted.
package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/presets"
)

// Call is one request that the server received.
type Call struct {
	Number int // from 1
	Path   string
	Header http.Header
	Body   string
	At     time.Time
}

// Get returns the part of the body at a gjson path, such as "messages.0.role".
func (c Call) Get(path string) gjson.Result { return gjson.Get(c.Body, path) }

// Model is the name of the model that was asked for.
func (c Call) Model() string { return c.Get("model").Str }

// Text is the content of all messages, a line break after each.
func (c Call) Text() string {
	var text strings.Builder
	for _, content := range c.Get("[system,messages.#.content]|@flatten|@flatten").Array() {
		text.WriteString(cmp.Or(content.Str, content.Get("text").Str) + "\n")
	}
	return text.String()
}

// Answer is what the server does with a call.
type Answer struct {
	Text      string
	ToolCalls []presets.ToolCall
	Finish    string // the finish reason; "stop" when empty
	// Usage, when nil, is a token for every four bytes of the request's body, and ten of output.
	Usage *presets.Usage
	// BrokenOff ends the stream after the text.
	BrokenOff bool

	// Status, when set, makes the answer a fault with Text as its message.
	Status int
	// Body, when set, is sent as it is in place of the reply or the fault.
	Body   string
	Header http.Header

	// Delay and Hold keep the answer back: for a time, and until the channel is closed. Both end
	// when the client hangs up.
	Delay time.Duration
	Hold  <-chan struct{}
}

// Script gives the answers in order. The last repeats.
func Script(answers ...Answer) func(Call) Answer {
	return func(call Call) Answer { return answers[min(call.Number, len(answers))-1] }
}

// Server answers on every path.
type Server struct {
	// URL is the base URL, which ends in /v1.
	URL string

	http   *httptest.Server
	answer func(Call) Answer
	record bool
	count  atomic.Int64
	mu     sync.Mutex
	calls  []Call
}

// Start starts a server that records its calls. answer is called concurrently.
func Start(answer func(Call) Answer) *Server { return start(answer, true) }

// StartUnrecorded starts a server that only counts its calls, so that its memory does not grow.
func StartUnrecorded(answer func(Call) Answer) *Server { return start(answer, false) }

func start(answer func(Call) Answer, record bool) *Server {
	s := &Server{answer: answer, record: record}
	s.http = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.http.URL + "/v1"
	return s
}

// Close drops all connections and stops the server.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Model returns the settings of a model of that name on this server.
func (s *Server) Model(name string) config.Model {
	return config.Model{Provider: config.OpenAI, Model: name, BaseURL: s.URL}
}

// Count is the number of calls so far.
func (s *Server) Count() int { return int(s.count.Load()) }

// Calls returns the recorded calls.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	call := Call{Path: r.URL.RequestURI(), Header: r.Header, Body: string(body), At: time.Now()}
	s.note(&call)
	answer := s.answer(call)
	if answer.Delay > 0 && !await(r, time.After(answer.Delay)) || answer.Hold != nil && !await(r, answer.Hold) {
		return
	}
	kind, text := "text/event-stream", answer.Body
	if answer.Status != 0 {
		kind, text = "application/json", cmp.Or(text, `{"error":{"message":`+quote(answer.Text)+`}}`)
	} else if text == "" && r.URL.Path == "/v1/messages" {
		text = answer.messageStream(call)
	} else if text == "" {
		text = answer.stream(call)
	}
	w.Header().Set("Content-Type", kind)
	maps.Copy(w.Header(), answer.Header)
	w.WriteHeader(cmp.Or(answer.Status, http.StatusOK))
	_, _ = io.WriteString(w, text) // a client may hang up
}

// note gives a call its number, and records it.
func (s *Server) note(call *Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	call.Number = int(s.count.Add(1))
	if s.record {
		s.calls = append(s.calls, *call)
	}
}

func await[T any](r *http.Request, signal <-chan T) bool {
	select {
	case <-signal:
		return true
	case <-r.Context().Done():
		return false
	}
}

func (a Answer) usage(call Call) *presets.Usage {
	return cmp.Or(a.Usage, &presets.Usage{Input: len(call.Body) / 4, Output: 10})
}

func (a Answer) stream(call Call) string {
	var events strings.Builder
	const chunk = `data: {"object":"chat.completion.chunk","choices":`
	fmt.Fprintf(&events, chunk+`[{"index":0,"delta":{"role":"assistant","content":%s}}]}`+"\n\n", quote(a.Text))
	if a.BrokenOff {
		return events.String()
	}
	finish := "stop"
	for i, tool := range a.ToolCalls {
		finish = "tool_calls"
		fmt.Fprintf(&events, chunk+`[{"index":0,"delta":{"tool_calls":[{"index":%d,"id":%s,"type":"function","function":{"name":%s,"arguments":%s}}]}}]}`+"\n\n",
			i, quote(cmp.Or(tool.ID, fmt.Sprintf("call_%d_%d", call.Number, i))), quote(tool.Name), quote(tool.Args))
	}
	fmt.Fprintf(&events, chunk+`[{"index":0,"delta":{},"finish_reason":%s}]}`+"\n\n", quote(cmp.Or(a.Finish, finish)))
	usage := a.usage(call)
	fmt.Fprintf(&events, chunk+`[],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d}}}`+"\n\ndata: [DONE]\n\n",
		usage.Input, usage.Output, usage.CacheRead, usage.CacheWrite)
	return events.String()
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
