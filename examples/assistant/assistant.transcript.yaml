format: 1
agent: assistant.yaml
turns:
  - preset: assistant
    key: a5ab70d76880f687ef9e
    tool_calls:
      - name: plan
        args: '{"action":"create","tasks":["Create a.txt containing A","Create b.txt containing B"]}'
  - preset: assistant
    key: 280c1d30759d506a906a
    tool_calls:
      - name: write_file
        args: '{"content":"A","path":"a.txt"}'
  - tool: write_file
    result: Wrote 1 bytes to a.txt.
  - preset: assistant
    key: 17c8094234671cd17a27
    tool_calls:
      - name: plan
        args: '{"action":"update","status":"done","task":1}'
  - preset: assistant
    key: e8f7f5c4c31541fcca90
    tool_calls:
      - name: write_file
        args: '{"content":"B","path":"b.txt"}'
  - tool: write_file
    result: Wrote 1 bytes to b.txt.
  - preset: assistant
    key: 20406766314bc8108f2b
    tool_calls:
      - name: plan
        args: '{"action":"update","status":"done","task":2}'
  - preset: assistant
    key: f63716c192346e1307fe
    reply: 'This reply is scripted: a.txt and b.txt are in out/.'
expect:
  status: done
  answer: 'This reply is scripted: a.txt and b.txt are in out/.'
  tasks:
    - {id: 1, status: done, attempts: 1}
    - {id: 2, status: done, attempts: 1}
recorded_with:
  goal: 'Do these 2 things: 1. create a.txt containing A, 2. create b.txt containing B.'
  presets.assistant.model: script 178d5ffd6db8d8651b20
  presets.assistant.prompt: |
    You help the user with the files in your workspace.
    For a request of several steps, make a plan first and keep it current. Answer briefly.
  presets.assistant.setup: |-
    tool read_file
    tool write_file
    tool edit_file
    tool list_files
    tool search_files
    skill plan-manager How to use the plan tool. Read it when the user asks for two or more things.
    skill todos How to use the todo_* tools, if you have them. Read it before work of three or more steps.
