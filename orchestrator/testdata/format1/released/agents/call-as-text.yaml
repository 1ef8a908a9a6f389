goal: Write a guide to tea.
presets:
  me:
    tools: [read_file]
    script:
      - "{\"name\": \"read_file\", \"arguments\": {\"path\": \"notes.txt\"}}"
planner: me
