"""Runs one job on CrewAI, LangGraph and baton against the same scripted model, and prints a table.

It needs Linux and Go:

    python3 -m venv /tmp/peers && /tmp/peers/bin/pip install -r internal/bench/peers/requirements.txt
    /tmp/peers/bin/python internal/bench/peers/compare.py
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import NamedTuple

import with_baton
from job import LAST
from model import Json, Model, added_bytes, check_work, prompt_of

HERE = Path(__file__).resolve().parent
ENTRIES = {
    "baton, planner": ("baton", "planner"),
    "baton, fixed tasks": ("baton", "fixed"),
    "baton, fixed tasks, `protocol: plain`": ("baton", "fixed-plain"),
    "CrewAI hierarchical, the manager plans": ("crewai", "manager-plans"),
    "CrewAI hierarchical, fixed tasks": ("crewai", "manager-delegates"),
    "CrewAI sequential": ("crewai", "sequential"),
    "LangGraph, SQLite checkpointer": ("langgraph", "planner"),
}
QUIET = {
    "OTEL_SDK_DISABLED": "true",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_TRACKING": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "LANGSMITH_TRACING": "false",
}
NOTES = """
Prompt bytes are the text of all requests, less the model's own messages, plus tool and output definitions as compact JSON.
Added bytes are what is left without the author's texts and the model's results. The model answers at once, and approves all.
Without imports is a second job in a Python process that has done one; for baton it is the whole process again."""


class Trial(NamedTuple):
    requests: list[Json]
    process_seconds: float
    job_seconds: float
    peak_bytes: int


def peak_memory(pid: int) -> int:
    """Follows a process to its end. The figure that wait4 gives would start from this process's own peak."""
    peak = 0
    try:
        while match := re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text()):
            peak = int(match[1]) * 1024
            time.sleep(0.002)
    except (FileNotFoundError, ProcessLookupError):
        pass
    return peak


def trial(model: Model, baton: Path, framework: str, variant: str, mode: str) -> Trial:
    model.requests = []
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as watcher:
        command = [sys.executable, str(HERE / f"with_{framework}.py"), variant, model.url, mode]
        if framework == "baton":
            Path(folder, "agent.yaml").write_text(json.dumps(with_baton.agent(variant, model.url)))
            command = [str(baton), "run", "agent.yaml", "--json"]
        environment = QUIET | {"HOME": folder, "PATH": os.defpath}  # no key, proxy or saved setting gets in
        began = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        peak = watcher.submit(peak_memory, child.pid)
        stdout, stderr = child.communicate()
        seconds = time.perf_counter() - began
    if child.returncode != 0:
        raise SystemExit(f"{framework} {variant} exited with {child.returncode}:\n{stderr}")
    outcome = json.loads(stdout.splitlines()[-1])
    if outcome["answer"] != LAST.result:
        raise SystemExit(f"{framework} {variant} answered {outcome['answer']!r}")
    return Trial(model.requests, seconds, outcome.get("seconds", seconds), peak.result())


def measure(model: Model, baton: Path, name: str, repeats: int) -> str:
    framework, variant = ENTRIES[name]
    requests = trial(model, baton, framework, variant, "guarded").requests
    cold, warm = ([trial(model, baton, framework, variant, mode) for _ in range(repeats)] for mode in ("cold", "warm"))
    for each in cold:
        check_work(each.requests)
    sent, added = sum(len(text.encode()) for r in requests for text in prompt_of(r)), sum(map(added_bytes, requests))
    return (
        f"| {name} | {len(requests)} | {sent:,} | {added:,} | {added // len(requests):,} "
        f"| {median(t.process_seconds for t in cold):.3f} s | {median(t.job_seconds for t in warm):.3f} s "
        f"| {median(t.peak_bytes for t in cold) / 1e6:.0f} MB |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, default=3, choices=range(1, 10), metavar="N", help="give the median of N runs (3)")
    parser.add_argument("--only", default="", metavar="TEXT", help="run only the entries whose names hold TEXT")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Model() as model:
        baton = Path(folder, "baton")
        subprocess.run(["go", "build", "-o", str(baton), "./cmd/baton"], cwd=HERE.parents[2], check=True)
        threading.Thread(target=model.serve_forever, daemon=True).start()
        print(f"CrewAI {version('crewai')}, LangGraph {version('langgraph')}, Python {sys.version.split()[0]}; the median of {options.repeats}.\n")
        print("| Framework | Model calls | Prompt bytes | Added bytes | Added per call | Whole process | Without imports | Peak memory |")
        print("|---|--:|--:|--:|--:|--:|--:|--:|")
        for name in ENTRIES:
            if options.only in name:
                print(measure(model, baton, name, options.repeats), flush=True)
        model.shutdown()
    print(NOTES)


if __name__ == "__main__":
    main()
