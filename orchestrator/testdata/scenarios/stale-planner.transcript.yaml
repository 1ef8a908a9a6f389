# What the planner said before a task ended is not the answer.
format: 1
agent: team.yaml
turns:
  - {preset: lead, reply: "[task]Look | role: scout | after: none[/task][task]Sum | role: analyst | after: none[/task]"}
  - {preset: analyst, task: 1, reply: "[task done]Seen[/task]"}
  - {preset: analyst, task: 2, reply: "[task done]2 | 42[/task]"}
  - {preset: lead, reply: "[task finish]Too early[/task]", prompt_contains: ["#2 [in_progress] Sum → analyst"]}
  - {preset: lead, reply: It is 42., prompt_contains: ["42", "New since your last turn: #2"]}
expect: {status: done, answer: It is 42.}
