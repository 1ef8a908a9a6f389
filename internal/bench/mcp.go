package main

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// mcpClient makes one call at a time to `baton mcp`, over stdio.
type mcpClient struct {
	*lab
	server  *process
	session *mcp.ClientSession
}

func (l *lab) connect(agents ...string) mcpClient {
	cmd := l.command(append([]string{"mcp"}, agents...)...)
	transport := &mcp.IOTransport{Writer: must(cmd.StdinPipe()), Reader: must(cmd.StdoutPipe())}
	server := l.start(cmd)
	return mcpClient{l, server, must(mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(l.ctx, transport, nil))}
}

func (c mcpClient) call(tool string, args object) *mcp.CallToolResult {
	result := must(c.session.CallTool(c.ctx, &mcp.CallToolParams{Name: tool, Arguments: args}))
	if result.IsError {
		check(fmt.Errorf("%s: %s", tool, must(json.Marshal(result.Content))))
	}
	return result
}

// finish times only what came after began, and takes the CPU time and peak of the server's whole life.
func (c mcpClient) finish(began time.Time, units int, unit string) {
	took := time.Since(began)
	check(c.session.Close())
	s := c.server.wait(0).sample(units, unit)
	s.took = took
	c.record(s)
}

func callAgent(l *lab, calls int) {
	l.agent(l.team(teamTasks))
	client := l.connect("agent.yaml")
	began := time.Now()
	for range calls {
		result := client.call("agent", object{"item": prose(l.random, 40)})
		expect("the run's calls", gjson.GetBytes(must(json.Marshal(result.Meta)), "baton/usage.calls").Int(), teamTurns)
	}
	client.finish(began, calls*teamTurns, "turn")
}

// updateTodos makes the same number of calls on a plan of any size.
func updateTodos(l *lab, items int) {
	const calls = 500
	steps := make([]string, items)
	for i := range steps {
		steps[i] = prose(l.random, 40)
	}
	client := l.connect()
	client.call("todo_write", object{"groups": []object{{"title": "Work", "steps": steps}}})
	var id int
	var note string
	began := time.Now()
	for range calls {
		id, note = 1+l.random.IntN(items), prose(l.random, 40)
		client.call("todo_update", object{"id": id, "note": note})
	}
	client.finish(began, calls, "call")
	board := gjson.ParseBytes(l.baton("show", "board", "--json").output())
	expect("items", board.Get("tasks.#").Int(), int64(items))
	expect("the last note", board.Get(fmt.Sprintf("tasks.#(id==%d).note", id)).Str, note)
}
