package wire

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/internal/support/secret"
	"github.com/baton/baton/internal/support/sizes"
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
	ErrTooLarge  = ReplyError{presets.Invalid, fmt.Sprintf("sent a reply of more than %d MiB", sizes.MaxReplyBytes>>20)}
)

// unparsed is a tool call that the server could not read. That is the model's slip, so it ends as a reply.
const unparsed presets.Fault = "unparsed"

// failure is the outcome of a call that met a fault.
func failure(partial presets.Reply, fault *presets.Error) (presets.Reply, error) {
	if fault.Fault == unparsed {
		return presets.Reply{Unparsed: fault.Message, Usage: partial.Usage, Streamed: partial.Streamed}, nil
	}
	return partial, fault
}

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
	if found, ok := errors.AsType[ReplyError](err); ok {
		return e.fault(found.Fault, found.What)
	}
	if event, ok := errors.AsType[EventError](err); ok {
		return e.refusal(0, event)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return e.classify(ErrBrokenOff)
	}
	return e.fault(presets.Outage, "sent a reply that could not be read: "+err.Error())
}

var headlines = map[presets.Fault]string{
	presets.Outage:    "failed",
	presets.Throttled: "is limiting the rate of calls",
	presets.Billing:   "says that the account is out of credit or on hold",
	presets.Setup:     "cannot serve this model as it is set up",
	presets.Overflow:  "found the request too long for the model's context",
	presets.Refused:   "filtered the request",
	presets.Invalid:   "rejected the request",
	unparsed:          "could not read the model's tool call",
}

// refusal classifies an error body of any shape. status is 0 for one inside a successful response.
func (e *Endpoint) refusal(status int, body []byte) *presets.Error {
	message, codes, delay := string(body), []string(nil), time.Duration(0)
	if gjson.ValidBytes(body) {
		detail := errorRoot(body)
		if inner := detail.Get("error"); inner.IsObject() {
			detail = inner
		}
		message = cmp.Or(detail.Get("message").Str, detail.Get("error").Str, detail.Get("detail").String(), detail.Raw)
		if upstream := detail.Get("metadata.raw").String(); upstream != "" { // OpenRouter's own message says nothing
			message += ": " + cmp.Or(gjson.Get(upstream, "error.message").Str, upstream)
		}
		for _, path := range []string{"type", "code", "metadata.reason", "details.error_code"} {
			codes = append(codes, strings.ToLower(detail.Get(path).Str))
		}
		status = cmp.Or(status, int(detail.Get("code").Int()))
		delay, _ = time.ParseDuration(detail.Get("details.#(retryDelay).retryDelay").Str) // only Gemini has one
	}
	found := findSign(message, codes, status)
	what := headlines[found.fault]
	if found.fault == presets.Auth {
		what = "refused the key in " + e.keyEnv
		if e.keyEnv == "" {
			what, found.advice = "wants a key", option.Text("name its variable with api_key_env or --api-key-env")
		}
	} else if found.ofPath && e.wantsV1 {
		found.advice = "its address probably needs /v1 at the end"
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
	fault := e.fault(found.fault, what)
	fault.RetryAfter, fault.Unsupported = max(delay, 0), found.lacks
	return fault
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
	maxFaultRunes = 600
	shortestKey   = 4
)

// fault makes one line of bounded length, without the key, that starts with the host.
func (e *Endpoint) fault(kind presets.Fault, what string) *presets.Error {
	what = secret.OfKeys(shortestKey, e.keyEnv).Redact(what)
	words := strings.FieldsFunc(what, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > maxFaultRunes {
		line = append(line[:maxFaultRunes], '…')
	}
	return &presets.Error{Fault: kind, Message: e.base.Host + " " + string(line)}
}
