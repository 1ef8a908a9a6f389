# Looking about without end spends the attempt, and planning without end fails the run.
format: 1
agent: team.yaml
limits: {steps: 2, rounds: 1, tasks: 1}
turns:
  - {preset: lead, reply: "[task]A | role: analyst[/task][task]B | role: analyst[/task]"}
  - {preset: lead, reply: "[task]A | role: analyst[/task]", prompt_contains: [limit of 1 tasks]}
  - {preset: analyst, reply: "[task list]"}
  - {preset: analyst, reply: "[task show]1", prompt_contains: ["#1 [in_progress] A → analyst"]}
  - {preset: lead, reply: "[task retry]1[/task]", prompt_contains: [limit of 2 steps]}
expect: {status: failed, answer: "", tasks: [{id: 1, status: failed}]}
