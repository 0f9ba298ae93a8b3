"""One item under review as HTML: the post, its evidence and its history."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta, timezone
from html import escape

import pandas as pd
import streamlit as st

from relook.core.choices import Concern
from relook.core.dataset.questions import YES, Ratings
from relook.core.errors import counted
from relook.core.flags.queue import Queue, all_queues
from relook.core.review.answers import Answer
from relook.core.review.evidence import Evidence, Row
from relook.core.review.opinions import Said
from relook.core.review.queues import why_only_a_ranking
from relook.core.services import Run
from relook.dashboard import address
from relook.dashboard.components import buttons, queues
from relook.dashboard.components.cards import (
    card,
    chip,
    facts,
    implication_lines,
    link_tag,
    masked_html,
    post_card,
    status,
)
from relook.dashboard.components.colours import GREY, label_colour
from relook.dashboard.components.text import in_html

NEW_VOTES = "It has had new votes since the last scan, so its scores are out of date."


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
    if is_outdated := evidence.has_new_votes and not on_pattern:
        parts.append(f'<div class="warning">{NEW_VOTES}</div>')
    if reason := evidence.item.reason:
        parts.append(masked_html("At the last scan: " * is_outdated + reason, "reason"))
    if evidence.prediction and evidence.prediction.predicted and run and not on_pattern:
        parts.append(_models_view(evidence.prediction, post, labels, run))
    parts += [_opinion(said, labels) for said in evidence.opinions if not on_pattern]
    if evidence.item.suggestion:
        about = "A similar post in its cluster has this implication"
        if name := getattr(evidence.item, "suggested_by", ""):
            about = facts(f"“{name}” proposes this implication")
        parts.append(card(masked_html(evidence.item.suggestion), about))
    return (
        f'<div class="item"><div class="subject"><div class="scroll">{"".join(parts)}</div>'
        f'<div class="actions">{buttons.html(evidence, given)}</div></div>'
        f'<div class="scroll">{_beside(evidence, labels, guideline)}</div></div>'
    )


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
        link_tag(
            address.link("post", id=key, **subject, **chosen), "link <kbd>L</kbd>", 'data-key="l"'
        ),
        link_tag(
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
    context = masked_html(post.context, "context")
    if on_pattern:  # which is of no one question
        return card(context + masked_html(post.text), facts(post.split), "main")
    body = context + masked_html(post.text, spans=words.spans if words else ())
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
    what = buttons.done(entry.action, entry.label) + (" (an implication)" if on_implication else "")
    undone = pd.notna(entry.undone_at)
    said = facts(
        entry.reviewer, entry.question * names_question, what, when, "undone" if undone else ""
    )
    body = masked_html(entry.text, "implication") + masked_html(entry.note, "implication")
    return f'<div class="entry{" undone" if undone else ""}">{said}{body}</div>'


def _short(name: str) -> str:
    """Addresses differ at their start, and a platform's ids at their end."""
    if "@" in name[1:]:
        return name.rpartition("@")[0]
    return name if len(name) <= 14 else f"…{name[-6:]}"
