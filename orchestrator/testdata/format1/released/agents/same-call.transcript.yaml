format: 1
agent: same-call.yaml
turns:
  - preset: me
    key: 9b535fd8d597c35e7862
    tool_calls:
      - name: kettle
        args: '{}'
  - tool: kettle
    result: |
      still heating
  - preset: me
    key: 3dd2eb703fa671f02ab3
    tool_calls:
      - name: kettle
        args: '{}'
  - tool: kettle
    result: |
      still heating
  - preset: me
    key: e2b3acd62fdfc1bfefe9
    tool_calls:
      - name: kettle
        args: '{}'
  - tool: kettle
    result: |
      still heating
  - preset: me
    key: 0408bd860f34070e8cb4
    tool_calls:
      - name: kettle
        args: '{}'
  - tool: kettle
    result: |
      still heating
  - preset: me
    key: 0493ea8b399a361a6c6a
    tool_calls:
      - name: kettle
        args: '{}'
  - tool: kettle
    result: |
      still heating
  - preset: me
    key: e2aa43ea434253d038dd
    reply: The kettle is slow.
expect:
  status: done
  answer: The kettle is slow.
recorded_with:
  goal: Write a guide to tea.
  presets.me.model: script 0dec59e83bff6596994e
  presets.me.setup: 'tool kettle: Looks at the kettle'
