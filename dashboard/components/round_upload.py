"""Adding files of answers to a round, after a preview of what they would change."""

from dataclasses import replace
from functools import partial

import streamlit as st

from relook.core.choices import Namesakes
from relook.core.dataset.labels import parse_rules
from relook.core.errors import counted
from relook.core.importing.files import File
from relook.core.importing.options import Options
from relook.core.rounds.answers import Origin
from relook.core.rounds.people import SamePerson
from relook.core.rounds.receipt import Receipt
from relook.core.services import Dataset, Round, rounds
from relook.core.services.users import User
from relook.dashboard import address, session
from relook.dashboard.components import actions, choices, uploads
from relook.dashboard.components.import_form import encoding_field
from relook.dashboard.components.text import errors_on_the_page, plain

ROLES = ("id", "annotator", "label")  # with fields of the names that an error's cure gives
REPLIES = {Namesakes.SAME: "The same person", Namesakes.DIFFERENT: "Different people"}
MANY = 3  # questions, above which one reply can do for all


def show(round_: Round, numbers: list[int]) -> None:
    """The files go to the round that their ids fit, whichever is on show."""
    key, dataset = actions.key("Answers", round_.id), round_.dataset
    files, upload_key = uploads.ask(
        "**Add answers**, all at once or as they come",
        key,
        help="Your tool's export, or a table with post_id, annotator and label.",
    )
    receipts = st.session_state.setdefault("receipts", {})
    if not files:
        state, words = receipts.get(round_.id, (None, ""))
        if state == _state(dataset):
            st.success(plain(words))
        return
    preview = partial(_preview, dataset, files, upload_key)

    def take(user: User, options: Options, origin: Origin) -> None:
        receipt = rounds.take_answers(user, dataset, files, options, origin)
        taker = next(one for one in rounds.all_rounds(user, dataset) if one.number == receipt.round)
        receipts[taker.id] = _state(dataset), " ".join([receipt.headline, *receipt.lines()])
        address.put("round", str(receipt.round))

    above, explaining = st.container(), st.container()
    with above, errors_on_the_page(key):
        with explaining:
            options, origin = _explained(key, numbers, round_.number)
        try:
            receipt = preview(options, origin)
        except SamePerson as question:
            if not (replied := _ask(key, question.pairs, origin)):
                st.caption("Nothing is stored until you have answered.")
                return
            receipt = preview(options, origin := replied)
        words = st.container()
        if receipt.outdated and st.checkbox(
            f"Go back to the {counted(receipt.outdated, 'old answer')}", key=f"restore-{key}"
        ):
            receipt = preview(options, origin := replace(origin, restore=True))
        words.info(plain(_foreseen(receipt)))
        if st.button("Add the answers", key, type="primary"):
            actions.once(key, take, options, origin)
            st.rerun()


def _explained(key: str, numbers: list[int], on_show: int) -> tuple[Options, Origin]:
    """The fields that a refusal names."""
    per_file = st.checkbox("Each file is one annotator's", **choices.kept("per-file"))
    with st.expander("If the files need explaining"):
        with st.container(horizontal=True):
            number = st.selectbox(
                "Round", numbers, None, key=f"round-{key}", placeholder="Find it", width=160
            )
            encoding = encoding_field(key)
        roles = {
            role: st.text_input(role.title(), placeholder="Its column", key=f"{role}-{key}")
            for role in ROLES
        }
        lists = {
            "Rename labels": "FROM=TO, one a line",
            "Annotators that the dataset has": "NAME=KNOWN NAME",
        }
        typed = [
            st.text_area(title, placeholder=hint, key=f"{title}-{key}")
            for title, hint in lists.items()
        ]
    mapping, same_as = (parse_rules(filter(None, text.splitlines())) for text in typed)
    columns = {role: name for role, name in roles.items() if name}
    options = Options(dict(columns), mapping, annotator_per_file=per_file, encoding=encoding)
    return options, Origin(number, on_show, same_as)


def _ask(key: str, pairs: dict[str, str], origin: Origin) -> Origin | None:
    """With the replies, once every question has one."""

    def reply(question: str, about: object) -> Namesakes | None:
        own = actions.key(key, about)
        return st.radio(plain(question), REPLIES, None, REPLIES.__getitem__, own, horizontal=True)

    for_all = None
    if len(pairs) > MANY:
        for_all = reply(f"All {len(pairs):,} below, unless you say otherwise:", pairs)
    with st.container(height=260 if len(pairs) > MANY else "content", border=True):
        replies = {
            name: reply(f"Is “{name}” the same person as “{known}”?", (name, known)) or for_all
            for name, known in pairs.items()
        }
    same = {name: pairs[name] for name, said in replies.items() if said == Namesakes.SAME}
    replied = replace(origin, same_as={**origin.same_as, **same}, namesakes=Namesakes.DIFFERENT)
    return replied if all(replies.values()) else None


def _preview(
    dataset: Dataset, files: list[File], upload_key: str, options: Options, origin: Origin
) -> Receipt:
    work = partial(rounds.take_answers, session.user(), dataset, files, options, origin, True)
    with st.spinner("Reading the answers"):
        return session.cached(
            work, "answers", upload_key, repr((options, origin)), *_state(dataset)
        )


def _foreseen(receipt: Receipt) -> str:
    if not receipt.new_votes:
        return " ".join([f"Round {receipt.round} would get no new vote.", *receipt.lines()])
    head = f"Round {receipt.round} would get {receipt.changes.effects}."
    return " ".join([head, *receipt.lines(), f"Then {receipt.progress}"])


def _state(dataset: Dataset) -> tuple[object, ...]:
    marks = rounds.marks(session.user(), dataset)
    return dataset.view, session.current_labels(dataset).revision, marks
