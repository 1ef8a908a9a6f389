package config

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/baton/baton/presets"
)

// This file catches the ways in which YAML reads unquoted text as something else.

// proseKeys hold free text, of which a # may be part. Under other keys it always starts a comment.
var proseKeys = []string{
	"goal", "prompt", "title", "description", "group", "script", "inputs", "rows",
	"contains", "not_contains", "matches", "command",
}

// text returns a scalar as it was typed.
func (d *decoder) text(at place, n *yaml.Node) string {
	switch {
	case n.Kind == yaml.SequenceNode && n.Style&yaml.FlowStyle != 0:
		d.fail(at, n, "expected text, but an unquoted %s is read as a list; %s", brief(bracketed(n)), quoteFix)
	case n.Kind == yaml.SequenceNode:
		d.fail(at, n, "expected text, not a list; %s", quoteFix)
	case n.Kind == yaml.MappingNode:
		d.fail(at, n, `expected text, but ": " or { makes this a mapping; %s`, quoteFix)
	case n.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.Tag, "!!"):
		d.fail(at, n, "text that starts with ! is read as a YAML tag; %s", quoteFix)
	case d.document.cutsText(n) && slices.ContainsFunc(at, func(step string) bool { return slices.Contains(proseKeys, step) }):
		d.fail(at, n, "%q is read as a comment, which cuts the text short; put the text in quotes, or for a comment put two spaces ahead of the #", brief(n.LineComment))
	}
	return n.Value
}

// bracketed writes a list as it was typed if it is a placeholder or a command. Any other could
// hold a secret.
func bracketed(n *yaml.Node) string {
	switch {
	case isBarePlaceholder(n):
		return "[[" + n.Content[0].Content[0].Value + "]]"
	case isBareCommand(n):
		return "[" + n.Content[0].Value + "]"
	}
	return "[…]"
}

// isBarePlaceholder reports whether a list is really a placeholder that lacks its quotes.
func isBarePlaceholder(n *yaml.Node) bool {
	if len(n.Content) != 1 || len(n.Content[0].Content) != 1 {
		return false
	}
	inner := n.Content[0].Content[0]
	return inner.Style == 0 && (strings.HasPrefix(inner.Value, presets.InputPrefix) || slices.Contains(presets.Placeholders, inner.Value))
}

// followsComma reports whether a key is really the rest of the value before it, as John is in
// {name: Smith, John}. Such a key has no room for ": " between it and its empty value.
func followsComma(before, key, value *yaml.Node) bool {
	return before.Kind == yaml.ScalarNode && before.Style == 0 && before.Value != "" &&
		key.Style == 0 && !strings.Contains(key.Value, ":") && isNull(value) && value.Value == "" && value.Line == key.Line &&
		value.Column <= key.Column+utf8.RuneCountInString(key.Value)+1
}

var (
	// readsAsText matches a comment that looks like the rest of a sentence: "#12", "# 12", "# of words".
	readsAsText = regexp.MustCompile(`^#([^\s#]|\s+(\d|\[\[|(of|and|or|is|signs?|symbols?|characters?)\b))`)
	// breaksOff matches a text that cannot end where it does: "Start headings with".
	breaksOff = regexp.MustCompile(`(\s(a|an|the|and|or|with|by|of|as|no)|(^|\s)[Uu]se)$`)
)

// cutsText reports whether YAML took for a comment what is probably part of an unquoted text.
// Two spaces ahead of the # mark a real comment.
func (d *document) cutsText(n *yaml.Node) bool {
	return n.Style == 0 && n.LineComment != "" && (readsAsText.MatchString(n.LineComment) || breaksOff.MatchString(n.Value)) &&
		(n.Line > len(d.lines) || !strings.Contains(d.lines[n.Line-1], "  "+n.LineComment))
}

var commandOpener = regexp.MustCompile(`^(?i:task)( \w+)?$`)

// isBareCommand reports whether a list is really a command's opener that lacks its quotes.
func isBareCommand(n *yaml.Node) bool {
	return n.Style&yaml.FlowStyle != 0 && len(n.Content) == 1 && n.Content[0].Style == 0 && commandOpener.MatchString(n.Content[0].Value)
}
