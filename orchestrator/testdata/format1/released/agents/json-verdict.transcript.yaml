format: 1
agent: json-verdict.yaml
turns:
  - preset: writer
    task: 1
    key: 1ea61233b2be4c2f6544
    reply: '[task done]1 | Text 1[/task]'
  - preset: critic
    task: 1
    key: a352a4c5744021062d01
    reply: '{"verdict": "approve", "feedback": ""}'
  - preset: critic
    task: 1
    key: 3f026e5d1a8df17a2b1c
    reply: '[task approve]1[/task]'
expect:
  status: done
  answer: Text 1
  tasks:
    - {id: 1, status: done, attempts: 1}
recorded_with:
  presets.critic.model: script 7cac3139da4685199087
  presets.writer.model: script 7670093ba24e5b23634c
  roles: writer
  tasks.1: Draft
