package config

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/support/lazy"
)

// This file decides which files belong to the agent, so that its file tools may not write them.

// judging matches the name of a script that judges work. A task that names one asks for it to pass.
var judging = lazy.Regexp(`(?i)check|test|verif|valid|grade|judge|score|eval|lint`)

// ProtectedFiles lists the files that file tools do not write, by absolute path, with what each holds.
// A folder named * stands for any folder.
func ProtectedFiles(a *Agent) map[string]string {
	if a.Protected != nil || a.File == "" {
		return a.Protected
	}
	// This is all that an agent stored by an earlier version tells.
	files := map[string]string{a.File: holdsAgent}
	for _, command := range a.commandsInUse() {
		if a.isBeside(command[0]) {
			files[command[0]] = holdsScript
		}
	}
	return files
}

// findProtected looks at the disk, and so must run before any model has written there.
func (a *Agent) findProtected() map[string]string {
	files := map[string]string{}
	for _, path := range a.scriptsOfAll(a.commandsInUse()) {
		if a.isAuthorsScript(path) {
			files[path] = holdsScript
		}
	}
	for path, holds := range a.filesNamed() {
		if holds == holdsSkill { // a new skill would join the agent
			path = filepath.Join(filepath.Dir(filepath.Dir(path)), "*", filepath.Base(path))
		}
		if holds != holdsScript {
			files[path] = holds
		}
	}
	return files
}

// isAuthorsScript tells a script that comes with the agent from one that a run is to write.
func (a *Agent) isAuthorsScript(path string) bool {
	workspace := a.workspaceDir()
	if slices.ContainsFunc(a.Dotfiles, func(entry string) bool { return pathFrom(workspace, entry) == path }) {
		return false
	}
	exists := len(existingFiles(workspace, path)) > 0
	isProgram := slices.ContainsFunc(a.commandsInUse(), func(command []string) bool { return command[0] == path })
	if isProgram && a.isBeside(path) {
		return exists || !a.isAskedFor(path)
	}
	return exists && !a.isAskedFor(path)
}

func (a *Agent) isBeside(path string) bool { return filepath.Dir(path) == filepath.Dir(a.File) }

// isAskedFor reports a script that a check runs in order to try it, as when a task says to fix solution.py.
func (a *Agent) isAskedFor(path string) bool {
	name := filepath.Base(path)
	if judging().MatchString(name) || !slices.Contains(a.scriptsOfAll(a.checkCommands()), path) {
		return false
	}
	texts := []string{a.Goal}
	for _, task := range a.Tasks {
		texts = append(texts, task.Title, task.Description)
	}
	whole, err := regexp.Compile(`(^|[^\w.-])` + regexp.QuoteMeta(name) + `\.?($|[^\w.-])`)
	return err == nil && whole.MatchString(strings.Join(texts, "\n"))
}
