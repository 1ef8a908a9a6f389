package rules

import (
	"cmp"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
)

// goal is the work on one goal: a whole run, or one ask of a chat.
type goal struct {
	begun     bool
	group     string // for tasks that name none
	firstID   int    // of its tasks
	lastFixed int    // the task whose result is the answer when there is no planner

	rounds     int
	planned    int // tasks that the planner created
	created    map[signature]int
	removed    []*tasks.Task // by the user
	plannerDue bool
	objection  string // the user's, to the last round
	progressed bool   // a task has ended
	lastDone   int    // the task that was done last
	ended      []int  // tasks that ended since the last round began
	// failures are the tasks that failed an attempt, with what to blame if it was their last. Those of
	// an earlier ask do not fail this one.
	failures map[int]*runtype.Stop

	remarks []string
	notes   []runtype.Note
}

// signature is what makes two tasks the same.
type signature struct{ title, role, description string }

// begin starts work on the agent's goal, or on an ask, with the fixed tasks on the board.
func (s *State) begin(ask string) {
	s.emit(record.Event{Kind: record.Began, Text: ask})
	offset := s.Board.NextID() - 1
	for i, t := range s.Agent.Tasks {
		role, _ := s.roleNamed(t.Role) // config has checked it
		s.change(tasks.Change{
			Op: tasks.Create, ID: s.Board.NextID(), Role: role, After: waitsFor(t, offset),
			Group: cmp.Or(s.Fixed[i].Group.Fill(s.scene.Values(nil)), s.goal.group),
			Title: s.scene.FillOnce(s.Fixed[i].Title), Text: s.scene.FillOnce(s.Fixed[i].Description),
		})
	}
}

func (s *State) applyBegan(ask string) {
	s.endJob(0)
	if !s.SkipPrompts {
		s.scene.EndExchange()
	}
	delete(s.results.rejections, 0)
	s.Answer, s.ending, s.scene.Clarifications = "", nil, nil
	s.firstFixed = append(s.firstFixed, s.Board.NextID())
	s.goal = goal{
		begun: true, plannerDue: s.Agent.Planner != "", created: map[signature]int{},
		firstID: s.Board.NextID(), lastFixed: s.Board.NextID() + len(s.Fixed) - 1,
	}
	if ask != "" {
		s.scene.Goal, s.goal.group = ask, text.Headline(ask)
		s.scene.Chat = append(s.scene.Chat, runtype.Exchange{Ask: ask})
	} else {
		s.scene.Goal = s.scene.FillOnce(s.GoalTemplate)
		s.handOverInputs()
		if s.parent != nil && !s.SkipPrompts {
			s.scene.AddAssignment(&s.parent.jobs[s.task].author.Conversation)
		}
	}
	for _, t := range s.Fixed {
		s.scene.Remember(t.Title)
		s.scene.Remember(t.Description)
	}
}

// handOverInputs is for a goal that has replaced the agent's own. It adds the inputs that only the old goal used, so
// that the model still sees them.
func (s *State) handOverInputs() {
	for _, name := range s.Agent.GoalInputs {
		if value, given := s.givenInput(name); given && s.has(replacedGoalsInputs) {
			s.scene.Goal += "\n\n" + name + ":\n" + value
		}
	}
}

// untouched reports that no task has been created or has ended for the goal at hand.
func (s *State) untouched() bool { return s.Board.NextID() == s.goal.firstID && !s.goal.progressed }

// roleNamed returns the role of that name. An empty name means the default role, if any.
func (s *State) roleNamed(name string) (string, error) {
	switch {
	case name != "":
		return s.FindRole(name)
	case !s.has(onlyRoleByDefault):
		return s.Agent.DefaultRole, nil
	default:
		return config.RoleByDefault(s.Agent), nil
	}
}
