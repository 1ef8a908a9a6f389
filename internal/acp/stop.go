package acp

import (
	"cmp"
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/orchestrator/runtype"
)

// explain says why a run stopped short and how to go on from the editor. It never gives the reason
// "refusal", which would tell the editor that the message has left the conversation.
func explain(run *orchestrator.Result) (sdk.StopReason, string) {
	reason, advice := sdk.StopReasonEndTurn, "Send `/continue` to go on, or a new message."
	stop := cmp.Or(run.Stop, &orchestrator.Stop{})
	cause := strings.TrimRight(orchestrator.Describe(stop), ". \n")
	switch {
	case run.Status != orchestrator.Paused:
		if stop.Is(runtype.StopPlanner) && (stop.Limit == runtype.LimitSteps || stop.Limit == runtype.LimitRounds) {
			reason = sdk.StopReasonMaxTurnRequests
		}
		return reason, fmt.Sprintf("❌ This request %s:\n%s\nSend a new message, or `/retry` a failed task and `/continue`.", run.Status, fence(cause))
	case stop.Is(runtype.StopBudget) && !stop.Shared:
		if reason = sdk.StopReasonMaxTokens; stop.Limit == runtype.LimitCalls {
			reason = sdk.StopReasonMaxTurnRequests
		}
		advice = fmt.Sprintf("The budget covers the whole thread. Send `/continue %s=N` to raise it and go on.", stop.Limit)
	case len(run.Questions) > 0:
		q := run.Questions[0]
		advice = fmt.Sprintf("To decide on %s, send `/approve %d` or `/reject %[2]d what to change`. `/continue` asks again.", q.Subject(), q.Task)
	}
	return reason, fmt.Sprintf("⏸️ Paused:\n%s\n%s", fence(cause), advice)
}
