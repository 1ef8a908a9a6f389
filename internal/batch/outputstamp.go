package batch

import (
	"context"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"

	"github.com/cespare/xxhash/v2"

	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/outfile"
	"github.com/baton/baton/orchestrator"
)

// outputStamp describes the output file of a finished batch. While it holds, the file is what would be
// written again, so no run has to be read.
type outputStamp struct {
	File     string                   `json:"file"`
	Rows     uint64                   `json:"rows"` // the sum of their stamps
	CutCells int                      `json:"cut_cells,omitempty"`
	Notes    map[runtype.NoteKind]int `json:"notes,omitempty"`
}

// stamp changes with a row's place and columns, its run, and anything that happens in that run.
func stamp(r *row, result *orchestrator.Result) uint64 {
	var hash xxhash.Digest
	hash.Reset()
	add := func(number int, texts ...string) {
		var encoded [binary.MaxVarintLen64]byte
		_, _ = hash.Write(binary.AppendVarint(encoded[:0], int64(number))) // a hash takes anything
		for _, text := range texts {
			_, _ = hash.WriteString(text)
		}
	}
	add(r.position)
	for i, name := range r.Names {
		add(len(name), name)
		add(len(r.Values[i]), r.Values[i])
	}
	add(result.Seq, result.Run, string(result.Status))
	return hash.Sum64()
}

// describeOut is empty when there is no output file.
func (b *Batch) describeOut() string {
	file, err := os.Stat(b.options.Out)
	build, known := debug.ReadBuildInfo()
	if err != nil || !known {
		return ""
	}
	return fmt.Sprintf("%s%s %T %q", describeFile(outfile.RealPath(b.options.Out), file), build.Main.Version, b.format, b.format.header())
}

func describeFile(path string, file fs.FileInfo) string {
	return fmt.Sprintf("%q %d %d ", path, file.Size(), file.ModTime().UnixNano())
}

// upToDate returns the report of a batch that has nothing to do and nothing new to write, or else nil.
// Any error is left to the full pass, which meets it again.
func (j *invocation) upToDate(ctx context.Context, used orchestrator.Usage) *Report {
	last := j.claimed.notes.OutputStamp
	if last == nil || j.redo.any() || j.wanted() < j.summary.Count || last.File == "" || last.File != j.describeOut() {
		return nil
	}
	var counted meter
	counted.begin(j.agent, j.summary.Count, j.wanted(), used.Cost)
	for chunk, err := range j.scan(ctx, func(*row) error { return nil }) {
		if err != nil {
			return nil
		}
		for _, r := range chunk {
			if !r.status().Over() {
				return nil
			}
			row := engineapi.Of(j.engine).Summarize(*r.stored)
			counted.count(&r, &orchestrator.Result{Run: row.Run, Status: row.Status, Cause: row.Cause, Stop: row.Stop, Usage: row.Usage, Seq: row.Seq}, 0)
		}
	}
	if counted.stamps != last.Rows {
		return nil
	}
	report := counted.report()
	report.Kept, report.Written, report.UpToDate, report.CutCells, report.AllUsage = report.Total, report.Total, true, last.CutCells, used
	report.Notes, report.LeftOut = last.Notes, j.summary.Unfinished
	return report
}
