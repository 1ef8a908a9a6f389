format: 1
agent: team-chat.yaml
chat: true
turns:
  - edit:
      op: ask
      text: Outline a guide to tea.
  - run: resumed
  - preset: lead
    key: 068d2bfdb9f2f2728e5a
    reply: '[task]Outline | role: writer[/task]'
  - preset: writer
    task: 1
    key: ac1cff9271b04c17d0ef
    reply: '[task done]1 | Text 1[/task]'
  - preset: critic
    task: 1
    key: 355fbf1d05e34b4202a2
    reply: '[task approve]1[/task]'
  - preset: lead
    key: b35fe97104db2a951aeb
    reply: '[task finish]The outline is ready.[/task]'
  - edit:
      op: ask
      text: Now draft it.
  - run: resumed
  - preset: lead
    key: e881bfd46b676dc751d3
    reply: '[task]Draft | role: writer[/task]'
  - preset: writer
    task: 2
    key: 2683f7efc7c1341a23f6
    reply: '[task done]2 | Text 2[/task]'
  - preset: critic
    task: 2
    key: 47684906ed5a06fdd934
    reply: '[task approve]2[/task]'
  - preset: lead
    key: d7f9da552bc656faa6a3
    reply: '[task finish]The draft is ready.[/task]'
expect:
  status: done
  answer: The draft is ready.
  tasks:
    - {id: 1, status: done, attempts: 1}
    - {id: 2, status: done, attempts: 1}
recorded_with:
  presets.critic.model: script 5078c35f66d35f12f44e
  presets.lead.model: script a7f0046d895512213ac1
  presets.writer.model: script 7670093ba24e5b23634c
  roles: writer
