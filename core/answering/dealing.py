"""Dealing a person the next posts of a shared round."""

import random
import time
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import pandas as pd

from relook.core.answering import counting
from relook.core.answering.tally import Tally, stored
from relook.core.dataset.questions import Question
from relook.core.dataset.round_settings import Role
from relook.core.rounds.fields import Field
from relook.core.store import entries
from relook.core.store.entries import Log, SharedRound

HAND = 30
FRESH_SECONDS = 30
IDLE_SECONDS = 300  # after which somebody's posts may go to others
CHECK_EVERY = 10  # posts


class State(Enum):
    ANSWERING = auto()
    WAITING = auto()  # on others, whose answers may call for another
    DONE = auto()
    ENDED = auto()  # by the lead, or with the last vote


@dataclass(frozen=True)
class Hand:
    """All that an annotator's browser may be told. Nothing in it marks a check.

    posts, by post_id: text, context and asks_implication
    """

    posts: pd.DataFrame
    columns: dict[str, pd.Series]  # that the lead chose to send along
    fields: list[Field]
    required: list[Question]
    state: State
    answered: int
    waiting: int  # posts that are new to them and want a vote now
    last: str  # the token of their last entry, while that can be undone
    dealt_at: float = field(default_factory=time.time)

    @property
    def is_usable(self) -> bool:
        """Dealing counts the whole round anew, which is too much for every key."""
        return len(self.posts) > HAND / 2 and time.time() - self.dealt_at < FRESH_SECONDS

    def after(self, post_id: int, token: str, is_answer: bool) -> Hand:
        posts, waiting = self.posts[self.posts.index != post_id], max(self.waiting - 1, 0)
        answered = self.answered + is_answer
        return replace(self, posts=posts, answered=answered, waiting=waiting, last=token)


def deal(round_: SharedRound, person: str) -> Hand:
    # These may take a while, and so are read before the write begins.
    stored(round_)
    own_checks = entries.checks_decided_by(round_, person)
    dealt: list[tuple[Tally, Hand]] = []

    def choose(log: Log) -> tuple[list[int], list[int]]:
        tally = Tally(round_, log)
        called = [] if round_.closed else tally.reserves_due()
        tally = tally.with_reserves(called) if called else tally
        dealt.append((tally, hand := _hand(tally, person, own_checks)))
        return hand.posts.index.tolist(), called

    entries.deal(round_, person, choose)
    tally, hand = dealt[0]
    counting.end_if_complete(tally)
    return hand


def _hand(tally: Tally, person: str, own_checks: list[int]) -> Hand:
    who, new = tally.voter(person), tally.new_to(person)
    has_ended = tally.round.closed or who in tally.set_aside or tally.is_complete
    wanted = new[:0] if has_ended else new[tally.asking[new] > 0]
    free = wanted[tally.asking[wanted] > _held(tally, person).reindex(wanted, fill_value=0)]
    post_ids = _in_order(tally, person, free)[:HAND]
    post_ids = _with_checks(tally, person, post_ids, new[~new.isin(own_checks)])
    if has_ended:
        state = State.ENDED
    elif post_ids:
        state = State.ANSWERING
    else:
        may_grow = tally.asking.any() and tally.items.role[new].eq(Role.RESERVE).any()
        state = State.WAITING if len(wanted) or may_grow else State.DONE
    posts = tally.stored.posts.loc[post_ids, ["text", "context"]]
    own = tally.entries[tally.entries.voter == who].tail(1).query("batch_id == 0")
    return Hand(
        posts.assign(asks_implication=tally.items.implication_id[post_ids].notna()),
        {name: column[post_ids] for name, column in tally.stored.columns.items()},
        tally.stored.fields,
        tally.stored.required(tally.round.dataset.question),
        state,
        int((tally.answers.voter == who).sum()),
        len(wanted),
        "".join(own.token),
    )


def _held(tally: Tally, person: str) -> pd.Series:
    """By post_id, how many others are about to answer it."""
    hands, given = tally.log.hands, tally.log.entries
    since = time.time() - IDLE_SECONDS
    is_active = (hands.dealt_at > since) | hands.person.isin(given.person[given.created_at > since])
    hands = hands[is_active].assign(voter=tally.voters(hands.person))
    hands = hands[hands.voter != tally.voter(person)].drop_duplicates(["post_id", "voter"])
    open_ones = hands.merge(tally.entries[["post_id", "voter", "id"]], "left").query("id.isna()")
    return open_ones.post_id.value_counts()


def _in_order(tally: Tally, person: str, free: pd.Index) -> list[int]:
    """What they have just undone, then what they hold, and then the round's order."""
    hands, given = tally.log.hands, tally.log.entries
    undone = given.post_id[(given.person == person) & (given.withdrawn > 0)].sort_index()
    first = pd.Index([*undone, *hands.post_id[hands.person == person]], dtype="int64")
    return first[first.isin(free)].append(free).unique().tolist()


def _with_checks(tally: Tally, person: str, post_ids: list[int], new: pd.Index) -> list[int]:
    """One check at a random place in each stretch of posts, and never one after the last."""
    checks = tally.items.index[tally.items.role == Role.CHECK]
    own = tally.entries[tally.entries.voter == tally.voter(person)].post_id.drop_duplicates()
    done, unmet = int(own.isin(checks).sum()), checks[checks.isin(new)]
    for stretch, post_id in enumerate(unmet, done):
        place = random.Random(f"{tally.round.token} {person} {stretch}").randrange(CHECK_EVERY)
        if (place := max(stretch * CHECK_EVERY + place - len(own), 0)) >= len(post_ids):
            break
        post_ids.insert(place, post_id)
    return post_ids
