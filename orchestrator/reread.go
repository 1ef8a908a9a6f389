package orchestrator

import (
	"context"
	"fmt"
	"reflect"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/runtype"
)

// Reread holds the flags that win over the agent file when a stored run takes that up: Model, BaseURL and APIKeyEnv.
type Reread = config.Overrides

// Reread gives a stored run the addresses, key variables, timeouts, rate limits and prices that its agent file has now.
// If it is paused for a model, it takes that model's params too and, if that has never answered, another in its place; a
// file that it then cannot take up is refused. A change of host is logged. A run that is being worked on is left alone.
func (e internal) Reread(ctx context.Context, id string, options Reread) error {
	stored, err := e.find(ctx, id)
	if err != nil || stored.Live {
		return err
	}
	was, err := e.loadAgent(ctx, stored.Agent)
	if err != nil {
		return fmt.Errorf("run %s: %w", stored.ID, err)
	}
	// Scripts and commands have nothing to take up, and a chat would load its whole script for each message.
	if len(config.ModelsInUse(was.Agent)) == 0 && options.Model+options.BaseURL+options.APIKeyEnv == "" {
		return nil
	}
	_, stop := stored.EffectiveStatus()
	how := config.Rereading{Flags: options, Stuck: (stop.Is(runtype.StopSetup) || stop.Is(runtype.StopProvider)) && stop.Fault != ""}
	if how.Stuck && stored.Batch == "" { // a row must stay the work of the agent that its batch knows
		result, err := e.internal().Outcome(ctx, stored)
		if err != nil {
			return err
		}
		how.Answered = append([]string{}, result.Models...)
	}
	agent, warnings, err := config.Reread(was.Agent, how)
	if err != nil {
		return refused(fmt.Errorf("run %s: %w", stored.ID, err))
	}
	for _, warning := range warnings {
		e.options.Logger.Warn().Str("run", stored.ID).Msg(warning)
	}
	if reflect.DeepEqual(agent, was.Agent) {
		return nil
	}
	t, err := e.teamOfResolved(agent)
	if err == nil {
		err = e.internal().Recount(ctx, stored, agent)
	}
	if err == nil {
		err = e.reassign(ctx, stored.ID, t)
	}
	return err
}
