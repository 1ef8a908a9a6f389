"""The job on LangGraph: a planner, then a loop of worker and reviewer, saved by the SQLite checkpointer.

LangGraph has no prompts of its own. These hold the author's texts and no word more, so all that it
adds is the schemas of structured output.
"""

import driver  # first, so that its guard covers the other imports

import uuid
from typing import Any, TypedDict

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from pydantic import BaseModel, SecretStr

from job import GOAL, LAST, LEAD, REVIEWER, WRITER, Member


class Section(BaseModel):
    title: str
    description: str


class Plan(BaseModel):
    sections: list[Section]


class Verdict(BaseModel):
    approved: bool
    feedback: str


class State(TypedDict, total=False):
    tasks: list[str]
    results: list[str]
    draft: str
    feedback: str
    answer: str


def prompt(member: Member, *texts: str) -> list[BaseMessage]:
    return [SystemMessage(member.prompt), HumanMessage("\n\n".join(text for text in [GOAL, *texts] if text))]


def brief(state: State) -> list[str]:
    return [*state["results"], state["tasks"][len(state["results"])]]


def run() -> str:
    lead, writer, reviewer = (ChatOpenAI(model=m.name, base_url=driver.URL, api_key=SecretStr("unused")) for m in (LEAD, WRITER, REVIEWER))
    planner, judge = lead.with_structured_output(Plan), reviewer.with_structured_output(Verdict)

    def plan(state: State) -> State:
        made = Plan.model_validate(planner.invoke(prompt(LEAD, WRITER.purpose)))
        return {"tasks": [f"{s.title}\n{s.description}" for s in made.sections], "results": [], "feedback": ""}

    def work(state: State) -> State:
        return {"draft": writer.invoke(prompt(WRITER, *brief(state), state["feedback"])).text}

    def review(state: State) -> State:
        verdict = Verdict.model_validate(judge.invoke(prompt(REVIEWER, *brief(state), state["draft"])))
        if verdict.approved:
            return {"results": [*state["results"], state["draft"]], "feedback": ""}
        return {"feedback": verdict.feedback}

    def answer(state: State) -> State:
        return {"answer": lead.invoke(prompt(LEAD, *state["results"], LAST.description)).text}

    graph: Any = StateGraph(State).add_sequence([plan, work, review]).add_node(answer)
    graph.add_edge(START, "plan").add_edge("answer", END)
    graph.add_conditional_edges("review", lambda state: "work" if len(state["results"]) < len(state["tasks"]) else "answer")
    with SqliteSaver.from_conn_string("checkpoints.db") as saver:
        return str(graph.compile(checkpointer=saver).invoke({}, {"configurable": {"thread_id": str(uuid.uuid4())}})["answer"])


driver.main(run)
