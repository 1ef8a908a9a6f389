goal: Write a guide to tea.
presets:
  lead:
    script:
      - "[task]Draft | role: painter[/task]"
  writer:
    script:
      - "[task done][[task_id]] | Text [[task_id]][/task]"
  critic:
    script:
      - "[task approve][[task_id]][/task]"
planner: lead
roles:
  writer: {validator: critic}
