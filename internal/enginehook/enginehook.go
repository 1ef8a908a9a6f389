// Package enginehook lets package orchestrator hand functions to package engineapi without exporting them.
// They have no types here, because their types would make orchestrator import itself.
package enginehook

// Package orchestrator sets these when it starts. Call them through package engineapi.
var (
	// Internals takes an *orchestrator.Engine, and returns an engineapi.Engine.
	Internals func(engine any) any
	// OpenOn has the type of engineapi.Open.
	OpenOn any
)
