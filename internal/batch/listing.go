package batch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/placeholder"
)

// This file keeps a batch's current file in the store, so that anyone can read it as a Sheet. Its JSON is a stored format.

// listing describes the file that the pages of a batch hold.
type listing struct {
	// Stamp is the same for as long as the pages would be. It is empty where only reading the rows can tell.
	Stamp   string   `json:"stamp,omitempty"`
	Source  string   `json:"source"`
	Rows    int      `json:"rows"`
	Columns []string `json:"columns"`
	Repeats bool     `json:"repeats,omitempty"` // some rows share a run
	Notes   []string `json:"notes,omitempty"`   // on how the file was read

	// Pause and Noted are from the last Report on the file.
	Pause string                   `json:"pause,omitempty"`
	Noted map[runtype.NoteKind]int `json:"noted,omitempty"`
}

// entry is a row of a page, which has one on each line.
type entry struct {
	Key     string   `json:"k"`
	Repeats bool     `json:"r,omitempty"`
	Names   []string `json:"n,omitempty"` // unless they are the listing's Columns
	Values  []string `json:"v"`
	// Documents are the values that name a file, whose contents are the run's input.
	Documents []int `json:"d,omitempty"`
}

// Small pages are quick to pick a row from, and many are saved in one commit.
const (
	pageRows    = 32
	pageBytes   = 32 << 10
	commitBytes = 1 << 20
)

// saveListing makes the invocation's rows the current file of the batch.
func (j *invocation) saveListing(ctx context.Context) error {
	notes, store, id := &j.claimed.notes, j.store, j.claimed.stored.ID
	redact, err := engineapi.Of(j.engine).Redactor(j.agent)
	if err != nil {
		return err
	}
	l := &listing{Source: j.origin, Rows: j.summary.Count, Columns: redactAll(j.summary.Columns, redact), Notes: redactAll(j.summary.Notes, redact)}
	if input := j.part().Input; input != "" {
		l.Columns = append(l.Columns, input)
	}
	if len(j.summary.Files) == 0 && !j.options.Dedup && j.expand == nil {
		l.Stamp = program.Digest([]string{j.summary.Digest, j.keyInputs.digest()})
	}
	if last := notes.Listing; last != nil && l.Stamp != "" && last.Stamp == l.Stamp {
		last.Source, last.Notes, last.Pause = l.Source, l.Notes, ""
		return j.claimed.save()
	}
	notes.Listing = nil
	if err := j.claimed.save(); err != nil {
		return err
	}
	if err := store.DropPages(id); err != nil {
		return err
	}
	was, err := store.Spots(ctx, id)
	if err != nil {
		return err
	}
	positions, err := j.savePages(ctx, l, redact, was)
	if err != nil {
		return err
	}
	if err := j.moveRuns(ctx, j.moves(was, positions)); err != nil {
		return err
	}
	notes.Listing = l
	return j.claimed.save()
}

// moveRuns says so if questions leave the Inbox, where someone may be working through them.
func (j *invocation) moveRuns(ctx context.Context, moves []journal.RowPosition) error {
	if len(moves) == 0 {
		return nil
	}
	id := j.claimed.stored.ID
	before, err := j.store.CountQuestions(ctx, id, math.MaxInt32)
	if err != nil {
		return err
	}
	if err := j.store.Move(moves); err != nil {
		return err
	}
	after, err := j.store.CountQuestions(ctx, id, math.MaxInt32)
	if err == nil && after < before {
		j.options.OnNote(fmt.Sprintf("Rows that are not in this file wait for a person. Their questions (%d) are out of the Inbox until their own file is run again.", before-after))
	}
	return err
}

// savePages returns the positions of those rows that have a run, by its N.
func (j *invocation) savePages(ctx context.Context, l *listing, redact func(string) string, runs map[string]journal.RowPosition) (map[int64]int, error) {
	positions, book := map[int64]int{}, &pageWriter{store: j.store, batch: j.claimed.stored.ID}
	j.repeats = map[string]int{}
	for chunk := range j.chunks(j.keyInputs) {
		if err := cmp.Or(chunk.err, ctx.Err()); err != nil {
			return nil, err
		}
		for i := range chunk.rows {
			r := &chunk.rows[i]
			if r.repeats {
				j.repeats[r.key]++
			} else if run, stored := runs[r.key]; stored {
				positions[run.N] = r.position
			}
			if err := book.add(r.position, l.entryOf(r, redact)); err != nil {
				return nil, err
			}
		}
	}
	l.Repeats = len(j.repeats) > 0
	return positions, book.commit()
}

func (l *listing) entryOf(r *row, redact func(string) string) entry {
	e := entry{Key: r.key, Repeats: r.repeats, Values: redactAll(r.Values, redact)}
	for at, input := range r.Inputs() {
		if input != r.Values[at] {
			e.Documents = append(e.Documents, at)
		}
	}
	if !slices.Equal(r.Names, l.Columns) {
		e.Names = redactAll(r.Names, redact)
	}
	return e
}

func redactAll(texts []string, redact func(string) string) []string {
	redacted := make([]string, len(texts))
	for i, text := range texts {
		redacted[i] = redact(text)
	}
	return redacted
}

// moves lists the runs whose spot has changed. One whose row has left the file keeps its last position.
func (j *invocation) moves(was map[string]journal.RowPosition, positions map[int64]int) (moves []journal.RowPosition) {
	for key, spot := range was {
		now := journal.RowPosition{N: spot.N, Position: spot.Position}
		if position, listed := positions[spot.N]; listed {
			now.Position, now.Copies = position, 1+j.repeats[key]
		}
		if now != spot {
			moves = append(moves, now)
		}
	}
	slices.SortFunc(moves, func(a, b journal.RowPosition) int { return cmp.Compare(a.N, b.N) }) // as they lie on disk
	return moves
}

// keepEnding notes what only a Report knows.
func (j *invocation) keepEnding(report *Report) {
	l := j.claimed.notes.Listing
	l.Noted = report.Notes
	if redact, err := engineapi.Of(j.engine).Redactor(j.agent); err == nil && report.Pause != nil {
		l.Pause = redact(report.Pause.Error())
	}
}

// pageWriter gathers entries into pages, and pages into commits.
type pageWriter struct {
	store   *journal.Store
	batch   string
	pages   []journal.Page // without their bodies, which start in text at offsets
	offsets []int
	text    bytes.Buffer
}

func (w *pageWriter) add(position int, e entry) error {
	if last := len(w.pages) - 1; last < 0 || position-w.pages[last].Start == pageRows || w.text.Len()-w.offsets[last] >= pageBytes {
		if w.text.Len() >= commitBytes {
			if err := w.commit(); err != nil {
				return err
			}
		}
		w.pages, w.offsets = append(w.pages, journal.Page{Start: position}), append(w.offsets, w.text.Len())
	}
	encoder := json.NewEncoder(&w.text)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(&e)
}

func (w *pageWriter) commit() error {
	ends := append(w.offsets, w.text.Len())[1:]
	for i := range w.pages {
		w.pages[i].Body = w.text.Bytes()[w.offsets[i]:ends[i]]
	}
	err := w.store.AddPages(w.batch, w.pages)
	w.pages, w.offsets = w.pages[:0], w.offsets[:0]
	w.text.Reset()
	return err
}

// inputsOver gives a run's inputs the columns that its row has now, as invocation.encode does from the file itself.
func (e entry) inputsOver(inputs map[string]string, stays func(name string) bool) map[string]string {
	kept, own := map[string]string{}, map[string]string{}
	for at, name := range e.Names {
		own[name] = e.Values[at]
	}
	for name, value := range inputs {
		if stays(name) {
			kept[name] = value
		}
		for _, at := range e.Documents {
			if placeholder.InputKey(e.Names[at]) == placeholder.InputKey(name) && stays(name) {
				own[e.Names[at]] = value
			}
		}
	}
	return overlay(kept, own)
}
