format: 1
agent: agent.yaml
inputs:
  id: "00417"
  message: My card shows two payments of 29.00 for November, and I have only one account.
  opened: "2026-11-02"
  subject: Charged twice
turns:
  - preset: triager
    task: 1
    key: 9767178ac5cf4c845d79
    reply: '{"category": "question", "priority": 3, "reply": "This is a scripted reply. No model has read the ticket."}'
expect:
  status: done
  answer: '{"category": "question", "priority": 3, "reply": "This is a scripted reply. No model has read the ticket."}'
  tasks:
    - {id: 1, status: done, attempts: 1}
recorded_with:
  goal: |
    Triage this support ticket for [[input.product]].
    Subject: [[input.subject]]
    Message: [[input.message]]
  inputs.product: an invoicing app
  presets.triager.model: script b1dbc23cd9abcb503b78
  presets.triager.prompt: |
    You triage support tickets. Priority 1 means that the customer cannot work or is losing money,
    2 that something is wrong but can wait a day, and 3 that nothing is broken.
    Reply in the customer's language, in two sentences at most, and promise nothing.
  presets.triager.setup: 'protocol: plain'
  roles: triager
  roles.triager.output: '{"type":"object","properties":{"category":{"type":"string","enum":["billing","bug","feature","question"]},"priority":{"type":"integer","enum":[1,2,3]},"reply":{"type":"string"}},"required":["category","priority","reply"],"additionalProperties":false}'
  tasks.1: Triage the ticket
