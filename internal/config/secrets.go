package config

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/baton/baton/internal/support/lazy"
	"github.com/baton/baton/internal/support/secret"
)

// No message here repeats a value before it is known not to be a secret.

var (
	variableName = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_]*$`)
	// Some keys are valid names, but no name runs this long without an underscore.
	keyLike = lazy.Regexp(`[A-Za-z0-9]{24}|^AIza`)
)

func isVariable(name string) bool {
	return variableName().MatchString(name) && !keyLike().MatchString(name)
}

func (r *resolver) variable(at place, name string) {
	if name != "" && !isVariable(name) {
		r.add(at, "this must be the bare name of an environment variable, such as MY_KEY, not its value; keep the value in the environment")
	}
}

// address checks a URL. keyField is the key that names the variable for its credentials.
func (r *resolver) address(at place, address, keyField string) {
	if address == "" {
		return
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" {
		r.add(at, "this is not a web address; write one that starts with http:// or https://")
	} else if parsed.User != nil || slices.ContainsFunc(slices.Collect(maps.Keys(parsed.Query())), secret.IsName) {
		r.add(at, "the address holds credentials, which would be stored with every run; put them in a variable and name it with %s", keyField)
	}
}

// CheckKeys reports, as Problems, each model that a run of a resolved agent can call and whose
// key variable is unset.
func (a *Agent) CheckKeys(getenv func(string) string) error {
	r := &report{}
	a.requireKeys(r, getenv)
	return r.err()
}

func (a *Agent) requireKeys(r *report, getenv func(string) string) {
	for name, at := range byName(a.modelsInUse()) {
		variable := a.Models[name].APIKeyEnv
		if !NeedsKey(a.Models[name]) || !isVariable(variable) || strings.TrimSpace(getenv(variable)) != "" {
			continue
		}
		if at.id() == (place{"models", name}).id() {
			at = at.to("api_key_env")
		}
		r.add(at, "%s is not set, and %q needs an API key; export %s=…", variable, brief(name), variable)
	}
}

// SecretNames lists the environment variables whose whole values must be kept out of stores and logs.
func (a *Agent) SecretNames() []string {
	names := slices.DeleteFunc(a.PassedVariables(), func(name string) bool { return !secret.IsName(name) })
	names = slices.AppendSeq(names, maps.Values(usualKeys))
	for _, model := range a.Models {
		names = append(names, model.APIKeyEnv)
	}
	for _, tool := range a.Tools {
		names = append(names, tool.TokenEnv)
	}
	for _, child := range a.children() {
		names = append(names, child.SecretNames()...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// PassedVariables lists the names under every env. Any of them may hold an address with a login.
func (a *Agent) PassedVariables() []string {
	var names []string
	for _, tool := range a.Tools {
		names = append(names, tool.Env...)
	}
	for _, preset := range a.Presets {
		names = append(names, preset.Env...)
	}
	for _, check := range AllChecks(a) {
		names = append(names, check.Env...)
	}
	for _, score := range a.Eval {
		names = append(names, score.Env...)
	}
	for _, child := range a.children() {
		names = append(names, child.PassedVariables()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// RewriteCommands changes, in place, each word of the agent's commands, and its addresses.
func RewriteCommands(a *Agent, change func(string) string) {
	for name, model := range a.Models {
		model.BaseURL = change(model.BaseURL)
		a.Models[name] = model
	}
	a.Overrides.BaseURL = change(a.Overrides.BaseURL)
	commands := a.checkCommands()
	for name, tool := range a.Tools {
		tool.MCPURL = change(tool.MCPURL)
		a.Tools[name], commands = tool, append(commands, tool.Command, tool.MCP)
	}
	for _, preset := range a.Presets {
		commands = append(commands, preset.Command, preset.Allow)
	}
	rewriteEach(change, commands...)
	for _, child := range a.children() {
		RewriteCommands(child, change)
	}
}

// RewritePaths changes, in place, the paths that are stored with the agent, other than those in commands.
func RewritePaths(a *Agent, change func(string) string) {
	a.File, a.Workspace = change(a.File), change(a.Workspace)
	rewriteEach(change, a.Dotfiles)
	for path, holds := range maps.Clone(a.Protected) {
		delete(a.Protected, path)
		a.Protected[change(path)] = holds
	}
	for _, child := range a.children() {
		RewritePaths(child, change)
	}
}

func rewriteEach(change func(string) string, lists ...[]string) {
	for _, list := range lists {
		for i := range list {
			list[i] = change(list[i])
		}
	}
}
