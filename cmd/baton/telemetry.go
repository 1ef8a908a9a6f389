package main

import (
	"context"

	"github.com/baton/baton/orchestrator"
)

// telemetry returns a listener for every run's events, or nil, and what flushes it.
func (a *app) telemetry(context.Context) (func(orchestrator.Event), func()) { return nil, func() {} }
