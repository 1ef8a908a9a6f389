package tui

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"charm.land/lipgloss/v2"
	"charm.land/lipgloss/v2/table"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// This file paints Markdown for the terminal. The usual library for that brings a highlighter whose start-up would
// slow every command of baton's.

// markdown knows no HTML, so that List<T> stays text.
var markdown = sync.OnceValue(func() parser.Parser {
	without := func(all []util.PrioritizedValue, unwanted any) []util.PrioritizedValue {
		return slices.DeleteFunc(all, func(p util.PrioritizedValue) bool { return reflect.TypeOf(p.Value) == reflect.TypeOf(unwanted) })
	}
	return goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough), goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
		parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
	))).Parser()
})

// The styles keep the terminal's own colour for text, so that it reads on any background.
const (
	headingStyle, codeStyle                                 = "\x1b[38;5;32;1m", "\x1b[38;5;166m"
	boldStyle, italicStyle, linkStyle, struckStyle, noStyle = "\x1b[1m", "\x1b[3m", "\x1b[4m", "\x1b[9m", "\x1b[m"
)

// leastRoom keeps deep nesting from leaving no room for text.
const leastRoom = 8

// renderMarkdown returns the rows of a text. Entities stay as they are written, since one could stand for an escape character.
func renderMarkdown(reply string, width int) []string {
	source := painter(clean(reply))
	return wrap(strings.Join(source.blocks(markdown().Parse(text.NewReader(source)), width), "\n"), width)
}

// painter is the source that nodes refer to.
type painter []byte

func (p painter) blocks(parent ast.Node, width int) (rows []string) {
	list, isList := parent.(*ast.List)
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if tight := isList && list.IsTight || parent.Kind() == ast.KindListItem && !n.HasBlankPreviousLines(); len(rows) > 0 && !tight {
			rows = append(rows, "")
		}
		rows = append(rows, p.block(n, max(width, leastRoom))...)
	}
	return rows
}

func (p painter) block(n ast.Node, width int) []string {
	switch n := n.(type) {
	case *ast.Heading:
		return wrap(p.inline(n, headingStyle), width)
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		return indent("  ", "  ", wrap(strings.TrimSuffix(string(n.Lines().Value(p)), "\n"), width-2))
	case *ast.Blockquote:
		return indent("│ ", "│ ", p.blocks(n, width-2))
	case *ast.List:
		return p.blocks(n, width)
	case *ast.ListItem:
		marker := markerOf(n)
		return indent(marker, strings.Repeat(" ", lipgloss.Width(marker)), p.blocks(n, width-lipgloss.Width(marker)))
	case *ast.ThematicBreak:
		return []string{strings.Repeat("─", leastRoom)}
	case *gfm.Table:
		return p.table(n, width)
	}
	return wrap(p.inline(n, ""), width)
}

func markerOf(item ast.Node) string {
	list := item.Parent().(*ast.List)
	if !list.IsOrdered() {
		return "• "
	}
	number := list.Start
	for earlier := item.PreviousSibling(); earlier != nil; earlier = earlier.PreviousSibling() {
		number++
	}
	return strconv.Itoa(number) + ". "
}

func indent(first, others string, rows []string) []string {
	if len(rows) == 0 {
		return []string{first}
	}
	for i := range rows {
		rows[i], first = first+rows[i], others
	}
	return rows
}

func (p painter) table(n *gfm.Table, width int) []string {
	grid := table.New().BorderRow(true)
	for row := n.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, p.inline(cell, ""))
		}
		grid.Row(cells...)
	}
	if lipgloss.Width(grid.String()) > width {
		grid.Width(width)
	}
	return strings.Split(grid.String(), "\n")
}

// inline paints what a node holds, in a style and any of its own.
func (p painter) inline(parent ast.Node, style string) string {
	var painted strings.Builder
	write := func(style string, words []byte) {
		painted.WriteString(style + string(words))
		if style != "" {
			painted.WriteString(noStyle)
		}
	}
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Text:
			if n.IsRaw() {
				write(style, n.Value(p))
			} else {
				write(style, util.UnescapePunctuations(n.Value(p)))
			}
			if n.SoftLineBreak() || n.HardLineBreak() {
				painted.WriteString("\n")
			}
		case *ast.AutoLink:
			write(style+linkStyle, n.Label(p))
		case *ast.Link:
			painted.WriteString(p.inline(n, style) + " ")
			write(style+linkStyle, n.Destination)
		case *ast.Image:
			painted.WriteString(p.inline(n, style) + " ")
			write(style+linkStyle, n.Destination)
		case *ast.CodeSpan:
			painted.WriteString(p.inline(n, style+codeStyle))
		case *ast.Emphasis:
			painted.WriteString(p.inline(n, style+map[int]string{1: italicStyle, 2: boldStyle}[n.Level]))
		default:
			painted.WriteString(p.inline(n, style+struckStyle))
		}
	}
	return painted.String()
}
