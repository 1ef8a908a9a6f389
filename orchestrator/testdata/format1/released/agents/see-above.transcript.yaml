format: 1
agent: see-above.yaml
turns:
  - preset: lead
    key: 4b7b35f7fbaf8e1f097e
    reply: '[task]Draft | role: writer[/task]'
  - preset: writer
    task: 1
    key: 2b5e5fc0a9b19020df87
    reply: |-
      Warm the pot first, and use one spoon of leaves for each cup. Black tea wants water that has just boiled, and four minutes in the pot. Green tea turns bitter at that heat, so let the water cool for a while and pour after two minutes.

      Keep the leaves in a tin, away from light and from spices, and use them within a year. Good leaves can be steeped a second time, and some are better for it. Milk is a matter of taste, but it hides a fine tea.

      [task done]1 | See above.[/task]
  - preset: lead
    key: ee9bb508bd5ca7b9f5fb
    reply: '[task finish]The guide is ready.[/task]'
expect:
  status: done
  answer: The guide is ready.
  tasks:
    - {id: 1, status: done, attempts: 1}
recorded_with:
  goal: Write a guide to tea.
  presets.lead.model: script 0f5adf65af2b8a9bbacb
  presets.writer.model: script b84761a97cc28838a239
  roles: writer
