# yaml-language-server: $schema=../../docs/agent.schema.json
#
# A planner, a writer and a critic on a small model in Ollama, which holds each of them to its form.
#
#   baton run examples/local-team/agent.yaml --model ollama/MODEL --goal "Write a safety notice for a wet floor."
#
# The transcript beside this file was recorded from SmolLM2-1.7B-Instruct, imported as smollm2-1.7b.
name: local-team
goal: Write a two-sentence notice that the library closes on Mondays from May, and translate it into French.

model: local
models:
  local: {provider: ollama, model: smollm2-1.7b, context_tokens: 4096, max_output_tokens: 300, params: {temperature: 0}}

presets:
  lead: {prompt: You plan small writing jobs.}
  writer: {prompt: You write plainly.}
  critic: {prompt: You check results.}

planner: lead
roles:
  writer: {description: Writes and translates, validator: critic}
