package batch

import (
	"context"
	"iter"
	"runtime"
	"sync"

	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/rows"
)

// row is a row of the source, with what the store knows of it.
type row struct {
	rows.Row
	position int // from 1
	key      string
	fresh    bool         // its stored run is this invocation's work
	repeats  bool         // it shares the run of an earlier row
	turn     int          // among the rows that have been started
	rejected bool         // its request has been, in this invocation
	stored   *journal.Run // nil if it has never been started
	kept     *outcome     // set when the stored run stands as it is
	// failureIsResult marks a failed run that is not to be tried again.
	failureIsResult bool
	onDone          func() // see journal.RowOptions
	freeMemory      func() // set once the throttle has let it in
}

func (r *row) inputs() map[string]string {
	inputs := make(map[string]string, len(r.Names))
	for i, value := range r.Inputs() {
		inputs[r.Names[i]] = value
	}
	return inputs
}

func (r *row) size() (bytes int) {
	for _, value := range r.Inputs() {
		bytes += len(value)
	}
	return bytes
}

func (r *row) isLong() bool { return r.size() > memoryPerSlot }

// A chunk is looked up in one query.
const (
	chunkRows  = 128
	chunkBytes = 1 << 20
)

type chunk struct {
	rows  []row
	err   error
	ready chan struct{}
}

// scan yields the rows in order, in chunks, with their stored runs. A few chunks ahead are looked up
// and given to prepare on all cores. It ends after the first error.
func (j *invocation) scan(ctx context.Context, prepare func(*row) error) iter.Seq2[[]row, error] {
	return func(yield func([]row, error) bool) {
		var working sync.WaitGroup
		defer working.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		ahead := make(chan *chunk, min(runtime.GOMAXPROCS(0), 16))
		working.Go(func() {
			defer close(ahead)
			for c := range j.chunks(j.keyInputs) {
				working.Go(func() {
					defer close(c.ready)
					if c.err == nil {
						c.err = j.lookUp(ctx, c.rows, prepare)
					}
				})
				ahead <- c
				if ctx.Err() != nil {
					return
				}
			}
		})
		going := true
		for c := range ahead {
			<-c.ready
			if going && (!yield(c.rows, c.err) || c.err != nil) {
				going = false
				cancel()
			}
		}
		if going && ctx.Err() != nil {
			yield(nil, ctx.Err())
		}
	}
}

func (b *Batch) chunks(keyInputs visibleInputs) iter.Seq[*chunk] {
	return func(yield func(*chunk) bool) {
		keys := keyer{visible: keyInputs, seen: make(map[[8]byte]uint32, b.summary.Count)}
		c, size, position := &chunk{ready: make(chan struct{})}, 0, 0
		for r, err := range b.runs() {
			position++
			if err != nil {
				c.err = err
				break
			}
			content := keys.digest(r.Names, r.Inputs())
			occurrence := keys.count(content)
			next := row{Row: r, position: position, repeats: b.options.Dedup && occurrence > 1}
			if next.repeats {
				occurrence = 1
			}
			next.key = rowKey(content, occurrence)
			c.rows, size = append(c.rows, next), size+next.size()
			if len(c.rows) == chunkRows || size >= chunkBytes {
				if !yield(c) {
					return
				}
				c, size = &chunk{rows: make([]row, 0, chunkRows), ready: make(chan struct{})}, 0
			}
		}
		yield(c)
	}
}

func (j *invocation) lookUp(ctx context.Context, chunk []row, prepare func(*row) error) error {
	if j.storedRows == 0 {
		return nil
	}
	keys := make([]string, len(chunk))
	for i := range chunk {
		keys[i] = chunk[i].key
	}
	runs, err := j.runsOf(ctx, keys)
	byKey := make(map[string]*journal.Run, len(runs))
	for i := range runs {
		byKey[runs[i].Row] = &runs[i]
	}
	for i := 0; i < len(chunk) && err == nil; i++ {
		if r := &chunk[i]; byKey[r.key] != nil {
			r.stored = byKey[r.key]
			if r.failureIsResult, err = j.failureIsResult(ctx, r); err == nil {
				err = prepare(r)
			}
		}
	}
	return err
}

// refresh reads a row's run again, which may have changed since its chunk was looked up.
func (j *invocation) refresh(ctx context.Context, r *row) error {
	runs, err := j.runsOf(ctx, []string{r.key})
	r.kept = nil
	if len(runs) > 0 {
		r.stored = &runs[len(runs)-1]
	}
	return err
}
