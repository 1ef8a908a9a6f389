package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/support/lazy"
	"github.com/baton/baton/internal/support/shell"
)

// This file finds the code that a command runs.

var (
	// interpreter matches the programs whose first argument is code. Any other program's may be data that it writes.
	interpreter = lazy.Regexp(`^((python|pypy|ruby|perl|php|lua)[0-9.]*|(ba|da|z|k)?sh|fish|pwsh|node|deno|bun|tsx|ts-node|uv|go|java|Rscript|julia|g?awk|jq)$`)
	shellName   = lazy.Regexp(`^(ba|da|z|k)?sh$`)
	// inlineFlag is a shell's -c, alone or with other letters, and optionFlag its -o, which takes a value.
	inlineFlag, optionFlag = lazy.Regexp(`^-[a-z]*c[a-z]*$`), lazy.Regexp(`^-[a-z]*o$`)
	// wrapper matches the programs that start another, and wrapperArgument what may stand between the two.
	wrapper, wrapperArgument = lazy.Regexp(`^(env|exec|nice|nohup|time|timeout)$`), lazy.Regexp(`^-|=|^[0-9.]+[smh]?$`)
	// takesText matches the programs among whose arguments the name of an interpreter is only a word.
	takesText = lazy.Regexp(`^([ef]?grep|rg|echo|printf|test)$`)
)

// Scripts lists, by absolute path and in order, the existing files that the commands in use run as the
// agent's own code: a program named by its path, as in ./post.sh, or an interpreter's first argument, as
// in python3 post.py, also inside sh -c. Installed programs are left out. So is all of a workspace that a
// model can write in, since a file there may be the work of a run.
func Scripts(a *Agent) []string {
	workspace := a.workspaceDir()
	scripts := existingFiles(workspace, a.scriptsOfAll(a.commandsInUse())...)
	if slices.ContainsFunc(PresetsInUse(a), a.WritesFiles) {
		scripts = slices.DeleteFunc(scripts, func(path string) bool { return isInside(workspace, path) })
	}
	slices.Sort(scripts)
	return slices.Compact(scripts)
}

// scriptsOfAll returns absolute paths, which need not exist.
func (a *Agent) scriptsOfAll(commands [][]string) []string {
	var scripts []string
	workspace := a.workspaceDir()
	for _, command := range commands {
		scripts = append(scripts, a.scriptsOf(command, workspace)...)
	}
	return scripts
}

func (a *Agent) scriptsOf(command []string, dir string) []string {
	var scripts []string
	program := programOf(command)
	if a.isOwnProgram(program) {
		scripts = append(scripts, pathFrom(dir, program))
	}
	// The interpreter need not come first, as in poetry run python3 post.py.
	at := slices.IndexFunc(command, func(word string) bool { return interpreter().MatchString(filepath.Base(word)) })
	if at < 0 || takesText().MatchString(filepath.Base(program)) {
		return scripts
	}
	inShell, inline := false, false
	for i := at; i < len(command); i++ {
		switch word := command[i]; {
		case inline && !strings.HasPrefix(word, "-"):
			return append(scripts, a.scriptsInShell(word, dir)...)
		case interpreter().MatchString(filepath.Base(word)):
			inShell = shellName().MatchString(filepath.Base(word))
		case inShell && inlineFlag().MatchString(word):
			inline = true
		case inShell && optionFlag().MatchString(word):
			i++
		case word != "run" && !strings.HasPrefix(word, "-"):
			return append(scripts, pathFrom(dir, word))
		}
	}
	return scripts
}

// scriptsInShell reads the text of sh -c.
func (a *Agent) scriptsInShell(text, dir string) []string {
	var scripts []string
	for _, words := range shell.Commands(text) {
		switch name := words[0]; {
		case name == "cd" && len(words) == 2:
			dir = pathFrom(dir, words[1])
		case (name == "." || name == "source") && len(words) > 1:
			scripts = append(scripts, pathFrom(dir, words[1]))
		default:
			scripts = append(scripts, a.scriptsOf(words, dir)...)
		}
	}
	return scripts
}

// programOf looks past wrappers, as in env DEBUG=1 timeout 5 ./post.sh.
func programOf(command []string) string {
	for i, word := range command {
		if !wrapper().MatchString(filepath.Base(word)) && (i == 0 || !wrapperArgument().MatchString(word)) {
			return word
		}
	}
	return command[0]
}

// isOwnProgram tells a program that comes with the agent from one that is installed.
func (a *Agent) isOwnProgram(program string) bool {
	name := filepath.Base(program)
	if program == "" || name == program || interpreter().MatchString(name) {
		return false
	}
	return !filepath.IsAbs(program) || a.NamedFiles[program] == holdsScript || isInside(filepath.Dir(a.File), program)
}
