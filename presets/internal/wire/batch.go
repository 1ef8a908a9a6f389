package wire

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/baton/baton/internal/support/batchapi"
	"github.com/baton/baton/internal/support/outfile"
	"github.com/baton/baton/presets"
)

// This file is what the Batch APIs have in common.

// The time that a request of a Batch API may take.
const (
	Brief    = 2 * time.Minute
	Transfer = time.Hour // of a submission, or of its results
)

// LineOverhead is more than the bytes that a submission adds to the body of a call.
const LineOverhead = 128

// BatchParams are a model's params without those that a Batch API refuses.
func BatchParams(params map[string]any) map[string]any {
	params = maps.Clone(params)
	for _, name := range []string{"stream", "stream_options", "speed"} {
		delete(params, name)
	}
	return params
}

// Ask makes requests that go through Do, and classifies their failure.
func (e *Endpoint) Ask(ctx context.Context, limit time.Duration, send func(context.Context) error) error {
	call, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := send(call)
	_, own := errors.AsType[ownError](err)
	switch {
	case err == nil:
		return nil
	case own:
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case call.Err() != nil:
		return e.fault(presets.Outage, fmt.Sprintf("did not answer within %v", limit))
	}
	return e.classify(err)
}

// ownError is a failure on this side, which Ask must not blame on the server.
type ownError struct{ error }

func (e ownError) Unwrap() error { return e.error }

// Create is Ask for the request that creates a submission, and that returns its id.
func (e *Endpoint) Create(ctx context.Context, send func(context.Context) (string, error)) (id string, err error) {
	ctx, delivery := trackDelivery(ctx)
	err = e.Ask(ctx, Transfer, func(ctx context.Context) (err error) {
		if id, err = send(ctx); err == nil && id == "" {
			err = errors.New("it has no id")
		}
		return err
	})
	turnedDown := delivery.status >= http.StatusMultipleChoices && delivery.status < http.StatusInternalServerError
	if err != nil && delivery.connected.Load() && !turnedDown {
		err = fmt.Errorf("%w, so %w", err, batchapi.ErrUnsure)
	}
	return id, err
}

// SizeHeader tells Do the size of a body that is not in memory, which the SDKs do not.
const SizeHeader = "Content-Length"

// Spool gives a request's body from a file, as it may take hundreds of megabytes, and its SizeHeader.
// Close the file after use.
func Spool(write func(io.Writer) error) (file *os.File, size string, err error) {
	if file, err = outfile.Scratch(""); err != nil {
		return nil, "", err
	}
	buffered := bufio.NewWriterSize(file, 256<<10)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	end, unmeasured := file.Seek(0, io.SeekCurrent)
	_, unwound := file.Seek(0, io.SeekStart)
	if err = cmp.Or(err, unmeasured, unwound); err != nil {
		return nil, "", errors.Join(fmt.Errorf("prepare a submission: %w", err), file.Close())
	}
	return file, strconv.FormatInt(end, 10), nil
}

// ReadLines passes on each line of a download, and closes it.
func ReadLines(response *http.Response, read func(line []byte) error) error {
	defer response.Body.Close()
	source := &meter{Reader: response.Body, alive: func() {}}
	return readValues(source, func(line []byte) error {
		source.pending = 0
		if err := read(line); err != nil {
			return ownError{err}
		}
		return nil
	})
}

// Answered reads a line's whole reply, as Call does a streamed one. The reader must expect tools.
func (e *Endpoint) Answered(reader Reader, body []byte) (presets.Reply, error) {
	var reply presets.Reply
	err := reader.Read(body)
	if failed(body) {
		err = EventError(body)
	} else if err == nil {
		reply, err = reader.Reply()
	}
	reply.Usage, reply.Streamed = reader.Spent()
	if err != nil {
		return failure(presets.Reply{Usage: reply.Usage, Streamed: reply.Streamed, Bill: presets.Billed}, e.classify(err))
	}
	if len(reply.ToolCalls) == 0 {
		reply.Raw = nil // only a tool loop needs it back
	}
	return reply, nil
}

// Errored reads the error of a line, which is free. status is 0 where the line has none.
func (e *Endpoint) Errored(status int, body []byte) (presets.Reply, error) {
	return failure(presets.Reply{Bill: presets.Free}, e.refusal(status, body))
}

// Expired is the outcome of a line that the provider did not get to in time.
func (e *Endpoint) Expired() (presets.Reply, error) {
	return presets.Reply{Bill: presets.Free}, e.fault(presets.Outage, "did not get to the call within a day")
}

// Rejected is the fault of a submission that was turned down whole. No one call is to blame for it.
func (e *Endpoint) Rejected(body []byte) error {
	fault := e.refusal(http.StatusBadRequest, body)
	if fault.Fault.OfRequest() || fault.Fault == unparsed {
		fault.Fault = presets.Setup
	}
	return fault
}
