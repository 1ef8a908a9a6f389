package web

import (
	"bytes"
	"html/template"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"github.com/baton/baton/internal/term"
)

// Past these sizes a text is shown as it was written. Parsing can take time by the square of a line's
// length, and each row of a table is filled up to the width of its head.
const (
	mostMarkdown = 128 << 10
	longestLine  = 8 << 10
	mostCells    = 200_000
)

func tooLarge(text string) bool {
	lines, columns := 0, 0
	for line := range strings.Lines(text) {
		if len(line) > longestLine {
			return true
		}
		lines, columns = lines+1, max(columns, strings.Count(line, "|"))
	}
	return len(text) > mostMarkdown || lines*columns > mostCells
}

// markdown renders a model's text. It runs no script and loads nothing: HTML is shown as it was
// written, and an image becomes a link. Put it in an element of the class "markdown".
func markdown(text string) template.HTML {
	var rendered bytes.Buffer
	if text = term.Safe(text); tooLarge(text) || converter().Convert([]byte(text), &rendered) != nil {
		return `<pre class="plain">` + verbatim(text) + "</pre>"
	}
	return template.HTML(harmless().SanitizeReader(&rendered).String())
}

var converter = sync.OnceValue(func() goldmark.Markdown {
	// Without its parsers HTML is text. Dropping it would hide part of a result from its reviewer.
	blocks := slices.DeleteFunc(parser.DefaultBlockParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewHTMLBlockParser() })
	inlines := slices.DeleteFunc(parser.DefaultInlineParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewRawHTMLParser() })
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))),
		goldmark.WithExtensions(extension.Strikethrough, extension.Linkify,
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(imagesAsLinks{}, 0))),
	)
})

var harmless = sync.OnceValue(func() *bluemonday.Policy {
	p := bluemonday.NewPolicy()
	p.AllowElements("h1", "h2", "h3", "h4", "h5", "h6", "p", "br", "hr", "blockquote", "pre", "code", "em", "strong", "del",
		"ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td")
	p.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	p.AllowAttrs("align").Matching(regexp.MustCompile(`^(left|center|right)$`)).OnElements("th", "td")
	p.AllowAttrs("href").OnElements("a")
	return p.AllowURLSchemes("http", "https", "mailto").RequireNoReferrerOnLinks(true).AddTargetBlankToFullyQualifiedLinks(true)
})

// imagesAsLinks keeps an image's address from being fetched, which would tell its host whatever the model put in it.
type imagesAsLinks struct{}

func (imagesAsLinks) RegisterFuncs(to renderer.NodeRendererFuncRegisterer) {
	to.Register(ast.KindImage, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		markup := "]</a>"
		if entering {
			address := template.HTMLEscapeString(string(node.(*ast.Image).Destination))
			markup = `<a href="` + address + `">[image: `
			if !node.HasChildren() {
				markup += address
			}
		}
		_, err := w.WriteString(markup)
		return ast.WalkContinue, err
	})
}
