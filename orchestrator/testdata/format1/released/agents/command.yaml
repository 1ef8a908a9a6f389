goal: Write a guide to tea.
presets:
  lead:
    script:
      - "[task]Draft | role: writer[/task]\n[task]Count | role: counter[/task]"
      - "[task finish]The guide is ready.[/task]"
  writer:
    script:
      - "[task done][[task_id]] | Text [[task_id]][/task]"
  counter: {command: [sh, -c, 'test -z "$HOLD" || { touch "$HOLD"; exec sleep 60; }; echo 2 words'], env: [HOLD]}
planner: lead
roles:
  writer:
  counter:
