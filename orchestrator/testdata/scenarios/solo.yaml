goal: Mend the login
model: custom/unused
presets:
  me: {tools: [todo]}
planner: me
