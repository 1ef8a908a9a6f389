# An allowed failure holds nothing up, and the run succeeds.
format: 1
agent: team.yaml
turns:
  - {preset: lead, reply: "[task]Try | role: extra[/task][task]Sum | role: analyst | after: 1[/task]"}
  - {preset: analyst, fault: filtered}
  - {preset: lead, reply: "[task commit][/task]"}
  - {preset: analyst, reply: "[task done]2 | 42[/task]", prompt_contains: [filtered]}
  - {preset: lead, reply: It is 42.}
expect: {status: done, tasks: [{id: 1, status: failed}]}
