package main

import (
	"go/scanner"
	"go/token"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"gopkg.in/yaml.v3"
)

const repository = "../.."

var (
	codeBlock = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	link      = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	// attended marks the commands that wait for a person, a client or a database server.
	attended = regexp.MustCompile(`--tui|--queue|postgres|^baton (serve|worker|acp|mcp)|^baton chat \S+ *(#|$)`)
)

func mustDo(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	mustDo(t, err)
	return string(text)
}

// TestManual follows each page: it runs its baton commands in order, loads its agents, plays its
// transcripts, finds its Go code in a test, and follows its links.
func TestManual(t *testing.T) {
	pages, err := filepath.Glob(repository + "/docs/*.md")
	mustDo(t, err)
	testCode := goTestCode(t)
	for _, page := range append(pages, repository+"/README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, folder := readText(t, page), readersFolder(t)
			for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
				switch code := block[2]; block[1] {
				case "sh":
					followCommands(t, folder, code)
				case "yaml":
					followYAML(t, folder, code)
				case "go":
					if !strings.Contains(testCode, goTokens(code)) {
						t.Errorf("no test holds this code:\n%s", code)
					}
				}
			}
			for _, target := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
				followLink(t, page, target[1], target[2])
			}
		})
	}
}

// readersFolder has the examples, and the files and the board that pages speak of as the reader's own.
func readersFolder(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	mustDo(t, os.CopyFS(filepath.Join(folder, "examples"), os.DirFS(repository+"/examples")))
	mustDo(t, os.CopyFS(filepath.Join(folder, "skills"), os.DirFS(repository+"/examples/assistant/skills")))
	for name, content := range map[string]string{
		"report.yaml":    string(starter),
		"triage.yaml":    readText(t, repository+"/examples/ticket-triage/agent.yaml"),
		"assistant.yaml": readText(t, repository+"/examples/assistant/assistant.yaml"),
	} {
		mustDo(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	tickets := excelize.NewFile()
	mustDo(t, tickets.SetSheetRow("Sheet1", "A1", &[]string{"subject", "message"}))
	mustDo(t, tickets.SetSheetRow("Sheet1", "A2", &[]string{"Hello", "It is broken."}))
	mustDo(t, tickets.SaveAs(filepath.Join(folder, "tickets.xlsx")))
	succeed(t, batonCommand(t, folder, "mcp", "--id", "release"))
	return folder
}

func succeed(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v: %v\n%s", cmd.Args, err, output)
	}
}

func followCommands(t *testing.T, folder, script string) {
	t.Helper()
	for line := range strings.Lines(strings.ReplaceAll(script, "go run ./cmd/baton", "baton")) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "baton ") {
			continue
		}
		if !attended.MatchString(line) {
			cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
			cmd.Dir = folder
			succeed(t, cmd)
			continue
		}
		line, _, _ = strings.Cut(line, " #")
		cmd, args, err := newRoot(&app{stdout: io.Discard, stderr: io.Discard}).Find(strings.Fields(line)[1:])
		if err == nil {
			err = cmd.ParseFlags(args)
		}
		if err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}

// followYAML completes a part of an agent file with the least that makes it whole.
func followYAML(t *testing.T, folder, code string) {
	t.Helper()
	var keys map[string]any
	mustDo(t, yaml.Unmarshal([]byte(code), &keys))
	command := "check"
	switch {
	case keys["scrape_configs"] != nil: // it is for Prometheus
		return
	case keys["turns"] != nil:
		command = "test"
	case keys["planner"] == nil && keys["tasks"] == nil:
		if !strings.Contains(code, "presets:\n") {
			code += "presets:\n"
		}
		code = strings.Replace(code, "presets:\n", "presets:\n  someone:\n", 1) + "planner: someone\n"
		if keys["model"] == nil {
			code += "model: ollama/any\n"
		}
	}
	mustDo(t, os.WriteFile(filepath.Join(folder, "snippet.yaml"), []byte(code), 0o600))
	succeed(t, batonCommand(t, folder, command, "snippet.yaml"))
}

func followLink(t *testing.T, page, path, anchor string) {
	t.Helper()
	if path != "" {
		page = filepath.Join(filepath.Dir(page), path)
	}
	heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(regexp.QuoteMeta(anchor), "-", `\W+`) + `$`)
	if _, err := os.Stat(page); err != nil || anchor != "" && !heading.MatchString(readText(t, page)) {
		t.Errorf("the link to %s#%s leads nowhere", path, anchor)
	}
}

func goTestCode(t *testing.T) string {
	t.Helper()
	var code strings.Builder
	mustDo(t, fs.WalkDir(os.DirFS(repository), ".", func(path string, _ fs.DirEntry, err error) error {
		if strings.Contains(filepath.Base(path), "example") && strings.HasSuffix(path, "_test.go") {
			code.WriteString(goTokens(readText(t, filepath.Join(repository, path))))
		}
		return err
	}))
	return code.String()
}

// goTokens is code without its layout and comments.
func goTokens(code string) string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	var tokens strings.Builder
	for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
		tokens.WriteString(kind.String() + text + " ")
	}
	return tokens.String()
}
