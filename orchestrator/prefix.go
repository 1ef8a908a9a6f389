package orchestrator

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strconv"

	"github.com/baton/baton/presets"
)

// markStale marks the messages whose Raw was made after another prefix than they have now. prefix gives the
// digest of the request, which is the Prefix of its reply. A conversation with no Raw is hashed only if that is called.
func markStale(r *presets.Request) (prefix func() string) {
	if len(r.Tools)+len(r.Withheld) == 0 { // only a tool loop sends reasoning back
		return func() string { return "" }
	}
	if !slices.ContainsFunc(r.Messages, func(m presets.Message) bool { return m.Raw != nil }) {
		return func() string { return hashAndMark(r) }
	}
	digest := hashAndMark(r)
	return func() string { return digest }
}

func hashAndMark(r *presets.Request) string {
	hash := sha256.New()
	digest := func() string { return base64.RawURLEncoding.EncodeToString(hash.Sum(nil)[:9]) }
	var buffer []byte
	add := func(texts ...string) {
		for _, text := range texts {
			buffer = append(append(strconv.AppendInt(buffer[:0], int64(len(text)), 10), ':'), text...)
			hash.Write(buffer)
		}
	}
	add(r.System[:min(r.Stable, len(r.System))], r.System)
	for _, tool := range slices.Concat(r.Tools, r.Withheld) {
		add(tool.Name, tool.Description, string(tool.Schema))
	}
	r.Messages = slices.Clone(r.Messages)
	for i, m := range r.Messages {
		r.Messages[i].Stale = m.Raw != nil && m.Prefix != digest()
		if !r.Messages[i].Stale {
			add(string(m.Raw))
		}
		add(string(m.Speaker), m.Text, m.CallID)
		for _, call := range m.ToolCalls {
			add(call.Name, call.Args)
		}
	}
	return digest()
}
