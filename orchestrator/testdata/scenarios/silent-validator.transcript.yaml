# Silence is never approval. Resuming asks again, and a person may step in.
format: 1
agent: team.yaml
limits: {corrections: 0}
turns:
  - {preset: lead, reply: "[task]Write | role: writer[/task]"}
  - {preset: writer, reply: "[task done]Draft[/task]"}
  - {preset: critic, reply: Approved!}
  - {run: paused}
  - {run: resumed}
  - {preset: critic, reply: ""}
  - edit: {op: approve, task: 1}
  - {preset: lead, reply: Draft}
expect: {status: done, tasks: [{id: 1, attempts: 1, result: Draft}]}
