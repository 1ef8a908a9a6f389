package acp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/support/secret"
	"github.com/baton/baton/internal/toolbox"
)

// lentTools are the tools of the editor's MCP servers. Their settings hold secrets, so they never
// enter the stored agent: the editor names them anew whenever it opens the thread.
type lentTools struct {
	thread    *thread
	workspace string
	box       *toolbox.Box
	servers   map[string]config.Tool
	unusable  []string // what the user has yet to be told
	// variables carry secrets to the Box, under names that nothing else reads or passes on.
	variables []string
	trusted   sync.Map // by the tool's name
}

func lend(t *thread, servers []sdk.McpServer, workspace string) *lentTools {
	l := &lentTools{thread: t, workspace: workspace, box: toolbox.NewBox(toolbox.Options{}), servers: map[string]config.Tool{}}
	l.box.Hold(workspace) // until the Box is closed
	if !takesTools(t.session.Agent()) {
		return l
	}
	for _, server := range servers {
		if name, declared, err := l.declare(server); err != nil {
			l.unusable = append(l.unusable, fmt.Sprintf("%s: %v", name, err))
		} else {
			l.servers["editor_"+name] = declared
		}
	}
	return l
}

func takesTools(agent *config.Agent) bool {
	for _, role := range agent.Roles {
		if len(agent.Presets[role.Preset].Tools) > 0 {
			return true
		}
	}
	return agent.Solo()
}

func (l *lentTools) declare(server sdk.McpServer) (string, config.Tool, error) {
	switch {
	case server.Stdio != nil:
		declared, err := l.overStdio(server.Stdio)
		return server.Stdio.Name, declared, err
	case server.Http != nil:
		declared := config.Tool{MCPURL: server.Http.Url}
		for _, header := range server.Http.Headers {
			token, isBearer := strings.CutPrefix(header.Value, "Bearer ")
			if !isBearer || !strings.EqualFold(header.Name, "Authorization") {
				return server.Http.Name, declared, fmt.Errorf("baton sends a bearer token, but not the header %s", header.Name)
			}
			declared.TokenEnv = l.keep("TOKEN", token)
		}
		return server.Http.Name, declared, nil
	default:
		return "a server", config.Tool{}, errors.New("baton reaches servers over stdio and HTTP only")
	}
}

// overStdio has a shell give the variables their real names. It sees no value as code, and no
// value appears in a command line.
func (l *lentTools) overStdio(server *sdk.McpServerStdio) (config.Tool, error) {
	declared := config.Tool{MCP: append([]string{server.Command}, server.Args...)}
	script, plain := "", regexp.MustCompile(`^[A-Za-z_]\w*$`)
	for _, variable := range server.Env {
		if !plain.MatchString(variable.Name) {
			return declared, fmt.Errorf("%q cannot be a variable's name", variable.Name)
		}
		carrier := l.keep(variable.Name, variable.Value)
		declared.Env = append(declared.Env, carrier)
		script += fmt.Sprintf(`export %s="$%s"; unset %[2]s; `, variable.Name, carrier)
	}
	if script != "" {
		declared.MCP = append([]string{"/bin/sh", "-c", script + `exec "$@"`, "sh"}, declared.MCP...)
	}
	return declared, nil
}

func (l *lentTools) keep(name, value string) string {
	carrier := fmt.Sprintf("BATON_EDITOR_%X_%s", rand.Text()[:8], name)
	_ = os.Setenv(carrier, value) // only a value with a NUL fails, and no process could be given that
	l.variables = append(l.variables, carrier)
	return carrier
}

func (l *lentTools) close() {
	if err := l.box.Close(); err != nil {
		l.thread.Logger.Warn().Err(err).Msg("ending the editor's MCP servers")
	}
	for _, name := range l.variables {
		_ = os.Unsetenv(name)
	}
}

func (l *lentTools) from(ctx context.Context, servers ...string) ([]toolbox.Tool, error) {
	return l.box.For(ctx, &config.Agent{Tools: l.servers, Presets: map[string]config.Preset{"": {Tools: servers}}}, "", l.workspace)
}

// tools starts the servers if need be. One that does not start is left out from then on, and the
// user is told: it must not keep the agent from working.
func (l *lentTools) tools(ctx context.Context) []toolbox.Tool {
	names := slices.Sorted(maps.Keys(l.servers))
	faults := make([]error, len(names))
	var starting sync.WaitGroup
	for i, name := range names {
		starting.Go(func() { _, faults[i] = l.from(ctx, name) })
	}
	starting.Wait()
	if ctx.Err() != nil {
		return nil
	}
	const shortestKey = 8
	secrets := secret.OfKeys(shortestKey, (&config.Agent{Tools: l.servers}).SecretNames()...)
	for i, fault := range faults {
		if fault != nil {
			l.unusable = append(l.unusable, secrets.Redact(fault.Error()))
			delete(l.servers, names[i])
		}
	}
	offered, err := l.from(ctx, slices.Sorted(maps.Keys(l.servers))...)
	if err != nil {
		l.unusable = append(l.unusable, secrets.Redact(err.Error()))
	}
	for _, why := range l.unusable {
		l.thread.say("⚠️ One of the editor's MCP servers is left out:\n" + fence(why))
	}
	l.unusable = nil
	for i, tool := range offered {
		offered[i].Run = l.guard(tool, secrets)
	}
	return offered
}

// guard asks before a call that may change things, since the agent's author never granted the tool.
func (l *lentTools) guard(tool toolbox.Tool, secrets *secret.Redactor) func(context.Context, toolbox.Site, string) toolbox.Result {
	return func(ctx context.Context, site toolbox.Site, args string) toolbox.Result {
		if _, trusted := l.trusted.Load(tool.Name); tool.Changes && !trusted {
			isThis := func(c *call) bool { return c.task == site.Task && (c.within == "" || c.args == args) } // a child run may have several
			switch l.thread.request(ctx, func(d *display) *call { return d.find(isThis) }, allow, allowAlways, reject) {
			case allowAlways.OptionId:
				l.trusted.Store(tool.Name, true)
			case allow.OptionId:
			default:
				return toolbox.Result{Failed: true, Text: "The user did not allow this call.", Line: "🚫 " + tool.Name + ": not allowed"}
			}
		}
		result := tool.Run(ctx, site, args)
		result.Text, result.Line = secrets.Redact(result.Text), secrets.Redact(result.Line)
		return result
	}
}
