package config

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/baton/baton/internal/support/lazy"
	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/internal/support/yamltext"
)

// This file catches the ways in which YAML reads unquoted text as something else.

// proseKeys hold free text, of which a # may be part. Under other keys it always starts a comment.
var proseKeys = []string{
	"goal", "prompt", "title", "description", "group", "script", "inputs", "rows",
	"contains", "not_contains", "matches", "command",
}

// text returns a scalar as it was typed.
func (d *decoder) text(at place, n *yaml.Node) string {
	switch tag, cut := yamltext.ReadAsTag(n), yamltext.CutAtHash(n); {
	case n.Kind == yaml.SequenceNode && n.Style&yaml.FlowStyle != 0:
		d.fail(at, n, "expected text, but an unquoted %s is read as a list; %s", brief(bracketed(n)), yamltext.QuoteFix)
	case n.Kind == yaml.SequenceNode:
		d.fail(at, n, "expected text, not a list; %s", yamltext.QuoteFix)
	case n.Kind == yaml.MappingNode:
		d.fail(at, n, `expected text, but ": " or { makes this a mapping; %s`, yamltext.QuoteFix)
	case tag != nil:
		d.fail(at, n, "%s", tag.Message)
	case cut != nil && slices.ContainsFunc(at, func(step string) bool { return slices.Contains(proseKeys, step) }):
		d.fail(at, n, "%s", cut.Message)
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
	return inner.Style == 0 && (strings.HasPrefix(inner.Value, placeholder.InputPrefix) || slices.Contains(placeholder.Placeholders, inner.Value))
}

var commandOpener = lazy.Regexp(`^(?i:task)( \w+)?$`)

// isBareCommand reports whether a list is really a command's opener that lacks its quotes.
func isBareCommand(n *yaml.Node) bool {
	return n.Style&yaml.FlowStyle != 0 && len(n.Content) == 1 && n.Content[0].Style == 0 && commandOpener().MatchString(n.Content[0].Value)
}
