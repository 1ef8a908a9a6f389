package batch_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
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
			options := f.withLongRows(2*c.atOnce, c.bytes)
			options.Concurrency = c.concurrency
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
			if report := f.run(options); report.Done != 2*c.atOnce {
				t.Errorf("%d rows are done", report.Done)
			}
		})
	}
}

func (f *fixture) withLongRows(rows, bytes int) batch.Options {
	f.edit("<<[[input.topic]]>>", "<<[[input.path]]>> [[input.file]]", "max_output_tokens: 10,", "context_tokens: 9000000,")
	f.must(os.Mkdir(f.path("texts"), 0o700))
	for n := range rows {
		f.write(fmt.Sprint("texts/", n), strings.Repeat("a", bytes-100))
	}
	return batch.Options{Rows: f.path("texts")}
}

func TestALongRowThatIsRetriedHoldsNoOtherUp(t *testing.T) {
	f := newFixture(t)
	options, last := f.withLongRows(3, 7<<20), make(chan struct{})
	f.answer = func(_ context.Context, c call) (presets.Reply, error) {
		switch c.topic {
		case "0":
			c.OnRetry(errors.New("it is down"), time.Second)
			<-last
		case "2":
			close(last)
		}
		return presets.Reply{}, nil
	}
	f.run(options)
	f.wantAnswers("0", "1", "2")
}

func TestLongRowsThatWaitForAPersonAreAllWritten(t *testing.T) {
	f := newFixture(t)
	f.edit("max_attempts: 1", "validator: human")
	if report := f.run(f.withLongRows(4, 7<<20)); report.Paused != 4 || report.Written != 4 || report.Usage.Calls != 4 {
		t.Errorf("the report is %+v", report)
	}
}

func TestLongRowsAreProjectedFewerAtATime(t *testing.T) {
	f := newFixture(t)
	options := f.withLongRows(4, 4<<20)
	options.First = 1
	if p := f.run(options).Projection; p.Bound != "the length of the rows" {
		t.Errorf("the projection is %+v", p)
	}
}

func TestAnEmptyFileIsNoted(t *testing.T) {
	f := newFixture(t)
	options, notes := f.withLongRows(2, 200), ""
	f.write("texts/1", "")
	options.OnNote = func(note string) { notes += note }
	f.run(options)
	if !strings.Contains(notes, `"file" is empty in 1 of 2 rows`) {
		t.Errorf("the notes are %q", notes)
	}
}

func TestRetriesAreToldOfOnceInAWhile(t *testing.T) {
	f := newFixture(t, "a", "b")
	f.answer = func(_ context.Context, c call) (presets.Reply, error) {
		c.OnRetry(errors.New("it is busy"), time.Second)
		return presets.Reply{}, nil
	}
	var notes []string
	f.run(batch.Options{Concurrency: 1, OnNote: func(note string) { notes = append(notes, note) }})
	if !slices.Equal(notes, []string{"Row 1: it is busy; trying again in 1s."}) {
		t.Errorf("the notes are %q", notes)
	}
}

var errBrokenOff = &presets.Error{Fault: presets.Outage, Unfinished: true, Message: "the reply broke off"}

func TestRowsThatAlwaysMeetAFaultDoNotBlockTheRest(t *testing.T) {
	for name, fault := range map[string]error{"broken off": errBrokenOff, "an outage": &presets.Error{Fault: presets.Outage}} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "bad1", "bad2", "bad3", "a", "bad1", "b")
			f.answer = func(_ context.Context, c call) (presets.Reply, error) {
				if strings.HasPrefix(c.topic, "bad") {
					return presets.Reply{}, fault
				}
				return presets.Reply{}, nil
			}
			options := batch.Options{Concurrency: 1, Dedup: true}
			if report := f.run(options); report.Pause == nil || report.Done > 0 {
				t.Errorf("the batch must pause at first: %+v", report)
			}
			for range 3 {
				f.run(options)
			}
			if report := f.run(options); report.Done != 2 || report.Paused != 4 {
				t.Errorf("%+v", report)
			}
			f.answer = nil
			f.run(options)
			f.wantAnswers("bad1", "bad2", "bad3", "a", "bad1", "b")
		})
	}
}

func TestRowsThatAnOutageInterruptedGoLastToo(t *testing.T) {
	f := newFixture(t, "waits", "down", "a", "b")
	waiting := make(chan struct{})
	f.answer = func(ctx context.Context, c call) (presets.Reply, error) {
		if c.topic == "down" {
			<-waiting
			return presets.Reply{}, &presets.Error{Fault: presets.Outage}
		}
		close(waiting)
		<-ctx.Done()
		return presets.Reply{}, ctx.Err()
	}
	f.run(batch.Options{Concurrency: 2})
	f.wantAsked("down", "waits")
	f.answer = nil
	f.run(batch.Options{Concurrency: 1})
	if len(f.calls) != 4 || !slices.Equal(f.calls[:2], []string{"a", "b"}) {
		t.Errorf("asked %q", f.calls)
	}
}

func TestRowsThatNeverFinishStopNoCallInFlight(t *testing.T) {
	f := newFixture(t, "slow", "bad1", "bad2", "bad3", "a")
	agent, err := config.Load(f.path("agent.yaml"))
	f.must(err)
	b, err := batch.Prepare(t.Context(), agent, batch.Options{Rows: f.path("rows.csv"), Concurrency: 2, Stream: io.Discard})
	f.must(err)
	f.answer = func(ctx context.Context, c call) (presets.Reply, error) {
		if c.topic != "slow" {
			return presets.Reply{}, errBrokenOff
		}
		for b.Progress().Paused < 3 {
			runtime.Gosched()
		}
		return presets.Reply{}, ctx.Err()
	}
	if report, err := b.Run(t.Context(), f.engine); err != nil || report.Done != 1 || report.Pause == nil {
		t.Errorf("%+v, %v", report, err)
	}
}
