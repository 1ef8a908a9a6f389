goal: Write a guide to tea.
models:
  main:
    provider: openai
    model: down
    base_url: http://127.0.0.1:39411/v1
    retries: 0
    max_output_tokens: 10
    price: {input: 0, output: 25000}
presets:
  lead:
    script:
      - "[task]Outline | role: writer[/task]\n[task]Part 1 | role: payer[/task]"
      - "[task finish]The guide is ready.[/task]"
  writer:
    script:
      - "[task done][[task_id]] | Text [[task_id]][/task]"
  payer: {model: main, protocol: plain}
planner: lead
roles:
  writer:
  payer:
