package orchestrator

import (
	"fmt"
	"math"
	"math/bits"
	"unicode"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/support/sizes"
	"github.com/baton/baton/presets"
)

// This file notices a server that drops part of a prompt and says nothing.

// checkPromptCount marks a reply whose prompt was counted as shorter than it can be, or as just the size of a usual context. Some
// servers leave cached tokens out of the count, and any count may be that size by chance, so only both together are a fault.
func checkPromptCount(input *record.Input, model config.Model, request presets.Request, usage *presets.Usage) {
	const leastMissing, leastBytesPerToken = 256, 4
	// The makers' own hosts refuse what is too long, and a program's own model may count as it likes.
	mayCut := config.IsLocal(model) || model.BaseURL != ""
	switch {
	case !mayCut || usage == nil || usage.Input == 0 || usage.CacheRead+usage.CacheWrite > 0:
		return
	case fillsContext(usage.Input):
	case usage.Input*leastBytesPerToken > sizes.Request(request), model.Provider == config.Ollama: // which is told to drop no message
		return
	}
	least := leastTokens(request.System)
	for _, m := range request.Messages {
		least += leastTokens(m.Text)
	}
	input.PromptCut = usage.Input < least*9/10-leastMissing || fillsContext(usage.Input)
	if fillsContext(usage.Input) && usage.Input < least {
		*input = record.Input{Kind: record.RequestFailed, Fault: presets.Overflow, Text: fmt.Sprintf(
			"the server of %s cut the prompt: it read %d tokens of at least %d. Give it a larger context, and set context_tokens to that",
			model.Model, usage.Input, least)}
	}
}

// leastTokens counts what the usual tokenizers never join: words, groups of three digits, and the punctuation after a word.
// Scripts without spaces count by a few characters.
func leastTokens(text string) (count int) {
	var class, run int // of the last character, and how many of it there were
	const space, letter, digit, ideograph, mark, endMark = 0, 1, 2, 3, 4, 5
	for _, r := range text {
		last, most := class, math.MaxInt
		switch {
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			class, most = ideograph, 4
		case unicode.IsLetter(r) || r > unicode.MaxLatin1 && unicode.IsMark(r) || r == '\'' && last == letter:
			class = letter
		case unicode.IsDigit(r):
			class, most = digit, 3
		case unicode.IsSpace(r):
			class = space
		case last == space || last == mark:
			class = mark
		default:
			class = endMark
		}
		run++
		if class != last || run > most {
			run = 1
			if class == letter || class == digit || class == ideograph || class == space && last == endMark {
				count++
			}
		}
	}
	return count
}

// fillsContext reports a count that is all but a power of two.
func fillsContext(tokens int) bool {
	const smallest, slack = 2048, 2
	size := 1 << bits.Len(uint(max(tokens-slack, 1)-1))
	return size >= smallest && tokens >= size-slack
}
