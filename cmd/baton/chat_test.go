package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/baton/baton/internal/testkit/modeltest"
	"github.com/baton/baton/orchestrator"
)

// chatTerminal is the real program on a pseudo-terminal.
type chatTerminal struct {
	*os.File
	t      *testing.T
	cmd    *exec.Cmd
	unread []byte
}

func startInTerminal(t *testing.T, agent string, args ...string) *chatTerminal {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, defaultAgent), []byte(agent), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := batonCommand(t, dir, args...)
	cmd.Env = append(os.Environ(), "TERM=xterm-256color")
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 100, Rows: 24})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return &chatTerminal{File: file, t: t, cmd: cmd}
}

// on waits for a text, and then types.
func (c *chatTerminal) on(text, keys string) {
	c.t.Helper()
	for piece := make([]byte, 4096); !bytes.Contains(c.unread, []byte(text)); {
		n, err := c.Read(piece)
		c.unread = append(c.unread, piece[:n]...)
		if err != nil {
			c.t.Fatalf("never saw %q in %q: %v", text, c.unread, err)
		}
	}
	_, c.unread, _ = bytes.Cut(c.unread, []byte(text))
	_, _ = c.WriteString(keys)
}

func (c *chatTerminal) exits(code int) {
	c.t.Helper()
	_, _ = io.Copy(io.Discard, c) // it ends with an error when the program does
	_ = c.cmd.Wait()
	if c.cmd.ProcessState.ExitCode() != code {
		c.t.Errorf("%v, want exit code %d", c.cmd.ProcessState, code)
	}
}

// stalledAgent has a scripted model that never answers its first call.
func stalledAgent(t *testing.T) (agent string, called <-chan struct{}) {
	t.Helper()
	first := make(chan struct{})
	server := modeltest.Start(func(call modeltest.Call) modeltest.Answer {
		if call.Number > 1 {
			return modeltest.Answer{Text: "Answered."}
		}
		close(first)
		return modeltest.Answer{Hold: make(chan struct{})}
	})
	t.Cleanup(server.Close)
	return "planner: me\nmodel: m\npresets: {me: }\nmodels: {m: {provider: openai, model: m, base_url: '" + server.URL + "'}}", first
}

func TestChatSurvivesCtrlC(t *testing.T) {
	for _, c := range []struct {
		args   []string
		prompt string
		code   int
	}{{[]string{"chat"}, "> ", 130}, {[]string{"chat", "--tui"}, "/help", 0}} {
		agent, called := stalledAgent(t)
		terminal := startInTerminal(t, agent, c.args...)
		terminal.on(c.prompt, "Hello\r")
		<-called
		terminal.on("", "\x03")
		terminal.on("Stopped.", "Again\r")
		terminal.on("Answered.", "")
		if c.code == 0 {
			terminal.on("", "/quit\r")
		} else {
			terminal.on("> ", "\x03")
		}
		terminal.on("The chat is saved", "")
		terminal.exits(c.code)
	}
}

func TestChatLeavesOnSIGTERM(t *testing.T) {
	for prompt, args := range map[string][]string{"> ": {"chat"}, "/help": {"chat", "--tui"}} {
		agent, called := stalledAgent(t)
		terminal := startInTerminal(t, agent, args...)
		terminal.on(prompt, "Hello\r")
		<-called
		if err := terminal.cmd.Process.Signal(syscall.SIGTERM); err != nil {
			t.Fatal(err)
		}
		terminal.exits(143)
	}
}

func TestRunInTUIReturnsTheOutcome(t *testing.T) {
	const agent = `
tasks: [{title: Draft, role: w}]
presets: {w: {script: ["[task done]1 | Forty-two[/task]"]}}
roles: {w: {validator: human}}`
	terminal := startInTerminal(t, agent, "run", "--tui", "--id", "r")
	terminal.on("approves", "y")
	terminal.on("complete!", "q")
	terminal.on("Forty-two\r\nrun r done", "")
	terminal.exits(0)

	terminal = startInTerminal(t, agent, "run", "--tui", "--id", "r")
	terminal.on("approves", "q")
	terminal.on("baton task approve r 1", "")
	terminal.exits(exitPaused)
}

func TestLineModeEditsRecallsAndPastes(t *testing.T) {
	terminal := startInTerminal(t, "planner: me\npresets: {me: {script: [One., Two., Three., Four., Five.]}}", "chat")
	long := strings.Repeat("x", 5000)
	terminal.on("> ", "ello\x1b[HH\x1b[F!\x1bOD you\r") // Home, End and ←
	terminal.on("One.\r\n", "")
	terminal.on("> ", "\x1b[A\x7f?\r") // ↑ and Backspace
	terminal.on("Two.\r\n", "")
	terminal.on("> ", "See \x1b[200~a\tb\r/quit\rc\x1b[201~ now\r")
	terminal.on("Three.\r\n", "")
	terminal.on("> ", "unmarked\rpaste\r")
	terminal.on("Four.\r\n", "")
	terminal.on("> ", long+"\r")
	terminal.on("Five.\r\n", "")
	terminal.on("> ", "/add Mine\r")
	terminal.on("added task 1", "")
	terminal.on("> ", "\x04")
	terminal.exits(0)

	engine, err := orchestrator.Open(t.Context(), orchestrator.Options{DB: filepath.Join(terminal.cmd.Dir, orchestrator.DefaultDB)})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	result, err := engine.Show(t.Context(), orchestrator.Last)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, exchange := range result.Chat {
		got = append(got, exchange.Ask)
	}
	if want := []string{"Hello you!", "Hello you?", "See a\tb\n/quit\nc now", "unmarked\npaste", long}; !slices.Equal(got, want) {
		t.Errorf("sent %q", got)
	}
}

func TestChatRefusesALineThatTheTerminalCut(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux cuts a typed line silently")
	}
	agent, called := stalledAgent(t)
	terminal := startInTerminal(t, agent, "chat")
	terminal.on("> ", "Hello\r")
	<-called
	terminal.on("", strings.Repeat("x", 5000)+"\r") // while no prompt is shown
	terminal.on("x\r\n", "")
	if err := terminal.cmd.Process.Signal(syscall.SIGINT); err != nil { // Ctrl-C would also drop the line
		t.Fatal(err)
	}
	terminal.on("Not sent", "/quit\r")
	terminal.exits(0)
}
