package config

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/baton/baton/internal/support/lazy"
)

var (
	builtInTools = []string{ReadFile, WriteFile, EditFile, ListFiles, SearchFiles, Shell, Todo}
	// boardTools are offered by the engine without being listed.
	boardTools = []string{"task", "plan", "todo_list", "todo_add", "todo_update", "todo_remove", "todo_write", "read_skill"}
	// toolName is what every provider accepts.
	toolName = lazy.Regexp(`^[A-Za-z0-9_-]{1,64}$`)
)

func isBuiltIn(name string) bool {
	return slices.Contains(builtInTools, name) || slices.Contains(boardTools, name)
}

// IsServer reports whether the tool is an MCP server.
func IsServer(t Tool) bool { return len(t.MCP) > 0 || t.MCPURL != "" }

// SplitTool reads an entry of a preset's tools. For desk.find, which is one tool of the MCP server
// desk, it returns both names. For any other entry it returns the entry, and single is empty.
func SplitTool(a *Agent, listed string) (name, single string) {
	server, single, _ := strings.Cut(listed, ".")
	if _, declared := a.Tools[listed]; declared || single == "" || !IsServer(a.Tools[server]) {
		return listed, ""
	}
	return server, single
}

func (r *resolver) tools() {
	for name, tool := range byName(r.agent.Tools) {
		at := place{"tools", name}
		if isBuiltIn(name) {
			r.add(at, "a built-in tool has this name; choose another")
		} else if !toolName().MatchString(name) {
			r.add(at, "models cannot call this name; use up to 64 ASCII letters, digits, _ and -")
		}
		if countSet(tool.Command != nil, tool.MCP != nil, tool.MCPURL != "", tool.Custom) != 1 {
			r.add(at, "a tool needs exactly one of command, mcp and custom; set one")
		}
		tool.Process = r.process(at, tool.Process, true)
		r.command(at.to("mcp"), tool.MCP)
		r.address(at.to("mcp"), tool.MCPURL, "token_env")
		r.variable(at.to("token_env"), tool.TokenEnv)
		if tool.TokenEnv != "" && tool.MCPURL == "" && !r.isUnread(at.to("mcp")) {
			r.add(at.to("token_env"), "this serves only mcp: URL; to pass a variable to a child process, list it under env")
		}
		if len(tool.Env) > 0 && tool.MCPURL != "" {
			r.add(at.to("env"), "a server at a URL gets no variables; name its bearer token with token_env")
		}
		if len(tool.Parameters) > 0 {
			var err error
			if tool.MCP != nil || tool.MCPURL != "" {
				r.add(at.to("parameters"), "an MCP server describes its own tools; remove this")
			} else if tool.Parameters, err = objectSchema(withObjectType(tool.Parameters)); err != nil {
				r.add(at.to("parameters"), "%v", err)
			}
		}
		r.agent.Tools[name] = tool
	}
}

// withObjectType fills in the type of a schema that names none, as arguments are always an object.
func withObjectType(schema json.RawMessage) json.RawMessage {
	var keywords map[string]json.RawMessage
	if json.Unmarshal(schema, &keywords) != nil || keywords == nil || keywords["type"] != nil {
		return schema
	}
	keywords["type"] = json.RawMessage(`"object"`)
	typed, _ := json.Marshal(keywords) // it has just been read
	return typed
}

// process checks the settings of something that runs, and that nothing else has them.
func (r *resolver) process(at place, p Process, runs bool) Process {
	if !runs {
		if len(p.Env) > 0 && !r.isUnread(at.to("command")) {
			r.add(at.to("env"), "this serves only a command; remove it")
		}
		if p.Timeout != 0 && !r.isUnread(at.to("command")) {
			r.add(at.to("timeout"), "this serves only a command; remove it, or set a model's timeout under models:")
		}
		return p
	}
	r.command(at.to("command"), p.Command)
	for i, name := range p.Env {
		r.variable(at.to("env").item(i), cmp.Or(name, " "))
	}
	r.notNegative(at, map[string]int{"timeout": cmp.Compare(p.Timeout, 0)})
	return Process{Command: slices.Clone(p.Command), Env: slices.Clone(p.Env), Timeout: cmp.Or(p.Timeout, defaultTimeout)}
}

func (r *resolver) command(at place, command []string) {
	switch {
	case command == nil:
	case len(command) == 0 || strings.TrimSpace(command[0]) == "":
		r.add(at, "no program is named; write [program, argument, …]")
	case strings.Contains(command[0], " ") && !strings.ContainsAny(command[0], `/\`):
		r.add(at, "the first item is the program alone; separate its arguments with commas: %s", listForm(command[0]))
	}
}
