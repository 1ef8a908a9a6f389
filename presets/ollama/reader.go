package ollama

import (
	"encoding/json"

	"github.com/baton/baton/config"
	"github.com/baton/baton/presets"
	"github.com/baton/baton/presets/internal/wire"
)

type reader struct {
	tools    bool
	draft    wire.Draft
	thinking []byte
	reply    presets.Reply
	finish   string
	whole    bool
}

func (r *reader) Read(event []byte) error {
	var chunk struct {
		Message message `json:"message"`
		Done    bool    `json:"done"`
		Reason  string  `json:"done_reason"`
		Input   int     `json:"prompt_eval_count"`
		Output  int     `json:"eval_count"`
	}
	if err := json.Unmarshal(event, &chunk); err != nil {
		return err
	}
	r.draft.Write(chunk.Message.Content)
	if r.tools {
		r.draft.Count(len(chunk.Message.Thinking))
		r.thinking = append(r.thinking, chunk.Message.Thinking...)
	}
	for _, call := range chunk.Message.ToolCalls {
		r.draft.Count(len(call.Function.Name) + len(call.Function.Arguments))
		r.reply.ToolCalls = append(r.reply.ToolCalls, presets.ToolCall{ID: call.ID, Name: call.Function.Name, Args: string(call.Function.Arguments)})
	}
	if chunk.Done {
		r.whole, r.finish = true, chunk.Reason
		if chunk.Input+chunk.Output > 0 {
			r.reply.Usage = &presets.Usage{Input: chunk.Input, Output: chunk.Output}
		}
	}
	return r.draft.Err()
}

func (r *reader) Reply() (reply presets.Reply, err error) {
	if !r.whole {
		return reply, wire.ErrBrokenOff
	}
	r.reply.Text = r.draft.Text()
	if r.reply.CutOff, err = wire.ReadFinish(r.finish); err != nil {
		return r.reply, err
	}
	if len(r.thinking) > 0 {
		r.reply.Raw, err = wire.Keep(config.Ollama, string(r.thinking))
	}
	return r.reply, err
}
