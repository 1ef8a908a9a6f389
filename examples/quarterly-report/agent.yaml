# yaml-language-server: $schema=../../docs/agent.schema.json
#
# A planner, an analyst, a writer and a critic report on a quarter. The figures are made up.
#
#   baton run examples/quarterly-report/agent.yaml --input figures=@examples/quarterly-report/figures.csv
#
# The replies below are scripted for figures.csv, so that this needs no key. They are the same
# whatever the input. Add --model PROVIDER/MODEL to have a real model do the work.
name: quarterly-report
goal: |
  Write a short report on [[input.quarter]] for the board, from these figures:
  [[input.figures]]
inputs:
  quarter: Q1

presets:
  lead:
    prompt: You lead a small team that writes business reports.
    script:
      - |
        [task]Analyse the figures | role: analyst | Total the revenue, and give the trend in revenue and customers[/task]
        [task]Write the summary | role: writer | Three sentences for the board, with the totals[/task]
      - |
        [task finish]Revenue for the quarter was 405,000, and rose 25% from January to March. We won 138
        customers and lost 30, a net gain of 108. Losses fell every month.[/task]
  analyst:
    prompt: You work figures out exactly, and state only what they show.
    script:
      - |
        [task done][[task_id]] | Revenue: 405,000 in total, from 120,000 in January to 150,000 in March (+25%).
        Customers: 138 new, 30 lost, net +108. Monthly losses fell from 12 to 8.[/task]
  writer:
    prompt: You write plainly, for readers with little time.
    script:
      - "[task done][[task_id]] | It was a good quarter. Revenue grew, and we kept more customers.[/task]"
      - |
        [task done][[task_id]] | Revenue for the quarter was 405,000, and rose 25% from January to March. We won 138
        customers and lost 30, a net gain of 108. Losses fell every month.[/task]
  critic:
    prompt: You review summaries for a board. A good one gives the totals, and agrees with the analysis.
    script:
      - "[task reject][[task_id]] | It has no figures. Give the total revenue and the net gain in customers.[/task]"
      - "[task approve][[task_id]] | The totals are there, and agree with the analysis.[/task]"

planner: lead
roles:
  analyst:
    description: Works out totals and trends from figures
  writer:
    description: Writes the text for the board
    validator: critic
