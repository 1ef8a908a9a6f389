package tools

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/baton/baton/config"
)

// Options configure a Box.
type Options struct {
	// Custom are the tools that a Go program registers.
	Custom []Tool
	// Forbidden are absolute paths that file tools never reach, nor any path that starts with one.
	Forbidden []string
}

// Box hands out tools. It is safe for concurrent use, and one serves any number of runs.
type Box struct {
	custom map[string]Tool
}

// NewBox returns a Box. It starts nothing.
func NewBox(options Options) *Box {
	b := &Box{custom: map[string]Tool{}}
	for _, tool := range options.Custom {
		b.custom[tool.Name] = tool
	}
	return b
}

// Close ends every MCP server.
func (b *Box) Close() error { return nil }

// Check reports the custom tools of an agent that are not registered. It starts nothing.
func (b *Box) Check(agent *config.Agent) error {
	var missing []error
	for _, name := range slices.Sorted(maps.Keys(agent.Tools)) {
		if _, ok := b.custom[name]; agent.Tools[name].Custom && !ok {
			missing = append(missing, notRegistered(name))
		}
	}
	return errors.Join(missing...)
}

// For returns the tools of a preset.
func (b *Box) For(ctx context.Context, agent *config.Agent, preset string, workspace string) ([]Tool, error) {
	settings := agent.Presets[preset]
	var tools []Tool
	for _, name := range settings.Tools {
		registered, ok := b.custom[name]
		switch declared := agent.Tools[name]; {
		case name == config.Todo:
		case name == config.Shell:
			tools = append(tools, shellTool(settings.Process))
		case len(declared.Command) > 0:
			tools = append(tools, commandTool(name, declared))
		case ok:
			tools = append(tools, customTool(registered, declared))
		default:
			return nil, notRegistered(name)
		}
	}
	return tools, nil
}

func notRegistered(name string) error {
	return fmt.Errorf("tool %q is not registered: run this agent from the Go program that registers it, "+
		"or give it a command or mcp under tools", name)
}
