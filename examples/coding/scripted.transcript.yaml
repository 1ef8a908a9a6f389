format: 1
agent: agent.yaml
turns:
  - preset: lead
    key: 8b8f2f58172dd424cfe5
    reply: '[task]Implement Make | role: coder | Lower-case the title, and join its words with dashes[/task]'
  - preset: coder
    task: 1
    key: 052e0c254ab03c0cadad
    tool_calls:
      - name: read_file
        args: '{"path":"slug.go"}'
  - tool: read_file
    task: 1
    result: |
      // Package slug makes titles fit for addresses.
      package slug

      // Make turns "Hello, World" into "hello-world".
      func Make(title string) string { return title }
  - preset: coder
    task: 1
    key: 3cf348f6ab25e3386f82
    tool_calls:
      - name: write_file
        args: '{"content":"// Package slug makes titles fit for addresses.\npackage slug\n\nimport \"strings\"\n\n// Make turns \"Hello, World\" into \"hello-world\".\nfunc Make(title string) string {\n\treturn strings.Join(strings.Fields(strings.ToLower(title)), \"-\")\n}\n","path":"slug.go"}'
  - tool: write_file
    task: 1
    result: Wrote 230 bytes to slug.go.
  - preset: coder
    task: 1
    key: 73413e5084f728000177
    reply: '[task done]1 | Make lower-cases the title and joins its words.[/task]'
  - check: go
    task: 1
    result: |-
      --- FAIL: TestMake (0.00s)
          slug_test.go:8: Make("Stop, thief!") = "stop,-thief!", want "stop-thief"
      FAIL
      FAIL	slug	0.002s
      FAIL
      exit status 1
    failed: true
  - preset: coder
    task: 1
    key: ca499f72a8c63fdeab39
    tool_calls:
      - name: edit_file
        args: '{"new":"isGap := func(r rune) bool { return strings.ContainsRune(\" ,.!?\", r) }\n\treturn strings.Join(strings.FieldsFunc(strings.ToLower(title), isGap), \"-\")","old":"return strings.Join(strings.Fields(strings.ToLower(title)), \"-\")","path":"slug.go"}'
  - tool: edit_file
    task: 1
    result: Edited slug.go at line 8.
  - preset: coder
    task: 1
    key: e4fa3e3a2b3d1d78d89d
    reply: '[task done]1 | Make now drops punctuation too.[/task]'
  - check: go
    task: 1
    result: "ok  \tslug\t0.002s"
  - check: git
    task: 1
    result: ""
  - check: git
    task: 1
    result: "diff --git a/slug.go b/slug.go\nindex c26a0f8..fac879e 100644\n--- a/slug.go\n+++ b/slug.go\n@@ -1,5 +1,10 @@\n // Package slug makes titles fit for addresses.\n package slug\n \n+import \"strings\"\n+\n // Make turns \"Hello, World\" into \"hello-world\".\n-func Make(title string) string { return title }\n+func Make(title string) string {\n+\tisGap := func(r rune) bool { return strings.ContainsRune(\" ,.!?\", r) }\n+\treturn strings.Join(strings.FieldsFunc(strings.ToLower(title), isGap), \"-\")\n+}"
  - preset: reviewer
    task: 1
    key: a14ccea27b9861158411
    reply: '[task approve]1 | Only slug.go changed, and the tests pass.[/task]'
  - run: paused
  - edit:
      op: approve
      task: 1
  - run: resumed
  - preset: lead
    key: d7bad03b69b5457ce18f
    reply: Make is implemented in slug.go. The tests pass, and the change is reviewed and signed off.
expect:
  status: done
  answer: Make is implemented in slug.go. The tests pass, and the change is reviewed and signed off.
  tasks:
    - {id: 1, status: done, attempts: 2}
recorded_with:
  goal: Implement Make in slug.go, so that the tests pass.
  presets.coder.model: script 4e1f11cb76a255e29d8f
  presets.coder.prompt: You make small, idiomatic changes to a Go repository. Never edit a test to make it pass.
  presets.coder.setup: |-
    tool read_file
    tool write_file
    tool edit_file
    tool list_files
    tool search_files
  presets.lead.model: script 5d1b612cbc1099275b20
  presets.lead.prompt: You split a feature into the fewest changes that each leave the tests passing.
  presets.reviewer.model: script ae79a8b311e8bb74c1e7
  presets.reviewer.prompt: You review the diff in the check output. Reject changes to tests, and anything beside the task.
  roles: coder
  roles.coder.description: Edits the repository
