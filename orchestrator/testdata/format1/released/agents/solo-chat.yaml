presets:
  me:
    script:
      - {"tool": "plan", "args": {"action": "create", "tasks": ["Boil", "Pour"]}}
      - {"tool": "plan", "args": {"action": "update", "task": 1, "status": "done"}}
      - {"tool": "plan", "args": {"action": "update", "task": 2, "status": "done"}}
      - "The tea is poured."
      - {"tool": "plan", "args": {"action": "create", "tasks": ["Wash up"]}}
      - {"tool": "plan", "args": {"action": "update", "task": 3, "status": "done"}}
      - "The cups are clean."
      - "You are welcome."
planner: me
