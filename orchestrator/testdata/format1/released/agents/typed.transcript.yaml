format: 1
agent: typed.yaml
turns:
  - preset: writer
    task: 1
    key: bedc1895ac5c5203cd35
    reply: 'Here it is: {"cups": 2} I hope that helps.'
  - preset: writer
    task: 1
    key: 5ec8e84d953889e7abb0
    reply: '{"cups": 2,}'
  - preset: writer
    task: 1
    key: 35171f81ae28fd7220b1
    reply: '{"cups": 2}'
expect:
  status: done
  answer: '{"cups": 2}'
  tasks:
    - {id: 1, status: done, attempts: 1}
recorded_with:
  presets.writer.model: script b4c81dd50cf1c81b8fc6
  roles: writer
  roles.writer.output: '{"type":"object","properties":{"cups":{"type":"integer"}},"required":["cups"],"additionalProperties":false}'
  tasks.1: Draft
