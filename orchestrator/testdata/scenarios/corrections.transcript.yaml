# A faulty reply changes nothing, and is told what is wrong.
format: 1
agent: team.yaml
turns:
  - {preset: lead, reply: "I will analyse, then write."}
  - preset: lead
    prompt_contains: [neither creates a task nor finishes, "[task finish]"]
    reply: "[task]Sum | role: analyst[/task][task]Write | role: autor[/task]"
  - preset: lead
    prompt_contains: ['there is no role "autor"', "analyst, extra, scout, writer"]
    reply: "[task]Write | role: Writer[/task]"
  - {preset: writer, reply: "[task done]1 | …[/task]"}
  - {preset: writer, reply: "[task done]1 | Text[/task][task approve]1[/task]", prompt_contains: [the result is missing]}
  - {preset: writer, reply: "[task done]1 | Text[/task]", cut_off: true, prompt_contains: [a role cannot use this command]}
  - {preset: writer, reply: "[task done]1 | Text[/task]", prompt_contains: [limit of 2 corrections, cut off]}
  - {preset: critic, reply: "[task approve]2[/task]"}
  - {preset: critic, reply: "[task approve]#7 looks good[/task]"}
  - {preset: critic, reply: "[task approve]1[/task]", prompt_contains: [only on task 1]}
  - {preset: lead, reply: "[task]Write | role: writer[/task]"}
  - {preset: lead, reply: Text, prompt_contains: [you created this task already]}
expect: {status: done, answer: Text, tasks: [{id: 1, title: Write, role: writer, attempts: 2}]}
