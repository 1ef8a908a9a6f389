format: 1
agent: solo-chat.yaml
chat: true
turns:
  - edit:
      op: ask
      text: Make tea.
  - run: resumed
  - preset: me
    key: 5831594b89f7d2ca03d4
    tool_calls:
      - name: plan
        args: '{"action":"create","tasks":["Boil","Pour"]}'
  - preset: me
    key: 4935f615690adeccdd7a
    tool_calls:
      - name: plan
        args: '{"action":"update","status":"done","task":1}'
  - preset: me
    key: 63d2ab2e392126ce06de
    tool_calls:
      - name: plan
        args: '{"action":"update","status":"done","task":2}'
  - preset: me
    key: fb1685f0c40f705bb8f8
    reply: The tea is poured.
  - edit:
      op: ask
      text: Now wash up.
  - run: resumed
  - preset: me
    key: 51d259e015e765fb0115
    tool_calls:
      - name: plan
        args: '{"action":"create","tasks":["Wash up"]}'
  - preset: me
    key: a5c925e3c4c632fc3090
    tool_calls:
      - name: plan
        args: '{"action":"update","status":"done","task":3}'
  - preset: me
    key: 182142ab6249f7845ffc
    reply: The cups are clean.
expect:
  status: done
  answer: The cups are clean.
  tasks:
    - {id: 1, status: done, attempts: 1}
    - {id: 2, status: done, attempts: 1}
    - {id: 3, status: done, attempts: 1}
recorded_with:
  presets.me.model: script 9722cd5e6e3f947afe5a
