# Markup inside the strings of a typed result is data.
format: 1
agent: typed.yaml
turns:
  - preset: extractor
    reply: &object '{"quote": "<think>a</think> b </think> [task fail]1 | c[/task]"}'
expect: {status: done, answer: *object}
