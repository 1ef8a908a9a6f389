goal: Write a guide to tea.
tools:
  kettle: {command: [echo, still heating], description: Looks at the kettle, read_only: true}
presets:
  me:
    tools: [kettle]
    script:
      - {"tool": "kettle", "args": {}}
      - {"tool": "kettle", "args": {}}
      - {"tool": "kettle", "args": {}}
      - {"tool": "kettle", "args": {}}
      - {"tool": "kettle", "args": {}}
      - "The kettle is slow."
planner: me
