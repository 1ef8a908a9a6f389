format: 1
agent: same-task.yaml
turns:
  - preset: lead
    key: de55a670dc08900c0f27
    reply: '[task]Proofread | role: writer[/task]'
  - preset: writer
    task: 1
    key: bd4f81b922006621b63a
    reply: '[task done]1 | Text 1[/task]'
  - preset: lead
    key: 07d6a45820d64c6d3dcb
    reply: '[task]Mend | role: writer[/task]'
  - preset: writer
    task: 2
    key: be35e81ff48135706306
    reply: '[task done]2 | Text 2[/task]'
  - preset: lead
    key: 176f653ed296f8045287
    reply: '[task]Proofread | role: writer[/task]'
  - preset: lead
    key: 3166fbd897fd7f636d0e
    reply: '[task finish]The guide is ready.[/task]'
expect:
  status: done
  answer: The guide is ready.
  tasks:
    - {id: 1, status: done, attempts: 1}
    - {id: 2, status: done, attempts: 1}
recorded_with:
  goal: Write a guide to tea.
  presets.lead.model: script 93cbdf8634bcd49a702c
  presets.writer.model: script 7670093ba24e5b23634c
  roles: writer
