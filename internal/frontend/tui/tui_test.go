package tui

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"go.uber.org/goleak"

	"github.com/baton/baton/internal/session"
	"github.com/baton/baton/internal/testkit/enginetest"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const scriptedTeam = `
goal: Report.
planner: lead
presets:
  lead: {script: ["[task]Draft | role: w[/task][task]Extra | role: quick[/task][task]Polish | role: quick[/task]", "All done."]}
  w: {script: ["[task done]1 | First try[/task]", "[task done]1 | Second try[/task]"]}
  quick: {script: ["[task done][[task_id]] | Quick[/task]"]}
roles: {w: {validator: human}, quick: }`

// window drives a model on a real engine, as a program would, and reads its frames.
type window struct {
	*model
	t      *testing.T
	engine *orchestrator.Engine
}

func open(t *testing.T, agentFile string, chatting bool) window {
	t.Helper()
	return openWith(t, agentFile, chatting, nil)
}

// openWith makes every model the given function.
func openWith(t *testing.T, agentFile string, chatting bool, model presets.ModelFunc) window {
	t.Helper()
	engine, agent := enginetest.Open(t, model, "agent.yaml", agentFile)
	m := newModel(t.Context(), session.Options{Engine: engine, Agent: agent}, chatting)
	m.jobs.Go(m.serveEdits)
	t.Cleanup(m.jobs.Wait)
	m.Update(tea.WindowSizeMsg{Width: 140, Height: 40})
	return window{m, t, engine}
}

var keyCodes = map[string]rune{"enter": tea.KeyEnter, "tab": tea.KeyTab, "esc": tea.KeyEscape, "up": tea.KeyUp, "down": tea.KeyDown, "pgup": tea.KeyPgUp}

// press takes names of keys, and texts to type.
func (m *model) press(keys ...string) {
	for _, key := range keys {
		if code, named := keyCodes[key]; named {
			m.Update(tea.KeyPressMsg{Code: code})
			continue
		}
		for _, r := range key {
			m.Update(tea.KeyPressMsg{Code: r, Text: string(r)})
		}
	}
}

func (m *model) frame() string { return ansi.Strip(m.View().Content) }

// see waits until a frame holds all the texts.
func (w window) see(texts ...string) {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.ctx, 30*time.Second)
	defer cancel()
	for i := 0; i < len(texts); i++ {
		if strings.Contains(w.frame(), texts[i]) {
			continue
		}
		message := w.inbox.await(ctx)()
		if message == nil {
			w.t.Fatalf("never saw %q in:\n%s", texts[i], w.frame())
		}
		w.Update(message)
		i = -1
	}
}

func TestTheUserEditsALivePlan(t *testing.T) {
	w := open(t, scriptedTeam, true)
	w.press("Write it", "enter")
	w.see("› Write it", "First try", "? 1 Draft", "waiting for you")
	w.press("y") // the keys are the message's, so this approves nothing
	w.press("tab", "n", "Shorter", "enter")
	w.see("Second try")
	w.press("enter")
	w.see("Feedback", "• Shorter", "2 attempts")
	w.press("esc", "r", "enter")
	w.see("Refused: ")
	w.press("down", "x", "enter")
	w.see("removed task 2")
	w.press("s", "enter")
	w.see("- 3 Polish")
	w.press("a", "Mine | role: quick | In detail", "enter")
	w.see("Added by you", "○ 4 Mine")
	w.press("y")
	w.see("All done.", "✓ 1 Draft", "✓ 4 Mine", "2/3 done", "ready")

	run := w.session.Run()
	w.press("tab")
	w.message.Reset()
	w.press("/new", "enter")
	w.see("Nothing is planned yet.", "ready")
	w.press("/resume", "enter")
	w.see("Back in chat "+run, "› Write it", "All done.", "✓ 4 Mine")
}

func TestARunWaitsForItsVerdictAndCanBeReopened(t *testing.T) {
	w := open(t, scriptedTeam, false)
	w.work(w.session.RunGoal)
	w.see("› Report.", "y approves")
	w.press("y")
	w.see("All done.", "done (5 calls)")
	edit := orchestrator.Edit{Op: orchestrator.EditAdd, Title: "From elsewhere", Role: "quick"}
	if _, err := w.engine.Edit(t.Context(), w.session.Run(), edit); err != nil {
		t.Fatal(err)
	}
	w.see("○ 4 From elsewhere", "g go on")
	w.press("g")
	w.see("✓ 4 From elsewhere", "done (7 calls)")
}

func TestAPlanMayComeBeforeAnyMessage(t *testing.T) {
	w := open(t, "planner: me\npresets: {me: {script: [{tool: plan, args: {action: update, task: 1, status: done}}, Did yours.]}}", true)
	w.press("tab", "a", "Mine", "enter")
	w.see("○ 1 Mine", "g go on")
	w.press("g")
	w.see("📋 plan: update", "✓ 1 Mine", "Did yours.")
}

func TestALongPasteIsSentWhole(t *testing.T) {
	w := open(t, "planner: me\npresets: {me: {script: [Read it.]}}", true)
	w.press("See: ")
	w.Update(tea.PasteMsg{Content: strings.Repeat("a\tb\r", 12_000) + "end"})
	w.see("See: [paste 1: 12001 lines]")
	w.press("enter")
	w.see("Read it.", "ready")
	result, err := w.engine.Show(t.Context(), w.session.Run())
	if err != nil || result.Chat[0].Ask != "See: "+strings.Repeat("a\tb\n", 12_000)+"end" {
		t.Errorf("the message was changed on its way: %v", err)
	}
}

// heldAgent has a model that repeats the last line of its request, each time that it is let.
func heldAgent(t *testing.T) (w window, let chan struct{}) {
	t.Helper()
	let = make(chan struct{}, 3)
	return openWith(t, "planner: me\nmodel: ollama/scripted\npresets: {me: }", true, func(ctx context.Context, r presets.Request) (presets.Reply, error) {
		select {
		case <-let:
			return presets.Reply{Text: "Heard " + regexp.MustCompile(`One|Two|Three`).FindString(r.Messages[len(r.Messages)-1].Text)}, nil
		case <-ctx.Done():
			return presets.Reply{}, ctx.Err()
		}
	}), let
}

func TestMessagesAreQueuedWhileTheAgentWorks(t *testing.T) {
	w, let := heldAgent(t)
	w.press("One", "enter", "Too", "enter")
	w.see("Queued (↑ to edit): Too")
	w.press("up")
	if w.message.Value() != "Too" || len(w.queued) > 0 {
		t.Errorf("the field has %q and the queue %q", w.message.Value(), w.queued)
	}
	w.message.Reset()
	w.press("Two", "enter", "Three", "enter")
	w.see("Queued, with 1 more (↑ to edit): Two")
	for range 3 {
		let <- struct{}{}
	}
	w.see("Heard Three", "ready")
	if !regexp.MustCompile(`(?s)Heard One.*› Two.*Heard Two.*› Three`).MatchString(w.frame()) {
		t.Errorf("they are out of order:\n%s", w.frame())
	}
}

func TestStoppingHandsTheQueueBack(t *testing.T) {
	w, _ := heldAgent(t)
	w.press("One", "enter", "Two", "enter")
	w.see("› One")
	w.press("esc")
	w.see("Stopped.", "paused")
	if w.message.Value() != "Two" || w.busy() {
		t.Errorf("the field has %q:\n%s", w.message.Value(), w.frame())
	}
}

func TestCommandsEditALivePlan(t *testing.T) {
	w := open(t, scriptedTeam, true)
	w.press("Write it", "enter")
	w.see("waiting for you")
	w.press("/add Mine | role: quick", "enter")
	w.see("○ 4 Mine")
	w.press("/approve 1", "enter")
	w.see("All done.", "✓ 4 Mine")
}

func TestAnEditShowsItsDiff(t *testing.T) {
	w := open(t, fmt.Sprintf(`
planner: me
workspace: %q
presets:
  me:
    tools: [write_file, edit_file]
    script:
      - {tool: write_file, args: {path: a, content: "kept\nold\n%s"}}
      - {tool: edit_file, args: {path: a, old: "kept\nold", new: "kept\nnew"}}
      - {tool: edit_file, args: {path: a, old: absent, new: never}}
      - Edited.`, t.TempDir(), strings.Repeat(`more\n`, 30)), true)
	w.press("Go", "enter")
	w.see("Edited.", "+old", "… and more", "   kept", "-old", "+new")
	if frame := w.frame(); strings.Contains(frame, "+never") || strings.Count(frame, "+more") != editLines-2 {
		t.Errorf("got:\n%s", frame)
	}
}

func TestItemsAndTasksThatWereNotNeeded(t *testing.T) {
	w := open(t, `
tasks: [{title: Check, role: w, when: 1 > 2}, {title: "Book [[item]]", role: w, for_each: '["tea"]'}]
presets: {w: {script: ["[task done]Booked[/task]"]}}
roles: {w: }`, false)
	w.work(w.session.RunGoal)
	w.see("· 1 Check", "not needed", "✓ 2↳3 Book tea")
}
