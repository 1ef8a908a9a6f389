package orchestrator

import (
	"github.com/baton/baton/internal/enginehook"
	"github.com/baton/baton/internal/journal"
)

// internal has the methods that baton's own packages need beyond the public ones. They reach it through package engineapi.
type internal struct{ *Engine }

func (e *Engine) internal() internal { return internal{e} }

func init() {
	enginehook.Internals = func(engine any) any { return engine.(*Engine).internal() }
	enginehook.OpenOn = func(store *journal.Store, options Options) (*Engine, error) { return newEngine(store, "", options) }
}

// Store is the Engine's journal.
func (e internal) Store() *journal.Store { return e.store }

// Check returns one of Options.Checks, or nil.
func (e internal) Check(name string) Check { return e.options.Checks[name] }
