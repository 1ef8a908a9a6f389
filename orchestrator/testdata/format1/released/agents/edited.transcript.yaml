format: 1
agent: edited.yaml
turns:
  - preset: lead
    key: 24ffcf3f9ec029d33856
    reply: |-
      [task]Outline | role: writer[/task]
      [task]Draft | role: writer[/task]
      [task]Index | role: writer[/task]
  - preset: writer
    task: 1
    key: e0cf80738280458f0d1a
    reply: '[task done]1 | Text 1[/task]'
  - run: paused
  - edit:
      op: reject
      task: 1
      text: Say more
  - edit:
      op: add
      title: Glossary
      role: writer
  - edit:
      op: add
      title: Preface
      role: writer
  - edit:
      op: remove
      task: 5
  - edit:
      op: skip
      task: 3
      text: No index
  - run: resumed
  - preset: writer
    task: 1
    key: 7156eab366a305490f1a
    reply: '[task done]1 | Text 1[/task]'
  - run: paused
  - edit:
      op: approve
      task: 1
  - run: resumed
  - preset: writer
    task: 2
    key: ad1d5692e1c22029f373
    reply: '[task done]2 | Text 2[/task]'
  - run: paused
  - edit:
      op: approve
      task: 2
  - run: resumed
  - preset: writer
    task: 4
    key: 6d83c810affaf782cfc6
    reply: '[task done]4 | Text 4[/task]'
  - run: paused
  - edit:
      op: approve
      task: 4
  - run: resumed
  - preset: lead
    key: f4a6a545ef2fa88bc559
    reply: '[task finish]The guide is ready.[/task]'
expect:
  status: done
  answer: The guide is ready.
  tasks:
    - {id: 1, status: done, attempts: 2}
    - {id: 2, status: done, attempts: 1}
    - {id: 3, status: skipped, attempts: 0}
    - {id: 4, status: done, attempts: 1}
recorded_with:
  goal: Write a guide to tea.
  presets.lead.model: script 2cf6c536ac19435720d5
  presets.writer.model: script 7670093ba24e5b23634c
  roles: writer
