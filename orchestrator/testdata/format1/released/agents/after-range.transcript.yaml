format: 1
agent: after-range.yaml
turns:
  - preset: lead
    key: 713c35d5aeb7c6a28bb2
    reply: |-
      [task]Outline | role: writer[/task]
      [task]Draft | role: writer[/task]
      [task]Index | role: writer | after: 1-2[/task]
  - preset: lead
    key: 759e283acef835120a55
    reply: |-
      [task]Outline | role: writer[/task]
      [task]Draft | role: writer[/task]
      [task]Index | role: writer | after: 1, 2[/task]
  - preset: writer
    task: 1
    key: e0cf80738280458f0d1a
    reply: '[task done]1 | Text 1[/task]'
  - preset: writer
    task: 2
    key: ad1d5692e1c22029f373
    reply: '[task done]2 | Text 2[/task]'
  - preset: writer
    task: 3
    key: ed1caff771e94095ab51
    reply: '[task done]3 | Text 3[/task]'
  - preset: lead
    key: da67e9f062d2a4b63c9c
    reply: '[task finish]The guide is ready.[/task]'
expect:
  status: done
  answer: The guide is ready.
  tasks:
    - {id: 1, status: done, attempts: 1}
    - {id: 2, status: done, attempts: 1}
    - {id: 3, status: done, attempts: 1}
recorded_with:
  goal: Write a guide to tea.
  presets.lead.model: script 41f9bf89e9fb1ab6fed4
  presets.writer.model: script 7670093ba24e5b23634c
  roles: writer
