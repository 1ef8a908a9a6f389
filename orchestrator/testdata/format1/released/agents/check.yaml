goal: Write a guide to tea.
presets:
  lead:
    script:
      - "[task]Draft | role: writer[/task]"
      - "[task finish]The guide is ready.[/task]"
  writer:
    script:
      - "[task done][[task_id]] | Text [[task_id]][/task]"
  critic:
    script:
      - "[task approve][[task_id]][/task]"
planner: lead
roles:
  writer:
    validator: critic
    checks:
      - {command: [sh, -c, 'test -z "$HOLD" || { touch "$HOLD"; exec sleep 60; }; echo spelling is fine'], env: [HOLD]}
