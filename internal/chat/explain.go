package chat

import (
	"fmt"
	"strings"

	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/orchestrator/runtype"
)

// Explain says why a chat's work stopped short, and how to go on. For one that did not, its text is empty.
func Explain(r *orchestrator.Result) Update {
	const goOn = " Send a message, or /resume to go on."
	cause := strings.TrimRight(orchestrator.Describe(r.Stop), ". \n")
	switch {
	case r.Status == orchestrator.Done:
		return Update{Kind: Info}
	case r.Status == orchestrator.Running:
		return Update{Kind: Info, Text: "Another process is working on this chat."}
	case r.Status == orchestrator.Failed:
		return Update{Kind: Trouble, Text: "Failed: " + cause + "."}
	case r.Status == orchestrator.Cancelled:
		return Update{Kind: Info, Text: "Cancelled."}
	case r.Stop.Is(runtype.StopInterrupted):
		return Update{Kind: Info, Text: "Stopped." + goOn}
	case r.Stop.Is(runtype.StopBudget) && !r.Stop.Shared: // a further message would not lift it
		return Update{Kind: Trouble, Text: fmt.Sprintf("Paused: %s; raise it with /resume %s=N", cause, r.Stop.Limit)}
	case HandedBack(r):
		return Update{Kind: Info, Text: "Some steps are still open: /plan shows them." + goOn}
	case AwaitsAnswer(r):
		return Update{Kind: Info, Text: "Your next message answers the question."}
	case Stalled(r) != nil:
		return Update{Kind: Trouble, Text: "Paused: " + cause + ". /resume asks the validator again."}
	case r.Stop.Is(runtype.StopPerson) && len(r.Questions) > 0:
		return Update{Kind: Info, Text: "Paused: " + r.Questions[0].Subject() + " waits for you. To answer: /resume"}
	default:
		return Update{Kind: Trouble, Text: "Paused: " + cause + "." + goOn}
	}
}

// UnlistedNotes counts the notes that were too many to be shown as they came. It is mostly empty.
func UnlistedNotes(r *orchestrator.Result) string {
	var lines []string
	for _, note := range r.Notes {
		if note.More > 0 {
			lines = append(lines, term.Notice(orchestrator.Event{Kind: orchestrator.EventNote, Text: term.NoteText(note)}))
		}
	}
	return strings.Join(lines, "\n")
}

// HandedBack reports whether a solo agent gave its answer with steps still open.
func HandedBack(r *orchestrator.Result) bool {
	return r.Stop.Is(runtype.StopOpenSteps)
}
