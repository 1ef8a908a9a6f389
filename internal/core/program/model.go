package program

import (
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/support/sizes"
)

// Model is what the core needs to know of whatever answers a preset's calls.
type Model struct {
	Name string // under the agent's models; empty for a script or a command
	Key  string // what the turn key covers of it
	// ContextBytes is about how much text it can take in, its reply included, and ReplyBytes how
	// much of that is kept for the reply.
	ContextBytes, ReplyBytes int
	// Local marks a server that decodes under any JSON Schema, bounds and optional fields included.
	Local bool
	// SchemaFirst and Grammar say how the server holds even a first reply to its form, if it does.
	SchemaFirst, Grammar bool
}

// unboundedContext serves scripts and commands.
const unboundedContext = 1 << 30

func compileModel(name string, m config.Model) *Model {
	compiled := &Model{Name: name, Key: describeModel(m), ContextBytes: m.ContextTokens * sizes.BytesPerToken}
	compiled.ReplyBytes = compiled.ContextBytes / 4
	if m.MaxOutputTokens > 0 {
		compiled.ReplyBytes = min(m.MaxOutputTokens*sizes.BytesPerToken, compiled.ContextBytes/2)
	}
	takesSchema := m.StructuredOutput == nil || *m.StructuredOutput
	compiled.SchemaFirst, compiled.Grammar = m.Provider == config.Ollama && takesSchema, m.Provider == config.LlamaCpp
	compiled.Local = takesSchema && config.IsLocal(m)
	return compiled
}

func withoutModel(p config.Preset) *Model {
	m := &Model{ContextBytes: unboundedContext}
	if len(p.Script) > 0 {
		m.Key = "script " + Digest(p.Script)
	}
	return m
}
