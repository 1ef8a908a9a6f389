package batch_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

func TestOneUnsavedReplyForEachSlot(t *testing.T) {
	const rows, slots = 200, 3
	f := newFixture(t, numbered(rows)...)
	var calls atomic.Int64
	f.answer = func(ctx context.Context, _ call) (presets.Reply, error) {
		made, saved := calls.Add(1), int64(0)
		for _, err := range f.engine.Runs(ctx, orchestrator.Filter{Status: orchestrator.Done}) {
			saved++
			if err != nil {
				t.Error(err)
			}
		}
		if made-saved > slots {
			t.Errorf("call %d is made with %d rows saved", made, saved)
		}
		return presets.Reply{}, nil
	}
	f.run(batch.Options{Concurrency: slots})
	f.wantAnswers(numbered(rows)...)
}

func TestLongRowsRunFewerAtATime(t *testing.T) {
	for _, c := range []struct{ bytes, concurrency, atOnce int }{{2 << 20, 0, 3}, {2 << 20, 2, 2}, {3 << 20, 32, 4}, {7 << 20, 0, 1}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			f := newFixture(t)
			f.edit("<<[[input.topic]]>>", "<<long>> [[input.file]]", "max_output_tokens: 10,", "context_tokens: 9000000,")
			f.must(os.Mkdir(f.path("texts"), 0o700))
			for n := range 2 * c.atOnce {
				f.write(fmt.Sprintf("texts/%d.txt", n), fmt.Sprint(n)+strings.Repeat("a", c.bytes-100))
			}
			var active atomic.Int64
			full := make(chan struct{})
			reached := sync.OnceFunc(func() { close(full) })
			f.answer = func(context.Context, call) (presets.Reply, error) {
				defer active.Add(-1)
				if now := int(active.Add(1)); now > c.atOnce {
					t.Errorf("%d rows run at once", now)
				} else if now == c.atOnce {
					reached()
				}
				<-full
				return presets.Reply{}, nil
			}
			if report := f.run(batch.Options{Rows: f.path("texts"), Concurrency: c.concurrency}); report.Done != 2*c.atOnce {
				t.Errorf("%d rows are done", report.Done)
			}
		})
	}
}
