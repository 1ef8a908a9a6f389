format: 1
agent: agent.yaml
turns:
  - preset: lead
    key: 3614841da255aabb2fc9
    reply: |
      [task]Find | role: finder | group: Research | Look the facts up, and give them as JSON[/task]
      [task]Write | role: writer | after: 1[/task]
  - preset: finder
    task: 1
    key: 969f8f0bd1acdab8ece2
    tool_calls:
      - name: search_web
        args: '{"query":"tea"}'
  - tool: search_web
    task: 1
    result: 'There is no tool "search_web". Yours are: none.'
    failed: true
  - preset: finder
    task: 1
    key: 96bf158ac5a638251ec3
    reply: '[task fail]1 | There is no way to search[/task]'
  - preset: lead
    key: c04d94e1e5e798b6127b
    reply: '[task retry]1 | Try the archive this time[/task]'
  - preset: finder
    task: 1
    key: 51c7e6e20412c61e4800
    reply: '{"rank": 2}'
  - preset: writer
    task: 2
    key: 724caab9e6559c7b05a0
    reply: No command here.
  - preset: writer
    task: 2
    key: a2918504df629f5eec7f
    reply: '[task show]1[/task]'
  - preset: writer
    task: 2
    key: 63a64c00571c6c48af04
    reply: '[task done]2 | Too short[/task]'
  - preset: writer
    task: 2
    key: 427db9cf46df07588b57
    reply: '[task done]2 | Tea is the most popular drink after water. ☕[/task]'
  - preset: critic
    task: 2
    key: 9b00f6e501293210cb91
    reply: '[task approve]2 | It agrees with the research.[/task]'
  - run: paused
  - edit:
      op: add
      title: Extra
      role: writer
  - edit:
      op: remove
      task: 3
  - edit:
      op: approve
      task: 2
      text: Good
  - run: resumed
  - preset: lead
    key: 706db757a6b39a728bb4
    reply: '[task finish]Tea is the most popular drink after water.[/task]'
expect:
  status: done
  answer: Tea is the most popular drink after water.
  tasks:
    - {id: 1, status: done, attempts: 2}
    - {id: 2, status: done, attempts: 2}
recorded_with:
  goal: Report on [[input.topic]] for run [[run_id]]
  inputs.topic: tea
  presets.critic.model: script dfb85df300740d96ff4a
  presets.finder.model: script 06a6bd1a110205978346
  presets.lead.model: script 00c62a6f0faa428ce26b
  presets.lead.prompt: |-
    You plan.
    [[agent_tasks]]
  presets.writer.model: script c62cbbb27dd67b8abb84
  roles: finder, writer
  roles.finder.output: '{"type":"object","properties":{"rank":{"type":"integer"}},"required":["rank"],"additionalProperties":false}'
