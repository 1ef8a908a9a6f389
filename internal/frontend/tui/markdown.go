package tui

import (
	"strings"
)

// A reply is rendered in parts, so that a frame costs the same however long it is.
const (
	// partBytes is the size from which a part ends at the next block.
	partBytes = 1 << 10
	// longestPart is the most that is rendered. A larger block is shown as it was written.
	longestPart = 16 << 10
)

// addReply appends the agent's words, which are Markdown unless they are JSON.
func (p *pager) addReply(text string, isJSON bool) {
	for _, part := range splitBlocks(text) {
		p.gap()
		if isJSON || len(part) > longestPart {
			p.add(plain, "", part)
		} else {
			p.paragraphs = append(p.paragraphs, paragraph{text: part, markdown: true})
		}
	}
}

// splitBlocks cuts Markdown only where a block begins at the margin, after a blank line and outside code.
func splitBlocks(text string) (parts []string) {
	start, at, fence, afterBlank := 0, 0, "", false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		if afterBlank && fence == "" && at-start >= partBytes && trimmed != "" && line[0] == trimmed[0] {
			parts, start = append(parts, text[start:at]), at
		}
		if fence != "" && strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, fence[:1]) == "" {
			fence = ""
		} else if fence == "" && (strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~")) {
			fence = trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, trimmed[:1]))]
		}
		at, afterBlank = at+len(line), trimmed == ""
	}
	return append(parts, text[start:])
}
