"""What a reviewer can do with an item, as HTML: a button with a key for each action.

A button's data attributes are the decision that deck.js records.
"""

from html import escape

from relook.core.choices import Action, Concern
from relook.core.dataset.questions import NO, Question, Ratings
from relook.core.dataset.snapshot import STATUS
from relook.core.review.answers import Answer
from relook.core.review.evidence import Evidence, Row
from relook.dashboard.components import answers
from relook.dashboard.components.masking import masked
from relook.dashboard.components.text import in_html

DIGITS = "1234567890"
FEW_LABELS = 4  # with more, their buttons leave out the verb
DONE = STATUS | {Action.ACCEPT: "accepted the leak", Action.SKIP: "skipped"}
DONE |= {Action.ALLOW: "saved the answers together", Action.CLEAR: "marked as not applying"}


def html(evidence: Evidence, given: list[Answer]) -> str:
    if evidence.implication:
        buttons = _on_implication(evidence)
    elif Concern.PATTERN in evidence.concerns:
        save = _button("Save these answers", "k", Action.ALLOW)
        buttons = f'{answers.html(given, None)}<div class="row">{save}{_send_and_skip()}</div>'
    else:
        question = evidence.dataset.question
        buttons = answers.html(given, question) + _on_post(
            evidence.post, evidence.labels, question, bool(given)
        )
    if Concern.LEAK in evidence.concerns:
        buttons = _on_leak(evidence) + buttons
    return buttons + field("note", "n", "Note")


def done(action: str, label: str | None) -> str:
    """A decision in words."""
    joint = " as " if action == Action.RELABEL else " "
    return DONE[Action(action)] + (f"{joint}“{label}”" if label else "")


def digits(labels: list[str]) -> dict[str, str]:
    """The key for each, as far as there are keys. Labels that are digits are their own."""
    keys = labels if set(labels) <= set(DIGITS) else [*DIGITS, *[""] * len(labels)]
    return dict(zip(labels, keys, strict=False))


def _on_post(post: Row, labels: list[str], question: Question, has_others: bool) -> str:
    def labelling(label: str) -> str:
        if question.option:
            words = f"{'Not ' * (label == NO)}“{question.option}”"
            if label == post.label:
                return _button(f"Keep: {words}", f"{keys[label]} k", Action.KEEP, label=label)
            return _button(words, keys[label], Action.RELABEL, label=label)
        if label == post.label:
            return _button(f"Keep “{label}”", f"{keys[label]} k".strip(), Action.KEEP, label=label)
        verb = "Relabel as" if post.label else "Label as"
        words = f"{verb} “{label}”" if len(labels) <= FEW_LABELS else label
        return _button(words, keys[label], Action.RELABEL, label=label)

    keys = digits(labels)
    if len(labels) <= FEW_LABELS or isinstance(labels, Ratings):
        # Each then stays in its place from post to post.
        choices = "".join(map(labelling, labels))
    else:
        others = "".join(labelling(label) for label in labels if label != post.label)
        hint = f'<span class="hint">{"or relabel" if post.label else "Label"} as</span>'
        choices = (labelling(post.label) if post.label else "") + hint + others
    contest = _button("Mark as contested", "x", Action.CONTEST)
    if has_others and not question.option:
        contest += _button("Does not apply", "d", Action.CLEAR)
    size = " many" * (len(labels) > FEW_LABELS)
    rest = f'<div class="row">{contest}{_send_and_skip()}</div>'
    return f'<div class="row labels{size}">{choices}</div>{rest}'


def _on_implication(evidence: Evidence) -> str:
    suggestion = evidence.item.suggestion
    use = _button("Use the suggestion", "a", Action.REWRITE, text=suggestion) if suggestion else ""
    return (
        f'<div class="row">{_button("Keep", "k", Action.KEEP)}{_button("Drop", "d", Action.DROP)}'
        f"{use}{_send_and_skip()}</div>" + field("text", "e", "A better implication, then Enter")
    )


def _on_leak(evidence: Evidence) -> str:
    accept = _button(f"Accept the leak, and leave it in {evidence.post.split}", "a", Action.ACCEPT)
    both = Concern.LABEL in evidence.concerns
    hint = "Its label needs a decision too." if both else "Only the leak is open."
    return f'<div class="row">{accept}<span class="hint">{hint}</span></div>'


def field(name: str, key: str, hint: str) -> str:
    field = f'<input name="{name}" data-key="{key}" dir="auto" placeholder="{hint}">'
    return f"<label><kbd>{key.upper()}</kbd>{field}</label>"


def _send_and_skip() -> str:
    return _button("Send for relabelling", "s", Action.SEND) + _button("Skip", "space", Action.SKIP)


def _button(words: str, keys: str, action: Action, label: str = "", text: str = "") -> str:
    data = {
        "key": keys,
        "action": action,
        "label": label,
        "text": text,
        "done": masked(done(action, label)),
    }
    attributes = " ".join(f'data-{name}="{escape(value)}"' for name, value in data.items())
    caps = "".join(f"<kbd>{key.title()}</kbd>" for key in keys.split())
    return f"<button {attributes}><span>{in_html(words)}</span>{caps}</button>"
