package main

import (
	"cmp"
	"context"
	"os"
	"regexp"
	"strings"

	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets/providers"
)

// storeUse says whether a command may create the store.
type storeUse bool

const (
	createStore   storeUse = true
	existingStore storeUse = false
)

// withEngine opens the store for as long as use takes.
func (a *app) withEngine(ctx context.Context, store storeUse, use func(*orchestrator.Engine) error) error {
	observe, flush := a.telemetry(ctx)
	defer flush()
	engine, err := orchestrator.Open(ctx, orchestrator.Options{
		DB: cmp.Or(a.db, os.Getenv("BATON_DB")), MustExist: store == existingStore,
		NewModel: providers.New, OnEvent: observe, Logger: a.logger(), Command: a.commandLine(),
	})
	if err != nil {
		return err
	}
	defer func() {
		if err := engine.Close(); err != nil {
			logger := a.logger()
			logger.Warn().Err(err).Msg("closing the store")
		}
	}()
	return use(engine)
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// commandLine is how advice starts a command, so that it can be pasted and finds the same store.
func (a *app) commandLine() string {
	switch {
	case a.db == "":
		return "baton"
	case plainWord.MatchString(a.db):
		return "baton --db " + a.db
	default:
		return "baton --db '" + strings.ReplaceAll(a.db, "'", `'\''`) + "'"
	}
}
