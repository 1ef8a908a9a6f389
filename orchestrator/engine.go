// Package orchestrator runs agents: it opens a store, and starts, resumes, edits and watches runs.
//
// Every reply is on disk before anything acts on it, so a run that is stopped in any way can be
// resumed, and repeats only the calls that were in flight.
package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/rs/zerolog"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/workspace"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/journal/sqlite"
	"github.com/baton/baton/internal/toolbox"
	"github.com/baton/baton/presets"
)

// DefaultDB is the store that an Engine uses unless it is given another.
const DefaultDB = ".baton/baton.db"

// The errors that callers tell apart, with errors.Is.
var (
	ErrNotFound = journal.ErrNotFound
	ErrExists   = journal.ErrExists
	ErrOwned    = journal.ErrOwned
	ErrNoStore  = journal.ErrNoStore
	ErrDiskFull = journal.ErrFull
)

// Options configure an Engine.
type Options struct {
	// DB is the SQLite file, created on first use. The default is DefaultDB.
	DB string
	// MustExist makes Open return ErrNoStore rather than create DB.
	MustExist bool

	// NewModel builds the models that agents name: pass providers.New. It is called once for each
	// distinct model, so all runs share its rate limits. Scripted agents need none.
	NewModel func(config.Model) (presets.Model, error)
	// Models are a program's own, which an agent names as custom/NAME.
	Models map[string]presets.Model
	// Tools are a program's own, which an agent declares with custom: true.
	Tools []toolbox.Tool
	// Checks are a program's own, which an agent lists as {custom: NAME}.
	Checks map[string]Check

	// OnEvent is told of every event of the runs that this Engine works on. Different runs call it
	// concurrently, and a run waits for it to return.
	OnEvent func(Event)
	// Logger gets diagnostics, which hold no prompt text. The zero value logs nothing.
	Logger zerolog.Logger
	// Command is how a message starts a command line for the user. The default is "baton".
	Command string
}

// Check tests a result. Its error is the feedback for another attempt.
type Check func(ctx context.Context, result string) error

// Engine runs any number of runs at once, on one store. It is safe for concurrent use.
type Engine struct {
	options Options
	store   *journal.Store
	box     *toolbox.Box
	dir     string // the default workspace
	path    string
	project string // the folder whose own store that is, if any

	agents     *lru.Cache[string, *preparedAgent] // by the digest of the agent
	rowAgents  *lru.Cache[*config.Agent, *preparedAgent]
	stateCache *lru.Cache[string, *foldedRun] // runs that this process has released, so as not to fold them again
	models     models
	caps       batchCaps
	indexing   sync.Mutex
	files      sync.Map // of *workspace.Store, by the folder that runs are started in
	creating   sync.Map // the ids that runs are being created under, each to a channel that closes when that is over

	idleCallers chan func()

	closing context.Context
	close   context.CancelFunc
	work    sync.WaitGroup // runs and the inbox poller
	mutex   sync.Mutex
	live    map[string]*run
	polling bool
}

// Open opens the store, creating it on first use.
func Open(ctx context.Context, options Options) (*Engine, error) {
	name := cmp.Or(options.DB, DefaultDB)
	store, err := sqlite.Open(ctx, name, !options.MustExist)
	if err != nil {
		return nil, err
	}
	path, _ := filepath.Abs(name) // opening it has done the same
	keepOutOfGit(filepath.Dir(path))
	return newEngine(store, path, options)
}

// newEngine takes over a store. Its path is empty unless it is a file.
func newEngine(store *journal.Store, path string, options Options) (*Engine, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	options.Command = cmp.Or(options.Command, "baton")
	e := &Engine{options: options, store: store, dir: dir, path: path, live: map[string]*run{}, idleCallers: make(chan func())}
	e.agents, e.rowAgents, e.stateCache = newCache[string, *preparedAgent](), newCache[*config.Agent, *preparedAgent](), newCache[string, *foldedRun]()
	if project, isDefault := strings.CutSuffix(path, string(filepath.Separator)+DefaultDB); isDefault {
		e.project = project
	}
	tools := toolbox.Options{Custom: options.Tools}
	if path != "" {
		tools.Forbidden = []string{path}
	}
	e.box = toolbox.NewBox(tools)
	e.closing, e.close = context.WithCancel(context.Background())
	return e, nil
}

func newCache[K comparable, V any]() *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](16) // it fails only for a size below 1
	return cache
}

// keepOutOfGit ignores baton's own folder, whose store holds prompts and results. Where the file
// cannot be written, neither can the store.
func keepOutOfGit(folder string) {
	ignore := filepath.Join(folder, ".gitignore")
	if _, err := os.Stat(ignore); err != nil && filepath.Base(folder) == filepath.Dir(DefaultDB) {
		_ = os.WriteFile(ignore, []byte("*\n"), 0o600)
	}
}

// Path is the absolute path of the SQLite file. It is empty for a store in PostgreSQL.
func (e *Engine) Path() string { return e.path }

// Close pauses the runs under way, ends child processes and closes the store.
func (e *Engine) Close() error {
	e.mutex.Lock()
	e.close()
	e.mutex.Unlock()
	e.work.Wait()
	for _, files := range e.files.Range {
		files.(*workspace.Store).Wait()
	}
	return errors.Join(e.box.Close(), e.store.Close())
}
