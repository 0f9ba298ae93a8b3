"""Choosing a round's posts, and the votes for each, from a budget."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import numpy as np
import pandas as pd

from relook.core.browsing.posts import scored
from relook.core.choices import Tool
from relook.core.dataset.round_settings import Settings
from relook.core.dataset.words import duplicate_group
from relook.core.errors import RelookError, counted
from relook.core.review import queues
from relook.core.review.current_labels import current_labels
from relook.core.rounds import yields
from relook.core.rounds.beliefs import Beliefs, joined_labels
from relook.core.store import datasets, rounds
from relook.core.store.datasets import Dataset

FEWEST = 10  # answered posts in a group, for a report to say anything about it
SHORTLIST = 2_000
VOTES_ON_REQUEST = 2  # at least, for a post that a reviewer sent


class Role(StrEnum):
    FLAGGED = "flagged"
    SENT = "sent by a reviewer"
    IMPLICATION = "implication"
    CONTROL = "control"


@dataclass(frozen=True)
class Plan:
    """items, by post_id in the order of sending: key, role, label, wanted, expected and
    implication_id. `lacking` says why the expected corrections are only a guess, if they are.
    """

    settings: Settings
    items: pd.DataFrame
    lacking: str
    left_out: int  # of the posts that reviewers sent
    round: int | None = None  # once it has been started
    files: Sequence[Path] = ()

    @property
    def votes(self) -> int:
        return int(self.items.wanted.sum())

    @property
    def expected(self) -> float:
        return float(self.items.expected.sum())

    def __str__(self) -> str:
        roles = self.items.role.value_counts()
        parts = ", ".join(f"{roles[role]:,} {role}" for role in Role if role in roles)
        lines = [f"{counted(self.votes, 'vote')} on {counted(len(self.items), 'post')}: {parts}."]
        if self.expected < 0.5:
            lines.append("They are unlikely to correct any label.")
        else:
            about = f"about {counted(round(self.expected), 'label')}"
            cost = f"one for every {self.votes / self.expected:,.1f} votes"
            lines.append(f"They should correct {about}, {cost}.")
        if self.lacking:
            lines.append(f"That is only a guess, since {self.lacking}.")
        if tied := (self.items.label == "").sum():
            lines.append(f"Of these posts, {tied:,} have no label yet.")
        labelled = self.items.role[self.items.label != ""]
        if self.settings.control and (labelled == Role.CONTROL).sum() < FEWEST:
            lines.append(
                f"Under {FEWEST} control posts are too few to judge the flags by; for that, raise "
                "the budget or their share of it."
            )
        if (unspent := self.settings.budget - self.votes) > yields.MOST_NEW:
            lines.append(f"The other {unspent:,} votes could correct no label that a post has now.")
        if self.left_out:
            lines.append(
                f"Of the posts that reviewers sent, it leaves out {self.left_out:,}: for lack of "
                "votes, as copies of another, or as having the most votes allowed."
            )
        return " ".join(lines)


def plan(dataset: Dataset, settings: Settings, tool: Tool = Tool.CSV) -> Plan:
    """For the dataset's question. Of several answers, the options' corrections add up."""
    every = Beliefs.of_each_option(dataset.about(dataset.question.whole))
    current, run = every[0].current, every[0].run
    if len(current.labels) < 2:
        raise RelookError("A round needs a dataset with at least two labels to choose from.")
    rng = np.random.default_rng(settings.seed)
    panel = yields.panels(every[0].counts, settings.most_votes)
    posts = scored(current, run)[["tied", "voters", "cluster"]]
    posts = posts.assign(
        room=panel - posts.voters,
        doubt=sum(one.doubt for one in every),
        movable=np.any([one.movable for one in every], axis=0),
        sent=np.any(
            [current_labels(one).posts.status == "sent" for one in dataset.each_part()], axis=0
        ),
    )
    out = rounds.posts_out(rounds.all_rounds(dataset))
    requests = posts.index[posts.sent].difference(out)
    posts = posts[~posts.index.isin(out) & (posts.room > 0)]
    asked = posts.index[posts.sent]
    # doccano cannot ask for an implication, so those that reviewers sent wait for another tool.
    rewrites = _rewrites(dataset.first, settings.rewrites, sent=tool != Tool.DOCCANO)
    rewrites = rewrites[rewrites.index.isin(posts.index)]
    open_to_doubt = posts[posts.movable]

    likely = open_to_doubt.doubt.nlargest(max(SHORTLIST, 2 * settings.budget)).index
    short = _distinct(dataset, posts.loc[asked.append([rewrites.index, likely]).unique()], out)
    short = short.assign(role=Role.FLAGGED, wanted=0, implication_id=rewrites)
    short.loc[short.implication_id.notna(), ["role", "wanted"]] = Role.IMPLICATION, 1
    short.loc[short.index.isin(asked), ["role", "wanted"]] = Role.SENT, VOTES_ON_REQUEST
    given = np.minimum(short.wanted, short.room)
    given = given.where(given.cumsum() <= settings.budget, 0).to_numpy()

    def gains_of(some: pd.DataFrame) -> np.ndarray:
        return np.sum([one.gains(some.index, panel) for one in every], axis=0)

    for_controls = int(settings.control * settings.budget)
    budget = max(settings.budget - for_controls, given.sum())
    short["wanted"] = yields.allot(gains_of(short), short.cluster.to_numpy(), budget, given)
    chosen = short[short.wanted > 0]
    if chosen.empty:
        raise RelookError(
            "These votes could change no label. Raise the budget or the most votes for a post, or "
            "close the open rounds to free their posts."
        )
    others = open_to_doubt[~open_to_doubt.index.isin(chosen.index.append(asked))]
    spare = min(settings.budget - chosen.wanted.sum(), for_controls)
    items = pd.concat([chosen, _controls(dataset, others, chosen, spare, out, rng)])
    items["expected"] = gains_of(items)[np.arange(len(items)), items.wanted]
    shown = {
        one.current.dataset.question.option: one.current.posts.shown_label.loc[items.index]
        for one in every
    }
    label = joined_labels(
        {
            option: own.astype("str").where(own.isin(current.labels), "")
            for option, own in shown.items()
        }
    )
    items = items.assign(label=label, role=items.role.map(str)).sample(frac=1, random_state=rng)
    items = items.astype({"implication_id": "Int64"})[["key", *rounds.ITEM_COLUMNS]]
    left_out = len(requests.difference(chosen.index))
    return Plan(settings, items, queues.why_only_a_ranking(run, "errors"), left_out)


def _rewrites(dataset: Dataset, flagged: int, sent: bool) -> pd.Series:
    """By post_id, one implication to have written anew."""
    current, run = current_labels(dataset), queues.current_run(dataset)
    asked = current.implications[(current.implications.status == "sent") & sent].post_id
    worst = queues.Review("implications", run, current).open_items().drop_duplicates("post_id")
    both = pd.concat([asked, worst.head(flagged).set_index("implication_id").post_id])
    both = both.drop_duplicates()
    return pd.Series(both.index, pd.Index(both, dtype="int64", name="post_id"), dtype="Int64")


def _distinct(dataset: Dataset, posts: pd.DataFrame, taken: list[int]) -> pd.DataFrame:
    """With their keys, and without copies of an earlier one or of a post that is taken."""
    stored = datasets.load(dataset, [*taken, *posts.index]).posts.loc[[*taken, *posts.index]]
    groups = pd.DataFrame({name: stored[name].map(duplicate_group) for name in ("text", "context")})
    return posts.assign(key=stored.key.array[len(taken) :])[
        ~groups.duplicated().array[len(taken) :]
    ]


def _controls(
    dataset: Dataset,
    others: pd.DataFrame,
    chosen: pd.DataFrame,
    votes: int,
    out: list[int],
    rng: np.random.Generator,
) -> pd.DataFrame:
    """They get as many votes as the chosen posts do, so that their number gives nothing away."""
    drawn = others.sample(min(votes, len(others)), random_state=rng)
    drawn = _distinct(dataset, drawn, [*out, *chosen.index])
    comparable = (chosen.role != Role.IMPLICATION) & ~chosen.tied
    sizes = chosen.wanted[comparable].tolist() or [VOTES_ON_REQUEST]
    spent = np.minimum(np.minimum(rng.choice(sizes, len(drawn)), drawn.room).cumsum(), votes)
    return drawn.assign(role=Role.CONTROL, wanted=np.diff(spent, prepend=0)).query("wanted > 0")
