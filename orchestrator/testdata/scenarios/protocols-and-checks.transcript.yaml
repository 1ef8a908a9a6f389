# The tools and plain protocols, typed results, checks ahead of validators, and a plan that is turned down.
format: 1
agent: native.yaml
turns:
  - {preset: lead, tool_calls: [{name: task, args: {action: create, title: Guess, role: sorter}}]}
  - edit: {op: reject, text: Write too}
  - {preset: lead, reply: '{"summary": "I will plan better"}'}
  - preset: lead
    prompt_contains: [neither creates a task, Write too, The next task id is 2]
    tool_calls:
      - {name: task, args: {action: create, title: Sort, role: sorter}}
      - {name: task, args: {action: create, title: Write, role: writer, after: ["2"]}}
  - edit: {op: approve}
  - {preset: sorter, reply: '{"category": "other"}'}
  - {preset: sorter, reply: "```json\n{\"category\": \"bug\"}\n```", prompt_contains: [does not fit the shape]}
  - {preset: writer, tool_calls: [{name: read_file, args: {path: notes.txt}}], prompt_contains: ['{"category": "bug"}']}
  - {tool: read_file, result: The notes}
  - {preset: writer, reply: Far too many words here, prompt_contains: [The notes]}
  - {preset: writer, reply: small, prompt_contains: [it has 5 words]}
  - {preset: writer, reply: Typo, prompt_contains: [must match]}
  - {check: lint, result: a typo, failed: true}
  - {preset: writer, reply: "<think>hm</think>It is mended", prompt_contains: [a typo]}
  - {check: lint, result: all clean}
  - {preset: counter, result: "3", prompt_contains: [It is mended]}
  - {preset: critic, tool_calls: [{name: task, args: {action: reject}}], prompt_contains: [all clean]}
  - {preset: critic, tool_calls: [{name: task, args: {action: approve}}], prompt_contains: ['task({"action":"reject","id":3']}
  - {preset: lead, reply: '{"summary": "TODO"}'}
  - {preset: lead, tool_calls: [{name: task, args: {action: finish, text: {summary: A bgu}}}], prompt_contains: [must not contain]}
  - {check: spellcheck, result: bgu, failed: true}
  - {preset: lead, reply: '{"summary": "A bug"}', prompt_contains: ["failed a check: bgu"]}
  - {check: spellcheck, result: ""}
expect: {status: done, answer: '{"summary": "A bug"}', tasks: [{id: 2, attempts: 1}, {id: 3, attempts: 4, result: It is mended}]}
