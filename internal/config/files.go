package config

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/support/placeholder"
)

// What a file holds, as messages say it.
const (
	holdsAgent  = "the agent"
	holdsScript = "a script"
	holdsSkill  = "a skill"
)

// FilesRead lists the files that loading or running the agent reads, by absolute path, with what each
// holds. Prompts, skills, schemas and inputs are known only for an agent that Load returned.
func FilesRead(a *Agent) map[string]string {
	files := map[string]string{}
	workspace := a.workspaceDir()
	commands := a.commandsInUse()
	for _, score := range a.Eval {
		commands = append(commands, withoutEmpty([][]string{score.Command})...)
	}
	for _, command := range commands {
		for _, path := range existingFiles(workspace, command[1:]...) {
			files[path] = "data that a command names"
		}
	}
	for _, path := range existingFiles(workspace, a.scriptsOfAll(commands)...) {
		files[path] = holdsScript
	}
	for _, child := range a.children() {
		maps.Copy(files, FilesRead(child))
	}
	maps.Copy(files, a.filesNamed())
	return files
}

// filesNamed lists the agent file and the files that it names outright.
func (a *Agent) filesNamed() map[string]string {
	files := map[string]string{}
	maps.Copy(files, a.NamedFiles)
	files[a.Rows.Path] = "the agent's rows"
	files[a.File] = holdsAgent
	delete(files, "")
	return files
}

// SeesEveryInput reports whether anything in use is handed all of a run's inputs, even those that no
// placeholder names: a command, the shell or a Go tool. An MCP server gets none, since runs share it.
func SeesEveryInput(a *Agent) bool {
	return len(a.commandsGivenInputs()) > 0 ||
		slices.ContainsFunc(a.toolsInUse(), func(name string) bool { return name == Shell || a.Tools[name].Custom })
}

// MayOpenFiles reports an agent with a tool or a command, which could make use of a path.
func MayOpenFiles(a *Agent) bool {
	for member := range Family(a) {
		if len(member.toolsInUse())+len(member.commandsGivenInputs()) > 0 {
			return true
		}
	}
	return false
}

// workspaceDir is where the commands of a run would start, if the run started in the current folder.
func (a *Agent) workspaceDir() string {
	// No folder has this name, just as a new run's own folder holds nothing yet.
	dir := placeholder.ParseTemplate(a.Workspace).Fill(func(string) string { return "[[run_id]]" })
	dir, _ = filepath.Abs(dir) // without a current folder, no run starts either
	return dir
}

// existingFiles returns the absolute paths of the names that are regular files, as seen from dir.
func existingFiles(dir string, names ...string) []string {
	var paths []string
	for _, name := range names {
		path := pathFrom(dir, name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			paths = append(paths, path)
		}
	}
	return paths
}

func pathFrom(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func isInside(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

func (a *Agent) toolsInUse() []string {
	var names []string
	for _, preset := range PresetsInUse(a) {
		for _, listed := range a.Presets[preset].Tools {
			name, _ := SplitTool(a, listed)
			names = append(names, name)
		}
	}
	return names
}

// commandsGivenInputs lists the commands of the presets, tools and checks in use.
func (a *Agent) commandsGivenInputs() [][]string {
	var commands [][]string
	for _, name := range PresetsInUse(a) {
		commands = append(commands, a.Presets[name].Command)
	}
	for _, name := range a.toolsInUse() {
		commands = append(commands, a.Tools[name].Command)
	}
	return withoutEmpty(append(commands, a.checkCommands()...))
}

func (a *Agent) checkCommands() [][]string {
	var commands [][]string
	for _, check := range AllChecks(a) {
		commands = append(commands, check.Command)
	}
	return withoutEmpty(commands)
}

func withoutEmpty(commands [][]string) [][]string {
	return slices.DeleteFunc(commands, func(command []string) bool { return len(command) == 0 })
}

// AllChecks lists the checks of the answer and of every role.
func AllChecks(a *Agent) []Check {
	checks := slices.Clone(a.Checks)
	for _, role := range byName(a.Roles) {
		checks = append(checks, role.Checks...)
	}
	return checks
}

// commandsInUse lists every command that a run can start, MCP servers included.
func (a *Agent) commandsInUse() [][]string {
	commands := a.commandsGivenInputs()
	for _, name := range a.toolsInUse() {
		if server := a.Tools[name].MCP; len(server) > 0 {
			commands = append(commands, server)
		}
	}
	return commands
}
