"""An annotator's deck: a post, its questions and the guideline, and nothing else."""

from html import escape
from typing import Any

import streamlit as st

from relook.core.answering.dealing import Hand, State
from relook.core.choices import Action
from relook.core.dataset.questions import NONE
from relook.core.errors import counted
from relook.core.review.evidence import Row
from relook.core.rounds.fields import Field
from relook.core.services import SharedRound, answering
from relook.core.services.users import User
from relook.dashboard import session
from relook.dashboard.components import buttons, guideline
from relook.dashboard.components.cards import card, facts, masked_html
from relook.dashboard.components.outbox import Entry, Outbox
from relook.dashboard.components.text import errors_on_the_page, in_html

WHEN_EMPTY = {
    State.ANSWERING: "",
    State.WAITING: "Nothing needs you just now. More posts may come as the others answer.",
    State.DONE: "You are up to date, and your answers are saved. Thank you.",
    State.ENDED: "This round has ended for you, and your answers are saved. Thank you.",
}
LOOK_AGAIN_MS = 5_000
SAVE = '<button data-key="enter" data-action="save"><span>Save</span><kbd>Enter</kbd></button>'
SKIP = '<button data-key="space" data-action="skip"><span>Skip</span><kbd>Space</kbd></button>'
HINT = '<span class="hint">↑ ↓ choose a question. Leave out any that does not apply.</span>'


@st.fragment
def show(token: str) -> None:
    with errors_on_the_page():
        user, chosen = session.user(), session.read_preferences()
        if not user.name:  # as Streamlit gives none while the tab is disconnected
            return
        round_ = answering.find(user, token)
        hand = _hands().get((token, user.name))
        if round_.closed or not (hand and hand.is_usable):
            hand = _hands()[token, user.name] = answering.deal(user, round_)
        beside = guideline.as_html(answering.guideline(user, round_))
        view = {
            "deck": "answers",
            "context": str((token, user.name, chosen)),
            "dataset": token,
            "items": [_card(post, hand, beside) for post in hand.posts.itertuples()],
            "progress": f"{counted(hand.answered, 'post')} answered",
            "shareDone": hand.answered / max(hand.answered + hand.waiting, 1),
            "whenEmpty": WHEN_EMPTY[hand.state],
            "hasEnded": hand.state == State.ENDED,
            "last": {"batch": hand.last, "done": "the last post"} if hand.last else None,
            "blur": chosen.blur,
            "breakMinutes": chosen.break_minutes,
        }
        if hand.state in (State.WAITING, State.DONE):
            view["renewMs"] = LOOK_AGAIN_MS
        OUTBOX.connect("answers", view)


def _rounds(user: User) -> dict[str, SharedRound]:
    """With the link's own, since whoever used this browser before may have left answers."""
    return {one.token: one for one in answering.joined(user, st.query_params.get("link", ""))}


def _store(user: User, round_: SharedRound, entry: Entry) -> None:
    hand = _hands().pop((round_.token, user.name), None)
    if entry["action"] == Action.UNDO:
        answering.undo(user, round_, entry["undoes"])
    else:
        post_id, token, chosen = int(entry["post_id"]), entry["batch"], entry["chosen"]
        answering.answer(user, round_, post_id, token, chosen, entry["implication"])
        if hand and post_id in hand.posts.index:
            _hands()[round_.token, user.name] = hand.after(post_id, token, bool(chosen))


def _hands() -> dict[tuple[str, str], Hand]:
    """The tab's last, by round and person."""
    return st.session_state.setdefault("hands", {})


OUTBOX = Outbox(_rounds, _store, ("deck", "answer_deck"))


def _card(post: Row, hand: Hand, guidance: str) -> dict[str, Any]:
    own = (f"{name}: {cells[post.Index]}" for name, cells in hand.columns.items())
    body = masked_html(post.context, "context") + masked_html(post.text)
    body += masked_html("\n".join(own), "implication")
    asked = "".join(_question(one, one.question in hand.required) for one in hand.fields)
    if post.asks_implication:
        asked += buttons.field("implication", "e", "What does this post imply?")
    several = len(hand.fields) > 1
    needs_saving = several or hand.fields[0].question.has_several or post.asks_implication
    actions = f'{asked}<div class="row">{SAVE * needs_saving}{SKIP}{HINT * several}</div>'
    beside = f'<div class="scroll"><h6>Guideline</h6>{guidance}</div>' if guidance else ""
    html = (
        f'<div class="item answering"><div class="subject">'
        f'<div class="scroll">{card(body, "", "main")}</div>'
        f'<div class="actions">{actions}</div></div>{beside}</div>'
    )
    return {"key": str(post.Index), "post_id": post.Index, "html": html}


def _question(field: Field, is_required: bool) -> str:
    labels = sorted(field.choices, key=lambda label: label == NONE)
    own, keys = f'data-question="{field.question.id}"', buttons.digits(labels)

    def option(label: str) -> str:
        data = f'data-label="{escape(label)}" data-digit="{keys[label]}"'
        alone = " data-alone" * (label == NONE)
        cap = f"<kbd>{keys[label]}</kbd>" * bool(keys[label])
        words = f"<span>{in_html(label)}</span>{cap}"
        return f'<button data-action="choose" {own} {data}{alone}>{words}</button>'

    return (
        f'<div class="question" data-id="{field.question.id}"'
        f"{' data-several' * field.question.has_several}{' data-required' * is_required}>"
        f'<button class="title" data-action="turn" {own}>{facts(field.title)}</button>'
        f'<div class="row labels">{"".join(map(option, labels))}</div></div>'
    )
