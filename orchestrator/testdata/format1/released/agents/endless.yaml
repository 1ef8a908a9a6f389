goal: Write a guide to tea.
limits: {rounds: 2}
presets:
  lead:
    script:
      - "[task]Outline | role: writer[/task]"
      - "[task]Draft | role: writer[/task]"
      - "[task]Polish | role: writer[/task]"
  writer:
    script:
      - "[task done][[task_id]] | Text [[task_id]][/task]"
planner: lead
roles:
  writer:
