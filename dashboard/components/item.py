"""One item under review as HTML: the post, its evidence, and a button with a key for each action.

A button's data attributes are the decision that deck.js records.
"""

from collections import defaultdict
from datetime import UTC, datetime, timedelta, timezone
from html import escape

import pandas as pd
import streamlit as st

from relook.core.choices import Action, Concern
from relook.core.dataset.questions import NO, YES, Question, Ratings
from relook.core.dataset.snapshot import STATUS
from relook.core.errors import counted
from relook.core.flags.queue import Queue, all_queues
from relook.core.review.answers import Answer
from relook.core.review.evidence import Evidence, Row
from relook.core.review.opinions import Said
from relook.core.review.queues import why_only_a_ranking
from relook.core.services import Run
from relook.dashboard import address
from relook.dashboard.components import answers, queues
from relook.dashboard.components.cards import (
    anchor_tag,
    card,
    chip,
    facts,
    implication_lines,
    masked_html,
    post_card,
    status,
)
from relook.dashboard.components.colours import GREY, label_colour
from relook.dashboard.components.masking import masked
from relook.dashboard.components.text import in_html

DIGITS = "1234567890"
FEW_LABELS = 4  # with more, their buttons leave out the verb
NEW_VOTES = "It has had new votes since the last scan, so its scores are out of date."
DONE = STATUS | {Action.ACCEPT: "accepted the leak", Action.SKIP: "skipped"}
DONE |= {Action.ALLOW: "saved the answers together", Action.CLEAR: "marked as not applying"}


def html(evidence: Evidence, given: list[Answer], dealt_from: str, guideline: str) -> str:
    """`given` has its answers where there are several questions. `guideline` is HTML."""
    labels, on_pattern = evidence.labels, Concern.PATTERN in evidence.concerns
    post, implication, run = evidence.post, evidence.implication, evidence.run
    parts = [_heading(evidence, dealt_from), _post(evidence, labels, on_pattern)]
    if implication:
        target = masked_html(implication.target and f"About {implication.target}", "implication")
        about = " · ".join(filter(None, ["The implication", status(implication)]))
        parts.append(card(masked_html(implication.text) + target, about, "main"))
    if (implication or post).conflict and dealt_from != queues.CONFLICTS:
        parts.append(f'<div class="warning">{queues.QUESTIONS[queues.CONFLICTS]}</div>')
    if evidence.has_new_votes and not on_pattern:
        parts.append(f'<div class="warning">{NEW_VOTES}</div>')
    if reason := evidence.item.reason:
        parts.append(
            masked_html(
                "At the last scan: " * (evidence.has_new_votes and not on_pattern) + reason,
                "reason",
            )
        )
    if evidence.prediction and evidence.prediction.predicted and run and not on_pattern:
        parts.append(_models_view(evidence.prediction, post, labels, run))
    parts += [_opinion(said, labels) for said in evidence.opinions if not on_pattern]
    if evidence.item.suggestion:
        about = "A similar post in its cluster has this implication"
        if name := getattr(evidence.item, "suggested_by", ""):
            about = facts(f"“{name}” proposes this implication")
        parts.append(card(masked_html(evidence.item.suggestion), about))
    if implication:
        buttons = _on_implication(evidence)
    elif on_pattern:
        save = _button("Save these answers", "k", Action.ALLOW)
        buttons = f'{answers.html(given, None)}<div class="row">{save}{_send_and_skip()}</div>'
    else:
        question = evidence.dataset.question
        buttons = answers.html(given, question) + _on_post(post, labels, question, bool(given))
    if Concern.LEAK in evidence.concerns:
        buttons = _on_leak(evidence) + buttons
    note = _field("note", "n", "Note")
    return (
        f'<div class="item"><div class="subject"><div class="scroll">{"".join(parts)}</div>'
        f'<div class="actions">{buttons}{note}</div></div>'
        f'<div class="scroll">{_beside(evidence, labels, guideline)}</div></div>'
    )


def done(action: str, label: str | None) -> str:
    """A decision in words."""
    joint = " as " if action == Action.RELABEL else " "
    return DONE[Action(action)] + (f"{joint}“{label}”" if label else "")


def _heading(evidence: Evidence, dealt_from: str) -> str:
    item, key, run, queue = evidence.item, evidence.post.key, evidence.run, evidence.queue
    said = ["you skipped this earlier" if getattr(item, "skipped", 0) else ""]
    if run and queue:
        place = f"Flag {item.place:,}" if item.flagged else f"Rank {item.Index:,}, not flagged"
        said = [
            place,
            "" if Concern.PATTERN in evidence.concerns else _score(run, queue, item),
            *said,
        ]
    asked = evidence.dataset.question
    title = (
        asked.title if len(evidence.dataset.parts) > 1 and (not queue or queue.of_question) else ""
    )
    chosen = {address.QUESTION: title}
    subject = {"implication": str(evidence.implication.Index)} if evidence.implication else {}
    links = [
        anchor_tag(
            address.link("post", id=key, **subject, **chosen), "link <kbd>L</kbd>", 'data-key="l"'
        ),
        anchor_tag(
            address.link("map", like=key, **chosen), "more like it <kbd>M</kbd>", 'data-key="m"'
        ),
    ]
    question = queue.question if queue else queues.QUESTIONS.get(dealt_from, "")
    if not dealt_from:
        question = f"Post {facts(key)}"
    if pd.notna(getattr(item, "to_label", None)):
        question = f"Would a larger panel choose “{facts(item.to_label)}”?"
        if asked.option:
            verb = "tick" if item.to_label == YES else "leave out"
            question = f"Would a larger panel {verb} “{facts(asked.option)}”?"
    if title:
        question = f'<span class="asked">{facts(title)}</span> {question}'
    return (
        f'<div class="heading"><b>{question}</b>'
        f'<span class="place">{facts(*said)}</span>'
        f'<span class="links">{" ".join(links)}</span></div>'
    )


def _score(run: Run, queue: Queue, item: Row) -> str:
    ranking = why_only_a_ranking(run, queue.name, getattr(item, "from_label", ""))
    if ranking or not queue.score_means:
        return f"score {item.score:.2f}, good only for ranking"
    return f"{queue.score_means}: {item.score:.0%}"


def _post(evidence: Evidence, labels: list[str], on_pattern: bool) -> str:
    post, words = evidence.post, evidence.highlight
    if on_pattern:  # which is of no one question
        return card(
            masked_html(post.context, "context") + masked_html(post.text), facts(post.split), "main"
        )
    body = masked_html(post.context, "context") + masked_html(
        post.text, spans=words.spans if words else ()
    )
    tied = "its votes are tied" if post.tied and post.label else ""
    said = " · ".join(filter(None, [facts(tied), status(post), facts(post.split)]))
    about, colour = f"Label: {chip(post.shown_label, labels)}{said}", GREY
    if words:
        towards = f"“{words.label}”" if words.label else "a split vote"
        colour = label_colour(words.label, labels)
        about += (
            f'<span class="legend" title="By {escape(words.source)}">Words pull '
            f'<mark class="towards">towards {in_html(towards)}</mark> or '
            '<mark class="away">away</mark></span>'
        )
    votes = f'<div class="votes">Votes: {_votes(evidence.votes, labels) or "none yet"}</div>'
    return f'<div style="--towards:{colour}">{card(body, about, "main")}</div>{votes}'


def _votes(votes: list[Row], labels: list[str]) -> str:
    """Each label with its count in words, since a label and an annotator may both be numbers."""
    voters = defaultdict(list)
    for vote in sorted(votes, key=lambda vote: vote.annotator):
        voters[vote.label].append(vote.annotator)

    def order(label: str) -> tuple[int, int]:
        return (0 if isinstance(labels, Ratings) else -len(voters[label])), labels.index(label)

    def group(label: str) -> str:
        count, named = len(voters[label]), [_short(name) for name in voters[label] if name]
        whom = (
            f"annotator{'s' * (len(named) > 1)} "
            if any(name.strip("…").isdigit() for name in named)
            else ""
        )
        by = f" by {whom}{', '.join(named)}" if named else ""
        return chip(label, labels, f"· {counted(count, 'vote')}{by}")

    return "".join(map(group, sorted(voters, key=order)))


def _models_view(prediction: Row, post: Row, labels: list[str], run: Run) -> str:
    checked = not why_only_a_ranking(run, "errors", post.majority)
    guess = chip(prediction.predicted, labels, f"· {prediction.confidence:.0%}" if checked else "")
    in_context = post.context and run.reads_context
    words = [f"From the text {'and its context' if in_context else 'alone'}: {guess}"]
    for queue in all_queues():
        # A reviewer's label ends the question of which way the label should go.
        if (about := queue.post_score) and not (queue.directed and post.decided):
            score = getattr(prediction, about.column, None)
            form = ".2f" if why_only_a_ranking(run, queue.name, post.majority) else ".0%"
            if pd.notna(score):
                words.append(f'<abbr title="{about.help}">{about.title} {score:{form}}</abbr>')
    return f'<div class="votes">{" ".join(words)}</div>'


def _opinion(said: Said, labels: list[str]) -> str:
    share = "" if said.chance == 1 else f"· {said.chance:.0%}"  # a bare verdict has none
    view = chip(said.label, labels, share) if said.label else f"{said.chance:.0%} that it fits "
    aside = "" if said.counts else '<span class="legend">not in the ranking</span>'
    reason = masked_html(said.reason, "implication")
    return f'<div class="votes opinion">{facts(f"“{said.name}”")} says: {view}{aside}{reason}</div>'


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

    # Labels that are digits are their own keys.
    digits = labels if set(labels) <= set(DIGITS) else [*DIGITS, *[""] * len(labels)]
    keys = dict(zip(labels, digits, strict=False))
    if len(labels) <= FEW_LABELS or isinstance(
        labels, Ratings
    ):  # each then stays in its place from post to post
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
        f"{use}{_send_and_skip()}</div>" + _field("text", "e", "A better implication, then Enter")
    )


def _on_leak(evidence: Evidence) -> str:
    accept = _button(f"Accept the leak, and leave it in {evidence.post.split}", "a", Action.ACCEPT)
    both = Concern.LABEL in evidence.concerns
    hint = "Its label needs a decision too." if both else "Only the leak is open."
    return f'<div class="row">{accept}<span class="hint">{hint}</span></div>'


def _field(name: str, key: str, hint: str) -> str:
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


def _beside(evidence: Evidence, labels: list[str], guideline: str) -> str:
    others = implication_lines(one.text for one in evidence.implications)
    sections = {
        "History": "".join(
            _entry(entry, len(evidence.dataset.parts) > 1) for entry in reversed(evidence.history)
        ),
        "Guideline": guideline,
        "Its duplicate": evidence.twin and post_card(evidence.twin, labels, evidence.twin.split),
        "Its other implications" if evidence.implication else "Its implications": others,
        "Its cluster's anchor": evidence.anchor and post_card(evidence.anchor, labels),
        "Nearest posts": "".join(post_card(post, labels) for post in evidence.nearest),
    }
    return "".join(f"<h6>{title}</h6>{body}" for title, body in sections.items() if body)


def _entry(entry: Row, names_question: bool) -> str:
    zone = timezone(timedelta(minutes=-(st.context.timezone_offset or 0)))
    when = (
        datetime.fromtimestamp(entry.created_at, UTC).astimezone(zone).strftime("%d %b %Y, %H:%M")
    )
    on_implication = pd.notna(entry.implication_id)
    what = done(entry.action, entry.label) + (" (an implication)" if on_implication else "")
    undone = pd.notna(entry.undone_at)
    said = facts(
        entry.reviewer, entry.question * names_question, what, when, "undone" if undone else ""
    )
    body = masked_html(entry.text, "implication") + masked_html(entry.note, "implication")
    return f'<div class="entry{" undone" if undone else ""}">{said}{body}</div>'


def _short(name: str) -> str:
    return name if len(name) <= 14 else f"…{name[-6:]}"
