"""The job as baton's agent file."""

from typing import Any

from job import GOAL, LAST, LEAD, REVIEWER, STEPS, WRITER


def agent(variant: str, url: str) -> dict[str, Any]:
    team = (LEAD, WRITER, REVIEWER)
    file: dict[str, Any] = {
        "goal": GOAL,
        "models": {m.name: {"provider": "openai", "model": m.name, "base_url": url} for m in team},
        "presets": {m.name: {"model": m.name, "prompt": m.prompt} for m in team},
        "roles": {WRITER.name: {"description": WRITER.purpose, "validator": REVIEWER.name}},
    }
    if variant == "planner":
        return file | {"planner": LEAD.name}
    file["roles"][LEAD.name] = {"description": LEAD.purpose}
    file["tasks"] = [{"title": s.title, "description": s.description, "role": LEAD.name if s is LAST else WRITER.name} for s in [*STEPS, LAST]]
    if variant == "fixed-plain":
        for member in (LEAD, WRITER):
            file["presets"][member.name]["protocol"] = "plain"
    return file
