// Package batch makes one run of each row of a file, and writes the results in the file's order.
//
// A batch is everything that one agent file has done in one store. A row is known by what the agent
// sees of it, so running a batch again does only the rows that are new, edited or unfinished.
package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/rows"
	"github.com/baton/baton/internal/support/attach"
	"github.com/baton/baton/internal/support/docfolder"
	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/internal/support/outfile"
	"github.com/baton/baton/internal/support/placeholder"
)

// DefaultConcurrency is how many rows run at once, unless Options say otherwise.
const DefaultConcurrency = 16

// Policy says what becomes of the rows that have finished before.
type Policy string

// The policies. The zero Policy keeps finished rows, unless the agent has changed since: then Run
// returns a *ChangedError.
const (
	Keep  Policy = "keep"  // whatever agent they finished under
	Rerun Policy = "rerun" // those of a changed agent run again, and reuse their unchanged turns
	Fresh Policy = "fresh" // every row runs anew
)

// Options describe a batch.
type Options struct {
	// Rows is the file to read, or a folder, each of whose files is a row. The default is the agent's own rows.
	Rows            string
	Sheet, Encoding string
	// Count, in place of Rows, makes so many rows, each with its number as the input n.
	Count int
	// Dedup lets the rows that the agent cannot tell apart share one run.
	Dedup bool
	// Inputs replace the agent's defaults, for the rows that have no such column.
	Inputs map[string]string

	// Out is the file for the results: what its extension says for .csv, .tsv, .xlsx and .json, else JSON
	// Lines. It is replaced when Run ends. Without it, JSON Lines go to Stream, in whole lines, as rows finish.
	Out    string
	Stream io.Writer
	// Overwrite lets Out replace a file that the store could not write again.
	Overwrite bool

	Concurrency int
	// First, when set, works on only so many rows from the top, and projects the whole batch.
	First int
	// MaxCost, when set, caps what all invocations of the batch cost together. A cap stands until one of
	// these three replaces it: MoreCost allows so much more from now, and LiftCap any amount.
	MaxCost, MoreCost float64
	LiftCap           bool
	// Wait is how long a provider may be down before the batch pauses.
	Wait time.Duration

	// BatchAPI sends calls through the providers' Batch APIs, at half price, in waves that Concurrency does
	// not bound. With or without it, Run first collects what an earlier invocation has left there.
	BatchAPI bool
	// Detach makes Run pause with ErrDetached where it would wait for a Batch API.
	Detach bool

	// KeepGoing keeps the batch from pausing when its first rows all fail for one cause, or when the provider
	// rejects row after row for no known reason.
	KeepGoing bool

	Policy Policy
	// RetryFailed runs failed and cancelled rows anew. Without a Policy, it implies Keep for the rest.
	RetryFailed bool

	// Part is set by package eval.
	Part *Part

	// OnNote is told what the user should know, from one goroutine at a time.
	OnNote func(string)
}

// Batch is an agent and its rows, checked and ready to run.
type Batch struct {
	options Options
	agent   *config.Agent
	visible visibleInputs
	source  *rows.Source
	origin  string // the file that holds the rows
	summary rows.Summary
	format  format
	meter   meter
	// The rest is a Part's.
	redoUpTo  *int64
	failures  map[string][]journal.Run // by row
	expand    func(row int) ([]string, error)
	sharedCap *sharedCap
}

// Prepare checks the options and reads every row. It needs no store, and calls nothing.
func Prepare(ctx context.Context, agent *config.Agent, options Options) (*Batch, error) {
	options.Concurrency = cmp.Or(options.Concurrency, DefaultConcurrency)
	options.OnNote = oneAtATime(options.OnNote)
	withDefaults, given := *agent, options.Inputs
	if err := readDefaultFiles(&withDefaults, &options); err != nil {
		return nil, err
	}
	withDefaults.Inputs = overlay(agent.Inputs, options.Inputs)
	resolved, err := withDefaults.Resolve()
	if err != nil {
		return nil, err
	}
	b := &Batch{options: options, agent: resolved, visible: visibleInputsOf(resolved)}
	if err := errors.Join(b.checkOptions(), b.checkWorkspace(), b.open()); err != nil {
		return nil, err
	}
	inUse := config.FilesRead(resolved)
	if options.Count == 0 {
		inUse[b.origin] = "the rows"
	}
	if err := outfile.Check("--out", options.Out, inUse); err != nil {
		return nil, err
	}
	if b.summary, err = b.source.Check(ctx); err != nil {
		return nil, err
	}
	if err := outfile.Check("--out", options.Out, b.summary.Files); err != nil {
		return nil, err
	}
	if err := cmp.Or(b.checkInputs(agent, given), b.checkColumns()); err != nil {
		return nil, err
	}
	for _, note := range b.summary.Notes {
		options.OnNote(note)
	}
	if options.Part != nil {
		b.format = partFormat{b}
		return b, nil
	}
	b.format, err = formatOf(options.Out, newTable(b.summary.Columns, resolved), b.summary.Count)
	return b, err
}

// oneAtATime lets calls that are being retried give notes too.
func oneAtATime(tell func(string)) func(string) {
	var mutex sync.Mutex
	return func(note string) {
		mutex.Lock()
		defer mutex.Unlock()
		if tell != nil {
			tell(note)
		}
	}
}

// readDefaultFiles reads the files that defaults name, once for all rows, so that a change in one changes the agent.
func readDefaultFiles(agent *config.Agent, options *Options) error {
	dir := cmp.Or(options.Rows, agent.Rows.Path, agent.File)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	files := map[string]attach.File{}
	maps.Copy(files, agent.InputFiles)
	for name, value := range overlay(agent.Inputs, options.Inputs) {
		if file, isRead := files[name]; !agent.IsPath(name) || isRead && file.Value == value {
			continue
		}
		file, err := docfolder.At(dir).ReadInput(name, value)
		if err != nil {
			return err
		}
		files[name], options.Inputs = file, overlay(options.Inputs, map[string]string{name: file.Value})
	}
	agent.InputFiles = files
	return nil
}

// overlay returns the inputs of both maps, and where they have the same one, that of over.
func overlay(under, over map[string]string) map[string]string {
	if len(under) == 0 {
		return over
	}
	inputs := maps.Clone(under)
	for name := range over {
		maps.DeleteFunc(inputs, func(other, _ string) bool { return placeholder.InputKey(other) == placeholder.InputKey(name) })
	}
	maps.Copy(inputs, over)
	return inputs
}

// CheckCap refuses Options whose cap is no amount, or that change it in more than one way.
func CheckCap(o Options) error {
	switch {
	case !config.IsAmount(o.MaxCost) || !config.IsAmount(o.MoreCost):
		return option.Errorf("--max-cost must be a number that is not negative, or none for no cap")
	case o.MaxCost > 0 && o.MoreCost > 0 || o.LiftCap && o.MaxCost+o.MoreCost > 0: // the command line cannot give these
		return errors.New("set only one of Options.MaxCost, MoreCost and LiftCap")
	}
	return nil
}

func (b *Batch) checkOptions() error {
	o := b.options
	if err := CheckCap(o); err != nil {
		return err
	}
	switch {
	case o.Concurrency < 0 || o.First < 0 || o.Count < 0 || o.Wait < 0:
		return option.Errorf("--concurrency, --first, --count and --wait cannot be negative")
	case o.Count > 0 && o.Rows != "":
		return option.Errorf("--count makes its own rows, so it takes no file of them; give one or the other")
	case !slices.Contains([]Policy{"", Keep, Rerun, Fresh}, o.Policy):
		return fmt.Errorf("there is no policy %q", o.Policy)
	case o.MaxCost+o.MoreCost > 0:
		return b.CheckPrices()
	}
	return nil
}

// checkWorkspace keeps thousands of rows from writing into whatever folder the user is in.
func (b *Batch) checkWorkspace() error {
	for name, preset := range config.PresetsOfFamily(b.agent) {
		if i := slices.IndexFunc(preset.Tools, config.BuiltInChanges); i >= 0 && b.agent.Workspace == "" {
			return fmt.Errorf("a batch that writes must set workspace, and preset %q has %s; for a folder a row, add: workspace: \"out/[[run_id]]\"", name, preset.Tools[i])
		}
	}
	return nil
}

func (b *Batch) open() (err error) {
	reading := rows.Options{
		Sheet: b.options.Sheet, Encoding: b.options.Encoding,
		Need: b.agent.MissingInputs(nil), Uses: b.visible.keys, Sees: b.visible.sees,
	}
	if part := b.options.Part; part != nil {
		reading.Sees = b.visible.with(visibleInputs{keys: part.Reads}).sees
	}
	if len(b.agent.Files) > 0 {
		reading.IsPath = b.agent.IsPath
	}
	if !b.options.Overwrite { // which might replace a document
		reading.Out = cmp.Or(b.options.Out, b.part().Out)
	}
	b.origin = cmp.Or(b.options.Rows, b.agent.Rows.Path)
	switch {
	case b.options.Count > 0:
		b.origin = "--count"
		b.source = rows.Count(b.origin, b.options.Count, reading)
	case b.origin != "":
		b.source, err = rows.Open(b.origin, reading)
	case len(b.agent.Rows.List) > 0:
		b.origin = cmp.Or(b.agent.File, b.agent.Name)
		b.source = rows.FromAgent(b.origin, b.agent.Rows.List, reading)
	default:
		err = option.Errorf("there are no rows: name a file of them after the agent, give --count N, or set rows: in the agent file")
	}
	return err
}

// wanted is how many rows, from the top, this invocation works on.
func (b *Batch) wanted() int {
	return min(cmp.Or(b.options.First, b.summary.Count), b.summary.Count)
}
