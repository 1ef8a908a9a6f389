package main

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/frontend/cluster"
	"github.com/baton/baton/internal/journal/postgres"
	"github.com/baton/baton/internal/support/lazy"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets/providers"
)

// storeUse says whether a command may create the store.
type storeUse bool

const (
	createStore   storeUse = true
	existingStore storeUse = false
)

func (a *app) storeName() string { return cmp.Or(a.db, os.Getenv("BATON_DB")) }

// withEngine opens the store for as long as use takes.
func (a *app) withEngine(ctx context.Context, store storeUse, use func(*orchestrator.Engine) error) error {
	observe, flush := a.telemetry(ctx)
	defer flush()
	options := orchestrator.Options{
		DB: a.storeName(), MustExist: store == existingStore, NewModel: providers.New, OnEvent: observe, Logger: a.logger(), Command: a.commandLine(),
	}
	engine, err := openEngine(ctx, options)
	if err != nil {
		return err
	}
	defer func() {
		if err := engine.Close(); err != nil {
			options.Logger.Warn().Err(err).Msg("closing the store")
		}
	}()
	return use(engine)
}

func openEngine(ctx context.Context, options orchestrator.Options) (*orchestrator.Engine, error) {
	if !postgres.IsURL(options.DB) {
		return orchestrator.Open(ctx, options)
	}
	store, err := postgres.Open(ctx, options.DB, postgres.Options{MustExist: options.MustExist, Logger: options.Logger})
	if err != nil {
		return nil, err
	}
	db := postgres.Of(store)
	options.NewModel = cluster.NewModel(db)
	context.AfterFunc(ctx, db.StopWaiting)
	return engineapi.Open(store, options)
}

var plainWord = lazy.Regexp(`^[\w./:@-]+$`)

// commandLine is how advice starts a command, so that it can be pasted and finds the same store.
func (a *app) commandLine() string {
	name := a.db
	if postgres.IsURL(name) {
		name = postgres.WithoutPassword(name)
	}
	switch {
	case name == "":
		return "baton"
	case plainWord().MatchString(name):
		return "baton --db " + name
	default:
		return "baton --db '" + strings.ReplaceAll(name, "'", `'\''`) + "'"
	}
}
