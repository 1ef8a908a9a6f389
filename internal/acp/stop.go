package acp

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/baton/baton/orchestrator"
)

// explain says why a run stopped short and how to go on from the editor. It never gives the reason
// "refusal", which would tell the editor that the message has left the conversation.
func explain(run *orchestrator.Result) (sdk.StopReason, string) {
	reason, advice := sdk.StopReasonEndTurn, "Send `/continue` to go on, or a new message."
	cause := strings.TrimRight(run.Cause, ". \n")
	budget := regexp.MustCompile(`--limit (calls|tokens|cost)=N`).FindStringSubmatch(cause)
	switch {
	case run.Status != orchestrator.Paused:
		if regexp.MustCompile(`^[\w ]+ "[^"]*" reached the limit of \d+ (steps|rounds)`).MatchString(cause) {
			reason = sdk.StopReasonMaxTurnRequests
		}
		return reason, fmt.Sprintf("❌ This request %s:\n%s\nSend a new message, or `/retry` a failed task and `/continue`.", run.Status, fence(cause))
	case budget != nil && (run.Halt == nil || errors.Is(run.Halt, orchestrator.ErrBudget)):
		if reason = sdk.StopReasonMaxTokens; budget[1] == "calls" {
			reason = sdk.StopReasonMaxTurnRequests
		}
		advice = fmt.Sprintf("The budget covers the whole thread. Send `/continue %s=N` to raise it and go on.", budget[1])
	case len(run.Questions) > 0:
		q := run.Questions[0]
		advice = fmt.Sprintf("To decide on %s, send `/approve %d` or `/reject %[2]d what to change`. `/continue` asks again.", q.Subject(), q.Task)
	}
	return reason, fmt.Sprintf("⏸️ Paused:\n%s\n%s", fence(cause), advice)
}
