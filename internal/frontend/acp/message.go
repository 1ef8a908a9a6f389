package acp

import (
	"net/url"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/baton/baton/internal/term"
)

// messageOf makes one text of a prompt. A mention stays in its place, and an attached file follows.
func messageOf(blocks []sdk.ContentBlock) (string, error) {
	var text, attached strings.Builder
	for i, block := range blocks {
		switch {
		case block.Text != nil:
			if i > 0 && blocks[i-1].Text != nil {
				text.WriteString("\n")
			}
			text.WriteString(block.Text.Text)
		case block.ResourceLink != nil:
			mention(&text, block.ResourceLink.Uri)
		case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
			file := block.Resource.Resource.TextResourceContents
			attached.WriteString("\n\n" + mention(&text, file.Uri) + ":\n" + verbatim(file.Text))
		default:
			return "", refuse(codeInvalidParams, "baton reads text and text files only; send the message without its image, sound or binary file")
		}
	}
	message := strings.TrimSpace(text.String() + attached.String())
	if message == "" {
		return "", refuse(codeInvalidParams, "the message is empty")
	}
	return message, nil
}

// mention names a file by its path, which is what file tools take.
func mention(text *strings.Builder, uri string) string {
	if parsed, err := url.Parse(uri); err == nil && parsed.Scheme == "file" {
		uri = strings.TrimSuffix(parsed.Path+"#"+parsed.Fragment, "#")
	}
	text.WriteString("`" + uri + "`")
	return uri
}

// verbatim puts a text in a Markdown code block that nothing in it can close.
func verbatim(text string) string { return codeBlock("", text) }

func codeBlock(language, text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		run++
		if text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	bar := strings.Repeat("`", longest+1)
	return bar + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + bar
}

// fence keeps an editor from rendering a text, or hiding any of it.
func fence(text string) string { return verbatim(term.Safe(text)) }
