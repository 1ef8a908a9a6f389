"""The job on CrewAI, with its defaults: no memory, planning or checkpoints."""

import driver  # first, so that its guard covers the other imports

from crewai import LLM, Agent, Crew, Process, Task

from job import GOAL, LAST, LEAD, REVIEWER, STEPS, WRITER, Member


def agent(member: Member) -> Agent:
    llm = LLM(model=member.name, provider="openai", base_url=driver.URL, api_key="unused")
    return Agent(role=member.name, goal=member.purpose, backstory=member.prompt, llm=llm)


def sequential() -> Crew:
    """Each review is a task. This is the leanest way, and a rejection would not send the work back."""
    lead, writer, reviewer = agent(LEAD), agent(WRITER), agent(REVIEWER)
    drafts: list[Task] = []
    tasks: list[Task] = []
    for step in STEPS:
        draft = Task(description=f"{GOAL}\n{step.description}", expected_output=step.title, agent=writer, context=list(drafts))
        drafts.append(draft)
        review = Task(description=f"{GOAL}\n{step.description}", expected_output=REVIEWER.purpose, agent=reviewer, context=list(drafts))
        tasks += [draft, review]
    tasks.append(Task(description=f"{GOAL}\n{LAST.description}", expected_output=LAST.title, agent=lead, context=drafts))
    return Crew(agents=[lead, writer, reviewer], tasks=tasks, process=Process.sequential, tracing=False)


def hierarchical(tasks: list[Task]) -> Crew:
    team = [agent(WRITER), agent(REVIEWER)]
    return Crew(agents=[*team], manager_agent=agent(LEAD), tasks=tasks, process=Process.hierarchical, tracing=False)


def run() -> str:
    if driver.VARIANT == "sequential":
        crew = sequential()
    elif driver.VARIANT == "manager-plans":
        crew = hierarchical([Task(description=GOAL, expected_output=LAST.title)])
    else:
        crew = hierarchical([Task(description=f"{GOAL}\n{step.description}", expected_output=step.title) for step in [*STEPS, LAST]])
    return str(crew.kickoff())


driver.main(run)
