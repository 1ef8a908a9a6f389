package prompt

import (
	"slices"
	"strconv"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/presets"
)

// Round is what the planner is to know besides the board.
type Round struct {
	Ended     []int         // tasks that have ended since its last round
	Removed   []*tasks.Task // by the user
	Objection string        // the user's, to its last tasks
	Rejected  []Rejection   // its earlier answers
	Legal     *presets.Legal
}

// maxDescription bounds an open task's description in the planner's brief. [task show] gives all of it.
const maxDescription = 600

// BriefPlanner briefs the planner of a team.
func (s *Scene) BriefPlanner(c *Conversation, r Round) {
	p := s.open(c)
	s.addNews(c, r.Ended)
	s.addSkipped(p)
	if len(r.Removed) > 0 {
		p.paragraph("The user removed these tasks, and does not want that work:")
		for _, t := range r.Removed[max(0, len(r.Removed)-tasks.MaxListed):] {
			p.addUnkeyed("\n- ")
			s.addKeyed(p, "removed", t.Title)
		}
	}
	s.addOpenTasks(c)
	if r.Objection != "" {
		p.paragraph("The user turned your last tasks down, and they are gone:\n")
		s.addKeyed(p, "objection", r.Objection)
	}
	s.addRejections(p, r.Rejected)
	p.paragraph("The next task id is ")
	s.addKeyed(p, "next", strconv.Itoa(s.Board.NextID()))
	p.addUnkeyed(".")
	s.close(c, r.Legal)
}

// addNews puts what is new first, then what needs a decision, then what the answer may draw on.
func (s *Scene) addNews(c *Conversation, ended []int) {
	var wanted, news []*tasks.Task
	for _, id := range slices.Backward(ended) {
		if t := s.Board.Get(id); t != nil && !t.Status.Open() && len(news) < tasks.MaxListed {
			news = append(news, t)
		}
	}
	next := s.Board.NextID()
	for _, t := range slices.Concat(news, tasks.FirstListed(s.Board.Blockers()), tasks.FirstListed(s.Board.OutcomesBefore(next))) {
		if len(wanted) < tasks.MaxListed && t.Status != tasks.Skipped && !slices.Contains(wanted, t) {
			wanted = append(wanted, t)
		}
	}
	s.addOutcomes(c, nil, wanted, s.Board.CountOutcomesBefore(next), c.Model.ContextBytes/2)
	if news = tasks.SortByID(news); len(news) > 0 && len(news) < len(wanted) {
		c.opening.paragraph("New since your last turn:")
		for _, t := range news {
			c.opening.addUnkeyed(" #", strconv.Itoa(t.ID))
		}
	}
}

func (s *Scene) addSkipped(p *promptText) {
	if s.Board.Counts().Skipped == 0 {
		return
	}
	p.paragraph("Skipped:\n", tasks.List(s.Board.Skipped(), s.Board.Counts().Skipped))
	for _, t := range tasks.FirstListed(s.Board.Skipped()) {
		if t.BlockedBy == 0 && t.Note != "" {
			p.addUnkeyed("\nWhy #", strconv.Itoa(t.ID), " was skipped: ")
			s.addKeyed(p, "skipped", t.Note)
		}
	}
}

func (s *Scene) addOpenTasks(c *Conversation) {
	p, open, total := &c.opening, tasks.FirstListed(s.Board.Active()), s.Board.Counts().Open
	if c.Preset.Template.Uses(placeholder.AgentTasks) { // its own prompt lists them, without descriptions
		open = slices.DeleteFunc(open, func(t *tasks.Task) bool { return t.Description == "" && !t.Unapproved })
		total = len(open)
	}
	if total == 0 {
		return
	}
	p.paragraph("Open tasks:")
	most := min(maxDescription, c.Model.ContextBytes/4/len(open))
	for _, t := range open {
		p.addUnkeyed("\n", t.Line())
		if t.Unapproved {
			p.addUnkeyed(" (the user has yet to approve it)")
		}
		if t.Description != "" {
			p.addUnkeyed(": ", text.Shorten(t.Description, most))
		}
	}
	if total > len(open) {
		p.addUnkeyed("\n… and ", strconv.Itoa(total-len(open)), " more")
	}
}
