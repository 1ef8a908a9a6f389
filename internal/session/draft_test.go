package session

import (
	"strings"
	"testing"
	"time"
)

// However a reply is cut into pieces, what is shown only grows, and ends as what the user is meant to see.
func TestDraftShowsOnlyWhatIsMeant(t *testing.T) {
	long := strings.Repeat("Yes.", longestTag)
	solo := (*draft).ofSolo
	answering := func(d *draft) string { return d.ofPlanner(true) }
	planning := func(d *draft) string { return d.ofPlanner(false) }
	for _, c := range []struct {
		reply, want string
		read        func(*draft) string
	}{
		{"Plain 日本語 text.", "Plain 日本語 text.", solo},
		{"<think>secret</think>\n\nHello [1] <b>there</b>.", "Hello [1] <b>there</b>.", solo},
		{"Well. <THINK>secret</THINK>Yes.", "Well. Yes.", solo},
		{"<think>secret that never ends", "", solo},
		{"<thought>secret</thought>Yes.", "Yes.", solo},
		{"[THINK]secret[/THINK]Yes.", "Yes.", solo},
		{"◁think▷secret◁/think▷Yes.", "Yes.", solo},
		{"<|start|>assistant<|channel|>analysis<|message|>secret<|end|><|start|>assistant<|channel|>final<|message|>" + long, long, solo},
		{"Write </think> to end it.", "Write </think> to end it.", solo},
		{"See [Task 1]. [task ask]Which?[/task]", "See [Task 1].", solo},
		{"[task finish]use: 3[/task]", "", answering},
		{"[task finish]**Use** 3, 5[/task]", "", answering},
		{"[task finish]Users like 日本語.[/task]", "Users like 日本語.", answering},
		{`{"answer": "Say [task finish]it[/task]"}`, "", answering},
		{"<think>Hmm.</think>```json\n{\"tasks\": []}\n```", "", answering},
		{"`ls` lists them.", "`ls` lists them.", answering},
		{"I will plan.\n[task]Secret | role: w[/task]", "", planning},
		{"<think>[task finish]secret[/task]</think>[task finish]It is 42.[/task]", "It is 42.", planning},
		{"**[task finish]** It is 42. **[/task]**", "It is 42.", planning},
		{"It is 42.", "It is 42.", answering},
		{"One more.\n[task]Secret | role: w[/task] and secret", "One more.", answering},
		{"【Task】Secret | role: w【/task】", "", answering},
	} {
		for size := 1; size < 9; size++ {
			var d draft
			shown := ""
			for from := 0; from < len(c.reply); from += size {
				d.add(c.reply[from:min(from+size, len(c.reply))], time.Time{})
				if now := c.read(&d); !strings.HasPrefix(c.want, now) {
					t.Fatalf("%q in pieces of %d showed %q, which is no start of %q", c.reply, size, now, c.want)
				} else {
					shown = now
				}
			}
			if shown != c.want {
				t.Errorf("%q in pieces of %d showed %q, want %q", c.reply, size, shown, c.want)
			}
		}
	}
}

func TestDraftLearnsThatAModelStartsThinking(t *testing.T) {
	var d draft
	d.end("secret</think>Hello")
	d.add("more secrets", time.Time{})
	if d.ofSolo() != "" {
		t.Errorf("showed %q", d.ofSolo())
	}
	d.add("</think>Again", time.Time{})
	if d.ofSolo() != "Again" {
		t.Errorf("showed %q", d.ofSolo())
	}
}

func TestALongReplyIsReadAtABoundedRate(t *testing.T) {
	piece := strings.Repeat("word ", 10)
	for _, c := range []struct {
		name         string
		pieces       int
		gap, reading time.Duration
		least, most  int // readings
	}{
		{"5 MB in a second", 100_000, 10 * time.Microsecond, 0, 85, 95},
		{"the same on a slow machine", 100_000, 10 * time.Microsecond, 10 * time.Second, 85, 95},
		{"a model's pace", 1000, 20 * time.Millisecond, 0, 500, 1000},
	} {
		var d draft
		readings, now := 0, time.Unix(0, 0)
		for range c.pieces {
			if now = now.Add(c.gap); d.add(piece, now) {
				readings, now = readings+1, now.Add(c.reading)
			}
		}
		if readings < c.least || readings > c.most {
			t.Errorf("%s: it was read %d times", c.name, readings)
		}
	}
}
