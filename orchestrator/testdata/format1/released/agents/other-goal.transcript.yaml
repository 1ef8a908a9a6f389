format: 1
agent: other-goal.yaml
goal: Write a guide to coffee.
inputs:
  topic: tea
turns:
  - preset: lead
    key: faa846246d5ffced9281
    reply: '[task]Draft | role: writer[/task]'
  - preset: writer
    task: 1
    key: 942e121df86673ba2118
    reply: '[task done]1 | Text 1[/task]'
  - preset: lead
    key: 9b3cde56c4f1121d8134
    reply: '[task finish]The guide is ready.[/task]'
expect:
  status: done
  answer: The guide is ready.
  tasks:
    - {id: 1, status: done, attempts: 1}
recorded_with:
  goal: Write a guide to coffee.
  presets.lead.model: script 0f5adf65af2b8a9bbacb
  presets.writer.model: script 7670093ba24e5b23634c
  roles: writer
