package batch

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/rows"
	"github.com/baton/baton/orchestrator"
)

// Sheet is the current file of a stored batch with its results, which any process may read while another works on it.
// It is for one goroutine at a time.
type Sheet struct {
	engine  *orchestrator.Engine
	stored  journal.Batch
	listing *listing // nil if the store lacks the file
	agent   *config.Agent
	visible visibleInputs
	table   *table
	page    page // the last that was read
}

// SheetRow is a row of a Sheet.
type SheetRow struct {
	Row int `json:"row"` // from 1
	// Cells has a text for each of the Sheet's Columns.
	Cells []string `json:"cells"`
	// Result is nil for a row that has not been started.
	Result *orchestrator.Result `json:"result,omitempty"`

	row *row
}

// ColumnKind says what a Column holds.
type ColumnKind string

// The kinds of column.
const (
	InputColumn  ColumnKind = "input"
	StatusColumn ColumnKind = "status"
	AnswerColumn ColumnKind = "answer"
	FieldColumn  ColumnKind = "field" // of a typed answer, or of a named task
	ListColumn   ColumnKind = "list"  // the results of a for_each
	ErrorColumn  ColumnKind = "error"
	RunColumn    ColumnKind = "run"
	ModelColumn  ColumnKind = "model"
)

// Column is a column of a Sheet, as in a table that Out names.
type Column struct {
	Heading string     `json:"heading"`
	Kind    ColumnKind `json:"kind"`
	// Used marks an InputColumn that the agent names.
	Used bool `json:"used,omitempty"`
	// Field is the key of a FieldColumn in orchestrator.Filter's Fields.
	Field string `json:"field,omitempty"`
}

// OpenSheet lays a batch out as the agent of its newest run does.
func OpenSheet(ctx context.Context, engine *orchestrator.Engine, stored journal.Batch) (*Sheet, error) {
	s := &Sheet{engine: engine, stored: stored, listing: notesOf(stored).Listing, agent: &config.Agent{}}
	var inputs []string
	if s.listing != nil {
		inputs = s.listing.Columns
	}
	newest, err := engineapi.Of(engine).Store().Runs(ctx, journal.Filter{Batch: stored.ID}, 1)
	if err == nil && len(newest) > 0 {
		if s.agent, err = engine.Agent(ctx, newest[0].ID); err == nil && s.listing == nil {
			inputs = slices.Sorted(maps.Keys(s.outcome(ctx, newest[0]).Inputs))
		}
	}
	if err != nil {
		return nil, err
	}
	s.visible, s.table = visibleInputsOf(s.agent), newTable(inputs, s.agent)
	return s, nil
}

// Columns are in the order of the cells.
func (s *Sheet) Columns() []Column {
	t := s.table
	var columns []Column
	for _, name := range t.inputs {
		columns = append(columns, Column{Kind: InputColumn, Used: visibleInputs{keys: s.visible.keys}.sees(name)})
	}
	columns = append(columns, Column{Kind: StatusColumn}, Column{Kind: AnswerColumn})
	for _, field := range t.fields {
		columns = append(columns, Column{Kind: FieldColumn, Field: field})
	}
	for _, task := range t.tasks {
		if task.fields == nil {
			columns = append(columns, Column{Kind: ListColumn})
		}
		for _, field := range task.fields {
			columns = append(columns, Column{Kind: FieldColumn, Field: task.name + "." + field})
		}
	}
	columns = append(columns, Column{Kind: ErrorColumn}, Column{Kind: RunColumn}, Column{Kind: ModelColumn})
	for i := range columns {
		columns[i].Heading = t.headings[i]
	}
	return columns
}

// TypedAnswer reports that the fields of the answer say all that it does.
func (s *Sheet) TypedAnswer() bool { return len(s.table.fields) > 0 }

// Rows yields the rows after a position that a filter picks, in the order of the file. A search finds a row by its
// cells or by its run. It reads only as far as the caller goes.
func (s *Sheet) Rows(ctx context.Context, filter orchestrator.Filter, after int) iter.Seq2[SheetRow, error] {
	return func(yield func(SheetRow, error) bool) {
		for found, err := range s.find(ctx, filter, after) {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				yield(SheetRow{}, err)
				return
			} else if !yield(s.fill(ctx, found), nil) {
				return
			}
		}
	}
}

func (s *Sheet) fill(ctx context.Context, f found) SheetRow {
	filled, shown := SheetRow{Row: f.position}, &orchestrator.Result{}
	if f.run != nil {
		filled.Result = s.outcome(ctx, *f.run)
		shown = filled.Result
	}
	if s.listing == nil {
		f.Names = s.table.inputs
		for _, name := range f.Names {
			f.Values = append(f.Values, shown.Inputs[name])
		}
	} else {
		shown.Inputs = f.inputsOver(shown.Inputs, func(name string) bool {
			_, isDefault := s.agent.Inputs[name]
			return isDefault || s.visible.sees(name)
		})
	}
	if f.Repeats {
		shown.Usage = orchestrator.Usage{}
	}
	filled.row = &row{Row: rows.Row{Names: f.Names, Values: f.Values}, position: f.position}
	for _, c := range s.table.cells(filled.row, shown) {
		filled.Cells = append(filled.Cells, c.text)
	}
	return filled
}

// outcome tells in its Error of a run that cannot be read, which must not hide the others.
func (s *Sheet) outcome(ctx context.Context, run journal.Run) *orchestrator.Result {
	result, err := engineapi.Of(s.engine).Outcome(ctx, run)
	if err != nil {
		return &orchestrator.Result{Run: run.ID, Agent: run.Name, Status: orchestrator.Failed, Error: err.Error(), Cause: err.Error(), Inputs: map[string]string{}}
	}
	return result
}

// Download is a Sheet as a file.
type Download struct {
	sheet  *Sheet
	format format
}

// As checks that the rows fit the format that a file's name asks for, as it would for Out.
func (s *Sheet) As(name string) (Download, error) {
	total := s.stored.Total
	if s.listing != nil {
		total = s.listing.Rows
	}
	format, err := formatOf(name, s.table, total)
	return Download{s, format}, err
}

// Write gives the started rows that a filter picks as Out would have them, in flat memory.
func (d Download) Write(ctx context.Context, to io.Writer, filter orchestrator.Filter) error {
	p, packs := d.format.(packer)
	if !packs {
		return d.draft(ctx, to, filter)
	}
	draft, drafting := io.Pipe()
	drafted := make(chan struct{})
	go func() {
		defer close(drafted)
		drafting.CloseWithError(d.draft(ctx, drafting, filter))
	}()
	err := p.pack(to, draft)
	draft.CloseWithError(err)
	<-drafted
	return err
}

func (d Download) draft(ctx context.Context, to io.Writer, filter orchestrator.Filter) error {
	before, err := d.sheet.edition(ctx)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriterSize(to, flushBytes)
	_, _ = buffer.Write(d.format.header()) // the next write reports an error
	for r, err := range d.sheet.Rows(ctx, filter, 0) {
		if err != nil {
			return err
		} else if r.Result == nil {
			continue
		}
		o, err := d.format.encode(r.row, r.Result)
		if err == nil {
			_, err = buffer.Write(o.text)
		}
		if err != nil {
			return fmt.Errorf("row %d: %w", r.Row, err)
		}
	}
	if after, err := d.sheet.edition(ctx); err != nil || after != before {
		return cmp.Or(err, ErrRelisted)
	}
	return buffer.Flush()
}

// edition changes when the batch takes on another file.
func (s *Sheet) edition(ctx context.Context) (int64, error) {
	first, err := engineapi.Of(s.engine).Store().PageAt(ctx, s.stored.ID, 1)
	if errors.Is(err, journal.ErrNotFound) {
		return 0, nil
	}
	return first.N, err
}
