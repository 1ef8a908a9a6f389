package orchestrator

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/support/words"
)

// This file says by which words a run is found, and indexes them when someone searches.

var notedTag = words.Tag("noted")

func fieldTag(name, value string) string { return words.Tag("field", name, value) }

func (f Filter) words() []string {
	wanted := words.Wanted(f.Search)
	for name, value := range f.Fields {
		wanted = append(wanted, fieldTag(name, value))
	}
	if f.Noted {
		wanted = append(wanted, notedTag)
	}
	return wanted
}

// index saves its work as it goes, so a search that is given up still helps the next.
func (e *Engine) index(ctx context.Context) error {
	const step = 256
	e.indexing.Lock()
	defer e.indexing.Unlock()
	var saving errgroup.Group // one step is saved while the next is read
	saving.SetLimit(1)
	for after := int64(0); ; {
		runs, err := e.store.Unindexed(ctx, after, step)
		if err != nil || len(runs) == 0 {
			return errors.Join(err, saving.Wait())
		}
		after = runs[len(runs)-1].N
		if read, all := e.wordsOfAll(ctx, runs); len(read) > 0 {
			saving.Go(func() error { return e.store.IndexRuns(read, all) })
		}
	}
}

// wordsOfAll leaves out a run that cannot be read, which must not keep the others from being found.
func (e *Engine) wordsOfAll(ctx context.Context, runs []journal.Run) (read []journal.Run, all [][]string) {
	sets := make([]words.Set, len(runs))
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	for i, stored := range runs {
		reading.Go(func() error {
			if v, err := e.fold(ctx, stored); err == nil {
				sets[i] = v.words()
			}
			return nil
		})
	}
	_ = reading.Wait() // none fails
	for i, set := range sets {
		if set != nil {
			read, all = append(read, runs[i]), append(all, set.List())
		}
	}
	return read, all
}

func (v *foldedRun) words() words.Set {
	r, set := v.Result(), words.Set{}
	set.Add(v.purpose())
	set.Add(r.Answer)
	for _, value := range r.Inputs {
		set.Add(value)
	}
	for _, exchange := range r.Chat {
		set.Add(exchange.Ask)
		set.Add(exchange.Answer)
	}
	for _, question := range r.Questions {
		set.Add(question.Text)
	}
	tagFields(set, "", r.Output)
	for name, value := range r.Named {
		set.Add(string(value))
		tagFields(set, name+".", value)
	}
	if len(r.Notes) > 0 {
		set[notedTag] = true
	}
	return set
}

func tagFields(set words.Set, prefix string, value json.RawMessage) {
	if object := gjson.ParseBytes(value); object.IsObject() {
		for name, field := range object.ForEach {
			text := field.Raw
			if field.Type == gjson.String || field.Type == gjson.Null {
				text = field.Str
			}
			set[fieldTag(prefix+name.Str, text)] = true
		}
	}
}
