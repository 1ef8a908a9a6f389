presets:
  writer:
    tools: [shell]
    script:
      - {"tool": "shell", "args": {"command": "echo \"$((6*7)) cups\""}}
      - "[task done][[task_id]] | Text [[task_id]][/task]"
roles:
  writer:
tasks:
  - {title: Draft, role: writer}
