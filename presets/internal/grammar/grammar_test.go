package grammar

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/baton/baton/internal/parser"
	"github.com/baton/baton/presets"
)

var token = regexp.MustCompile(`"(?:\\.|[^"])*"|\[[^\]]*\]|\{0,\d+\}|[\w-]+|[()|?]`)

// sampler writes random sentences of a grammar, in an alphabet that is rich in markup.
type sampler struct {
	*rand.Rand
	rules   map[string][]string
	classes map[string][]string
}

func (s sampler) choice(tokens []string) string {
	var alternatives [][]string
	depth, from := 0, 0
	for i, t := range tokens {
		depth += nesting(t)
		if t == "|" && depth == 0 {
			alternatives, from = append(alternatives, tokens[from:i]), i+1
		}
	}
	alternatives = append(alternatives, tokens[from:])
	text := ""
	for rest := alternatives[s.IntN(len(alternatives))]; len(rest) > 0; {
		end := 1
		for depth := nesting(rest[0]); depth > 0; end++ {
			depth += nesting(rest[end])
		}
		item := rest[:end]
		if rest = rest[end:]; len(rest) > 0 && (rest[0] == "?" || rest[0][0] == '{') {
			rest = rest[1:]
			if s.IntN(12) == 0 {
				continue
			}
		}
		text += s.item(item)
	}
	return text
}

func nesting(token string) int {
	switch token {
	case "(":
		return 1
	case ")":
		return -1
	}
	return 0
}

func (s sampler) item(tokens []string) string {
	switch t := tokens[0]; t[0] {
	case '(':
		return s.choice(tokens[1 : len(tokens)-1])
	case '"':
		text, _ := strconv.Unquote(t)
		return text
	case '[':
		if s.classes[t] == nil {
			class := regexp.MustCompile(regexp.MustCompile(`\\u(....)`).ReplaceAllString(t, `\x{$1}`))
			s.classes[t] = class.FindAllString("abcdefghijklmnopqrstuvwxyzTASK[]]<>/|:=#*`\\\"  \n\n12é", -1)
		}
		return s.classes[t][s.IntN(len(s.classes[t]))]
	default:
		return s.choice(s.rules[t])
	}
}

func TestEverySentenceIsALegalReply(t *testing.T) {
	one := []int{2}
	for _, forms := range [][]presets.Form{
		{{Verb: "done", IDs: one}, {Verb: "fail", IDs: one}, {Verb: "show", IDs: one}},
		{{Verb: "approve", IDs: one}, {Verb: "reject", IDs: one}},
		{{Verb: "create", IDs: []int{1, 2}}, {Verb: "retry", IDs: one}, {Verb: "skip", IDs: []int{1, 2}}, {Verb: "assign", IDs: []int{1}}},
		{{Verb: "finish"}, {Verb: "commit"}},
	} {
		s := sampler{rand.New(rand.NewPCG(1, 2)), map[string][]string{}, map[string][]string{}}
		for line := range strings.Lines(Of(presets.Legal{Forms: forms, Roles: []string{"writer"}, NextID: 3, Room: 3})) {
			name, body, _ := strings.Cut(line, " ::= ")
			s.rules[name] = token.FindAllString(body, -1)
		}
		for range 3000 {
			reply := s.choice(s.rules["root"])
			reply = Close(reply)
			reading := parser.Parse(reply)
			if reading.Problem != nil || len(reading.Commands) != strings.Count(reply, "[/task]") {
				t.Fatalf("%q reads as %+v", reply, reading)
			}
			next, named := 3, map[int]bool{}
			for _, c := range reading.Commands {
				if c.Verb == parser.Create {
					if c.Role != "writer" || next > 5 || slices.Max(append(c.After, 0)) >= next {
						t.Fatalf("%q creates %+v", reply, c)
					}
					next++
				} else if named[c.ID] {
					t.Fatalf("%q names task %d twice", reply, c.ID)
				} else {
					named[c.ID] = true
				}
			}
		}
	}
}
