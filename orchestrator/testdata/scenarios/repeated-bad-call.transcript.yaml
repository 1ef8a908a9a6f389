# A model that repeats a bad call is stopped.
format: 1
agent: solo.yaml
turns:
  - {preset: me, tool_calls: [{name: todo_add, args: {title: Loose}}]}
  - {preset: me, tool_calls: [{name: todo_add, args: {title: Loose}}], prompt_contains: ['needs "group" or "after"']}
  - {preset: me, tool_calls: [{name: todo_add, args: {title: Loose}}]}
expect: {status: failed}
