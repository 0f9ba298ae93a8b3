"""A post's answers to the other questions, on its card.

A choice that is clicked is only marked. deck.js records it with the card's decision, and likewise
each flagged answer that was left as it is.
"""

from html import escape
from itertools import groupby

from relook.core.dataset.questions import NO, YES, Question
from relook.core.errors import counted
from relook.core.review.answers import Answer
from relook.dashboard.components.cards import facts
from relook.dashboard.components.colours import label_colour
from relook.dashboard.components.text import in_html

NO_ANSWER = "does not apply"
TAKE = '<button class="take" data-key="t"><span>Take the suggestions</span><kbd>T</kbd></button>'


def html(answers: list[Answer], own: Question | None) -> str:
    """`own` is the question that the card's buttons decide."""
    others = [one for one in answers if one.question != own]
    rows = [
        f'<div class="name">{facts(name)}</div>'
        f'<div class="choices">{"".join(map(_field, its))}</div>'
        for name, its in groupby(others, lambda one: one.question.name)
    ]
    hint = "Click an answer to change it. Your decision saves these too."
    if flagged := sum(one.is_flagged for one in others):
        hint = f"Your decision also settles {counted(flagged, 'flag')} ⚑ here. Click to change one."
    take = TAKE * any(one.suggestion for one in others)
    footer = f'<div class="row"><span class="hint">{hint}</span>{take}</div>'
    return f'<div class="answers">{"".join(rows)}</div>{footer}' if rows else ""


def _field(answer: Answer) -> str:
    data = {"question": answer.question.key, "was": answer.label, "now": answer.label}
    data |= {"suggestion": answer.suggestion} if answer.suggestion else {}
    attributes = " ".join(f'data-{name}="{escape(value)}"' for name, value in data.items())
    choices = _option(answer) if answer.question.option else _labels(answer)
    status = f'<span class="hint">{answer.status}</span>' * bool(answer.status)
    flagged = " flagged" * answer.is_flagged
    return f'<span class="answer{flagged}" {attributes}>{choices}{status}</span>'


def _labels(answer: Answer) -> str:
    buttons = [
        _button(answer, label, label, str(votes or ""), label == answer.suggestion)
        for label, votes in zip(answer.labels, answer.votes, strict=True)
    ]
    flag = '<span title="Annotators may disagree">⚑</span>' * (
        answer.is_flagged and not answer.suggestion
    )
    return "".join(buttons) + _button(answer, "", NO_ANSWER, "", False) + flag


def _option(answer: Answer) -> str:
    """One button, which a second click turns off."""
    ticks, voters = answer.votes[answer.labels.index(YES)], sum(answer.votes)
    votes = f"{ticks}/{voters}" if ticks else ""
    off = NO if voters or answer.label else ""  # or it is unanswered again
    return _button(answer, YES, answer.question.option, votes, answer.is_flagged, off)


def _button(
    answer: Answer, label: str, words: str, votes: str, is_flagged: bool, off: str | None = None
) -> str:
    # A tie has no label, but is not a question that does not apply.
    is_on = label == answer.label and bool(
        label or answer.status == "cleared" or not any(answer.votes)
    )
    look = (
        f'style="--colour:{label_colour(label, answer.labels)}" aria-pressed="{str(is_on).lower()}"'
    )
    data = f'data-choice="{escape(label)}"' + f' data-off="{off}"' * (off is not None)
    flag = '<span title="The model suggests a change">⚑</span>' * is_flagged
    count = f'<small title="Votes">{votes}</small>' * bool(votes)
    return f"<button {data} {look}><span>{in_html(words)}</span>{count}{flag}</button>"
