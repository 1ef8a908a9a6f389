package orchestrator

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/lazy"
	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/internal/toolbox"
	"github.com/baton/baton/presets"
)

// Last stands for the newest run wherever a run's id is asked for.
const Last = "last"

// RunOptions describe a new run.
type RunOptions struct {
	// ID names the run. The default is made from the time. One that is taken gives ErrExists
	// or, if that run has other inputs, a *RefusedError.
	ID     string
	Inputs map[string]string
	// Files are inputs that NewFile has read. Even under the agent's files, they are not taken for paths.
	Files map[string]File
	// ResultOf names the run whose Result, as JSON, the Inputs are the fields of. The attachments among
	// that run's inputs are then this one's too, if the agent sees them.
	ResultOf string
	// Reuse names an earlier run. Each of its model replies whose turn key is unchanged is taken
	// over, free of charge.
	Reuse string
	// Chat makes a run of many asks, with no goal of its own. Create it, then call Ask.
	Chat bool
	// Dir is the workspace, unless the agent names one. The default is the current folder.
	Dir string
	// Tag is kept with the run, for finding it again.
	Tag string

	Attendance
}

// Attendance is how a program attends a run while it works on it. None of it is stored.
type Attendance struct {
	// OnEvent is told of the run's events, one at a time, after they are saved. The run waits for it
	// to return, so it must not wait for an Edit of the same run.
	OnEvent func(Event)
	// OnSave is told of each commit as a whole, after OnEvent and on the same terms.
	OnSave func(Saved)
	// Approve answers the questions that are for a person. It is called concurrently when several
	// wait, and its context ends when the question has been answered elsewhere. After an error the
	// question stays open. So it does after a Verdict that is refused, and the run pauses with that as its Halt.
	Approve func(context.Context, Question) (Verdict, error)
	// WaitForPeople keeps a run that only waits for a person alive, for an Edit to answer, where it
	// would otherwise pause.
	WaitForPeople bool
	// Wait is how long a call waits for a provider that is down, beyond the model's retries.
	Wait time.Duration
	// Purse caps the cost of this run together with the others that share it.
	Purse Purse
	// Tools are offered, besides their own, to a solo agent and to each role that has tools. One
	// whose name is taken is left out.
	Tools []toolbox.Tool
	// Recall answers model calls by turn key, as RunOptions.Reuse does from a stored run.
	Recall func(key string) (presets.Reply, bool)

	terms runtype.RowTerms
}

// Run works on an agent's goal until the run is over or paused. Cancelling the context pauses it.
//
// How the run went is in the Result, and is no error. An error without a Result means that there is
// no run; with one, that the store failed under it, and that it can be resumed.
func (e *Engine) Run(ctx context.Context, agent *config.Agent, options RunOptions) (*Result, error) {
	return e.internal().RunRow(ctx, agent, options, journal.RowOptions{}, runtype.RowTerms{})
}

// Create stores a new run without starting it, and returns its id for Resume, Ask or Edit.
func (e *Engine) Create(ctx context.Context, agent *config.Agent, options RunOptions) (string, error) {
	return e.internal().CreateQueued(ctx, agent, options, journal.RowOptions{}, journal.Ticket{})
}

// RunRow is Run for a row of a batch, whose run takes the place of any earlier one of that row.
func (e internal) RunRow(ctx context.Context, agent *config.Agent, options RunOptions, row journal.RowOptions, terms runtype.RowTerms) (*Result, error) {
	options.terms = terms
	r, err := e.create(ctx, agent, options, row, nil)
	if err != nil {
		return nil, err
	}
	return r.work(ctx)
}

// CreateQueued is Create for a run that may be a row, and that its ticket hands to a queue.
func (e internal) CreateQueued(ctx context.Context, agent *config.Agent, options RunOptions, row journal.RowOptions, ticket journal.Ticket) (string, error) {
	r, err := e.create(ctx, agent, options, row, &ticket)
	if err != nil {
		return "", err
	}
	r.cacheState()
	return r.id(), nil
}

var validID = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

// newID rises with time, down to the microsecond, so that a batch's ids go to one page of their index.
func newID() string {
	now := time.Now()
	micros := strconv.FormatInt(1<<20+int64(now.Nanosecond()/1000), 32)[1:]
	return now.Format("060102-150405-") + micros + strings.ToLower(rand.Text()[:6])
}

// create stores a run. With a ticket, even an empty one, the run is held for someone else to start.
func (e *Engine) create(ctx context.Context, agent *config.Agent, options RunOptions, row journal.RowOptions, ticket *journal.Ticket) (*run, error) {
	held := ticket != nil
	if id := options.ID; id != "" && (!validID().MatchString(id) || len(id) > 128 || id == Last) {
		return nil, refused(fmt.Errorf("%q cannot be a run's id: use up to 128 letters, digits, dots, dashes and underscores, and not %q", id, Last))
	}
	t, err := e.prepareForRow(agent, row)
	if err == nil && !held {
		err = t.ready()
	}
	if err != nil {
		return nil, refused(err)
	}
	if err := checkPurse(options.Purse, t.Agent); err != nil {
		return nil, err
	}
	start := record.Start{Run: options.ID, Dir: cmp.Or(options.Dir, e.dir), Held: held, Chat: options.Chat}
	if e.project != start.Dir {
		start.Project = cmp.Or(e.project, noProject)
	}
	if start.Run == "" {
		start.Run = newID()
	}
	inputs, files, err := readInputs(agent, options, start.Dir)
	if err == nil {
		err = t.admit(&start, inputs)
	}
	if err != nil {
		return nil, refused(err)
	}
	if files, err = e.withFieldFiles(ctx, t, files, inputs, options.ResultOf); err != nil {
		return nil, err
	}
	if options.Reuse != "" {
		earlier, err := e.find(ctx, options.Reuse)
		if err != nil {
			return nil, err
		}
		start.Reuse = earlier.ID
		if was, err := e.loadAgent(ctx, earlier.Agent); err == nil && row.Batch == "" { // a batch checks once for all
			if err := config.CheckAddresses(t.Agent, was.Agent); err != nil {
				return nil, refused(err)
			}
		}
	}
	r := e.newRun(newFoldedRun(e, t), options.Attendance)
	r.onDone = row.OnDone
	started := record.Input{Kind: record.Started, Start: &start, BatchAPI: r.terms.BatchAPI}
	if t.HasFileTools {
		start.HouseRules, started.Omitted = t.houseRules(t.workspace(start.Run, start.Dir))
	}
	start.Unusable = t.whyUnusable(files)
	t.extractTexts(&started, files)
	if _, err := r.step(started); err != nil {
		return nil, err
	}
	if !held {
		if err := r.loadReuse(ctx); err != nil {
			return nil, err
		}
	}
	identity := journal.Identity{
		ID: start.Run, Format: record.Format, Agent: t.digest, Name: t.Agent.Name, Fingerprint: cmp.Or(row.Fingerprint, t.fingerprint()),
		Tag: options.Tag, Batch: row.Batch, Row: row.Key, Position: row.Position, Copies: row.Copies,
	}
	if options.ID != "" {
		defer e.reserveID(options.ID)()
	}
	err = r.save(func(c journal.Commit) (err error) {
		c.Blobs = blobsOf(slices.Collect(maps.Values(files)))
		if held {
			c = attachTicket(*ticket, c, start.Run)
		}
		r.lease, err = e.store.Create(ctx, identity, t.body, c)
		return err
	})
	if errors.Is(err, ErrExists) && !held && e.hasOtherInputs(ctx, start) {
		return nil, refused(fmt.Errorf("run %s: %w, by a run with other inputs", start.Run, err))
	} else if err != nil {
		return nil, fmt.Errorf("run %s: %w", start.Run, err)
	}
	return r, nil
}

// reserveID lets one caller at a time create a run of an id, so that one who is told ErrExists finds the run.
func (e *Engine) reserveID(id string) (release func()) {
	own := make(chan struct{})
	for {
		other, taken := e.creating.LoadOrStore(id, own)
		if !taken {
			return func() {
				e.creating.Delete(id)
				close(own)
			}
		}
		<-other.(chan struct{})
	}
}

// hasOtherInputs keeps a caller who resumes on ErrExists from getting the answer to another request.
func (e *Engine) hasOtherInputs(ctx context.Context, start record.Start) (differ bool) {
	_, _ = e.read(ctx, start.Run, func(_ *foldedRun, first record.Record) error { // an unreadable run is still there
		differ = first.Start != nil && !maps.Equal(first.Start.Inputs, start.Inputs)
		return errStop
	})
	return differ
}

// admit gives a new run its inputs as they are stored, if they are all that it needs.
func (t *preparedAgent) admit(start *record.Start, inputs map[string]string) error {
	start.Inputs = make(map[string]string, len(inputs))
	given := make(map[string]string, len(inputs))
	for name, value := range inputs {
		if other, twice := given[placeholder.InputKey(name)]; twice {
			return fmt.Errorf("inputs %q and %q are the same input: give one", min(name, other), max(name, other))
		}
		start.Inputs[t.redact(name)], given[placeholder.InputKey(name)] = t.redact(value), name
	}
	if missing := t.Missing(start.Inputs, start.Chat); len(missing) > 0 {
		return fmt.Errorf("agent %s needs a value for the input %s", t.Agent.Name, strings.Join(missing, ", "))
	}
	if !start.Chat && t.Agent.Goal == "" && len(t.Agent.Tasks) == 0 {
		return fmt.Errorf("agent %s needs a goal", t.Agent.Name)
	}
	return nil
}
