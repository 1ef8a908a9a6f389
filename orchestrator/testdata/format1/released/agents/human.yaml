goal: Write a guide to tea.
presets:
  lead:
    script:
      - "[task]Outline | role: writer[/task]\n[task]Draft | role: writer[/task]"
      - "[task finish]The guide is ready.[/task]"
  writer:
    script:
      - "[task done][[task_id]] | Text [[task_id]][/task]"
planner: lead
roles:
  writer: {validator: human}
