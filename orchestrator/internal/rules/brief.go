package rules

import (
	"cmp"
	"iter"
	"slices"
	"strconv"

	"github.com/baton/baton/presets"
	"github.com/baton/baton/tasks"
)

// brief writes what a preset is told on being woken. It stays fixed until the preset has acted.
func (s *State) brief(w *waking) {
	s.writeSystem(w)
	p := &w.opening
	p.pieces, p.keyed = make([]string, 0, 32), make([]string, 0, 24)
	if w.task == 0 {
		s.recallChat(w)
	}
	switch {
	case w.seat == Solo:
		s.quote(p, "goal", cmp.Or(s.work.goal, "Work through the plan."))
		if s.Board.Counts().Open > 0 {
			p.paragraph("The plan so far:\n", s.outline())
		}
		return
	case s.work.goal != "":
		p.say("Goal: ")
		s.quote(p, "goal", s.work.goal)
	}
	if w.seat == Planner {
		s.briefPlanner(w)
	} else {
		s.briefOnTask(w, s.Board.Get(w.task))
	}
	if closing := s.closing(w); closing != "" {
		p.paragraph(closing)
	}
}

// recallChat brings in as many of a chat's last exchanges as fit a quarter of the context.
func (s *State) recallChat(w *waking) {
	earlier := s.Chat[:max(0, len(s.Chat)-1)]
	from, room := len(earlier), w.preset.contextBytes/4
	for ; from > 0; from-- {
		if room -= len(earlier[from-1].Ask) + len(earlier[from-1].Answer); room < 0 {
			w.system.paragraph("The first ", strconv.Itoa(from), " exchanges of this conversation are left out, for length.")
			break
		}
	}
	for _, exchange := range earlier[from:] {
		w.history = append(w.history,
			presets.Message{Speaker: presets.User, Text: exchange.Ask},
			presets.Message{Speaker: presets.Assistant, Text: cmp.Or(exchange.Answer, "(stopped without an answer)")})
		w.opening.keyed = append(w.opening.keyed, "ask", exchange.Ask, "answer", exchange.Answer)
	}
}

func (s *State) briefOnTask(w *waking, t *tasks.Task) {
	p := &w.opening
	if t.After == nil {
		// A validator sees what the role saw, as far as its own context allows.
		room := min(w.preset.contextBytes, s.presets[s.roleOf(t.ID).Preset].contextBytes) / 2
		s.addOutcomes(w, firstOf(s.Board.OutcomesBefore(t.ID)), s.Board.CountOutcomesBefore(t.ID), room)
	}
	for _, id := range t.After {
		if awaited := s.Board.Get(id); awaited != nil {
			s.addOutcome(p, awaited)
		}
	}
	if w.seat == Worker {
		p.paragraph("Your task is #")
	} else {
		p.paragraph("Review task #")
	}
	s.quote(p, "task", strconv.Itoa(t.ID))
	p.say(": ")
	s.quote(p, "title", t.Title)
	if t.Description != "" {
		p.say("\n")
		s.quote(p, "description", t.Description)
	}
	if w.seat == Validator {
		s.block(p, "result", t.Result)
		for _, printed := range w.evidence {
			s.block(p, "check_output", printed)
		}
		return
	}
	if t.Result != "" {
		s.block(p, "your_last_result", t.Result)
	}
	for _, feedback := range t.Feedback {
		s.block(p, "feedback", feedback)
	}
}

// block sets a text apart, so that nothing in it passes for an instruction of baton's.
func (s *State) block(p *passage, label, text string) {
	p.paragraph("<", label, ">\n")
	s.quote(p, label, text)
	p.say("\n</", label, ">")
}

func (s *State) briefPlanner(w *waking) {
	p := &w.opening
	// What is new comes first, then what needs a decision, then what the answer may draw on.
	var wanted []*tasks.Task
	var news []*tasks.Task
	for _, id := range slices.Backward(s.work.news) {
		if t := s.Board.Get(id); t != nil && !t.Status.Open() && len(news) < tasks.MaxListed {
			news = append(news, t)
		}
	}
	for _, t := range slices.Concat(news, firstOf(s.Board.Blockers()), firstOf(s.Board.OutcomesBefore(w.nextID))) {
		if len(wanted) < tasks.MaxListed && t.Status != tasks.Skipped && !slices.Contains(wanted, t) {
			wanted = append(wanted, t)
		}
	}
	s.addOutcomes(w, wanted, s.Board.CountOutcomesBefore(w.nextID), w.preset.contextBytes/2)
	if news = byID(news); len(news) > 0 && len(news) < len(wanted) {
		p.paragraph("New since your last turn:")
		for _, t := range news {
			p.say(" #", strconv.Itoa(t.ID))
		}
	}
	if s.Board.Counts().Skipped > 0 {
		p.paragraph("Skipped:\n", tasks.List(s.Board.Skipped(), s.Board.Counts().Skipped))
		for _, t := range firstOf(s.Board.Skipped()) {
			if t.BlockedBy == 0 && t.Note != "" {
				p.say("\nWhy #", strconv.Itoa(t.ID), " was skipped: ")
				s.quote(p, "skipped", t.Note)
			}
		}
	}
	if dropped := s.work.dropped; len(dropped) > 0 {
		p.paragraph("The user removed these tasks, and does not want that work:")
		for _, t := range dropped[max(0, len(dropped)-tasks.MaxListed):] {
			p.say("\n- ")
			s.quote(p, "removed", t.Title)
		}
	}
	if s.Board.Counts().Open > 0 && !w.preset.prompt.Uses(presets.AgentTasks) {
		p.paragraph("Open tasks:\n", s.Board.ActiveList())
	}
	if s.work.objection != "" {
		p.paragraph("The user turned your last tasks down, and they are gone:\n")
		s.quote(p, "objection", s.work.objection)
	}
	p.paragraph("The next task id is ")
	s.quote(p, "next", strconv.Itoa(w.nextID))
	p.say(".")
}

// addOutcomes hands over the wanted outcomes, whole, as far as they fit the room, and says how
// many of the total it left out.
func (s *State) addOutcomes(w *waking, wanted []*tasks.Task, total, room int) {
	// A role that cannot fetch gets the newest whatever its size: to fail for that beats guessing.
	canFetch := !s.repliesBare(w)
	var handed []*tasks.Task
	for _, t := range wanted {
		if size := len(t.Title) + len(outcomeOf(t)); size <= room || t == wanted[0] && !canFetch {
			handed, room = append(handed, t), room-size
		} else {
			w.leftOut = append(w.leftOut, t.ID)
		}
	}
	p := &w.opening
	for _, t := range byID(handed) {
		s.addOutcome(p, t)
	}
	if len(handed) >= total {
		return
	}
	p.paragraph("Left out for length: ")
	s.quote(p, "left out", strconv.Itoa(total-len(handed)))
	p.say(" earlier results")
	slices.Sort(w.leftOut)
	for _, id := range w.leftOut {
		p.say(", #", strconv.Itoa(id))
	}
	p.say(".", s.howToFetch(w))
}

func outcomeOf(t *tasks.Task) string {
	if t.Status == tasks.Done {
		return t.Result
	}
	return t.Note
}

func (s *State) addOutcome(p *passage, t *tasks.Task) {
	p.paragraph("Task #")
	s.quote(p, "task", strconv.Itoa(t.ID))
	p.say(" (")
	s.quote(p, "title", t.Title)
	label := "result"
	if t.Status == tasks.Done {
		p.say(") is done:\n<result>\n")
	} else {
		label = "reason"
		p.say(") failed:\n<reason>\n")
	}
	s.quote(p, label, outcomeOf(t))
	p.say("\n</", label, ">")
}

// firstOf collects as many tasks as a list shows.
func firstOf(all iter.Seq[*tasks.Task]) []*tasks.Task {
	var first []*tasks.Task
	for t := range all {
		if first = append(first, t); len(first) == tasks.MaxListed {
			break
		}
	}
	return first
}

// byID sorts tasks in place and drops repeats. Prompts list tasks by id, so that they do not
// depend on which of two parallel tasks ended first.
func byID(list []*tasks.Task) []*tasks.Task {
	slices.SortFunc(list, func(a, b *tasks.Task) int { return a.ID - b.ID })
	return slices.Compact(list)
}
