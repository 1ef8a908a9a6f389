# Frozen with the store and the transcript beside it. Never regenerate them: they prove that what was
# written in format 1 still opens. The replies are scripted.
name: frozen
goal: Report on [[input.topic]] for run [[run_id]]
inputs: {topic: tea}
presets:
  lead:
    prompt: "You plan.\n[[agent_tasks]]"
    script:
      - |
        [task]Find | role: finder | group: Research | Look the facts up, and give them as JSON[/task]
        [task]Write | role: writer | after: 1[/task]
      - "[task retry]1 | Try the archive this time[/task]"
      - "[task finish]Tea is the most popular drink after water.[/task]"
  finder:
    script:
      - {tool: search_web, args: {query: tea}}
      - "[task fail]1 | There is no way to search[/task]"
      - '{"rank": 2}'
  writer:
    script:
      - No command here.
      - "[task show]1[/task]"
      - "[task done][[task_id]] | Too short[/task]"
      - "[task done][[task_id]] | Tea is the most popular drink after water. ☕[/task]"
  critic:
    script: ["[task approve][[task_id]] | It agrees with the research.[/task]"]
planner: lead
roles:
  finder: {max_attempts: 1, output: {rank: integer}}
  writer: {checks: [{contains: Tea}], validator: [critic, human]}
