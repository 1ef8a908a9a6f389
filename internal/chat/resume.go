package chat

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

// resume carries out /resume, whose words are a run's id or "list", and limits as NAME=N.
func (c *Conversation) resume(ctx context.Context, words []string) (*orchestrator.Result, error) {
	run, limits := "", map[string]string{}
	for _, word := range words {
		name, value, isLimit := strings.Cut(word, "=")
		switch {
		case isLimit:
			limits[name] = value
		case run != "":
			return nil, fmt.Errorf("/resume takes one chat, not %s and %s", run, word)
		default:
			run = word
		}
	}
	if run == "list" {
		return nil, c.list(ctx)
	}
	goOn := c.paused() && (run == "" || run == c.Run())
	if !goOn {
		if err := c.bringBack(ctx, cmp.Or(run, orchestrator.Last)); err != nil {
			return nil, err
		}
		c.explain(c.result())
	}
	if len(limits) > 0 {
		c.limits = limits
	}
	if goOn {
		return c.GoOn(ctx)
	}
	return nil, nil
}

func (c *Conversation) list(ctx context.Context) error {
	chats, err := c.earlier(ctx, 20)
	if err != nil {
		return err
	}
	lines := []string{"Earlier chats, for /resume RUN:"}
	for _, chat := range chats {
		result, err := c.options.Engine.Show(ctx, chat.Run)
		if err != nil {
			return err
		}
		opening := "(no message)"
		if len(result.Chat) > 0 {
			opening = term.Line(result.Chat[0].Ask, 40)
		}
		lines = append(lines, fmt.Sprintf("  %s  %-6s  %s", chat.Run, chat.Status, opening))
	}
	c.tell(Info, strings.Join(lines, "\n"))
	return nil
}

// bringBack switches to a stored chat, or for orchestrator.Last to the agent's newest other one.
func (c *Conversation) bringBack(ctx context.Context, run string) error {
	if run == orchestrator.Last {
		chats, err := c.earlier(ctx, 1)
		if err != nil {
			return err
		}
		run = chats[0].Run
	}
	f, err := c.follow(ctx, run)
	if err != nil {
		return err
	}
	history, err := f.view.Advance(ctx)
	if err != nil {
		return err
	}
	result := f.view.Result()
	if !result.IsChat {
		return fmt.Errorf("run %s is not a chat; /resume list shows the chats", run)
	}
	c.mutex.Lock()
	c.current, c.limits, f.past = f, c.options.Limits, true
	c.show(Update{Kind: Switched})
	f.retell(history)
	f.past = false
	c.mutex.Unlock()
	c.tell(Info, strings.TrimSpace(fmt.Sprintf("Back in chat %s, with %s as it was stored.\n%s",
		run, result.Agent, term.Scripted(f.agent))))
	return nil
}

// earlier lists the agent's newest chats, less the current one. Finding none is an error.
func (c *Conversation) earlier(ctx context.Context, most int) (chats []orchestrator.Summary, err error) {
	for summary, err := range c.options.Engine.Runs(ctx, orchestrator.Filter{Agent: c.options.Agent.Name, Tag: tag}) {
		if err != nil {
			return nil, err
		} else if summary.Run == c.Run() {
			continue
		}
		if chats = append(chats, summary); len(chats) == most {
			break
		}
	}
	if len(chats) == 0 {
		return nil, fmt.Errorf("%s has no earlier chat in this store", c.options.Agent.Name)
	}
	return chats, nil
}
