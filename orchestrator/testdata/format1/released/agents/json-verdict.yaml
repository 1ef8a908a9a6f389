presets:
  writer:
    script:
      - "[task done][[task_id]] | Text [[task_id]][/task]"
  critic:
    script:
      - "{\"verdict\": \"approve\", \"feedback\": \"\"}"
      - "[task approve][[task_id]][/task]"
roles:
  writer: {validator: critic}
tasks:
  - {title: Draft, role: writer}
