package orchestrator_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

func TestRemovalFromAnotherProcessStopsTheCall(t *testing.T) {
	g := newGate()
	s := newStage(t, func(ctx context.Context, model string, r presets.Request) (presets.Reply, error) {
		if r.Task == 1 {
			return g.holding("writer", nil)(ctx, model, r)
		}
		return obedient(2, "")(ctx, model, r)
	})
	wait, other := s.background(t.Context(), team, orchestrator.RunOptions{ID: "r"}), s.another()
	<-g.reached
	if _, err := other.Resume(t.Context(), "r", orchestrator.ResumeOptions{}); !errors.Is(err, orchestrator.ErrOwned) {
		t.Errorf("resuming a live run: %v", err)
	}
	equal(t, "status", get(other.Show(t.Context(), "r"))(t).Status, orchestrator.Running)
	_, err := other.Edit(t.Context(), "r", orchestrator.Edit{Op: orchestrator.EditSkip, Task: 1})
	if _, refused := errors.AsType[*orchestrator.RefusedError](err); !refused {
		t.Errorf("skipping a task under way: %v", err)
	}
	equal(t, "said", get(other.Edit(t.Context(), "r", orchestrator.Edit{Op: orchestrator.EditRemove, Task: 1}))(t), "removed task 1")
	equal(t, "tasks", len(wait().Tasks), 1)
	equal(t, "calls", s.calls(), "lead:0 writer:1 writer:2 critic:2 lead:0")
}

// Edits race each other, the replies and the end of the run, from this process and from others.
func TestRacingEditsApplyExactlyOnce(t *testing.T) {
	g := newGate()
	s := newStage(t, g.holding("critic", obedient(2, "")))
	wait := s.background(t.Context(), team, orchestrator.RunOptions{ID: "r"})
	<-g.reached
	var editors sync.WaitGroup
	var want []string
	for i, engine := range []*orchestrator.Engine{s.Engine, s.Engine, s.another(), s.another()} {
		var titles []string
		for j := range 6 {
			titles = append(titles, fmt.Sprintf("Mine %d.%d", i, j))
		}
		want = append(want, titles...)
		editors.Go(func() {
			for _, title := range titles {
				if _, err := engine.Edit(t.Context(), "r", orchestrator.Edit{Op: orchestrator.EditAdd, Title: title, Role: "writer"}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	close(g.open)
	wait()
	editors.Wait()
	result := s.resume("r", nil)
	var got []string
	for _, task := range result.Tasks[2:] {
		got = append(got, task.Title)
		equal(t, task.Title, task.Status, tasks.Done)
	}
	slices.Sort(got)
	equal(t, "added tasks", cmp.Diff(want, got), "")
	equal(t, "answer", result.Answer, "The answer")
}

const signedOff = `{model: ollama/m, presets: {writer: }, roles: {writer: {validator: human}}, default_role: writer, limits: {parallel_tasks: 1},
tasks: [{title: A}, {title: B, after: []}]}`

func TestOtherTasksGoOnWhileAPersonIsAwaited(t *testing.T) {
	s := newStage(t, obedient(0, ""))
	result := s.run(signedOff, orchestrator.RunOptions{ID: "r"})
	equal(t, "questions", len(result.Questions), 2)
	contains(t, result.Error, "baton task approve r 1", "1 more")

	// A verdict on a result that has since been replaced must not approve the new one.
	first := result.Questions[0]
	get(s.Edit(t.Context(), "r", first.Answer(orchestrator.Verdict{Note: "No"})))(t)
	s.resume("r", nil)
	if _, err := s.Edit(t.Context(), "r", first.Answer(orchestrator.Verdict{Approve: true})); err == nil {
		t.Error("a stale verdict was accepted")
	}
}

func TestApproverIsReleasedByAVerdictFromElsewhere(t *testing.T) {
	s, asked := newStage(t, obedient(0, "")), make(chan orchestrator.Question)
	approve := func(ctx context.Context, q orchestrator.Question) (orchestrator.Verdict, error) {
		if q.Task == 2 {
			return orchestrator.Verdict{Approve: true}, nil
		}
		asked <- q
		<-ctx.Done()
		return orchestrator.Verdict{}, ctx.Err()
	}
	wait := s.background(t.Context(), signedOff, orchestrator.RunOptions{ID: "r", Attendance: orchestrator.Attendance{Approve: approve}})
	get(s.another().Edit(t.Context(), "r", (<-asked).Answer(orchestrator.Verdict{Approve: true})))(t)
	equal(t, "status", wait().Status, orchestrator.Done)
}

func TestCancelEndsALiveRun(t *testing.T) {
	g := newGate()
	s := newStage(t, g.holding("writer", obedient(1, "")))
	wait := s.background(t.Context(), team, orchestrator.RunOptions{ID: "r"})
	<-g.reached
	get(s.Edit(t.Context(), orchestrator.Last, orchestrator.Edit{Op: orchestrator.EditCancel}))(t)
	result := wait()
	equal(t, "status", result.Status, orchestrator.Cancelled)
	equal(t, "its task", result.Tasks[0].Status, tasks.Pending)
}

func TestWatchersSeeWhatTheOwnerSees(t *testing.T) {
	s := newStage(t, obedient(3, " | after: none"))
	var live, watched []orchestrator.Event
	var board tasks.Board
	result := s.run(team, orchestrator.RunOptions{ID: "r", Attendance: orchestrator.Attendance{OnEvent: func(e orchestrator.Event) {
		live = append(live, e)
	}}})
	for e, err := range s.another().Watch(t.Context(), "r") {
		must(t, err)
		watched = append(watched, e)
		if e.Change != nil {
			must(t, board.Apply(*e.Change))
		}
		if e.Status.Over() {
			break
		}
	}
	equal(t, "events", cmp.Diff(live, watched), "")
	equal(t, "the mirrored plan", board.Counts().Done, len(result.Tasks))
}

func TestChatRemembersAndGroupsItsAsks(t *testing.T) {
	s := newStage(t, func(_ context.Context, _ string, r presets.Request) (presets.Reply, error) {
		if last := r.Messages[len(r.Messages)-1]; last.Speaker == presets.User {
			return presets.Reply{ToolCalls: []presets.ToolCall{
				{Name: "plan", Args: `{"action":"create","tasks":["Do it"]}`},
				{Name: "plan", Args: fmt.Sprintf(`{"action":"update","task":%d,"status":"done"}`, len(r.Messages)/5+1)},
			}}, nil
		}
		return say("Done")
	})
	id := get(s.Create(t.Context(), s.agent(`{model: ollama/m, presets: {me: }, planner: me}`), orchestrator.RunOptions{Chat: true}))(t)
	get(s.Ask(t.Context(), id, "First ask", orchestrator.ResumeOptions{}))(t)
	result := get(s.another().Ask(t.Context(), id, "Second ask", orchestrator.ResumeOptions{}))(t)
	equal(t, "status", result.Status, orchestrator.Done)
	equal(t, "groups", result.Tasks[0].Group+", "+result.Tasks[1].Group, "First ask, Second ask")
	contains(t, promptOf(s.requests[2]), "First ask", "All tasks complete!\nDone\nSecond ask")
}
