package batch

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"

	"github.com/baton/baton/internal/rows"
	"github.com/baton/baton/orchestrator"
)

// Export is a file like a batch's Out, whose added columns package eval lays out.
type Export struct {
	options Options
	table   *table
	format  format

	replaces string
	out      *output
	buffer   *bufio.Writer
	// CutCells counts those that were too long for a spreadsheet.
	CutCells int
}

// NewExport checks that Out can hold so many rows with these columns. Of the options, only Out and Overwrite apply.
func NewExport(options Options, inputs, added []string, rows int) (e *Export, err error) {
	e = &Export{options: options, table: tableOfInputs(inputs)}
	for _, name := range added {
		e.table.addHeading(name)
	}
	e.format, err = formatOf(options.Out, e.table, rows)
	return e, err
}

// Open starts a draft, unless Out holds something other than what was written there before.
func (e *Export) Open(ctx context.Context, written Outputs) (err error) {
	if e.replaces, err = checkReplaceable(e.options.Out, e.options.Overwrite, []*storedBatch{{notes: notes{Outputs: written}}}, "no evaluation of this agent wrote the file"); err != nil {
		return err
	}
	if e.out, err = openOutput(ctx, e.options.Out, nil); err != nil {
		return err
	}
	e.buffer = bufio.NewWriterSize(e.out, flushBytes)
	_, err = e.buffer.Write(e.format.header())
	return err
}

// IsTable reports whether rows are added with AddCells, or else with AddObject.
func (e *Export) IsTable() bool {
	_, is := e.format.(grid)
	return is
}

// AddCells takes a row's own cells and a JSON value for each added column. A cell that is cut names the run.
func (e *Export) AddCells(r rows.Row, added []json.RawMessage, run string) error {
	cells, o := e.table.inputCells(r), &outcome{Result: &orchestrator.Result{Run: run}}
	for _, value := range added {
		cells = append(cells, cellOf(value))
	}
	err := e.format.(grid).lay(o, cells)
	e.CutCells += o.cut
	return cmp.Or(err, e.write(o.text))
}

// AddObject takes a row as a value that has a JSON form.
func (e *Export) AddObject(object any) error {
	text, err := jsonLine(object)
	return cmp.Or(err, e.write(text))
}

func (e *Export) write(text []byte) error {
	_, err := e.buffer.Write(text)
	return e.out.notWritten(err)
}

// Publish replaces Out. It first notes the new file in written, and calls save.
func (e *Export) Publish(written *Outputs, save func()) error {
	if err := e.buffer.Flush(); err != nil {
		return e.out.notWritten(err)
	}
	return e.out.replace(e.format, e.options, e.replaces, func(digest string) {
		written.keep(e.options.Out, digest)
		save()
	})
}

// Close drops the draft.
func (e *Export) Close() {
	if e.out != nil {
		e.out.close()
	}
}
