// Package batchapi is what baton asks of a provider that takes many calls at once, and answers them
// within a day at half price.
package batchapi

import (
	"context"
	"errors"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/presets"
)

// Share is the part of a model's price that such a call costs.
const Share = 0.5

// Charged is what a call of some full cost is charged, through a Batch API or not.
func Charged(full float64, submitted bool) float64 {
	if submitted {
		return full * Share
	}
	return full
}

// Provider is a model that may have an API. A model that wraps another passes it on.
type Provider interface{ BatchAPI() API }

// Of returns a model's API, or nil if it has none.
func Of(model presets.Model) API {
	if provider, ok := model.(Provider); ok {
		return provider.BatchAPI()
	}
	return nil
}

// API is one model's Batch API. It tries nothing twice, and its failures are *presets.Error.
type API interface {
	// Encode gives the body of a call. Calls can share a submission if they have the same route.
	Encode(presets.Request) (route string, body []byte, err error)
	// Limits are the most that a submission may hold. The bytes are those of the bodies.
	Limits() (lines, bytes int)

	// Submit sends the lines, and returns the provider's id for them. It calls creating just before the
	// one request that must not be made twice. Its error wraps ErrUnsure if that may have taken effect.
	Submit(ctx context.Context, s Submission, lines iter.Seq2[Line, error], creating func() error) (id string, err error)
	// Find looks for a submission whose creation was not acknowledged, and returns "" if it is not there.
	// It returns ErrUnsure while it cannot tell. It skips the ids in others, and may add to them.
	Find(ctx context.Context, s Submission, others map[string]bool) (id string, err error)

	Status(ctx context.Context, id string) (Status, error)
	// Results gives take the outcome of each line of an ended submission, in any order.
	Results(ctx context.Context, s Submission, id string, take func(Result) error) error
	Cancel(ctx context.Context, id string) error
	// Tidy deletes what was uploaded for a submission that has been collected.
	Tidy(ctx context.Context, id string) error
}

// ErrUnsure means that the provider may or may not have a submission.
var ErrUnsure = errors.New("it is not known whether the provider has the submission")

// Submission is calls of one model and route that are sent together.
type Submission struct {
	Name  string // random, of letters and digits
	Route string
	Lines int
	Began time.Time
}

// ClockSkew is how far a provider's clock may be behind this machine's.
const ClockSkew = time.Hour

// Line is one call of a submission.
type Line struct {
	Number int64
	Body   []byte
}

// CustomID is what the provider knows a line by. It also tells which submission the line is of.
func (s Submission) CustomID(number int64) string {
	return s.Name + "-" + strconv.FormatInt(number, 10)
}

// Number reads a CustomID, and reports whether it is one of this submission's.
func (s Submission) Number(customID string) (int64, bool) {
	digits, own := strings.CutPrefix(customID, s.Name+"-")
	number, err := strconv.ParseInt(digits, 10, 64)
	return number, own && err == nil
}

// Phase is how far a submission has got.
type Phase uint8

// The phases. From Ended on, there is nothing more to wait for.
const (
	Validating Phase = iota // it may yet be turned down
	Working
	Ended
	Cancelled // some lines may have been answered first
	QueueFull // it was turned down, for now
	Failed    // it was turned down, for Status.Fault
)

// Status is what a provider says of a submission.
type Status struct {
	Phase Phase
	// Finished counts the lines that have a result, as far as the provider tells.
	Finished int
	Fault    error
}

// Result is the outcome of a line, as Model.Complete would give it.
type Result struct {
	Number int64
	Reply  presets.Reply
	Err    error
}

// ErrNotRun is the Err of a line that was taken back before the provider got to it. It is free.
var ErrNotRun = errors.New("the call was taken back")
