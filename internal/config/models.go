package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/presets"
)

const (
	defaultContextTokens       = 128_000
	defaultOllamaContextTokens = 16_384
	defaultRetries             = 5
	defaultTimeout             = 10 * time.Minute
)

var (
	providers  = []string{OpenAI, Anthropic, Ollama, LlamaCpp, Custom}
	openAIAPIs = []string{"chat", "responses"}
	usualKeys  = map[string]string{OpenAI: "OPENAI_API_KEY", Anthropic: "ANTHROPIC_API_KEY"}
	// The version of the Messages API in use answers these with an error.
	anthropicRefuses = []string{"temperature", "top_p", "top_k"}
)

func (r *resolver) models() {
	a := r.agent
	for name, model := range byName(a.Models) {
		at := place{"models", name}
		a.Models[name] = withDefaults(model)
		r.checkModel(at, a.Models[name])
		r.useModel(at.to("fallback"), model.Fallback)
	}
	r.useModel(placeOf("model", a.Overrides.Model), a.Model)
	r.fallbackCycles()
}

func withDefaults(m Model) Model {
	m.Provider = strings.ToLower(m.Provider)
	m.Params = maps.Clone(m.Params)
	m.APIKeyEnv = cmp.Or(m.APIKeyEnv, usualKey(m))
	if m.Provider == Ollama {
		m.ContextTokens = cmp.Or(m.ContextTokens, defaultOllamaContextTokens)
	}
	m.ContextTokens = cmp.Or(m.ContextTokens, defaultContextTokens)
	m.Timeout = cmp.Or(m.Timeout, defaultTimeout)
	m.Retries = new(*cmp.Or(m.Retries, new(defaultRetries)))
	return m
}

// useModel checks a reference, and enters a PROVIDER/MODEL one among the models.
func (r *resolver) useModel(at place, reference string) {
	a := r.agent
	if _, defined := a.Models[reference]; defined || reference == "" || r.unread["models"] {
		return
	}
	provider, name, hasProvider := strings.Cut(reference, "/")
	switch {
	case !hasProvider && len(a.Models) == 0:
		r.add(at, "unknown model %q; write PROVIDER/MODEL, as in ollama/qwen3:4b, or define it under models:", brief(reference))
	case !hasProvider:
		r.add(at, "%s (or write PROVIDER/MODEL)", r.unknown("model", reference, maps.Keys(a.Models)))
	case !slices.Contains(providers, strings.ToLower(provider)):
		r.unknownProvider(at, provider, reference == a.Overrides.Model)
	case strings.TrimSpace(name) == "":
		r.add(at, "%q names no model; add the model's name after the slash", reference)
	default:
		if a.Models == nil {
			a.Models = map[string]Model{}
		}
		a.Models[reference] = withDefaults(Model{Provider: provider, Model: name})
	}
}

func (r *resolver) checkModel(at place, m Model) {
	if m.Provider == "" {
		r.add(at.to("provider"), "missing; use one of %s", strings.Join(providers, ", "))
	} else if !slices.Contains(providers, m.Provider) {
		r.unknownProvider(at.to("provider"), m.Provider, false)
	}
	if strings.TrimSpace(m.Model) == "" {
		r.add(at.to("model"), "missing; give the name by which the provider knows the model")
	}
	r.address(at.to("base_url"), m.BaseURL, "api_key_env")
	r.variable(at.to("api_key_env"), m.APIKeyEnv)
	r.oneOf(at.to("api"), m.API, openAIAPIs)
	if m.API != "" && m.Provider != OpenAI {
		r.add(at.to("api"), "only provider openai has a choice of APIs; remove this")
	}
	if m.BatchAPI != nil && *m.BatchAPI && !HasBatchAPI(m) {
		r.add(at.to("batch_api"), "only providers openai and anthropic have a Batch API; remove this")
	}
	r.notNegative(at, map[string]int{
		"max_output_tokens": m.MaxOutputTokens, "context_tokens": m.ContextTokens, "retries": *m.Retries,
		"timeout": cmp.Compare(m.Timeout, 0), "concurrency": m.Concurrency,
		"requests_per_minute": m.RequestsPerMinute, "tokens_per_minute": m.TokensPerMinute,
	})
	if m.ContextTokens > 0 && m.MaxOutputTokens >= m.ContextTokens {
		r.add(at.to("max_output_tokens"), "this leaves no room for a prompt in %d tokens; lower it, or raise context_tokens", m.ContextTokens)
	}
	if _, err := json.Marshal(m.Params); err != nil {
		r.add(at.to("params"), "%v; use only values that JSON can hold", err)
	}
	for _, name := range []string{"base_url", "api_base", "api_key"} {
		if _, set := m.Params[name]; set {
			r.add(at.to("params", name), "params are sent to the server; set base_url and api_key_env beside them instead")
		}
	}
	for _, name := range anthropicRefuses {
		if _, set := m.Params[name]; set && m.Provider == Anthropic {
			r.add(at.to("params", name), "Anthropic's API refuses this parameter; remove it")
		}
	}
	if m.Price != nil {
		read, write := m.Price.cachePrices()
		if !IsAmount(m.Price.Input) || !IsAmount(m.Price.Output) || !IsAmount(read) || !IsAmount(write) {
			r.add(at.to("price"), "a price is negative or not a number; give the cost of a million tokens")
		}
	}
}

func (r *resolver) fallbackCycles() {
	models := r.agent.Models
	reachedFrom := map[string]string{}
	for start := range byName(models) {
		for name := start; name != ""; name = models[name].Fallback {
			if from, reached := reachedFrom[name]; reached {
				if from == start {
					r.add(place{"models", name, "fallback"}, "the fallbacks lead back to %q in a cycle; remove one", brief(name))
				}
				break
			}
			reachedFrom[name] = start
		}
	}
}

// modelsInUse maps each model that a run can call, fallbacks too, to the place that defines it,
// or else to one that refers to it.
func (a *Agent) modelsInUse() map[string]place {
	used := map[string]place{}
	add := func(name string, at place) {
		for used[name] == nil {
			model, defined := a.Models[name]
			if !defined {
				break
			}
			if !strings.EqualFold(name, ReferenceOf(model)) {
				at = place{"models", name}
			}
			used[name] = at
			name, at = model.Fallback, place{"models", name, "fallback"}
		}
	}
	for presetName := range byName(a.presetsInUse()) {
		name, at := a.Presets[presetName].Model, place{"presets", presetName, "model"}
		if name == a.Model {
			at = placeOf("model", a.Overrides.Model)
		}
		add(name, at)
	}
	for preset, child := range a.children() {
		for _, name := range ModelsInUse(child) {
			used[ChildModel(preset, name)] = place{"roles", preset, "agent"}
		}
	}
	for roleName, role := range byName(a.Roles) {
		for i, name := range role.Escalate {
			add(name, place{"roles", roleName, "escalate"}.item(i))
		}
	}
	return used
}

// ModelsInUse names, in order, the models that a run of a resolved agent can call: those of its
// presets in use, those that roles escalate to, and their fallbacks.
func ModelsInUse(a *Agent) []string { return slices.Sorted(maps.Keys(a.modelsInUse())) }

// Unpriced names the models that a run of a resolved agent can call and that have no price. A
// cost budget cannot be kept while there are any.
func Unpriced(a *Agent) []string {
	return slices.DeleteFunc(ModelsInUse(a), func(name string) bool { return a.Models[name].Price != nil })
}

const howToPrice = "under models: give it price: {input: N, output: N}, with 0 if it is free"

// CheckPrices refuses the named limit on cost for an agent with Unpriced models.
func CheckPrices(a *Agent, limit string) error {
	if unpriced := Unpriced(a); len(unpriced) > 0 {
		return fmt.Errorf("%s cannot be kept, as there is no price for %s; %s", limit, strings.Join(unpriced, ", "), howToPrice)
	}
	return nil
}

// Cost is the price of one call. Cached tokens without a price of their own cost as much as other input.
func (p Price) Cost(u presets.Usage) float64 {
	read, write := p.cachePrices()
	uncached := max(0, u.Input-u.CacheRead-u.CacheWrite)
	return (float64(uncached)*p.Input + float64(u.CacheRead)*read + float64(u.CacheWrite)*write + float64(u.Output)*p.Output) / 1e6
}

func (p Price) cachePrices() (read, write float64) {
	return *cmp.Or(p.CacheRead, &p.Input), *cmp.Or(p.CacheWrite, &p.Input)
}

// What OpenAI and Anthropic charge for their caches, as shares of the price of input.
const (
	cacheReadShare  = 0.1
	cacheWriteShare = 1.25
)

// CostOf is the price of one call of the model, with its maker's own shares for the cache. It is 0 without a price.
func CostOf(m Model, u presets.Usage) float64 {
	if m.Price == nil {
		return 0
	}
	price := *m.Price
	if u.CacheRead+u.CacheWrite > 0 && (m.Provider == OpenAI || m.Provider == Anthropic) {
		price.CacheRead = cmp.Or(price.CacheRead, new(price.Input*cacheReadShare))
		price.CacheWrite = cmp.Or(price.CacheWrite, new(price.Input*cacheWriteShare))
	}
	return price.Cost(u)
}

// ReferenceOf is the model as PROVIDER/MODEL.
func ReferenceOf(m Model) string { return m.Provider + "/" + m.Model }

// IsLocal reports a model of a server that people run themselves.
func IsLocal(m Model) bool { return m.Provider == Ollama || m.Provider == LlamaCpp }

// OutputLimit is the most tokens that a reply may take, or 0 if the server decides. Anthropic's API demands
// a limit, and counts thinking against it.
func (m Model) OutputLimit() int {
	switch {
	case m.MaxOutputTokens > 0 || m.Provider != Anthropic:
		return m.MaxOutputTokens
	case strings.Contains(m.Model, "claude"):
		return 64_000
	default: // other makers' models behind that API allow less
		return 16_384
	}
}

// HasBatchAPI reports whether a batch that uses Batch APIs sends this model's calls through one.
func HasBatchAPI(m Model) bool {
	return (m.Provider == OpenAI || m.Provider == Anthropic) && (m.BatchAPI == nil || *m.BatchAPI)
}
