format: 1
agent: one-role.yaml
turns:
  - preset: lead
    key: f0cd1b5ef6ebf0ade1d4
    reply: '[task]Draft[/task]'
  - preset: lead
    key: bdd1f82f915a832e87eb
    reply: '[task assign]1 | role: writer[/task]'
  - preset: writer
    task: 1
    key: 3bc57f439327a9d3571a
    reply: '[task done]1 | Text 1[/task]'
  - preset: lead
    key: dc6726839afb697b7a2a
    reply: '[task finish]The guide is ready.[/task]'
expect:
  status: done
  answer: The guide is ready.
  tasks:
    - {id: 1, status: done, attempts: 1}
recorded_with:
  goal: Write a guide to tea.
  presets.lead.model: script 6f98e4a9867f715eeea6
  presets.writer.model: script 7670093ba24e5b23634c
  roles: writer
