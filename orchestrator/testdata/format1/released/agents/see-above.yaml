goal: Write a guide to tea.
presets:
  lead:
    script:
      - "[task]Draft | role: writer[/task]"
      - "[task finish]The guide is ready.[/task]"
  writer:
    script:
      - "Warm the pot first, and use one spoon of leaves for each cup. Black tea wants water that has just boiled, and four minutes in the pot. Green tea turns bitter at that heat, so let the water cool for a while and pour after two minutes.\n\nKeep the leaves in a tin, away from light and from spices, and use them within a year. Good leaves can be steeped a second time, and some are better for it. Milk is a matter of taste, but it hides a fine tea.\n\n[task done]1 | See above.[/task]"
planner: lead
roles:
  writer:
