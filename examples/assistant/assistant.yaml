# A solo agent with file tools. Its replies are SCRIPTED, so it runs with no model or key, and
# writes the same two files whatever you ask. For a real one, add --model PROVIDER/MODEL.
goal: "Do these 2 things: 1. create a.txt containing A, 2. create b.txt containing B."
planner: assistant
workspace: out
skills_dir: skills

presets:
  assistant:
    prompt: |
      You help the user with the files in your workspace.
      For a request of several steps, make a plan first and keep it current. Answer briefly.
    # Add todo to this list for the five todo_* tools in place of plan.
    tools: [read_file, write_file, edit_file, list_files, search_files]
    script:
      - {tool: plan, args: {action: create, tasks: [Create a.txt containing A, Create b.txt containing B]}}
      - {tool: write_file, args: {path: a.txt, content: A}}
      - {tool: plan, args: {action: update, task: 1, status: done}}
      - {tool: write_file, args: {path: b.txt, content: B}}
      - {tool: plan, args: {action: update, task: 2, status: done}}
      - "This reply is scripted: a.txt and b.txt are in out/."
      - "My script has ended. To talk to a real model, start again with --model PROVIDER/MODEL."
