// Package postgres opens an Engine on a store in PostgreSQL. It stands apart so that programs which
// use SQLite do not build the driver.
package postgres

import (
	"context"

	"github.com/baton/baton/internal/engineapi"
	journal "github.com/baton/baton/internal/journal/postgres"
	"github.com/baton/baton/orchestrator"
)

// Open is orchestrator.Open for a DB that is a postgres:// URL.
func Open(ctx context.Context, options orchestrator.Options) (*orchestrator.Engine, error) {
	store, err := journal.Open(ctx, options.DB, journal.Options{MustExist: options.MustExist, Logger: options.Logger})
	if err != nil {
		return nil, err
	}
	return engineapi.Open(store, options)
}
