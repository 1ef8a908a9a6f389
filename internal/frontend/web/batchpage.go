package web

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"unicode/utf8"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

// sheet is a page of a batch's rows, laid out for someone who looks down them.
type sheet struct {
	rowQuery
	Batch   wholeBatch
	Columns []sheetColumn
	Rows    []sheetRow
	Next    int
	Whole   bool   // cells are not shortened
	Waiting string // how many questions

	address *url.URL
}

type sheetColumn struct {
	batch.Column
	at int // among a row's cells
	// Class says whether the column is an input or a result, and how wide it is.
	Class string
}

type sheetRow struct {
	batch.SheetRow
	Shown []sheetCell
}

type sheetCell struct {
	Class, Text string
	// Only is the address of the rows that have the same value.
	Only string
}

const (
	// These are in characters.
	shortCell = 24
	shownCell = 400
	wholeCell = 20_000
	// nearInputs is how many columns of a file leave room for the results beside them.
	nearInputs = 4
)

func (s *Server) batchPage(w http.ResponseWriter, r *http.Request) error {
	q, badQuery := s.readRowQuery(r)
	whole, badWhole := flag(r, "whole")
	if err := cmp.Or(badQuery, badWhole); err != nil {
		return err
	}
	b, err := s.readBatch(r.Context(), q.stored)
	if err != nil {
		return err
	}
	list, err := q.find(r.Context())
	if err != nil {
		return err
	}
	t := &sheet{rowQuery: q, Batch: b, Next: list.Next, Whole: whole, address: r.URL}
	if t.Waiting, err = s.countQuestions(r.Context(), b.ID); err != nil {
		return err
	}
	t.layOut(list)
	return s.show(w, r, "batch", page{Title: b.Title(), Section: "batches", Data: t})
}

func (t *sheet) layOut(list rowList) {
	t.Columns = shownColumns(list.Columns, t.sheet.TypedAnswer())
	for i, column := range t.Columns {
		if slices.ContainsFunc(list.Rows, func(row batch.SheetRow) bool { return utf8.RuneCountInString(row.Cells[column.at]) > shortCell }) {
			t.Columns[i].Class += " long"
		}
	}
	for _, row := range list.Rows {
		shown := sheetRow{SheetRow: row}
		for _, column := range t.Columns {
			shown.Shown = append(shown.Shown, t.cell(column, row.Cells[column.at]))
		}
		t.Rows = append(t.Rows, shown)
	}
}

// shownColumns leaves out what a row's head says. In a wide file, the columns that the agent does not use go last.
func shownColumns(all []batch.Column, typedAnswer bool) []sheetColumn {
	var shown, last []sheetColumn
	wide := all[min(nearInputs, len(all)-1)].Kind == batch.InputColumn
	for at, column := range all {
		switch column.Kind {
		case batch.InputColumn:
			if wide && !column.Used {
				last = append(last, sheetColumn{column, at, "given"})
			} else {
				shown = append(shown, sheetColumn{column, at, "given"})
			}
		case batch.AnswerColumn, batch.FieldColumn, batch.ListColumn:
			if column.Kind != batch.AnswerColumn || !typedAnswer {
				shown = append(shown, sheetColumn{column, at, "made"})
			}
		}
	}
	return append(shown, last...)
}

func (t *sheet) cell(column sheetColumn, text string) sheetCell {
	most := shownCell
	if t.Whole {
		most = wholeCell
	}
	c := sheetCell{Class: column.Class, Text: shorten(text, most)}
	if column.Field != "" && text != "" && utf8.RuneCountInString(text) <= shortCell {
		c.Only = t.WithField(column.Field, text)
	}
	return c
}

// shorten keeps line breaks, and marks what it leaves out.
func shorten(text string, most int) string {
	for at := range text {
		most--
		if most < 0 {
			return term.Safe(text[:at]) + "…"
		}
	}
	return term.Safe(text)
}

// WithField is the address of the first rows that also have a value in a field.
func (t *sheet) WithField(name, value string) string { return t.withFields(name, name+"="+value) }

// WithoutField is that of the first rows with any value there.
func (t *sheet) WithoutField(name string) string { return t.withFields(name) }

func (t *sheet) withFields(replaced string, added ...string) string {
	query := t.address.Query()
	for name, value := range t.Filter.Fields {
		if name != replaced {
			added = append(added, name+"="+value)
		}
	}
	query["field"] = slices.Sorted(slices.Values(added))
	query.Del("from")
	return t.address.EscapedPath() + "?" + query.Encode() + "#list"
}

// Kept is the part of the query that a form sends again, which is all but its own fields and the place.
func (t *sheet) Kept(own ...string) url.Values {
	query := t.address.Query()
	for _, name := range append(own, "from", "pass") {
		query.Del(name)
	}
	return query
}

// Download is the address of all rows that the filter picks.
func (t *sheet) Download(format string) string {
	query := t.Kept("whole", "limit")
	query.Set("format", format)
	return "/api" + t.address.EscapedPath() + "/rows?" + query.Encode()
}

// Filtered reports that some rows may be left out.
func (t *sheet) Filtered() bool { return batch.Narrows(t.Filter) }

// Earlier is where the page before starts, when no rows are left out.
func (t *sheet) Earlier() int { return max(1, t.From-t.Limit) }

// Last is where the last page starts then.
func (t *sheet) Last() int { return max(1, t.Batch.Total-t.Limit+1) }

// Statuses are those that the rows can be filtered by.
func (*sheet) Statuses() []orchestrator.Status { return statuses }

// Notes are those of the last summary in the terminal.
func (t *sheet) Notes() []string { return term.RowNotes(t.Batch.RowNotes) }

// Remarked reports that a row of this page has stopped or has notes.
func (t *sheet) Remarked() bool {
	return slices.ContainsFunc(t.Rows, func(row sheetRow) bool {
		return row.Result != nil && (row.Result.Cause != "" || len(row.Result.Notes) > 0)
	})
}
