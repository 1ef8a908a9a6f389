goal: Sort the ticket
model: custom/unused
approve_plan: true
output: {summary: string}
checks: [{not_contains: TODO}, {command: [spellcheck]}]
presets:
  lead: {protocol: tools}
  sorter:
  writer: {protocol: plain, tools: [read_file]}
  critic: {protocol: tools}
  counter: {command: [wc, -w]}
planner: lead
roles:
  sorter: {output: {category: [billing, bug]}}
  writer:
    checks: [{max_words: 3}, {matches: "^[A-Z]"}, {command: [lint]}]
    validator: [counter, critic]
    max_attempts: 5
