goal: Write a guide to [[input.topic]].
presets:
  lead:
    script:
      - "[task]Draft | role: writer[/task]"
      - "[task finish]The guide is ready.[/task]"
  writer:
    script:
      - "[task done][[task_id]] | Text [[task_id]][/task]"
planner: lead
roles:
  writer:
