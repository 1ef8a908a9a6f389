package rules

import (
	"fmt"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/parser"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
)

// This file is the job of the answer, which the planner or a solo agent gives.

// answerOf is the text of a finish command, or the results that it names.
func (s *State) answerOf(finish parser.Command) (string, *correction) {
	if finish.Use == nil {
		if isBlank(finish) {
			return "", correctionFor(finish, "the answer is missing")
		}
		return finish.Text, nil
	}
	if finish.Text != "" {
		return "", correctionFor(finish, "give the answer or name results, not both")
	}
	var results []string
	seen := map[int]bool{}
	for _, id := range finish.Use {
		switch t := s.Board.Get(id); {
		case t == nil:
			return "", correctionFor(finish, "there is no task %d", id)
		case t.Status != tasks.Done:
			return "", correctionFor(finish, "task %d is %s, and only a done task has a result to use", id, t.Status)
		case !seen[id]:
			results, seen[id] = append(results, t.Result), true
		}
	}
	return strings.Join(results, "\n\n"), nil
}

// checkAnswerText holds an answer to its shape and to the text checks ahead of any other, so that a faulty one
// is corrected before the rest of its reply is applied. It returns the stage that comes next.
func (j *job) checkAnswerText(answer string) (conformed string, stage int, f *correction) {
	standard := &j.run.AnswerStandard
	conformed, err := j.run.conform(standard.Shape, answer)
	if err != nil {
		return "", 0, shapeCorrection(parser.Command{Verb: parser.Finish}, "the answer will not do: ", err)
	}
	if stage, err = standard.Test(conformed, 0, j.values()); err != nil {
		return "", 0, textCheckFault(standard.Checks[stage], err)
	}
	return conformed, stage, nil
}

func textCheckFault(check config.Check, err error) *correction {
	f := correctionFor(parser.Command{Verb: parser.Finish}, "the answer will not do: %v", err)
	f.keyed, f.group = checkKey(check), checkGroup(check)
	return f
}

// outdated reports an answer that was written before someone else changed the plan.
func (j *job) outdated() bool {
	return j.stale && (j.author.Seat == record.Planner || j.run.Board.Counts().Open > 0)
}

// propose puts an answer up for review.
func (j *job) propose(answer string) *correction {
	if j.outdated() {
		j.run.planAfresh()
		return nil
	}
	answer, stage, f := j.checkAnswerText(answer)
	switch {
	case f != nil:
	case stage == j.run.AnswerStandard.Stages() && !j.run.files.unmerged:
		j.run.endWithAnswer(answer)
	default:
		j.emit(record.Event{Kind: record.Proposed, Text: answer})
		j.review(stage)
	}
	return f
}

// rejectAnswer hands the feedback to the answer's author, who may do more work or answer again.
func (j *job) rejectAnswer(feedback string) {
	j.emit(record.Event{Kind: record.Rejected, Text: feedback})
	if attempts := len(j.run.results.rejections[0]); attempts >= j.run.AnswerStandard.MaxAttempts {
		j.run.end(runtype.Failed, &runtype.Stop{
			Kind: runtype.StopAnswer, Limit: runtype.LimitAttempts, Group: "the answer was rejected: " + record.Gist(feedback),
			Detail: fmt.Sprintf("the answer was rejected %d times, the last with: %s", attempts, text.Shorten(feedback, 4000)),
		})
		return
	}
	c := &j.author.Conversation
	j.callAgain(record.Event{Kind: record.Told, Keyed: "rejected " + feedback, Text: "Your answer was rejected:\n<feedback>\n" + feedback +
		"\n</feedback>\nDo more work if it needs that, or answer again.\n" + j.run.scene.HowToReply(c, c.Form(), j.legal(), "")})
}

// soloAnswers takes a solo agent's reply without tool calls.
func (j *job) soloAnswers(answer string) *correction {
	switch open := j.run.Board.Counts().Open; {
	case open == 0:
		return j.propose(answer)
	case !j.author.reminded:
		j.tellUser(record.Remarked, answer)
		j.callAgain(record.Event{Kind: record.Reminded, Text: "These steps are still open:\n" + j.run.Board.ActiveList() +
			"\nDo them and update the plan, or say what is left and why."})
	default:
		name := j.author.Preset.Name
		j.tellUser(record.Answered, answer)
		j.emit(record.Event{Kind: record.RoundEnded})
		j.run.pause(&runtype.Stop{
			Kind: runtype.StopOpenSteps, Detail: fmt.Sprintf("%q stopped with %d of its steps open", name, open),
			Group: fmt.Sprintf("%q stopped with steps open", name),
		})
	}
	return nil
}

// tellUser passes on a reply that came with work still open. It has had no review, so an agent whose
// answers need one keeps it back.
func (j *job) tellUser(as record.EventKind, reply string) {
	if j.run.AnswerStandard.LeftToPerson() || !j.run.has(hiddenRemarks) {
		j.emit(record.Event{Kind: as, Text: reply})
		return
	}
	j.note(runtype.NoteLeftOut, "A reply that %s gave with work still open is not shown, as only an answer is checked and reviewed. It is among the run's turns.", j.describeSpeaker())
}
