package orchestrator

import (
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/support/sizes"
)

const (
	houseRulesFile = "AGENTS.md"
	maxHouseRules  = 32 << 10
)

// houseRules is a workspace's AGENTS.md, if it has one, and the bytes that are cut from it.
func (t *preparedAgent) houseRules(workspace string) (rules string, omitted int) {
	root, err := os.OpenRoot(workspace) // so that a link cannot lead out of it
	if err != nil {
		return "", 0
	}
	defer root.Close()
	if info, err := root.Stat(houseRulesFile); err != nil || !info.Mode().IsRegular() {
		return "", 0
	}
	file, err := root.Open(houseRulesFile)
	if err != nil {
		return "", 0
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), sizes.MaxReplyBytes))
	rules = t.redact(strings.TrimSpace(strings.ReplaceAll(string(content), "\r\n", "\n")))
	return text.Shorten(rules, maxHouseRules), max(0, len(rules)-maxHouseRules)
}
