"""The job that every framework does: five reviewed tasks, then an answer.

No text here holds a character that JSON escapes, so each can be found in a request as it is.
"""

from typing import NamedTuple


class Member(NamedTuple):
    name: str
    purpose: str
    prompt: str


class Step(NamedTuple):
    title: str
    description: str
    result: str  # the scripted model's


def _step(title: str, description: str) -> Step:
    return Step(title, description, f"Scripted section, {title.lower()}:" + " the figure rose by four percent." * 30)


GOAL = "Write the quarterly report for the board, in five sections that have each passed review."
LEAD = Member("lead", "Plans the report and puts it together", "You split work into small tasks, and join their results.")
WRITER = Member("writer", "Drafts one section at a time", "You write short and exact prose for busy readers.")
REVIEWER = Member("reviewer", "Approves a draft, or says what to change", "You reject any claim that is vague or has no figure.")
STEPS = [
    _step("Revenue section", "Describe the revenue of the quarter by region."),
    _step("Costs section", "Describe the costs, and set them against the revenue."),
    _step("Customers section", "Describe the customers that were won and lost."),
    _step("Risks section", "Name the risks that follow from the earlier sections."),
    _step("Outlook section", "Say what the board should expect of the next quarter."),
]
LAST = Step("Final report", "Join the approved sections into one report.", "Scripted report:" + " the quarter went as planned." * 30)
APPROVAL = "Scripted verdict: every claim has its figure."

# What the author wrote or the model said. All else in a request is the framework's.
OWN_TEXTS = sorted([GOAL, APPROVAL, *LEAD, *WRITER, *REVIEWER, *LAST, *(text for step in STEPS for text in step)], key=len, reverse=True)
