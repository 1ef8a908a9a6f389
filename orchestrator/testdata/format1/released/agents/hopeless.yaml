goal: Write a guide to tea.
presets:
  lead:
    script:
      - "[task]Outline | role: writer[/task]\n[task]Draft | role: writer[/task]"
      - "[task finish]There is no guide.[/task]"
  writer:
    script:
      - "[task done][[task_id]] | Text [[task_id]][/task]"
  critic:
    script:
      - "[task reject][[task_id]] | Too vague[/task]"
planner: lead
roles:
  writer: {validator: critic, max_attempts: 2}
