goal: Report on the quarter
model: custom/unused
presets:
  lead: {prompt: "Board:\n[[agent_tasks]]"}
  analyst:
  writer:
  critic:
planner: lead
roles:
  analyst: {max_attempts: 1}
  writer: {validator: critic, max_attempts: 2}
  scout: {preset: analyst, auto_proceed: false}
  extra: {preset: analyst, max_attempts: 1, allow_failure: true}
