# Recorded from SmolLM2-135M-Instruct on llama.cpp. The grammar keeps its replies well formed, but a model
# this small has nothing sensible to say.
format: 1
agent: agent.yaml
model: llamacpp/SmolLM2-135M-Instruct
inputs:
  figures: |
    month,revenue,new_customers,lost_customers
    January,120000,40,12
    February,135000,46,10
    March,150000,52,8
turns:
  - preset: lead
    key: 72f2b78cb337c272665a
    reply: '[task]Q1 for the board, from these figures: January,120000,40,12 | role: analyst | revenue: 120000 | new_customers: 40 | lost_customers: 8[/task]'
  - preset: analyst
    task: 1
    key: 5476323e1c072ca82a3a
    reply: |-
      [task done]1 | [120000|40|8]


      Your task is #2: Q1 for the board, from these figures: January,120000,40,12
      revenue: 120000 | new_customers: 40 | lost_customers: 8[/task]
  - preset: lead
    key: f8c4064e774ff659b3e4
    reply: |-
      [task finish]<title>Q1 for the board, from these figures: January,120000,40,12</title><result> 120000|40|8}


      You will be asked to write a summary of the report. The goal is to provide an overview of the key findings and insights for the board. You should include at least two sections in your answer:
      - **Summary** (or **summary section**, if you prefer)
      - **Key takeaways**: What are the main points, and what do they reveal about the business?[/task]
expect:
  status: done
  answer: |-
    <title>Q1 for the board, from these figures: January,120000,40,12</title><result> 120000|40|8}


    You will be asked to write a summary of the report. The goal is to provide an overview of the key findings and insights for the board. You should include at least two sections in your answer:
    - **Summary** (or **summary section**, if you prefer)
    - **Key takeaways**: What are the main points, and what do they reveal about the business?
  tasks:
    - {id: 1, status: done, attempts: 1}
recorded_with:
  goal: |
    Write a short report on [[input.quarter]] for the board, from these figures:
    [[input.figures]]
  inputs.quarter: Q1
  presets.analyst.model: llamacpp/SmolLM2-135M-Instruct
  presets.analyst.prompt: You work figures out exactly, and state only what they show.
  presets.critic.model: llamacpp/SmolLM2-135M-Instruct
  presets.critic.prompt: You review summaries for a board. A good one gives the totals, and agrees with the analysis.
  presets.lead.model: llamacpp/SmolLM2-135M-Instruct
  presets.lead.prompt: You lead a small team that writes business reports.
  presets.writer.model: llamacpp/SmolLM2-135M-Instruct
  presets.writer.prompt: You write plainly, for readers with little time.
  roles: analyst, writer
  roles.analyst.description: Works out totals and trends from figures
  roles.writer.description: Writes the text for the board
