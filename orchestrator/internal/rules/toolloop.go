package rules

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/baton/baton/config"
	"github.com/baton/baton/parser"
	"github.com/baton/baton/presets"
)

// runTools works through the tool calls of a reply in order. It carries out the board's own tools,
// and stops at any other for the engine or a person.
func (s *State) runTools(w *waking) {
	for len(w.pending) > 0 {
		call := w.pending[0]
		if !s.isBoardTool(w, call.Name) {
			kind := ToolCall
			if call.Name == config.Shell && w.preset.Approve != "never" && slices.Contains(w.preset.Tools, config.Shell) {
				kind = ShellCall
			}
			s.emit(Event{Kind: Called, Task: w.task, Call: kind})
			return
		}
		result, err := s.useBoardTool(call)
		if err != nil {
			result = err.Error()
		}
		if w.seat == Solo && w.stale {
			result = joinText(result, "The user has edited the plan. Open now:\n"+s.Board.ActiveList())
		}
		s.emit(Event{Kind: Returned, Task: w.task, Text: result, Failed: err != nil})
	}
	if w.badCalls > max(*s.Limits.Corrections, 1) {
		s.breakDown(w, fmt.Sprintf("made the same failing call of %s %d times, past the limit of corrections", w.badCall.Name, w.badCalls))
		return
	}
	s.askAgain(w, Event{Kind: Called, Task: w.task, Call: ModelCall})
}

// boardTools are the tools of a preset that the rules carry out themselves.
func (s *State) boardTools(w *waking) []presets.Tool {
	switch p := w.preset; {
	case w.seat != Solo && p.Protocol == config.ProtocolTools:
		return []presets.Tool{taskTool(w.seat)}
	case w.seat != Solo:
		return nil
	case slices.Contains(p.Tools, config.Todo):
		return PlanTools()[1:]
	case p.PlanTool == nil || *p.PlanTool:
		return PlanTools()[:1]
	default:
		return nil
	}
}

func (s *State) isBoardTool(w *waking, name string) bool {
	return slices.ContainsFunc(s.boardTools(w), func(t presets.Tool) bool { return t.Name == name })
}

// shellCommand is what a person is asked to approve: the command, or the whole call where it
// holds anything else, so that nothing in it goes unseen.
func shellCommand(call presets.ToolCall) string {
	var args map[string]string
	if json.Unmarshal([]byte(call.Args), &args) != nil || len(args) != 1 || args["command"] == "" {
		return call.Args
	}
	return args["command"]
}

// soloAnswers takes a solo agent's reply without tool calls.
func (s *State) soloAnswers(w *waking, answer string) *fault {
	open := s.Board.Counts().Open
	switch {
	case answer == "":
		return problemWith(parser.Command{}, "it is empty")
	case open == 0:
		return s.checkAnswer(w, answer, 0)
	case !w.reminded:
		s.askAgain(w, Event{Kind: Reminded, Text: "These steps are still open:\n" + s.Board.ActiveList() +
			"\nDo them and update the plan, or say what is left and why."})
	default:
		s.emit(Event{Kind: Answered, Text: answer})
		s.emit(Event{Kind: Rested})
		s.become(Paused, fmt.Sprintf("%q stopped with %d of its steps open", w.preset.name, open))
	}
	return nil
}
