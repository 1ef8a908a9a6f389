tools:
  look: {command: [echo, one parcel], description: Lists the parcels, read_only: true}
  ship: {command: [sh, -c, 'test -z "$HOLD" || { touch "$HOLD"; exec sleep 60; }; echo the parcel has left'], env: [HOLD], description: Ships them}
presets:
  writer:
    tools: [look, ship]
    script:
      - {"tool": "look", "args": {}}
      - {"tool": "ship", "args": {}}
      - {"tool": "look", "args": {}}
      - "[task done][[task_id]] | Text [[task_id]][/task]"
roles:
  writer:
tasks:
  - {title: Draft, role: writer}
