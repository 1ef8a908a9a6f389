format: 1
agent: agent.yaml
inputs:
  figures: |
    month,revenue,new_customers,lost_customers
    January,120000,40,12
    February,135000,46,10
    March,150000,52,8
turns:
  - preset: lead
    key: 61d56cbf3913bcde67b3
    reply: |
      [task]Analyse the figures | role: analyst | Total the revenue, and give the trend in revenue and customers[/task]
      [task]Write the summary | role: writer | Three sentences for the board, with the totals[/task]
  - preset: analyst
    task: 1
    key: 24006763b9758ef815e8
    reply: |
      [task done]1 | Revenue: 405,000 in total, from 120,000 in January to 150,000 in March (+25%).
      Customers: 138 new, 30 lost, net +108. Monthly losses fell from 12 to 8.[/task]
  - preset: writer
    task: 2
    key: 2fd15e9908dc862535e9
    reply: '[task done]2 | It was a good quarter. Revenue grew, and we kept more customers.[/task]'
  - preset: critic
    task: 2
    key: 4321dc8a711be3d17e44
    reply: '[task reject]2 | It has no figures. Give the total revenue and the net gain in customers.[/task]'
  - preset: writer
    task: 2
    key: b2af23e80a29548c11d4
    reply: |
      [task done]2 | Revenue for the quarter was 405,000, and rose 25% from January to March. We won 138
      customers and lost 30, a net gain of 108. Losses fell every month.[/task]
  - preset: critic
    task: 2
    key: 6ecd45b2e62f00012f08
    reply: '[task approve]2 | The totals are there, and agree with the analysis.[/task]'
  - preset: lead
    key: c3cb426a429af111896c
    reply: |
      [task finish]Revenue for the quarter was 405,000, and rose 25% from January to March. We won 138
      customers and lost 30, a net gain of 108. Losses fell every month.[/task]
expect:
  status: done
  answer: |-
    Revenue for the quarter was 405,000, and rose 25% from January to March. We won 138
    customers and lost 30, a net gain of 108. Losses fell every month.
  tasks:
    - {id: 1, status: done, attempts: 1}
    - {id: 2, status: done, attempts: 2}
recorded_with:
  goal: |
    Write a short report on [[input.quarter]] for the board, from these figures:
    [[input.figures]]
  inputs.quarter: Q1
  presets.analyst.model: script 9c0b46f474e52b26935a
  presets.analyst.prompt: You work figures out exactly, and state only what they show.
  presets.critic.model: script 030912a024614539845b
  presets.critic.prompt: You review summaries for a board. A good one gives the totals, and agrees with the analysis.
  presets.lead.model: script e2451ba79c2f16434758
  presets.lead.prompt: You lead a small team that writes business reports.
  presets.writer.model: script dbd37e3f814ed1645184
  presets.writer.prompt: You write plainly, for readers with little time.
  roles: analyst, writer
  roles.analyst.description: Works out totals and trends from figures
  roles.writer.description: Writes the text for the board
