package main

import (
	"context"
	"errors"
	"io"

	"github.com/baton/baton/config"
	"github.com/baton/baton/internal/chat"
	"github.com/baton/baton/orchestrator"
)

func (a *app) screen() (io.Writer, error) { return nil, errors.ErrUnsupported }

func (a *app) chatInTUI(context.Context, chat.Options) error { return errors.ErrUnsupported }

func (a *app) runInTUI(context.Context, *orchestrator.Engine, *config.Agent, orchestrator.RunOptions) (*orchestrator.Result, error) {
	return nil, errors.ErrUnsupported
}
