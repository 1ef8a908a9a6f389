package batch

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"iter"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/orchestrator/batch/rows"
	"github.com/baton/baton/presets"
)

// row is a row of the source, with what the store knows of it.
type row struct {
	rows.Row
	position int // from 1
	key      string
	stored   *journal.Run // nil if it has never been started
	kept     *outcome     // set when the stored run stands as it is
}

func (r *row) inputs() map[string]string {
	inputs := make(map[string]string, len(r.Names))
	for i, name := range r.Names {
		inputs[name] = r.Values[i]
	}
	return inputs
}

// keyer gives each row its key: a digest of its content, whatever the order and letter case of its
// columns, and how often that content has come before. Keys are a stored format.
type keyer struct {
	seen    map[[8]byte]uint32 // rows that share these bytes by chance only share a count
	names   []string
	columns []column // of names, sorted
	content []byte
}

type column struct {
	key string
	at  int
}

func (k *keyer) key(r rows.Row) string {
	if !slices.Equal(r.Names, k.names) {
		k.names, k.columns = r.Names, k.columns[:0]
		for at, name := range r.Names {
			k.columns = append(k.columns, column{presets.InputKey(name), at})
		}
		slices.SortFunc(k.columns, func(a, b column) int { return strings.Compare(a.key, b.key) })
	}
	k.content = k.content[:0]
	for _, c := range k.columns {
		for _, text := range [...]string{c.key, r.Values[c.at]} {
			k.content = append(binary.AppendUvarint(k.content, uint64(len(text))), text...)
		}
	}
	digest := sha256.Sum256(k.content)
	short := [8]byte(digest[:])
	k.seen[short]++
	return base64.RawURLEncoding.EncodeToString(digest[:15]) + "." + strconv.Itoa(int(k.seen[short]))
}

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
func (j *job) scan(ctx context.Context, prepare func(*row) error) iter.Seq2[[]row, error] {
	return func(yield func([]row, error) bool) {
		var working sync.WaitGroup
		defer working.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		ahead := make(chan *chunk, min(runtime.GOMAXPROCS(0), 16))
		working.Go(func() {
			defer close(ahead)
			for c := range j.chunks() {
				working.Go(func() {
					defer close(c.ready)
					if c.err == nil {
						c.err = j.lookUp(ctx, c.rows, prepare)
					}
				})
				if ahead <- c; ctx.Err() != nil {
					return
				}
			}
		})
		going := true
		for c := range ahead {
			if <-c.ready; going && (!yield(c.rows, c.err) || c.err != nil) {
				going = false
				cancel()
			}
		}
		if going && ctx.Err() != nil {
			yield(nil, ctx.Err())
		}
	}
}

func (b *Batch) chunks() iter.Seq[*chunk] {
	return func(yield func(*chunk) bool) {
		keys := keyer{seen: make(map[[8]byte]uint32, b.summary.Count)}
		c, size, position := &chunk{ready: make(chan struct{})}, 0, 0
		for r, err := range b.source.All() {
			if position++; err != nil {
				c.err = err
				break
			}
			c.rows = append(c.rows, row{Row: r, position: position, key: keys.key(r)})
			if size += len(keys.content); len(c.rows) == chunkRows || size >= chunkBytes {
				if !yield(c) {
					return
				}
				c, size = &chunk{rows: make([]row, 0, chunkRows), ready: make(chan struct{})}, 0
			}
		}
		yield(c)
	}
}

func (j *job) lookUp(ctx context.Context, chunk []row, prepare func(*row) error) error {
	if j.storedRows == 0 {
		return nil
	}
	keys, byKey := make([]string, len(chunk)), make(map[string]*row, len(chunk))
	for i := range chunk {
		keys[i], byKey[chunk[i].key] = chunk[i].key, &chunk[i]
	}
	runs, err := j.engine.Store().Rows(ctx, j.ledger.stored.ID, keys)
	for i := 0; i < len(runs) && err == nil; i++ {
		r := byKey[runs[i].Row]
		r.stored = &runs[i]
		err = prepare(r)
	}
	return err
}
