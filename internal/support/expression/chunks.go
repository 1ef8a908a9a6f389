package expression

import (
	"errors"
	"strings"
)

func chunksOf(args ...any) (any, error) {
	text, isText := args[0].(string)
	most, _ := args[1].(int)
	if !isText && args[0] != nil || most < 1 {
		return nil, errors.New("chunks takes a text and a size of at least 1")
	}
	parts := []any{}
	for text != "" {
		end := chunkEnd(text, most)
		if strings.TrimSpace(text[:end]) != "" {
			parts = append(parts, text[:end])
		}
		text = text[end:]
	}
	return parts, nil
}

// breaks are the places to end a chunk, the best first.
var breaks = [][]string{{"\n\n", "\r\n\r\n"}, {"\n"}, {". ", "? ", "! ", "。", "？", "！"}, {" ", "\t"}}

// chunkEnd is the last good place within so many characters. One that would leave the chunk under a quarter full is none.
func chunkEnd(text string, most int) int {
	for end := range text {
		most--
		if most >= 0 {
			continue
		}
		for _, alike := range breaks {
			best := 0
			for _, mark := range alike {
				if at := strings.LastIndex(text[:end], mark); at >= 0 {
					best = max(best, at+len(mark))
				}
			}
			if best > end/4 {
				return best
			}
		}
		return end
	}
	return len(text)
}
