package record

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/presets"
)

// This library writes a record three times as fast as the standard one, but does not know omitzero.
// The types here put a pointer in front of each field that has that tag.

type storedRecord struct {
	Record
	Usage  *presets.Usage `json:"usage,omitempty"`
	Events []storedEvent  `json:"events,omitempty"`
}

type storedEvent struct {
	Event
	Change *storedChange `json:"board,omitempty"`
	Span   *[2]int       `json:"span,omitempty"`
}

type storedChange struct {
	tasks.Change
	After *[]int `json:"after,omitempty"`
}

// encodeBuffer is the memory in which a record is laid out for the library. It is several times the size of the JSON, and so is reused.
type encodeBuffer struct {
	stored  storedRecord
	changes []storedChange
	usage   presets.Usage
}

var drafts = sync.Pool{New: func() any { return new(encodeBuffer) }}

func (d *encodeBuffer) release() {
	clear(d.stored.Events)
	clear(d.changes)
	d.stored = storedRecord{Events: d.stored.Events[:0]}
	drafts.Put(d)
}

func (r *Record) appendJSON(data []byte) ([]byte, error) {
	d, n := drafts.Get().(*encodeBuffer), len(r.Events)
	defer d.release()
	d.stored.Record, d.stored.Events, d.changes = *r, slices.Grow(d.stored.Events, n)[:n], slices.Grow(d.changes[:0], n)[:n]
	stored, changes := &d.stored, d.changes
	if len(r.Raw) > 0 { // the library would keep its line breaks
		var compact bytes.Buffer
		if err := json.Compact(&compact, r.Raw); err != nil {
			return nil, err
		}
		stored.Raw = compact.Bytes()
	}
	if r.Usage != (presets.Usage{}) {
		d.usage, stored.Usage = r.Usage, &d.usage
	}
	for i := range r.Events {
		e := &r.Events[i]
		stored.Events[i].Event, changes[i].Change = *e, e.Change
		if e.Change.Op != "" {
			stored.Events[i].Change = &changes[i]
		}
		if e.Change.After != nil {
			changes[i].After = &e.Change.After
		}
		if e.Span != [2]int{} {
			stored.Events[i].Span = &e.Span
		}
	}
	return fastjson.Append(data, stored, fastjson.SortMapKeys)
}
