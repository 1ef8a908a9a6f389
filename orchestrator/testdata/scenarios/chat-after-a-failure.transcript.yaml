# A failure belongs to its ask, and a task that the user added counts as work.
format: 1
agent: team.yaml
chat: true
turns:
  - edit: {op: ask, text: Sum it}
  - {preset: lead, reply: "[task]Sum | role: analyst[/task]"}
  - {preset: analyst, reply: "[task fail]No data[/task]"}
  - {preset: lead, reply: I could not.}
  - edit: {op: add, title: Guess, role: analyst}
  - edit: {op: ask, text: Then guess}
  - {preset: lead, reply: "[task commit]", prompt_contains: [Sum it, Then guess]}
  - {preset: analyst, reply: "[task done]About 40[/task]"}
  - {preset: lead, reply: About 40.}
expect: {status: done, answer: About 40.}
