package orchestrator

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/core/script"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/support/secret"
	"github.com/baton/baton/presets"
)

// preparedAgent is an agent as it is stored with its runs, made ready to run.
type preparedAgent struct {
	*program.Program
	body        []byte
	digest      string
	fingerprint func() string
	scripts     map[scriptKey]*script.Script
	secrets     *secret.Redactor
	sizes       map[string]*replySizes // by model

	// ready builds the models and finds what the Engine lacks. Only running needs it.
	ready  func() error
	models map[string]presets.Model
}

type scriptKey struct {
	agent  *config.Agent
	preset string
}

// prepare makes an agent ready to run, unless the cache has it.
func (e *Engine) prepare(agent *config.Agent) (*preparedAgent, error) {
	given, err := json.Marshal(agent)
	if err != nil {
		return nil, fmt.Errorf("agent %s cannot be stored: %w", agent.Name, err)
	}
	if t, ok := e.agents.Get(digestOf(given)); ok {
		return t, nil
	}
	resolved, err := agent.Resolve()
	if err != nil {
		return nil, err
	}
	t, err := e.teamOfResolved(resolved)
	if err == nil {
		e.agents.Add(digestOf(given), t)
	}
	return t, err
}

func (e *Engine) teamOfResolved(agent *config.Agent) (*preparedAgent, error) {
	body, err := json.Marshal(agent)
	if err != nil {
		return nil, err
	}
	if secrets := secret.Of(agent); secrets.Redact(string(body)) != string(body) {
		if body, err = withoutSecrets(body, secrets); err != nil {
			return nil, err
		}
	}
	return e.newTeam(body)
}

// withoutSecrets takes the secrets out of an agent's stored form. Commands and paths must still work,
// so they get references. Other texts, such as a goal that was pasted from a log, lose them for good.
func withoutSecrets(body []byte, secrets *secret.Redactor) ([]byte, error) {
	agent, err := decodeAgent(body)
	if err != nil {
		return nil, err
	}
	config.RewriteCommands(agent, secrets.Refer)
	config.RewritePaths(agent, secrets.Refer)
	body, err = json.Marshal(agent)
	return []byte(secrets.Redact(string(body))), err
}

func decodeAgent(body []byte) (*config.Agent, error) {
	agent, decoder := &config.Agent{}, json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber() // a seed among the params may be too long for a float
	return agent, decoder.Decode(agent)
}

// prepareForRow spares each row of a batch the encoding of its agent.
func (e *Engine) prepareForRow(agent *config.Agent, row journal.RowOptions) (*preparedAgent, error) {
	if row.Fingerprint == "" {
		return e.prepare(agent)
	} else if t, ok := e.rowAgents.Get(agent); ok {
		return t, nil
	}
	t, err := e.prepare(agent)
	if err == nil {
		e.rowAgents.Add(agent, t)
	}
	return t, err
}

func (e *Engine) loadAgent(ctx context.Context, digest string) (*preparedAgent, error) {
	if t, ok := e.agents.Get(digest); ok {
		return t, nil
	}
	body, err := e.store.Agent(ctx, digest)
	if err != nil {
		return nil, fmt.Errorf("read its agent: %w", err)
	}
	if digestOf(body) != digest {
		return nil, errors.New("its stored agent is damaged")
	}
	t, err := e.newTeam(body)
	if err == nil {
		e.agents.Add(digest, t)
	}
	return t, err
}

func digestOf(body []byte) string {
	digest := sha256.Sum256(body)
	return hex.EncodeToString(digest[:12])
}

// newTeam always starts from the stored form, so that a resumed run has the very agent it began
// with. It does not check the agent again: a later version's stricter checks must not lock old runs.
func (e *Engine) newTeam(body []byte) (*preparedAgent, error) {
	agent, err := decodeAgent(body)
	if err != nil {
		return nil, err
	}
	// Commands keep their references until they start, since records and prompts quote them.
	config.RewritePaths(agent, secret.Fill)
	unfilled := checkReferences(agent)
	compiled, err := program.Compile(agent)
	if err != nil {
		return nil, err
	}
	t := &preparedAgent{
		Program: compiled, body: body, digest: digestOf(body), fingerprint: sync.OnceValue(compiled.Fingerprint),
		scripts: map[scriptKey]*script.Script{}, secrets: secret.Of(agent), sizes: map[string]*replySizes{},
	}
	for name := range agent.Models {
		t.sizes[name] = &replySizes{}
	}
	for member := range config.Family(agent) {
		for name, preset := range member.Presets {
			if len(preset.Script) > 0 {
				t.scripts[scriptKey{member, name}] = script.New(preset.Script)
			}
		}
	}
	t.ready = sync.OnceValue(func() error { return errors.Join(unfilled, e.bindModelsAndTools(t)) })
	return t, nil
}

// checkReferences reports a secret that a command or path needs, and that the environment now lacks.
func checkReferences(agent *config.Agent) (unfilled error) {
	check := func(text string) string {
		unfilled = cmp.Or(unfilled, secret.CheckReferences(text))
		return text
	}
	config.RewriteCommands(agent, check)
	config.RewritePaths(agent, check)
	return unfilled
}

func (e *Engine) bindModelsAndTools(t *preparedAgent) error {
	var problems []error
	t.models = map[string]presets.Model{}
	for member := range config.Family(t.Agent) {
		problems = append(problems, e.box.Check(member))
		for _, check := range config.AllChecks(member) {
			if check.Custom != "" && e.options.Checks[check.Custom] == nil {
				problems = append(problems, fmt.Errorf("check %q is not registered: a Go program gives it in Options.Checks", check.Custom))
			}
		}
	}
	for _, name := range config.ModelsInUse(t.Agent) {
		var err error
		t.models[name], err = e.models.get(e.options, t.Agent.Models[name])
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

// Redactor returns what blanks an agent's secrets out of a text, as they are out of all that is stored.
func (e internal) Redactor(agent *config.Agent) (func(string) string, error) {
	t, err := e.prepare(agent)
	if err != nil {
		return nil, err
	}
	return t.redact, nil
}

// redact blanks the agent's secrets out of a text that came from outside, and makes it valid UTF-8.
func (t *preparedAgent) redact(text string) string {
	if text = t.secrets.Redact(text); utf8.ValidString(text) { // which is several times quicker than mending nothing
		return text
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// models builds each distinct model once, so that every agent and run shares its limits.
type models struct {
	mutex sync.Mutex
	built map[string]presets.Model
}

func (m *models) get(options Options, settings config.Model) (presets.Model, error) {
	if settings.Provider == config.Custom {
		if model := options.Models[settings.Model]; model != nil {
			return presets.ModelFunc(func(ctx context.Context, request presets.Request) (presets.Reply, error) {
				ctx, cancel := context.WithTimeout(ctx, settings.Timeout)
				defer cancel()
				return model.Complete(ctx, request)
			}), nil
		}
		return nil, fmt.Errorf("model custom/%s is not registered: a Go program gives it in Options.Models", settings.Model)
	}
	if options.NewModel == nil {
		return nil, fmt.Errorf("model %s/%s needs Options.NewModel, such as providers.New", settings.Provider, settings.Model)
	}
	settings.BaseURL = secret.Fill(settings.BaseURL)
	settings.Price, settings.Fallback, settings.BatchAPI = nil, "", nil // they are the engine's business
	key, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if model := m.built[string(key)]; model != nil {
		return model, nil
	}
	model, err := options.NewModel(settings)
	if err != nil {
		return nil, err
	}
	if m.built == nil {
		m.built = map[string]presets.Model{}
	}
	m.built[string(key)] = model
	return model, nil
}

// Ready reports what would keep this Engine from running an agent: mistakes in it, and models,
// tools or checks that are not registered.
func (e *Engine) Ready(agent *config.Agent) error {
	t, err := e.prepare(agent)
	if err != nil {
		return err
	}
	return t.ready()
}

// Fingerprint changes when an agent would do its work another way: other prompts, models, roles,
// checks or tasks. Limits, addresses, keys and prices leave it alone. Each run keeps its agent's.
func (e internal) Fingerprint(agent *config.Agent) (string, error) {
	t, err := e.prepare(agent)
	if err != nil {
		return "", err
	}
	return t.fingerprint(), nil
}
