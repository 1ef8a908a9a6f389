package wire

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/presets"
)

// ReplyError is a fault that a Reader found. What continues a sentence that starts with the host.
type ReplyError struct {
	Fault presets.Fault
	What  string
}

func (f ReplyError) Error() string { return f.What }

// The failures that any Reader may meet.
var (
	ErrBrokenOff = ReplyError{presets.Outage, "broke off its reply"}
	ErrTooLarge  = ReplyError{presets.Invalid, fmt.Sprintf("sent a reply of more than %d MiB", presets.MaxReplyBytes>>20)}
)

// Declined is the failure of a reply that was refused or filtered.
func Declined(reason string) ReplyError {
	return ReplyError{presets.Refused, "declined to answer: " + reason}
}

// EventError is the JSON of an error that came inside a successful response.
type EventError []byte

func (EventError) Error() string { return "an error inside the response" }

func (e *Endpoint) classify(err error) *presets.Error {
	if classified, ok := errors.AsType[*presets.Error](err); ok {
		return classified
	}
	if failure, ok := errors.AsType[ReplyError](err); ok {
		return e.fault(failure.Fault, failure.What)
	}
	if event, ok := errors.AsType[EventError](err); ok {
		return e.refusal(0, event)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return e.classify(ErrBrokenOff)
	}
	return e.fault(presets.Outage, "sent a reply that could not be read: "+err.Error())
}

// A sign is something in an error's body that says more than its status does.
type sign struct {
	fault   presets.Fault
	codes   []string // whole types, codes or reasons
	phrases []string // anywhere in the message or those codes
	advice  string
}

// The first sign that matches decides.
var signs = []sign{
	{fault: presets.Throttled, codes: []string{"in_flight_budget_exhausted"}},
	{
		fault:   presets.Billing,
		codes:   []string{"insufficient_quota", "credit_balance_exhausted", "organization_usage_limit_exceeded", "billing_error", "billing_hard_limit_reached", "billing_not_active"},
		phrases: []string{"_spend_limit_", "credit balance is too low"},
	},
	{
		fault: presets.Overflow,
		codes: []string{"context_length_exceeded", "exceed_context_size_error", "request_too_large"},
		// "Request too large for" is a 429 that no wait cures: one request is over a minute's tokens.
		phrases: []string{"maximum context length", "input token count", "prompt is too long", "exceeds the context", "exceeds the available context", "longer than the context", "request too large for"},
	},
	{fault: presets.Refused, codes: []string{"content_filter", "content_policy_violation", "invalid_prompt"}, phrases: []string{"was flagged"}},
	{fault: presets.Auth, codes: []string{"invalid_api_key", "authentication_error", "permission_error"}, phrases: []string{"api key not valid", "valid api key"}},
	{fault: presets.Throttled, codes: []string{"rate_limit_exceeded", "rate_limit_error", "slow_down"}},
	{fault: presets.Setup, phrases: []string{"tools with reasoning_effort"}, advice: "set api: responses on this model, or reasoning_effort: none in its params"},
	{fault: presets.Setup, phrases: []string{"roles must alternate", "system role not supported", "developer instruction is not enabled"}, advice: "set fold_system: true on this model"},
	{
		fault:   presets.Setup,
		codes:   []string{"model_not_found", "not_found_error", "unsupported_value", "unsupported_parameter", "unknown_parameter"},
		phrases: []string{"unrecognized request argument", "extra inputs are not permitted", "does not support tools", "not a valid model", "model not exist"},
	},
}

var headlines = map[presets.Fault]string{
	presets.Outage:    "failed",
	presets.Throttled: "is limiting the rate of calls",
	presets.Billing:   "says that the account is out of credit",
	presets.Setup:     "cannot serve this model as it is set up",
	presets.Overflow:  "found the request too long for the model's context",
	presets.Refused:   "filtered the request",
	presets.Invalid:   "rejected the request",
}

// refusal classifies an error body of any shape. status is 0 for one inside a successful response.
func (e *Endpoint) refusal(status int, body []byte) *presets.Error {
	message, codes := string(body), []string(nil)
	if gjson.ValidBytes(body) {
		detail := errorRoot(body)
		if inner := detail.Get("error"); inner.IsObject() {
			detail = inner
		}
		message = cmp.Or(detail.Get("message").Str, detail.Get("error").Str, detail.Get("detail").String(), detail.Raw)
		for _, path := range []string{"type", "code", "metadata.reason", "details.error_code"} {
			codes = append(codes, strings.ToLower(detail.Get(path).Str))
		}
		status = cmp.Or(status, int(detail.Get("code").Int()))
	}
	found := findSign(message, codes, status)
	what := headlines[found.fault]
	if found.fault == presets.Auth {
		what = "refused the key in " + e.keyEnv
		if e.keyEnv == "" {
			what, found.advice = "wants a key", "name its variable in api_key_env"
		}
	}
	if status != 0 {
		what += fmt.Sprintf(" (%d)", status)
	}
	if found.advice != "" {
		what += "; " + found.advice
	}
	// A 401 says nothing more, but often quotes part of the key.
	if message = strings.TrimSpace(message); message != "" && message[0] != '<' && status != http.StatusUnauthorized {
		what += ": " + message
	}
	return e.fault(found.fault, what)
}

func findSign(message string, codes []string, status int) sign {
	text := strings.ToLower(message) + " " + strings.Join(codes, " ")
	for _, s := range signs {
		if slices.ContainsFunc(s.codes, func(code string) bool { return slices.Contains(codes, code) }) ||
			slices.ContainsFunc(s.phrases, func(phrase string) bool {
				// A rate limit's message may well speak of an "input token count".
				return strings.Contains(text, phrase) && (status != http.StatusTooManyRequests || phrase != "input token count")
			}) {
			return s
		}
	}
	if status == 0 && slices.Contains(codes, "invalid_request_error") {
		status = http.StatusBadRequest
	}
	return sign{fault: faultOfStatus(status)}
}

func faultOfStatus(status int) presets.Fault {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return presets.Auth
	case http.StatusPaymentRequired:
		return presets.Billing
	case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusProxyAuthRequired, http.StatusGone, http.StatusNotImplemented:
		return presets.Setup
	case http.StatusRequestEntityTooLarge:
		return presets.Overflow
	case http.StatusTooManyRequests:
		return presets.Throttled
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooEarly:
		return presets.Outage
	}
	if status >= http.StatusBadRequest && status < http.StatusInternalServerError {
		return presets.Invalid
	}
	return presets.Outage
}

// retryAfter reads the delay that a server asks for: in milliseconds, in seconds or as a date.
func retryAfter(header http.Header, now time.Time) time.Duration {
	const longest = 365 * 24 * time.Hour // keeps the conversion from overflowing
	for _, form := range []struct {
		name string
		unit time.Duration
	}{{"Retry-After-Ms", time.Millisecond}, {"Retry-After", time.Second}} {
		if count, err := strconv.ParseFloat(header.Get(form.name), 64); err == nil && count >= 0 {
			return time.Duration(min(count*float64(form.unit), float64(longest)))
		}
	}
	until, err := http.ParseTime(header.Get("Retry-After"))
	if err != nil {
		return 0
	}
	// The server's clock may differ from ours.
	if sent, err := http.ParseTime(header.Get("Date")); err == nil {
		now = sent
	}
	return max(until.Sub(now), 0)
}

const (
	redacted      = "[key]"
	maxFaultRunes = 600
	// Local servers are given dummy keys such as "ollama", which a reply may hold by chance.
	shortestSecret = 16
)

// fault makes one line of bounded length, without the key, that starts with the host.
func (e *Endpoint) fault(kind presets.Fault, what string) *presets.Error {
	if key := e.key(); len(key) > 3 {
		what = strings.ReplaceAll(what, key, redacted)
	}
	words := strings.FieldsFunc(what, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > maxFaultRunes {
		line = append(line[:maxFaultRunes], '…')
	}
	return &presets.Error{Fault: kind, Message: e.base.Host + " " + string(line)}
}

// withoutKey keeps a key that the server echoed out of the store.
func (e *Endpoint) withoutKey(reply presets.Reply) presets.Reply {
	key := e.key()
	if len(key) < shortestSecret {
		return reply
	}
	reply.Text = strings.ReplaceAll(reply.Text, key, redacted)
	for i, call := range reply.ToolCalls {
		reply.ToolCalls[i].Args = strings.ReplaceAll(call.Args, key, redacted)
	}
	if reply.Raw != nil {
		reply.Raw = []byte(strings.ReplaceAll(string(reply.Raw), key, redacted))
	}
	return reply
}
