package orchestrator_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

func TestAPersonCorrectsWhatTheyApprove(t *testing.T) {
	const standard = "output: {n: integer, note: string}, checks: [{command: [cat]}, {not_contains: bad}], validator: human"
	for name, agent := range map[string]string{
		"a result":   "{model: ollama/m, presets: {w: {}}, roles: {w: {" + standard + "}}, tasks: [{title: Count}]}",
		"the answer": "{goal: Count, model: ollama/m, presets: {w: {}}, planner: w, " + standard + "}",
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, func(context.Context, string, presets.Request) (presets.Reply, error) {
				return say(`{"n": 1, "note": "x"}`)
			})
			question := s.run(agent, orchestrator.RunOptions{ID: "r"}).Questions[0]
			for slip, want := range map[string]string{"two": "JSON", `{"n": 2}`: "note", `{"n": 2, "note": "bad"}`: "bad", " ": "empty"} {
				_, err := s.Edit(t.Context(), "r", question.Answer(orchestrator.Verdict{Approve: true, Result: slip}))
				contains(t, fmt.Sprint(err), want)
			}
			get(s.Edit(t.Context(), "r", question.Answer(orchestrator.Verdict{Approve: true, Result: `{"n": 2, "note": "y"}`})))(t)
			result := s.resume("r", nil)
			equal(t, "outcome", fmt.Sprint(result.Status, " ", string(result.Output), result.Usage.Calls), `done {"n": 2, "note": "y"}1`)
			s.replays("r")
		})
	}
}

func TestARefusedVerdictPausesTheRunWithTheReason(t *testing.T) {
	s := newStage(t, func(context.Context, string, presets.Request) (presets.Reply, error) {
		return say("[task done]fine[/task]")
	})
	approve := func(context.Context, orchestrator.Question) (orchestrator.Verdict, error) {
		return orchestrator.Verdict{Approve: true, Result: "bad"}, nil
	}
	result := s.run("{model: ollama/m, presets: {w: {}}, roles: {w: {checks: [{not_contains: bad}], validator: human}}, tasks: [{title: Write}]}",
		orchestrator.RunOptions{Attendance: orchestrator.Attendance{Approve: approve}})
	_, isRefusal := errors.AsType[*orchestrator.RefusedError](result.Halt)
	equal(t, "status, refusal and questions", fmt.Sprint(result.Status, " ", isRefusal, len(result.Questions)), "paused true 1")
	contains(t, result.Error, "the corrected result will not do")
}
