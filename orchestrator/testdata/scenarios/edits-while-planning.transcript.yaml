# The user edits while the planner thinks. Its ids still mean its own tasks, and it spends no correction.
format: 1
agent: team.yaml
limits: {corrections: 0}
turns:
  - edit: {op: add, title: Mine}
  - {preset: lead, reply: "[task]A | role: analyst | after: none[/task][task]B | role: analyst | after: 1[/task]"}
  - {preset: analyst, task: 2, reply: "[task done]From A[/task]"}
  - {preset: analyst, task: 3, reply: "[task done]b[/task]", prompt_contains: [From A]}
  - {preset: lead, reply: "[task assign]1 | role: analyst[/task]", prompt_contains: ["[task assign]1"]}
  - {preset: analyst, task: 1, reply: "[task done]mine[/task]"}
  - edit: {op: add, title: Late, role: analyst}
  - {preset: lead, reply: "[task finish]Over[/task]"}
  - edit: {op: remove, task: 4}
  - {preset: lead, reply: "[task]late | role: analyst[/task]"}
  - {preset: lead, reply: "[task list]completed[/task]", prompt_contains: ["does not want that work:\n- Late"]}
  - {preset: lead, reply: Over, prompt_contains: ["#2 [done] A → analyst"]}
expect: {status: done, answer: Over}
