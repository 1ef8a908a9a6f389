package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/baton/baton/internal/support/option"
)

// Rereading says how a run's agent may change.
type Rereading struct {
	// Flags win over the file and over the agent's own Overrides. Only Model, BaseURL and APIKeyEnv count.
	Flags Overrides
	// Stuck marks a run that is paused for a model. It takes that model's params too, and is not left to go on as it is
	// where that would seem to ignore the user's mending.
	Stuck bool
	// Answered lists, by Reference, the models that the run must keep. Nil keeps all.
	Answered []string
}

// Reread returns a run's agent with the addresses, key variables, timeouts, rate limits and prices that its file has now.
// The notices are what the user should know of that.
func Reread(a *Agent, how Rereading) (reread *Agent, notices []string, err error) {
	if reread, err = a.withAddressFlags(how.Flags); err != nil {
		return nil, nil, err
	}
	overrides := reread.Overrides
	overrides.Model = cmp.Or(how.Flags.Model, overrides.Model)
	insists := how.Stuck || overrides.Model != a.Overrides.Model
	if _, err := os.Stat(a.File); errors.Is(err, fs.ErrNotExist) && overrides.Model == a.Overrides.Model {
		return reread, nil, nil
	}
	current, err := Loader{Overrides: overrides}.Load(a.File)
	if err != nil && insists {
		return nil, nil, fmt.Errorf("mend its agent file first, or move that away to go on as before:\n%w", err)
	} else if err != nil {
		return reread, []string{fmt.Sprintf("the run keeps its addresses and keys, as its agent file cannot be loaded: %v", err)}, nil
	}
	sameWork := current.Goal == a.Goal && slices.Equal(PresetsInUse(current), PresetsInUse(a))
	for _, name := range ModelsInUse(a) {
		was := reread.Models[name]
		now, found := a.counterpart(name, current)
		switch kept := fmt.Sprintf("the run keeps its model %s; for %s, start a new run, which may reuse this one", ReferenceOf(was), ReferenceOf(now)); {
		case !found:
			continue
		case ReferenceOf(now) == ReferenceOf(was):
			now = was.withConnection(now, how.Stuck && how.Answered != nil)
		case sameWork && how.Answered != nil && !slices.Contains(how.Answered, ReferenceOf(was)):
			now.Fallback, reread.Overrides.Model = was.Fallback, overrides.Model
			now = now.keepingAddressOf(was)
		case insists:
			return nil, nil, errors.New(kept + ", or put the old model back to go on")
		default:
			notices = append(notices, kept)
			continue
		}
		reread.Models[name] = now
		if now.BaseURL != a.Models[name].BaseURL || ReferenceOf(now) != ReferenceOf(was) {
			notices = append(notices, fmt.Sprintf("the run now calls %s at %s", ReferenceOf(now), cmp.Or(now.BaseURL, "its provider's own host")))
		}
	}
	if how.Stuck && how.Flags.BaseURL == "" && overrides.BaseURL != "" {
		notices = append(notices, option.Sprintf("the run keeps its --base-url %s, which wins over the agent file; give that again for another", overrides.BaseURL))
	}
	return reread, notices, nil
}

func (a *Agent) withAddressFlags(flags Overrides) (*Agent, error) {
	changed, problems := new(*a), &report{}
	changed.Models = maps.Clone(a.Models)
	o := &changed.Overrides
	if flags.BaseURL != "" && flags.BaseURL != o.BaseURL {
		o.BaseURL, o.APIKeyEnv = flags.BaseURL, "" // the earlier key was for another host
	}
	o.APIKeyEnv = cmp.Or(flags.APIKeyEnv, o.APIKeyEnv)
	if flags.BaseURL+flags.APIKeyEnv != "" {
		(&resolver{report: problems, agent: changed}).takeAddresses()
	}
	return changed, problems.err()
}

// counterpart finds the model that has a model's name in another agent, or else its place.
func (a *Agent) counterpart(name string, other *Agent) (Model, bool) {
	inUse := ModelsInUse(other)
	for preset, child := range a.children() {
		if own, ofChild := strings.CutPrefix(name, ChildModel(preset, "")); ofChild && other.Presets[preset].Agent != nil {
			name = ChildModel(preset, child.nameIn(other.Presets[preset].Agent, own))
		}
	}
	name = a.nameIn(other, name)
	return other.Models[name], slices.Contains(inUse, name)
}

func (a *Agent) nameIn(other *Agent, name string) string {
	inUse := ModelsInUse(other)
	for _, preset := range PresetsInUse(a) {
		if a.Presets[preset].Model == name && !slices.Contains(inUse, name) {
			name = other.Presets[preset].Model
			break
		}
	}
	return name
}

// keepingAddressOf keeps a shell that lacks an earlier model's variable from sending prompts to the maker.
func (m Model) keepingAddressOf(was Model) Model {
	if m.BaseURL == "" && was.AddressFromEnv && m.Provider == was.Provider {
		m.BaseURL, m.AddressFromEnv = was.BaseURL, true
		if m.APIKeyEnv == usualKeys[m.Provider] {
			m.APIKeyEnv = was.APIKeyEnv
		}
	}
	m.Price = cmp.Or(m.Price, was.Price) // a budget may rest on it
	return m
}

// withConnection takes from another model all that can change without changing what it answers, and maybe its params.
func (m Model) withConnection(other Model, paramsToo bool) Model {
	other = other.keepingAddressOf(m)
	other.ContextTokens, other.Fallback, other.BatchAPI = m.ContextTokens, m.Fallback, m.BatchAPI
	if !paramsToo {
		other.Params, other.MaxOutputTokens, other.StructuredOutput = m.Params, m.MaxOutputTokens, m.StructuredOutput
	}
	return other
}
