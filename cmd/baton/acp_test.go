package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/testkit/modeltest"
	"github.com/baton/baton/presets"
)

func TestACPWithTheTypeScriptClient(t *testing.T) {
	runNodeClient(t, "../../internal/frontend/acp/testdata/editor.mjs")
}

// runNodeClient runs a Node test file, which starts baton itself.
func runNodeClient(t *testing.T, script string) {
	t.Helper()
	if os.Getenv("BATON_TEST_NODE_MODULES") == "" {
		t.Skip("set BATON_TEST_NODE_MODULES to a node_modules folder with the packages of .ci/peers")
	}
	script, err := filepath.Abs(script)
	if err == nil {
		_, err = os.Stat(script) // so that go test's cache notices a change
	}
	if err != nil {
		t.Fatal(err)
	}
	model := modeltest.Start(obey)
	defer model.Close()
	node := exec.CommandContext(t.Context(), "node", "--test-reporter=spec", script)
	node.Env = append(os.Environ(), "MODEL_URL="+model.URL, "TMPDIR="+t.TempDir())
	output, err := node.CombinedOutput()
	t.Log(string(output))
	if err != nil {
		t.Fatal(err)
	}
}

// obey is a scripted model that does as the last "do:" of a request says: hang, deny, say TEXT, or
// call TOOL ARGS and then repeat the result.
func obey(call modeltest.Call) modeltest.Answer {
	text := call.Text()
	order, _, _ := strings.Cut(text[strings.LastIndex(text, "do:")+len("do:"):], "\n")
	verb, rest, _ := strings.Cut(order, " ")
	switch last := call.Get("messages.@reverse.0"); {
	case last.Get("role").Str == "tool":
		return modeltest.Answer{Text: "Result: " + last.Get("content").Str}
	case verb == "hang":
		return modeltest.Answer{Hold: make(chan struct{})}
	case verb == "deny":
		return modeltest.Answer{Status: 401, Text: "the key is wrong"}
	case verb == "call":
		tool, args, _ := strings.Cut(rest, " ")
		return modeltest.Answer{ToolCalls: []presets.ToolCall{{ID: "call_0", Name: tool, Args: args}}}
	default:
		return modeltest.Answer{Text: rest}
	}
}
