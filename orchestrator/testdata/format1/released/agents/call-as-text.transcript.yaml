format: 1
agent: call-as-text.yaml
turns:
  - preset: me
    key: 4e3dc7f3c8bb68b1f2d9
    reply: '{"name": "read_file", "arguments": {"path": "notes.txt"}}'
expect:
  status: done
  answer: '{"name": "read_file", "arguments": {"path": "notes.txt"}}'
recorded_with:
  goal: Write a guide to tea.
  presets.me.model: script afc2a9f95ed164024efa
  presets.me.setup: tool read_file
