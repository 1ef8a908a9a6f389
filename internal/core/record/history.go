package record

import (
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/presets"
)

// History is all that went into a run.
type History struct {
	Agent   *config.Agent // as it was stored; it must not be changed
	Records []Record
}

// AddReplies enters each reply under its turn key, unless that has one already.
func (h History) AddReplies(replies map[string]presets.Reply) {
	for _, in := range h.Records {
		if _, known := replies[in.Key]; in.Kind == Replied && !known {
			replies[in.Key] = presets.Reply{Text: in.Text, ToolCalls: in.ToolCalls, Raw: in.Raw, Prefix: in.Prefix, CutOff: in.CutOff, Unparsed: in.Unparsed}
		}
	}
}
