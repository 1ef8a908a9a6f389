package anthropic

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/support/batchapi"
	"github.com/baton/baton/presets"
	"github.com/baton/baton/presets/internal/wire"
)

const (
	maxBatchLines = 100_000
	maxBatchBytes = 256_000_000
)

type batchAPI struct{ model }

func (m *model) BatchAPI() batchapi.API {
	b := &batchAPI{*m}
	b.Params = wire.BatchParams(m.Params)
	return b
}

func (b *batchAPI) Encode(request presets.Request) (route string, body []byte, err error) {
	body, err = b.params(request).MarshalJSON()
	return "", wire.Enclose(request, body), err
}

func (*batchAPI) Limits() (lines, bytes int) {
	return maxBatchLines, maxBatchBytes - maxBatchLines*wire.LineOverhead
}

// Submit joins the requests itself, since the SDK would hold them all in memory.
func (b *batchAPI) Submit(ctx context.Context, s batchapi.Submission, lines iter.Seq2[batchapi.Line, error], creating func() error) (string, error) {
	body, size, err := wire.Spool(func(to io.Writer) error {
		before := `{"requests":[`
		for line, err := range lines {
			if err == nil {
				_, err = fmt.Fprintf(to, `%s{"custom_id":%q,"params":%s}`, before, s.CustomID(line.Number), line.Body)
			}
			before = ","
			if err != nil {
				return err
			}
		}
		_, err := io.WriteString(to, "]}")
		return err
	})
	if err != nil {
		return "", err
	}
	defer body.Close()
	if err := creating(); err != nil {
		return "", err
	}
	return b.endpoint.Create(ctx, func(ctx context.Context) (string, error) {
		batch, err := b.messages.Batches.New(ctx, sdk.MessageBatchNewParams{}, option.WithRequestBody("application/json", body), option.WithHeader(wire.SizeHeader, size))
		if err != nil {
			return "", err
		}
		return batch.ID, nil
	})
}

// Find has no metadata to go by. Any batch of the right age and size may be the one, until it has
// ended and its results show whose it is.
func (b *batchAPI) Find(ctx context.Context, s batchapi.Submission, others map[string]bool) (string, error) {
	var alike []sdk.MessageBatch
	if err := b.endpoint.Ask(ctx, wire.Transfer, func(ctx context.Context) error {
		all := b.messages.Batches.ListAutoPaging(ctx, sdk.MessageBatchListParams{Limit: sdk.Int(100)})
		for all.Next() && all.Current().CreatedAt.After(s.Began.Add(-batchapi.ClockSkew)) { // newest first
			if batch := all.Current(); !others[batch.ID] && int(batch.RequestCounts.Processing)+finished(&batch) == s.Lines {
				alike = append(alike, batch)
			}
		}
		return all.Err()
	}); err != nil {
		return "", err
	}
	var unsure error
	for _, batch := range alike {
		if batch.ProcessingStatus != sdk.MessageBatchProcessingStatusEnded {
			unsure = batchapi.ErrUnsure
			continue
		}
		var own bool
		err := b.readResults(ctx, batch.ID, func(line gjson.Result) error {
			_, own = s.Number(line.Get("custom_id").Str)
			return errSeenEnough
		})
		switch {
		case own:
			return batch.ID, nil
		case err == nil: // the download was empty
			unsure = batchapi.ErrUnsure
		case !errors.Is(err, errSeenEnough):
			return "", err
		default:
			others[batch.ID] = true
		}
	}
	return "", unsure
}

var errSeenEnough = errors.New("one line is enough")

func finished(batch *sdk.MessageBatch) int {
	counts := batch.RequestCounts
	return int(counts.Succeeded + counts.Errored + counts.Canceled + counts.Expired)
}

func (b *batchAPI) Status(ctx context.Context, id string) (status batchapi.Status, err error) {
	err = b.endpoint.Ask(ctx, wire.Brief, func(ctx context.Context) error {
		batch, err := b.messages.Batches.Get(ctx, id, sdk.MessageBatchGetParams{})
		switch {
		case err != nil:
		case batch.ProcessingStatus != sdk.MessageBatchProcessingStatusEnded:
			status.Phase = batchapi.Working
		case batch.CancelInitiatedAt.IsZero():
			status = batchapi.Status{Phase: batchapi.Ended, Finished: finished(batch)}
		default:
			status = batchapi.Status{Phase: batchapi.Cancelled, Finished: finished(batch)}
		}
		return err
	})
	return status, err
}

func (b *batchAPI) readResults(ctx context.Context, id string, read func(line gjson.Result) error) error {
	return b.endpoint.Ask(ctx, wire.Transfer, func(ctx context.Context) error {
		var response *http.Response
		if err := b.messages.Batches.ResultsStreaming(ctx, id, sdk.MessageBatchResultsParams{}, option.WithResponseInto(&response)).Err(); err != nil {
			return err
		}
		return wire.ReadLines(response, func(text []byte) error { return read(gjson.ParseBytes(text)) })
	})
}

func (b *batchAPI) Results(ctx context.Context, s batchapi.Submission, id string, take func(batchapi.Result) error) error {
	return b.readResults(ctx, id, func(line gjson.Result) error {
		if number, own := s.Number(line.Get("custom_id").Str); own {
			reply, err := b.outcome(line.Get("result"))
			return take(batchapi.Result{Number: number, Reply: reply, Err: err})
		}
		return nil
	})
}

func (b *batchAPI) outcome(result gjson.Result) (presets.Reply, error) {
	switch result.Get("type").Str {
	case "succeeded":
		return b.endpoint.Answered(&reader{owner: b.owner(), tools: true}, []byte(result.Get("message").Raw))
	case "expired":
		return b.endpoint.Expired()
	case "canceled":
		return presets.Reply{}, batchapi.ErrNotRun
	}
	return b.endpoint.Errored(0, []byte(result.Get("error").Raw))
}

func (b *batchAPI) Cancel(ctx context.Context, id string) error {
	return b.endpoint.Ask(ctx, wire.Brief, func(ctx context.Context) error {
		_, err := b.messages.Batches.Cancel(ctx, id, sdk.MessageBatchCancelParams{})
		return err
	})
}

// Tidy has nothing to do: the provider deletes a batch after 29 days.
func (*batchAPI) Tidy(context.Context, string) error { return nil }
