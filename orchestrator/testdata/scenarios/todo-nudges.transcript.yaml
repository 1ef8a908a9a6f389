# The todo tools say what comes next and what is wrong, and open steps are no success.
format: 1
agent: solo.yaml
turns:
  - {preset: me, tool_calls: [{name: todo_write, args: {groups: [{title: Login, steps: [Find, Mend]}, {title: Docs, steps: '["Write"]'}]}}]}
  - {preset: me, tool_calls: [{name: todo_update, args: {id: 3, status: in_progress}}], prompt_contains: ["Nothing is in progress. Next: #1 Find"]}
  - edit: {op: add, title: Mine}
  - {preset: me, tool_calls: [{name: todo_update, args: {id: 1}}], prompt_contains: ['earlier group "Login" is still open']}
  - preset: me
    prompt_contains: ['todo_update({"id":1}) changed nothing: "status" is missing. A valid call: todo_update({"id":1,"status":"in_progress"})', "#4 [pending] Mine"]
    tool_calls:
      - {name: todo_update, args: {id: "#1", status: completed}}
      - {name: todo_add, args: {title: Test, after: 1}}
      - {name: todo_update, args: {id: 4, title: Other}}
  - {preset: me, reply: All done., prompt_contains: ["Next: #2 Mend", "#5 [pending] Test\n#2 [pending] Mend", "task 4 is the user's"]}
  - {preset: me, reply: Only the first is done., prompt_contains: [These steps are still open]}
expect: {status: paused, answer: Only the first is done., tasks: [{id: 1, status: done}, {id: 4, title: Mine}]}
