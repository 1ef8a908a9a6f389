package orchestrator

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
)

// reviewLog follows a run's records, whether they are being decided or read back.
type reviewLog struct {
	runtype.Review
	// jobs are those that have handed something in or have failed, until they are done.
	jobs map[int]reviewedJob
}

type reviewedJob struct {
	draft   string // under review
	retried bool
}

func (l *reviewLog) add(rec record.Record) {
	job := l.jobs[rec.Task]
	inReview := (job.retried || job.draft != "") && rec.Kind != record.Repriced // that is for all of a model's calls
	if inReview {
		rec.AddTo(&l.Usage)
	}
	if rec.Kind == record.Replied && rec.Fallback != "" {
		l.FellBack = true
	}
	if rec.Reused {
		l.Reused = append(l.Reused, runtype.ReusedReply{Key: rec.Key, InReview: inReview})
	}
	for i := range rec.Events {
		switch e := &rec.Events[i]; {
		case e.In != "":
		case e.Change.Op == tasks.Correct, e.Kind == record.Proposed && rec.Kind == record.Edited && l.jobs[0].draft != "":
			l.sendBack(e.Change.ID, "corrected by the user", false)
			l.set(e.Change.ID, reviewedJob{e.Content(), true})
		case e.Kind == record.Proposed, e.Change.Op == tasks.Submit:
			l.set(e.Change.ID, reviewedJob{e.Content(), l.jobs[e.Change.ID].retried})
		case e.Kind == record.Rejected, e.Change.Op == tasks.Fail:
			l.sendBack(e.Change.ID, e.Content(), e.InOwnWords())
		case e.Kind == record.Corrected && rec.Kind == record.Checked: // the answer failed a command check
			l.sendBack(0, rec.Text, true)
		case e.Kind == record.Answered, e.Change.Op == tasks.Complete:
			delete(l.jobs, e.Change.ID)
		}
	}
}

func (l *reviewLog) set(task int, job reviewedJob) {
	if l.jobs == nil {
		l.jobs = map[int]reviewedJob{}
	}
	l.jobs[task] = job
}

func (l *reviewLog) sendBack(task int, feedback string, inOwnWords bool) {
	l.SentBack = append(l.SentBack, runtype.Attempt{Task: task, Result: l.jobs[task].draft, Feedback: feedback, InOwnWords: inOwnWords})
	l.set(task, reviewedJob{retried: true})
}

// CostOfReused is what the replies that a run took over had cost the runs that made them: all, and those in its Review.
func (e internal) CostOfReused(ctx context.Context, result *Result) (all, inReview float64, err error) {
	unpriced := slices.Clone(result.Review.Reused)
	if len(unpriced) == 0 {
		return 0, 0, nil
	}
	for history, err := range e.reuseChain(ctx, result.Run) {
		if err != nil {
			return 0, 0, err
		}
		for _, rec := range history.Records {
			at := slices.IndexFunc(unpriced, func(r runtype.ReusedReply) bool { return r.Key == rec.Key })
			if at < 0 || rec.Reused {
				continue
			}
			all += rec.Cost
			if unpriced[at].InReview {
				inReview += rec.Cost
			}
			unpriced = slices.Delete(unpriced, at, at+1)
		}
		if len(unpriced) == 0 {
			break
		}
	}
	return all, inReview, nil
}
