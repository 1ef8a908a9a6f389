goal: Write a guide to tea.
presets:
  me:
    script:
      - {"tool": "plan", "args": {"action": "create", "tasks": ["Boil", "Pour"]}}
      - {"tool": "plan", "args": {"action": "update", "task": 1, "status": "done"}}
      - "The water has boiled."
      - "That is all for now."
      - {"tool": "plan", "args": {"action": "update", "task": 2, "status": "done"}}
      - "The tea is poured."
planner: me
