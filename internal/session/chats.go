package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

// This file goes from one chat to another.

func (s *Session) tag() string { return cmp.Or(s.options.Run.Tag, "chat") }

// limitsOf takes the words of the form NAME=N, and returns the others too.
func limitsOf(words []string) (limits map[string]string, others []string) {
	limits = map[string]string{}
	for _, word := range words {
		if name, value, isLimit := strings.Cut(word, "="); isLimit {
			limits[name] = value
		} else {
			others = append(others, word)
		}
	}
	return limits, others
}

func (s *Session) setLimits(limits map[string]string) {
	if len(limits) > 0 {
		s.limits = limits
	}
}

func (s *Session) continueWith(ctx context.Context, words []string) (*orchestrator.Result, error) {
	limits, others := limitsOf(words)
	if len(others) > 0 {
		return nil, errors.New("/continue takes only limits, as in /continue calls=200")
	} else if s.paused() {
		s.setLimits(limits)
	}
	return s.Continue(ctx)
}

// resume carries out /resume, whose words are a run's id or "list", and limits.
func (s *Session) resume(ctx context.Context, words []string) (*orchestrator.Result, error) {
	limits, runs := limitsOf(words)
	switch run := strings.Join(runs, " and "); {
	case len(runs) > 1:
		return nil, fmt.Errorf("/resume takes one chat, not %s", run)
	case run == "list":
		return nil, s.list(ctx)
	case s.paused() && (run == "" || run == s.Run()):
		s.setLimits(limits)
		return s.Continue(ctx)
	default:
		err := s.BringBack(ctx, cmp.Or(run, orchestrator.Last))
		if err == nil {
			s.setLimits(limits)
		}
		return nil, err
	}
}

func (s *Session) startAnew(context.Context, []string) error {
	text := "A new chat, with an empty plan."
	if run := s.Run(); run != "" {
		text += " For the last one: /resume " + run
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.current, s.limits = nil, nil
	s.show(Update{Kind: Switched, Agent: s.options.Agent})
	s.show(Update{Kind: Info, Text: text})
	return nil
}

func (s *Session) list(ctx context.Context) error {
	chats, err := s.earlier(ctx, 20)
	if err != nil {
		return err
	}
	lines := []string{"Earlier chats, for /resume RUN:"}
	for _, chat := range chats {
		result, err := s.options.Engine.Show(ctx, chat.Run)
		if err != nil {
			return err
		}
		opening := "(no message)"
		if len(result.Chat) > 0 {
			opening = term.Line(result.Chat[0].Ask, 40)
		}
		lines = append(lines, fmt.Sprintf("  %s  %-6s  %s", chat.Run, chat.Status, opening))
	}
	s.inform(strings.Join(lines, "\n"))
	return nil
}

// BringBack is Open, after which it tells the user where they are and how that chat stands.
func (s *Session) BringBack(ctx context.Context, run string) error {
	result, err := s.Open(ctx, run)
	if err != nil {
		return err
	}
	s.inform(Greeting(result.Run, s.Agent()))
	s.Explain(result)
	return nil
}

// Greeting tells the user that a chat is back.
func Greeting(run string, agent *config.Agent) string {
	return strings.TrimSpace(fmt.Sprintf("Back in chat %s, with %s as it was stored.\n%s", run, agent.Name, term.Scripted(agent)))
}

// Open switches to a stored chat, or for orchestrator.Last to the agent's newest other one, and shows its history.
func (s *Session) Open(ctx context.Context, run string) (*orchestrator.Result, error) {
	if run == orchestrator.Last {
		chats, err := s.earlier(ctx, 1)
		if err != nil {
			return nil, err
		}
		run = chats[0].Run
	}
	f, err := s.follow(ctx, run)
	if err != nil {
		return nil, err
	}
	history, err := f.read(ctx)
	if err != nil {
		return nil, err
	}
	result := f.view.Result()
	if !result.IsChat {
		return nil, fmt.Errorf("run %s is not a chat; /resume list shows the chats", run)
	} else if s.options.Editor && history.Tag != s.tag() {
		return nil, fmt.Errorf("run %s is not a thread of this folder; /resume list shows those", run)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.current, s.limits, f.past = f, s.options.Limits, true
	s.show(Update{Kind: Switched, Agent: f.agent})
	f.retell(history)
	f.past = false
	return result, nil
}

// earlier lists the agent's newest chats, less the current one. Finding none is an error.
func (s *Session) earlier(ctx context.Context, most int) (chats []orchestrator.Summary, err error) {
	for summary, err := range s.options.Engine.Runs(ctx, orchestrator.Filter{Agent: s.options.Agent.Name, Tag: s.tag()}) {
		if err != nil {
			return nil, err
		}
		// An editor stores a thread as soon as it is opened, so many have nothing but their first record.
		if summary.Run == s.Run() || summary.Seq == 1 {
			continue
		}
		if chats = append(chats, summary); len(chats) == most {
			break
		}
	}
	if len(chats) == 0 {
		return nil, fmt.Errorf("%s has no earlier chat in this store", s.options.Agent.Name)
	}
	return chats, nil
}
