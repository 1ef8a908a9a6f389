presets:
  sorter:
    script:
      - "[task done]1 | About [[input.ticket]][/task]"
  writer:
    script:
      - "[task done][[task_id]] | Text [[task_id]][/task]"
roles:
  sorter: {validator: human, max_attempts: 1, checks: [{not_contains: spam}]}
  writer:
tasks:
  - {title: Sort, role: sorter, description: "[[input.ticket]]"}
  - {title: Reply, role: writer}
