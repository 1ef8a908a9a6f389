presets:
  lead:
    script:
      - "[task]Outline | role: writer[/task]"
      - "[task finish]The outline is ready.[/task]"
      - "[task]Draft | role: writer[/task]"
      - "[task finish]The draft is ready.[/task]"
      - "[task]Polish | role: writer[/task]"
      - "[task finish]The guide is ready.[/task]"
  writer:
    script:
      - "[task done][[task_id]] | Text [[task_id]][/task]"
  critic:
    script:
      - "[task approve][[task_id]][/task]"
planner: lead
roles:
  writer: {validator: critic}
