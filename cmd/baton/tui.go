package main

import (
	"context"
	"errors"

	"github.com/baton/baton/config"
	"github.com/baton/baton/orchestrator"
)

func (a *app) runInTUI(context.Context, *orchestrator.Engine, *config.Agent, orchestrator.RunOptions) (*orchestrator.Result, error) {
	return nil, errors.ErrUnsupported
}
