package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/config"
	"github.com/baton/baton/parser"
	"github.com/baton/baton/presets"
)

// This file translates protocol "tools", one native task tool, into the bracket commands.

const taskToolName = "task"

func taskTool(seat Seat) presets.Tool {
	const report = `{"type":"object","properties":{"action":{"type":"string","enum":[%s,"list","show"]},` +
		`"id":{"type":"integer"},"text":{"type":"string","description":%q}%s},"required":["action"]}`
	tool := presets.Tool{Name: taskToolName}
	switch seat {
	case Worker:
		tool.Description = "Reports on your task. list and show look at other tasks."
		tool.Schema = fmt.Appendf(nil, report, `"done","fail"`, "The complete result, or why it cannot be done", "")
	case Validator:
		tool.Description = "Gives your verdict. list and show look at other tasks."
		tool.Schema = fmt.Appendf(nil, report, `"approve","reject"`, "Notes, or what must change", "")
	default:
		tool.Description = "Edits the plan, one call per task, or finishes with the answer."
		tool.Schema = fmt.Appendf(nil, report, `"create","assign","retry","skip","finish"`,
			"The description, guidance, reason or answer",
			`,"title":{"type":"string"},"role":{"type":"string"},"group":{"type":"string"},"after":{"type":"array",`+
				`"items":{"type":"integer"},"description":"Ids to wait for. Left out: all earlier tasks"}`)
	}
	return tool
}

func (s *State) callsTaskToolOnly(w *waking) bool {
	return w.seat != Solo && w.preset.Protocol == config.ProtocolTools &&
		!slices.ContainsFunc(w.pending, func(c presets.ToolCall) bool { return c.Name != taskToolName })
}

func readTaskCalls(calls []presets.ToolCall) parser.Reading {
	var reading parser.Reading
	for _, call := range calls {
		args, err := readArguments(call)
		c := parser.Command{
			Verb: parser.Verb(args.Action), Source: call.Args, Text: strings.TrimSpace(string(args.Text)),
			Title: strings.TrimSpace(args.Title), Role: strings.TrimSpace(args.Role), Group: args.Group,
		}
		if err == nil && args.Action == "" {
			err = missing("action")
		}
		if err != nil {
			return parser.Reading{Problem: &problemWith(c, "%v", err).Problem}
		}
		if c.HasID = args.ID != nil && *args.ID != 0; c.HasID {
			c.ID = int(*args.ID)
		}
		if args.After != nil {
			c.After = make([]int, len(args.After))
			for i, id := range args.After {
				c.After[i] = int(id)
			}
		}
		reading.Commands = append(reading.Commands, c)
	}
	reading.Commands = parser.WithoutRepeats(reading.Commands)
	return reading
}
