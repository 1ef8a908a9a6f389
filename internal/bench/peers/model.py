"""A scripted Chat Completions server on loopback. It answers at once, in the form that each framework asks for."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from job import APPROVAL, LAST, LEAD, OWN_TEXTS, REVIEWER, STEPS, WRITER

Json = dict[str, Any]


def text_of(message: Json) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def prompt_of(request: Json) -> list[str]:
    """The text of the messages, less the model's own, and the definitions of tools and output as compact JSON."""
    definitions = [json.dumps(request[key], separators=(",", ":"), ensure_ascii=False) for key in ("tools", "response_format") if key in request]
    return [text_of(m) for m in request["messages"] if m["role"] != "assistant"] + definitions


def added_bytes(request: Json) -> int:
    total = 0
    for text in prompt_of(request):
        for own in OWN_TEXTS:
            text = text.replace(own, "")
        total += len(text.encode())
    return total


def results_in(request: Json) -> int:
    """Tells how far the job has come. So a framework that hands on no earlier results cannot finish it."""
    text = "".join(prompt_of(request))
    return sum(step.result in text for step in STEPS)


def manage(request: Json) -> Json:
    """CrewAI's manager has each section written and then reviewed, with no call to spare."""
    delegated = sum(m["role"] == "tool" for m in request["messages"])
    brief = "".join(text_of(m) for m in request["messages"] if m["role"] in ("system", "user"))
    assigned = next((step for step in STEPS if step.description in brief), None)
    if assigned and delegated == 2:
        return {"content": assigned.result}
    seen, reviewing = results_in(request), delegated % 2
    if seen == len(STEPS) and not reviewing:
        return {"content": LAST.result}
    arguments = {
        "task": STEPS[seen - reviewing].description,
        "context": "\n\n".join(step.result for step in STEPS[:seen]),
        "coworker": REVIEWER.name if reviewing else WRITER.name,
    }
    function = {"name": "delegate_work_to_coworker", "arguments": json.dumps(arguments)}
    return {"content": None, "tool_calls": [{"id": f"call_{delegated}", "type": "function", "function": function}]}


def reply(request: Json) -> Json:
    if request.get("tools"):
        return manage(request)
    seen, typed, prompt = results_in(request), "response_format" in request, "".join(prompt_of(request))
    if request["model"] == REVIEWER.name:
        text, command = json.dumps({"approved": True, "feedback": APPROVAL}) if typed else APPROVAL, "[task approve]"
    elif request["model"] == WRITER.name:
        text, command = STEPS[seen].result, "[task done]"
    elif seen == len(STEPS):
        text, command = LAST.result, "[task done]"
    elif typed:
        return {"content": json.dumps({"sections": [{"title": s.title, "description": s.description} for s in STEPS]})}
    else:
        return {"content": "\n".join(f"[task]{s.title} | role: {WRITER.name} | {s.description}[/task]" for s in STEPS)}
    return {"content": f"{command}{text}[/task]" if command in prompt else text}


def check_work(requests: list[Json]) -> None:
    """Each section was written once and reviewed once, in order, and the answer was made from all."""
    work = [(r["model"], results_in(r)) for r in requests if r["model"] != LEAD.name]
    wanted = [call for n in range(len(STEPS)) for call in ((WRITER.name, n), (REVIEWER.name, n + 1))]
    if work != wanted or (requests[-1]["model"], results_in(requests[-1])) != (LEAD.name, len(STEPS)):
        raise SystemExit(f"the job was not done as it should be: {work}")


class Model(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests: list[Json] = []


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # else each reply would wait 40 ms for an ACK
    server: Model

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        message, streamed = {"role": "assistant"} | reply(request), request.get("stream")
        choice = {"index": 0, "delta" if streamed else "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        text = json.dumps({
            "id": "scripted", "object": "chat.completion.chunk" if streamed else "chat.completion", "created": 0, "model": request["model"],
            "choices": [choice], "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        })
        body = (f"data: {text}\n\ndata: [DONE]\n\n" if streamed else text).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass
