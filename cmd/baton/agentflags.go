package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/support/attach"
	"github.com/baton/baton/internal/term"
)

// defaultAgent is the file that init writes, and that run and check read when given no other.
const defaultAgent = "agent.yaml"

// agentFlags are the flags that change an agent file for one command.
type agentFlags struct {
	goal, model    string
	inputs, limits []string
	addressFlags
}

// addressFlags say where models are served.
type addressFlags struct{ baseURL, apiKeyEnv string }

func (f *addressFlags) register(cmd *cobra.Command) {
	cmd.Flags().Func("base-url", "call the models at this `URL`, such as that of vLLM, LM Studio or OpenRouter", func(address string) error {
		if f.baseURL = strings.TrimSpace(address); f.baseURL == "" {
			return errors.New("give an address, or leave the flag out to call the provider's own host")
		}
		return nil
	})
	cmd.Flags().StringVar(&f.apiKeyEnv, "api-key-env", "", "send the key in the variable of this `NAME`")
}

// register adds the flags, less --goal for a command that has no use for it.
func (f *agentFlags) register(cmd *cobra.Command, withGoal bool) {
	if withGoal {
		cmd.Flags().StringVar(&f.goal, "goal", "", "replace the agent's goal")
	}
	cmd.Flags().StringVar(&f.model, "model", "", "replace every preset's model or script: PROVIDER/MODEL, or a name from models")
	f.registerInputs(cmd)
}

// registerInputs adds the flags other than --goal and --model.
func (f *agentFlags) registerInputs(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.inputs, "input", nil, "set an input: NAME=VALUE, or NAME=@FILE for a text, image or PDF (@@ for a leading @)")
	f.addressFlags.register(cmd)
	registerLimits(cmd, &f.limits)
	cmd.ValidArgsFunction = cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt)
}

func registerLimits(cmd *cobra.Command, limits *[]string) {
	cmd.Flags().StringArrayVar(limits, "limit", nil, "set a limit: NAME=N, for calls, tokens, cost, parallel_tasks, tasks, rounds, steps or corrections")
}

// load reads the agent that the first argument names. It returns the inputs that the flags give.
func (f *agentFlags) load(args []string, loader config.Loader) (*config.Agent, map[string]string, error) {
	path := defaultAgent
	if len(args) > 0 {
		path = args[0]
		if _, err := os.Stat(path); err != nil && strings.Contains(path, " ") && !isAgentName(path) {
			return nil, nil, fmt.Errorf("no agent file is named %q; if that is a goal, give it with --goal", path)
		}
	} else if _, err := os.Stat(path); err != nil {
		return nil, nil, fmt.Errorf("name an agent file, or write %s with: baton init", path)
	}
	limits, err := pairs("limit", f.limits)
	if err != nil {
		return nil, nil, err
	}
	if loader.Inputs, err = pairs("input", f.inputs); err != nil {
		return nil, nil, err
	}
	loader.InputFiles = map[string]string{}
	files := map[string]attach.File{}
	for name, value := range loader.Inputs {
		path, isFile := strings.CutPrefix(value, "@")
		if !isFile || strings.HasPrefix(path, "@") {
			loader.Inputs[name] = path
			continue
		}
		if files[name], err = readInput(path); err != nil {
			return nil, nil, fmt.Errorf("--input %s: %w", name, err)
		}
		loader.InputFiles[name], loader.Inputs[name] = path, files[name].Value
	}
	loader.Overrides = config.Overrides{Goal: f.goal, Model: f.model, Limits: limits, BaseURL: f.baseURL, APIKeyEnv: f.apiKeyEnv}
	agent, err := loader.Load(path)
	if err == nil {
		agent.InputFiles = files
	}
	return agent, loader.Inputs, err
}

// warnOfPaths tells of a forgotten @. It is no error, since a file's name may be just what the agent is to work on.
func (a *app) warnOfPaths(agent *config.Agent, inputs map[string]string) {
	if config.MayOpenFiles(agent) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		if info, err := os.Stat(inputs[name]); err == nil && info.Mode().IsRegular() && !agent.IsPath(name) {
			fmt.Fprintln(a.stderr, term.Safe(fmt.Sprintf("The agent gets only the name of that file. For its content, write --input %s=@%s", name, inputs[name])))
		}
	}
}

func isAgentName(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

func pairs(flag string, given []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range given {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || strings.TrimSpace(name) == "" {
			return nil, fmt.Errorf("--%s %s: write it as NAME=VALUE", flag, pair)
		}
		values[name] = value
	}
	return values, nil
}

func readInput(path string) (attach.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return attach.File{}, fmt.Errorf("%w (for text that starts with @, write @@)", err)
	}
	defer file.Close()
	return attach.Read(path, file, nil)
}
