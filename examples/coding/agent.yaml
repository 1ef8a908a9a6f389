# yaml-language-server: $schema=../../docs/agent.schema.json
#
# A planner splits a feature and a coder edits a repository. go test and a reviewer who sees the diff
# validate each task, and you sign it off.
#
#   examples/coding/new-project
#   baton run examples/coding/agent.yaml
#
# The replies below are scripted, so that this needs no key. The edits, go test and git diff are real.
# Add --model PROVIDER/MODEL to have a real model do the work. go test then runs code that the model
# wrote, with your rights.
#
# For an outside command-line agent as the coder, replace its tools and script with, say:
#   command: [my-agent, --non-interactive]   # reads the assignment on stdin
#   env: [MY_AGENT_KEY]
name: coding
goal: Implement Make in slug.go, so that the tests pass.
workspace: project

presets:
  lead:
    prompt: You split a feature into the fewest changes that each leave the tests passing.
    script:
      - "[task]Implement Make | role: coder | Lower-case the title, and join its words with dashes[/task]"
      - Make is implemented in slug.go. The tests pass, and the change is reviewed and signed off.
  coder:
    prompt: You make small, idiomatic changes to a Go repository. Never edit a test to make it pass.
    tools: [read_file, write_file, edit_file, list_files, search_files]
    script:
      - {tool: read_file, args: {path: slug.go}}
      - tool: write_file
        args:
          path: slug.go
          content: |
            // Package slug makes titles fit for addresses.
            package slug

            import "strings"

            // Make turns "Hello, World" into "hello-world".
            func Make(title string) string {
            	return strings.Join(strings.Fields(strings.ToLower(title)), "-")
            }
      - "[task done][[task_id]] | Make lower-cases the title and joins its words.[/task]"
      - tool: edit_file
        args:
          path: slug.go
          old: 'return strings.Join(strings.Fields(strings.ToLower(title)), "-")'
          new: |-
            isGap := func(r rune) bool { return strings.ContainsRune(" ,.!?", r) }
            	return strings.Join(strings.FieldsFunc(strings.ToLower(title), isGap), "-")
      - "[task done][[task_id]] | Make now drops punctuation too.[/task]"
  reviewer:
    prompt: You review the diff in the check output. Reject changes to tests, and anything beside the task.
    script:
      - "[task approve][[task_id]] | Only slug.go changed, and the tests pass.[/task]"

planner: lead
roles:
  coder:
    description: Edits the repository
    checks:
      - command: [go, test, ./...]
      - command: [git, add, --intent-to-add, .] # so that the diff shows new files too
      - command: [git, diff]
    validator: [reviewer, human]
