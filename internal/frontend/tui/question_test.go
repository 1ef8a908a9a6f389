package tui

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
)

const asker = `
goal: Report.
planner: me
presets: {me: {ask: true, script: ["[task ask]Which quarter?[/task]", It was good.]}}`

func TestTheNextMessageAnswersAQuestion(t *testing.T) {
	for _, stopFirst := range []bool{false, true} {
		w := open(t, asker, true)
		w.press("Report", "enter")
		w.see("Which quarter?", "Your next message answers a question", "enter send")
		if stopFirst {
			w.press("esc")
			w.see("Stopped.")
		}
		w.press("Q2", "enter")
		w.see("› Q2", "It was good.", "ready")
		if result, err := w.engine.Show(t.Context(), w.session.Run()); err != nil || len(result.Chat) != 1 {
			t.Errorf("the answer began another ask: %+v, %v", result, err)
		}
	}
}

func TestARunTakesAnAnswer(t *testing.T) {
	w := open(t, asker, false)
	w.work(w.session.RunGoal)
	w.see("Which quarter?", "Press y to answer")
	w.press("y", "enter")
	w.see("the answer is empty")
	w.press("Q2", "enter")
	w.see("› Q2", "It was good.", "done (2 calls)")
}

func TestTheUserReviewsTheAnswer(t *testing.T) {
	w := open(t, "planner: me\nvalidator: human\npresets: {me: {script: [Sloppy., Careful.]}}", true)
	w.press("Go", "enter")
	w.see("Please review the answer:", "Sloppy.")
	w.press("tab", "n", "Take care", "enter")
	w.see("The answer was rejected: Take care", "Careful.", "y approves")
	w.press("y")
	w.see("ready")
	if strings.Count(w.frame(), "Sloppy.") != 1 {
		t.Errorf("the rejected answer was shown as a reply:\n%s", w.frame())
	}
}

func TestTheUserStandsInForAStalledValidator(t *testing.T) {
	w := open(t, "goal: Go.\nplanner: me\nvalidator: critic\npresets: {me: {script: [Mine.]}, critic: {script: [Hmm.]}}", false)
	w.work(w.session.RunGoal)
	w.see("A validator gave no verdict on the answer.", "Mine.", "g asks the validator again")
	w.press("y")
	w.see("You approved", "· done")
}

func TestARemarkIsShownOnceAndComesBack(t *testing.T) {
	w := open(t, "planner: me\npresets: {me: {script: [{tool: plan, args: {action: create, tasks: [One]}}, It is noon.]}}", true)
	for _, step := range [][2]string{{"What time is it?", "/plan shows them"}, {"/new", "A new chat"}, {"/resume", "Back in chat"}} {
		w.press(step[0], "enter")
		w.see(step[1])
		for w.busy() {
			w.Update(w.inbox.await(w.ctx)())
		}
		if step[0] != "/new" && strings.Count(w.frame(), "It is noon.") != 1 {
			t.Errorf("after %s:\n%s", step[0], w.frame())
		}
	}
}

func TestADiffIsReadFromItsStartAndCanBeUndone(t *testing.T) {
	w := open(t, fmt.Sprintf(`
planner: me
validator: human
workspace: %q
presets: {me: {tools: [write_file], script: [{tool: write_file, args: {path: a.txt, content: "  first\e[2J\n%slast\n"}}, Written.]}}`,
		t.TempDir(), strings.Repeat(`line\n`, 45)), true)
	w.press("Go", "enter")
	w.see("Please review the answer:", "Written.", "(baton diff ", `+  first\x1b[2J`, "more below")
	w.Update(tea.KeyPressMsg{Code: tea.KeyPgDown})
	w.see("+last")
	w.press("pgup", "tab", "y", "tab")
	w.see("You approved", "ready")
	w.press("/diff", "enter")
	w.see("+  first", "more below")
	w.press("/undo", "enter")
	w.see("Take back every change", "ready")
	w.press("/undo all", "enter")
	w.see("Restored 1 file.", "ℹ The user has undone", "ready")
	w.press("/compact", "enter")
	w.see("only a model can summarise")
}
