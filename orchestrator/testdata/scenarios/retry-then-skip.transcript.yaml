# The planner retries a failed task once, then goes on without it.
format: 1
agent: team.yaml
turns:
  - {preset: lead, reply: "[task]Sum | role: analyst[/task][task]Write | role: writer[/task]"}
  - {preset: analyst, reply: "[task fail]No data[/task]"}
  - {preset: lead, reply: "[task retry]1 | Use the archive[/task]", prompt_contains: [No data, "#2 [skipped] Write"]}
  - {preset: analyst, reply: "[task fail]No archive[/task]", prompt_contains: [No data, Use the archive]}
  - {preset: lead, reply: "[task retry]1[/task]"}
  - {preset: lead, reply: "[task skip]1[/task]", prompt_contains: [retried once already]}
  - {preset: writer, reply: "[task done]Without figures[/task]", prompt_contains: [No archive]}
  - {preset: critic, reply: "[task approve][/task]", prompt_contains: [No archive, Without figures]}
  - {preset: lead, reply: "[task finish]Partial[/task]"}
expect: {status: failed, answer: Partial, tasks: [{id: 1, status: failed, attempts: 2}, {id: 2, status: done}]}
