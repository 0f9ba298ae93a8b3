"""Where a shared round stands, with the answers that are not yet votes."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from relook.core.dataset.questions import Question
from relook.core.dataset.round_settings import MAY_STOP, Role
from relook.core.dataset.snapshot import Snapshot
from relook.core.dataset.votes import applicable, count_votes, in_force
from relook.core.importing import follow_ups
from relook.core.rounds import fields, stopping
from relook.core.store import datasets, entries, importing
from relook.core.store.datasets import Dataset
from relook.core.store.entries import NO_BATCH, Log, SharedRound

OF_A_ROUND = re.compile(r" \(round \d+\)$")  # which a name from a file is given
VOTE = ["post_id", "question_id", "annotator", "label"]


@dataclass(frozen=True)
class Stored:
    """What the dataset has on a round's posts. It changes only with a batch."""

    batches: tuple[int, ...]
    posts: pd.DataFrame  # as in a Snapshot
    votes: pd.DataFrame  # VOTE, round and voter
    columns: dict[str, pd.Series]  # of the user's own, that go out with each post
    fields: list[fields.Field]
    skips: follow_ups.Skips

    def required(self, planned: Question) -> list[Question]:
        """The first question, and the round's own unless it is asked only after some answers."""
        first = [one.question for one in self.fields[:1]]
        return first + [planned] * (planned.name not in self.skips)


def stored(round_: SharedRound) -> Stored:
    return _stored(round_.dataset, round_.token, datasets.revision(round_.dataset).batches)


@lru_cache(maxsize=8)
def _stored(dataset: Dataset, token: str, batches: tuple[int, ...]) -> Stored:
    round_ = entries.by_token(dataset.workspace, token)
    post_ids = entries.post_ids(round_)
    records = [datasets.record(dataset.about(q), post_ids, batches) for q in dataset.questions]
    votes = pd.concat(in_force(one.votes).assign(question_id=one.question.id) for one in records)
    snapshot = Snapshot.of(records[0])
    return Stored(
        batches,
        snapshot.posts,
        votes[[*VOTE, "round"]].assign(voter=voters(votes.annotator)).reset_index(drop=True),
        {
            name: pd.Series(snapshot.metadata_column(name), snapshot.posts.index)
            for name in round_.settings.columns
        },
        fields.of_dataset(dataset),
        follow_ups.remembered(importing.readings(dataset)),
    )


def voter(name: str) -> str:
    """Names that differ only in case, or in the round of a file, are one person's."""
    return OF_A_ROUND.sub("", name).casefold()


def voters(names: pd.Series) -> pd.Series:
    return names.map({name: voter(name) for name in names.unique()}).astype("str")


class Tally:
    """items: the round's, with its reserves and checks, as far as their posts still exist
    entries: those that stand, with their `voter`; an answer whose batch is undone does not
    """

    def __init__(self, round_: SharedRound, log: Log) -> None:
        self.round, self.log, self.stored = round_, log, stored(round_)
        self.items = log.items[log.items.index.isin(self.stored.posts.index)]
        people = log.people.set_index("person")
        self.known_as = {one.casefold(): name for one, name in people.known_as.items() if name}
        self.set_aside = {self.voter(one) for one in people.index[people.set_aside > 0]}
        own = log.entries[(log.entries.withdrawn == 0) & log.entries.post_id.isin(self.items.index)]
        own = own.assign(voter=self.voters(own.person), is_skip=own.answers.map(len) == 0)
        self.entries = own[own.is_skip | own.batch_id.isin([0, NO_BATCH, *self.stored.batches])]

    @classmethod
    def of(cls, round_: SharedRound) -> Tally:
        return cls(round_, entries.read(round_))

    def name(self, person: str) -> str:
        """For their votes."""
        return self.known_as.get(person.casefold(), person)

    def voter(self, person: str) -> str:
        return voter(self.name(person))

    def voters(self, people: pd.Series) -> pd.Series:
        return people.map({one: self.voter(one) for one in people.unique()}).astype("str")

    @cached_property
    def answers(self) -> pd.DataFrame:
        """Each person's last on each post, in the order of answering. A skip replaces none."""
        given = self.entries[~self.entries.is_skip].drop_duplicates(
            ["post_id", "voter"], keep="last"
        )
        return given.assign(is_check=given.post_id.map(self.items.role) == Role.CHECK)

    @cached_property
    def uncounted(self) -> pd.DataFrame:
        """The answers that are to become votes."""
        own = self.answers
        return own[(own.batch_id == 0) & ~own.is_check & ~own.voter.isin(self.set_aside)]

    def as_votes(self, answers: pd.DataFrame) -> pd.DataFrame:
        """A row for each question, with VOTE and given."""
        asked = {str(one.id): one.id for one in self.round.dataset.questions}
        rows = [
            (post_id, asked[question], self.name(person), label, person)
            for post_id, person, given in answers[["post_id", "person", "answers"]].values
            for question, label in given.items()
            if question in asked
        ]
        votes = pd.DataFrame(rows, columns=[*VOTE, "given"])
        return votes.astype(dict.fromkeys(votes, "str") | dict.fromkeys(VOTE[:2], "int64"))

    @cached_property
    def votes(self) -> pd.DataFrame:
        """On the items, as they will be once the answers are counted."""
        old, new = self.stored.votes, self.as_votes(self.uncounted).assign(round=self.round.number)
        votes = pd.concat([old, new], ignore_index=True)
        votes["voter"] = votes.annotator.str.casefold()  # since "1" of two rounds may be two people
        replaced = votes.duplicated(["post_id", "question_id", "voter"], keep="last")
        return votes[~replaced | (votes.voter == "")]

    @cached_property
    def answered(self) -> pd.Series:
        """By post_id, how many people have answered it in this round."""
        own = self.votes[self.votes["round"] == self.round.number]
        people = own.drop_duplicates(["post_id", "voter"]).post_id.value_counts()
        return people.reindex(self.items.index, fill_value=0)

    @cached_property
    def left(self) -> pd.Series:
        """By post_id, the votes that the plan still allows."""
        return (self.items.wanted - self.answered).clip(lower=0) * (self.items.role != Role.RESERVE)

    @cached_property
    def asking(self) -> pd.Series:
        """By post_id, how many more people to ask now. Their answers may call for others."""
        may_stop = self.items.index[self.items.role.isin(MAY_STOP) & (self.left > 0)]
        question = self.round.dataset.question
        # A rating that may not apply can be outvoted in a way that its scale does not show.
        may_not_apply = question.skip and question.name in self.stored.skips
        if not self.round.settings.stop_early or may_stop.empty or may_not_apply:
            return self.left
        own = self.votes[
            (self.votes.question_id == question.id) & self.votes.post_id.isin(may_stop)
        ]
        own = own[applicable(own, question)]
        known = next(one.labels for one in self.stored.fields if one.question == question)
        fewest = []
        for part in question.parts(known):
            labels = part.outcomes(known)
            counts = count_votes(own.assign(label=part.seen(own.label)), may_stop, labels)
            left = self.left[may_stop].to_numpy()
            fewest.append(stopping.fewest_votes(counts.to_numpy(), left, part.values(labels)))
        return pd.Series(np.max(fewest, axis=0), may_stop).combine_first(self.left)[self.left.index]

    @property
    def spared(self) -> pd.Series:
        return self.left.where(self.asking == 0, 0)

    def reserves_due(self) -> list[int]:
        """The best of those that the votes saved so far can pay for."""
        reserves = self.items.wanted[self.items.role == Role.RESERVE]
        free = self.round.settings.budget - int((self.answered + self.left - self.spared).sum())
        due = []
        for post_id, wanted in reserves[reserves <= free].items():
            if wanted <= free:
                due.append(post_id)
                free -= wanted
        return due

    def with_reserves(self, post_ids: list[int]) -> Tally:
        items = self.log.items
        role = items.role.mask(items.index.isin(post_ids), Role.FLAGGED)
        return Tally(self.round, replace(self.log, items=items.assign(role=role)))

    @property
    def is_complete(self) -> bool:
        """Not while some of its posts are undone, since they may be redone."""
        is_whole = len(self.items) == len(self.log.items)
        return is_whole and not self.asking.any() and not self.reserves_due()

    def new_to(self, person: str) -> pd.Index:
        """The items that they have neither voted on, nor answered or skipped here."""
        who, votes = self.voter(person), self.stored.votes
        # A sign-in often gives an address, where the dataset has only the name.
        names = [who] if person.casefold() in self.known_as else [who, who.partition("@")[0] or who]
        met = (
            votes.post_id[votes.voter.isin(names)],
            self.entries.post_id[self.entries.voter == who],
        )
        return self.items.index[~self.items.index.isin(pd.concat(met))]
