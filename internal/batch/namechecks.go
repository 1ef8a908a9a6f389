package batch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/internal/support/spelling"
)

// This file refuses a batch that a slip in a name would have paid for in vain.

// checkInputs refuses a misspelt input that leaves a default in force. The agent is as its file has it, without those inputs.
func (b *Batch) checkInputs(agent *config.Agent, given map[string]string) error {
	if b.part().Input != "" {
		return nil
	}
	unused, onDefault := config.UnusedInputs(agent, given)
	onDefault = slices.DeleteFunc(onDefault, b.hasColumn)
	for _, name := range unused {
		if meant := config.MeantInput(name, onDefault); meant != "" {
			return fmt.Errorf("nothing uses the input %q, so every row would get the default of %q; correct the name or, if it is meant, list it under the agent's inputs", name, meant)
		}
	}
	return nil
}

// checkColumns refuses rows that would all be paid for on the same text, or on an input's default by a slip.
func (b *Batch) checkColumns() error {
	if b.options.Count > 0 || len(b.summary.Columns) == 0 || b.part().Input != "" {
		return nil
	}
	unseen := slices.DeleteFunc(slices.Clone(b.summary.Columns), visibleInputs{keys: b.visible.keys}.sees)
	onDefault := slices.DeleteFunc(b.agent.InputNames(), func(name string) bool {
		_, given := b.options.Inputs[name]
		return given || b.hasColumn(name)
	})
	for _, name := range onDefault {
		if column := spelling.Nearest(name, unseen); column != "" {
			return option.Errorf("%s: no column is named %q, so every row would get that input's default, but one is named %q; "+
				"rename it or, if the default is meant, give --input %s=VALUE", b.origin, name, column, name)
		}
	}
	if !b.visible.all && len(unseen) == len(b.summary.Columns) {
		return option.Errorf("%s: the agent uses none of its columns, so every row would be the same; "+
			"put one in the goal, as in [[input.%s]] or, for runs that are meant to be alike, use --count", b.origin, unseen[0])
	}
	if len(onDefault) > 0 && len(unseen) > 0 {
		b.options.OnNote(fmt.Sprintf("%s has no column for %s, so every row gets the agent file's default. Columns that the agent's texts do not use: %s.",
			b.origin, strings.Join(onDefault, ", "), text.Shorten(strings.Join(unseen, ", "), 200)))
	}
	return nil
}
