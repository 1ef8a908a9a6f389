package presets

import (
	"errors"
	"time"
)

// Fault says what kind of failure a call met, which decides what happens to the run.
type Fault string

// The kinds of failure. The first five spend no attempt and pause the run when they last; the
// last three are faults of the request, and fail its task at once.
const (
	Outage    Fault = "outage"    // no connection, a timeout, a 5xx or a broken-off reply
	Throttled Fault = "throttled" // a rate limit
	Auth      Fault = "auth"      // the key is missing or refused
	Billing   Fault = "billing"   // the account is empty
	Setup     Fault = "setup"     // every call would fail: an unknown model, a refused parameter

	Overflow Fault = "overflow" // too long for the context
	Refused  Fault = "refused"  // filtered or declined
	Invalid  Fault = "invalid"  // anything else that is wrong with this request or its reply
)

// Passing reports whether trying again unchanged may help.
func (f Fault) Passing() bool { return f == Outage || f == Throttled }

// OfRequest reports whether the fault lies with this request rather than with the provider.
func (f Fault) OfRequest() bool { return f == Overflow || f == Refused || f == Invalid }

// Error is a classified failure of a call.
type Error struct {
	Fault Fault
	// Message names the host and the cause, and never holds a key.
	Message string
	// RetryAfter is the delay that the provider asked for, or 0.
	RetryAfter time.Duration
	// Unfinished marks an Outage of a call that the provider was working on: it timed out, or its reply broke off.
	Unfinished bool
	// Unsupported is set where the server says that the model takes no attachments of a kind.
	Unsupported Media
}

// Media is a kind of attachment.
type Media string

// The kinds of attachment.
const (
	Images Media = "images"
	PDFs   Media = "PDFs"
)

func (e *Error) Error() string { return e.Message }

// FaultOf classifies any error that a Model returned.
func FaultOf(err error) Fault {
	if classified, ok := errors.AsType[*Error](err); ok {
		return classified.Fault
	}
	return Outage
}
