package parser

import (
	"slices"
	"strings"
	"unicode"
)

// layout says where in a reply the commands and the reasoning are.
type layout struct {
	text          string
	spans         []span // outermost only, in order
	thoughts      [][2]int
	stillThinking bool
	// mentionedCloser is the last closer of reasoning that a sentence outside any command names.
	mentionedCloser tag
}

// span is a command, or markup that is at fault: a tag without its partner has kind 0 there.
type span struct {
	opener, closer tag
	line           lineState // at the opener
	// firm marks an opener that can only be meant as a command, because it starts a line or is
	// followed by "ID |". Any other is prose unless it is closed.
	firm   bool
	fenced bool
}

func (s span) end() int { return max(s.opener.end, s.closer.end) }

// lineState describes a line up to some point, commands left out.
type lineState struct{ hasWords, inCode bool }

func (l lineState) after(text string) lineState {
	if cut := strings.LastIndexByte(text, '\n'); cut >= 0 {
		l, text = lineState{}, text[cut+1:]
	}
	if text == "" {
		return l
	}
	l.hasWords = l.hasWords || hasLetter(text)
	if (strings.Count(text, "`")-3*strings.Count(text, "```"))%2 == 1 {
		l.inCode = !l.inCode
	}
	return l
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

// locate lays a reply out. Some chat templates open the reasoning themselves, so a </think>
// outside any command voids everything ahead of it.
func locate(reply string) layout {
	first, loneClosers := pairTags(reply)
	for _, end := range slices.Backward(loneClosers) {
		if !first.inCommand(end) {
			rest, _ := pairTags(reply[end:])
			return rest
		}
	}
	return first
}

func (l layout) inCommand(offset int) bool {
	i, _ := slices.BinarySearchFunc(l.spans, offset, func(s span, at int) int { return s.opener.start - at })
	return i > 0 && l.spans[i-1].opener.kind != 0 && offset <= l.spans[i-1].closer.start
}

// pairing matches openers with closers. Quoted commands nest, so a body may hold whole ones.
type pairing struct {
	layout
	open     []span // a stack
	firmOpen int    // how many of them are firm
	line     lineState
	lastEnd  int // of the previous tag

	// nextCloser caches the search for the closer of each style of reasoning.
	nextCloser [len(thinkStyles)]tag
	// For inFence: the fence marks in all, and ahead of the offset last asked about.
	fences, fencesAhead, fencesRead int
}

// pairTags also returns the end of each </think> that has no <think>.
func pairTags(text string) (layout, []int) {
	p := pairing{layout: layout{text: text, spans: make([]span, 0, min(strings.Count(text, "[/"), 64))}}
	var loneClosers []int
	for t, ok := nextTag(text, 0); ok; t, ok = nextTag(text, p.lastEnd) {
		switch t.kind {
		case opener:
			p.begin(t)
		case closer:
			p.close(t)
		case thinkOpener:
			t.end = p.skipThought(t)
		case thinkCloser:
			switch {
			case p.inFence(t.start):
			case !inSentence(text, t):
				loneClosers = append(loneClosers, t.end)
			case p.firmOpen == 0:
				p.mentionedCloser = t
			}
		}
		p.lastEnd = t.end
	}
	for _, unclosed := range p.open {
		if unclosed.firm {
			p.spans = append(p.spans, unclosed)
		}
	}
	slices.SortStableFunc(p.spans, func(a, b span) int { return a.opener.start - b.opener.start })
	return p.layout, loneClosers
}

func (p *pairing) begin(t tag) {
	line := p.line.after(p.text[p.lastEnd:t.start])
	p.line = lineState{hasWords: true}
	s := span{opener: t, line: line}
	mentioned := line.inCode && line.hasWords
	s.firm = t.verb != "" && !mentioned && (!line.hasWords || startsWithID(p.text[t.end:]))
	switch {
	case t.verb == "" && p.firmOpen > 0: // such as [Task Name] in a result
	case t.verb.Passive() && !closedSoon(p.text, t):
		if p.firmOpen == 0 && s.firm {
			p.spans, p.line = append(p.spans, s), line
		}
	default:
		if s.firm {
			if p.firmOpen == 0 {
				p.open = p.open[:0] // they were prose
			}
			p.firmOpen++
		}
		p.open = append(p.open, s)
	}
}

// closedSoon reports whether a closer follows within the few words that list, show and commit take.
func closedSoon(text string, t tag) bool {
	next, ok := nextTag(text[:min(len(text), t.end+2*maxTagBytes)], t.end)
	return ok && next.kind == closer && (t.verb == Commit || len(strings.Fields(text[t.end:next.start])) <= 2)
}

func (p *pairing) close(t tag) {
	if len(p.open) == 0 {
		stranded := p.text[p.lastEnd:t.start]
		if strings.Trim(stranded, emphasis+blanks) != "" {
			p.spans = append(p.spans, span{opener: tag{start: p.lastEnd}, closer: t})
		}
		return
	}
	s := p.open[len(p.open)-1]
	p.open = p.open[:len(p.open)-1]
	if s.firm {
		p.firmOpen--
	}
	for len(p.spans) > 0 && p.spans[len(p.spans)-1].opener.start > s.opener.start {
		p.spans = p.spans[:len(p.spans)-1] // quoted in this one's body
	}
	s.closer = t
	p.spans, p.line = append(p.spans, s), s.line
}

// inFence reports an offset inside a code fence, where a think tag is only shown. If the fences do
// not pair up, one may belong to the reasoning, and none counts. Offsets must rise.
func (p *pairing) inFence(offset int) bool {
	p.fencesAhead += strings.Count(p.text[p.fencesRead:offset], "```")
	p.fencesRead = offset
	if p.fencesAhead%2 == 0 {
		return false
	}
	if p.fences == 0 {
		p.fences = strings.Count(p.text, "```")
	}
	return p.fences%2 == 0
}

func (l layout) visibleText() string {
	pieces, from := make([]string, 0, len(l.thoughts)+1), 0
	for _, thought := range l.thoughts {
		if thought[0] > from {
			pieces = append(pieces, l.text[from:thought[0]])
		}
		from = thought[1]
	}
	return strings.TrimSpace(strings.Join(append(pieces, l.text[from:]), ""))
}

// meant drops the commands that are only shown: inline code within a sentence, and fenced ones
// when a firm command stands outside the fences. It uses the layout's spans up.
func (l layout) meant() []span {
	if len(l.spans) == 1 && !l.spans[0].line.inCode {
		return l.spans
	}
	all, examples := l.spans[:0], 0
	fenced, actsOutside, from, thoughts := false, false, 0, l.thoughts
	passFences := func(to int) {
		if gap := l.text[min(from, to):to]; len(gap) >= len("```") {
			fenced = fenced != ((strings.Count(gap, "```")+strings.Count(gap, "~~~"))%2 == 1)
		}
	}
	for i, s := range l.spans {
		for ; len(thoughts) > 0 && thoughts[0][0] < s.opener.start; thoughts = thoughts[1:] {
			passFences(thoughts[0][0])
			from = max(from, thoughts[0][1])
		}
		passFences(s.opener.start)
		from = s.end()
		if s.line.inCode && (s.line.hasWords || hasLetter(l.restOfLine(i))) {
			continue
		}
		s.fenced = fenced
		if fenced {
			examples++
		}
		all, actsOutside = append(all, s), actsOutside || !fenced && !s.opener.verb.Passive() && s.firm
	}
	if actsOutside && examples > 0 {
		return slices.DeleteFunc(all, func(s span) bool { return s.fenced })
	}
	return all
}

// restOfLine is the text from the end of span i to the next line or span.
func (l layout) restOfLine(i int) string {
	rest := l.text[l.spans[i].end():]
	if i+1 < len(l.spans) {
		rest = l.text[l.spans[i].end():max(l.spans[i].end(), l.spans[i+1].opener.start)]
	}
	line, _, _ := strings.Cut(rest, "\n")
	return line
}
