package web

import (
	"cmp"
	"context"
	"fmt"
	"mime"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/orchestrator"
)

// This file answers with the rows of a batch: a page of them as JSON, or all as a file.

const rowsPerPage = 100

// rowList is one page of a batch's rows. Next is the "from" of the page after it.
type rowList struct {
	Columns []batch.Column   `json:"columns"`
	Rows    []batch.SheetRow `json:"rows"`
	Next    int              `json:"next,omitempty"`
}

// rowQuery is what a request asks of a batch.
type rowQuery struct {
	stored      journal.Batch
	sheet       *batch.Sheet
	Filter      orchestrator.Filter
	From, Limit int
}

func (s *Server) readRowQuery(r *http.Request) (q rowQuery, err error) {
	filter, badFilter := readFilter(r)
	from, badFrom := number("from", r.URL.Query().Get("from"))
	limit, badLimit := readLimit(r, rowsPerPage)
	if err := cmp.Or(badFilter, badFrom, badLimit); err != nil {
		return q, err
	}
	q = rowQuery{Filter: filter, From: max(from, 1), Limit: limit}
	if q.stored, err = s.batchAsked(r); err == nil {
		q.sheet, err = batch.OpenSheet(r.Context(), s.Engine, q.stored)
	}
	return q, err
}

func (q rowQuery) find(ctx context.Context) (rowList, error) {
	list := rowList{Columns: q.sheet.Columns(), Rows: []batch.SheetRow{}}
	for row, err := range q.sheet.Rows(ctx, q.Filter, q.From-1) {
		if err != nil {
			return list, err
		}
		// The rows of a batch whose file the store lacks may share a number, and so must share a page.
		if len(list.Rows) >= q.Limit && row.Row > list.Rows[len(list.Rows)-1].Row {
			list.Next = row.Row
			break
		}
		list.Rows = append(list.Rows, row)
	}
	return list, nil
}

func (s *Server) getRows(w http.ResponseWriter, r *http.Request) error {
	q, err := s.readRowQuery(r)
	if err != nil {
		return err
	} else if format := r.URL.Query().Get("format"); format != "" {
		return s.download(w, r, q, format)
	}
	list, err := q.find(r.Context())
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, list)
}

var downloadTypes = map[string]string{
	"csv":   "text/csv; charset=utf-8",
	"jsonl": "application/jsonl",
	"xlsx":  "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

func (s *Server) download(w http.ResponseWriter, r *http.Request, q rowQuery, format string) error {
	if downloadTypes[format] == "" {
		return refuse(http.StatusBadRequest, "format must be csv, xlsx or jsonl, not %q", format)
	}
	source := path.Base(q.stored.Source)
	name := fmt.Sprintf("%s-%s.%s", strings.Trim(strings.TrimSuffix(source, path.Ext(source)), "-."), q.stored.Name, format)
	file, err := q.sheet.As(name)
	if err != nil {
		return refuse(http.StatusBadRequest, "%s", strings.TrimPrefix(err.Error(), "--out "))
	}
	body := &attachment{w: w, name: name, contentType: downloadTypes[format]}
	if err = file.Write(r.Context(), body, q.Filter); err == nil {
		body.begin()
	} else if body.begun {
		s.Logger.Warn().Err(err).Str("batch", q.stored.ID).Msg("a download was cut off")
		panic(http.ErrAbortHandler) // so that a part cannot pass for the whole
	}
	return err
}

// attachment sends its headers with the first bytes, so that an earlier failure can still be told.
type attachment struct {
	w                 http.ResponseWriter
	name, contentType string
	begun             bool
}

func (a *attachment) begin() {
	// A large file may take longer than any other answer, as long as it moves.
	_ = http.NewResponseController(a.w).SetWriteDeadline(time.Now().Add(2 * time.Minute)) // the server's own deadline then holds
	if !a.begun {
		a.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": a.name}))
		a.w.Header().Set("Content-Type", a.contentType)
		a.begun = true
	}
}

func (a *attachment) Write(text []byte) (int, error) {
	a.begin()
	return a.w.Write(text)
}

// currentInputs are a run's inputs as its batch's table has them. Cells that the agent does not see may have changed since it started.
func (s *Server) currentInputs(ctx context.Context, v runView) (map[string]string, error) {
	if v.Row.Batch == "" || v.Row.Obsolete {
		return v.Inputs, nil
	}
	stored, err := engineapi.Of(s.Engine).Store().Batch(ctx, v.Row.Batch)
	if err != nil {
		return nil, err
	}
	sheet, err := batch.OpenSheet(ctx, s.Engine, stored)
	if err != nil {
		return nil, err
	}
	for row, err := range sheet.Rows(ctx, orchestrator.Filter{}, v.Row.Position-1) {
		if err != nil || row.Row > v.Row.Position {
			return v.Inputs, err
		} else if row.Result != nil && row.Result.Run == v.Run {
			return row.Result.Inputs, nil
		}
	}
	return v.Inputs, nil
}
