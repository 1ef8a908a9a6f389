package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rs/zerolog"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/support/lazy"
	"github.com/baton/baton/internal/support/toolschema"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

const (
	runTag     = "mcp"
	resumeTool = "resume_run"
)

// notInToolName finds what becomes one _ in the name of an agent's tool. Hosts keep permissions by these names.
var notInToolName = lazy.Regexp(`[^A-Za-z0-9_-]+`)

// runner starts and resumes runs for a client.
type runner struct {
	engine  *orchestrator.Engine
	logger  zerolog.Logger
	command string
	served  map[string]*config.Agent // by the agent's name
}

func addAgents(server *mcp.Server, engine *orchestrator.Engine, options Options) error {
	if len(options.Agents) == 0 {
		return nil
	}
	r := &runner{engine: engine, logger: options.Logger, command: options.Command, served: map[string]*config.Agent{}}
	taken := toolschema.Names{resumeTool: true}
	for _, tool := range orchestrator.PlanTools() {
		taken[tool.Name] = true
	}
	reserved := maps.Clone(taken)
	for _, agent := range options.Agents {
		if reserved[agent.Name] || r.served[agent.Name] != nil {
			return fmt.Errorf("%s: there is a tool called %s already; give the agent another name in its file", agent.File, agent.Name)
		}
		if err := engine.Ready(agent); err != nil {
			return err
		}
		r.served[agent.Name] = agent
		name := taken.Claim(notInToolName().ReplaceAllString(agent.Name, "_"))
		form := formOf(agent, options.Inputs)
		tool := &mcp.Tool{Name: name, Title: agent.Name, Description: describe(agent), InputSchema: form.schema()}
		if output := config.AnswerOutput(agent); output != nil {
			tool.OutputSchema = output.Schema
		}
		server.AddTool(tool, r.start(form))
	}
	server.AddTool(&mcp.Tool{
		Name:        resumeTool,
		Description: "Goes on with an agent's run that was paused, or gets the answer of one that has ended since.",
		InputSchema: json.RawMessage(`{"type":"object","properties":{"run":{"type":"string","description":"The run's id."}},"required":["run"]}`),
	}, r.resume)
	return nil
}

func describe(agent *config.Agent) string {
	parts := []string{"Runs the agent " + agent.Name + " and returns its answer."}
	if agent.Goal != "" {
		parts = append(parts, "Its goal: "+term.Line(agent.Goal, 600))
	} else if len(agent.Tasks) > 0 {
		var titles []string
		for _, task := range agent.Tasks {
			titles = append(titles, task.Title)
		}
		parts = append(parts, "Its tasks: "+term.Line(strings.Join(titles, "; "), 600))
	}
	return strings.TrimSpace(strings.Join(append(parts, term.Scripted(agent)), "\n"))
}

func (r *runner) start(form *form) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		agent, inputs, err := form.fill(request.Params.Arguments)
		if err != nil {
			return toolError(fmt.Errorf("%s was not run: %w", request.Params.Name, err))
		}
		listener, stop := reportProgress(ctx, request)
		defer stop()
		return r.outcome(r.engine.Run(ctx, agent, orchestrator.RunOptions{
			Inputs: inputs, Tag: runTag, Attendance: orchestrator.Attendance{OnEvent: listener},
		}))
	}
}

// resume reaches only runs that a client started, and leaves their limits and questions to the user.
func (r *runner) resume(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var args struct{ Run string }
	if json.Unmarshal(request.Params.Arguments, &args) != nil || args.Run == "" {
		return toolError(errors.New(`"run" must be the id of a run, as a string`))
	}
	run, err := r.engine.Summary(ctx, args.Run)
	if err != nil {
		return toolError(err)
	}
	if run.Tag != runTag || r.served[run.Agent] == nil {
		return toolError(fmt.Errorf("run %s was not started by one of these tools", run.Run))
	}
	listener, stop := reportProgress(ctx, request)
	defer stop()
	return r.outcome(r.engine.Resume(ctx, run.Run, orchestrator.ResumeOptions{Reread: &r.served[run.Agent].Overrides, Attendance: orchestrator.Attendance{OnEvent: listener}}))
}
