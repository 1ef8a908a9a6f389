format: 1
agent: prose-chat.yaml
chat: true
turns:
  - edit:
      op: ask
      text: Hello.
  - run: resumed
  - preset: lead
    key: 917b9d7ec6cfcf50cb1d
    reply: Hello! What shall we write?
  - preset: lead
    key: 8b4f41b28ef8c20b320f
    reply: '[task]Draft | role: writer[/task]'
  - preset: writer
    task: 1
    key: cd515a994d376318424d
    reply: '[task done]1 | Text 1[/task]'
  - preset: lead
    key: 3293357b663c7076722a
    reply: '[task finish]The guide is ready.[/task]'
expect:
  status: done
  answer: The guide is ready.
  tasks:
    - {id: 1, status: done, attempts: 1}
recorded_with:
  presets.lead.model: script fa5e7e4d94aeb53a7967
  presets.writer.model: script 7670093ba24e5b23634c
  roles: writer
