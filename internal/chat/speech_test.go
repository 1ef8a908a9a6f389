package chat

import "testing"

func TestSpeechAddsUpToTheVisibleReply(t *testing.T) {
	var s Speech
	for _, c := range []struct{ reply, early, whole string }{
		{"<think>Hmm, <b>.</think>\nA < B, [x] é.\nEnd <", "A < B, [x] é.\nEnd", "A < B, [x] é.\nEnd <"},
		{"<THINKING>never ends", "", ""},
		// Reasoning that nothing opens can be told apart only from its second time on.
		{"Hmm.</think>One", "Hmm.", "Hmm.|One"},
		{"Hmm.</think>Two", "Two", "Two"},
		{"Hmm.</think>Two", "", ""}, // a reply that only repeats the last
		{"Hmm.</think>So. [task ask]Which?[/task]", "So.", "So."},
	} {
		shown := ""
		add := func(text string, fresh bool) {
			if fresh && shown != "" && text != "" {
				shown += "|"
			}
			shown += text
		}
		for i := range len(c.reply) {
			s.Hear(c.reply[i : i+1])
			add(s.Take())
		}
		early := shown
		if add(s.Finish(c.reply)); early != c.early || shown != c.whole {
			t.Errorf("%q showed %q, then %q; want %q, then %q", c.reply, early, shown, c.early, c.whole)
		}
	}
}
