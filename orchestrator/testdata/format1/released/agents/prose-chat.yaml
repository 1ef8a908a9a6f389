presets:
  lead:
    script:
      - "Hello! What shall we write?"
      - "[task]Draft | role: writer[/task]"
      - "[task finish]The guide is ready.[/task]"
  writer:
    script:
      - "[task done][[task_id]] | Text [[task_id]][/task]"
planner: lead
roles:
  writer:
