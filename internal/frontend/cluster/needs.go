package cluster

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
)

// lacks reports what this machine lacks to run an agent: keys, programs, or the folder that the run
// was started in. Found out later, that would pause the run, or fail a task, where another worker
// would have done it.
func lacks(agent *config.Agent, dir, workspace string) error {
	problems := []error{agent.CheckKeys(os.Getenv)}
	// A run's own work may create the program of a preset or a check, but not that of a tool.
	var ofTools, others [][]string
	usesWorkspace := false
	for member := range config.Family(agent) {
		for _, name := range config.PresetsInUse(member) {
			preset := member.Presets[name]
			others = append(others, preset.Command)
			for _, listed := range preset.Tools {
				listed, _ = config.SplitTool(member, listed)
				tool := member.Tools[listed]
				ofTools = append(ofTools, tool.Command, tool.MCP)
				usesWorkspace = usesWorkspace || listed != config.Todo && tool.MCPURL == "" && !tool.Custom
				if tool.TokenEnv != "" && strings.TrimSpace(os.Getenv(tool.TokenEnv)) == "" {
					problems = append(problems, fmt.Errorf("%s is not set, and tool %q needs it", tool.TokenEnv, listed))
				}
			}
		}
		for _, check := range config.AllChecks(member) {
			others = append(others, check.Command)
		}
	}
	for i, command := range slices.Concat(ofTools, others) {
		if len(command) == 0 {
			continue
		}
		usesWorkspace = true
		program := command[0]
		if !filepath.IsAbs(program) && strings.Contains(program, "/") {
			program = filepath.Join(workspace, program)
			if i >= len(ofTools) {
				continue
			}
		}
		if _, err := exec.LookPath(program); err != nil {
			problems = append(problems, fmt.Errorf("the program %s is not installed", command[0]))
		}
	}
	if usesWorkspace && workspace == dir {
		if _, err := os.Stat(dir); err != nil {
			problems = append(problems, fmt.Errorf("the workspace %s is not there; mount it, or set workspace in the agent file", dir))
		}
	}
	return errors.Join(problems...)
}
