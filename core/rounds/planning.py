"""Choosing a round's posts, and the votes for each."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from relook.core.browsing.posts import scored
from relook.core.choices import Tool
from relook.core.dataset.round_settings import MAY_STOP, Role, Settings
from relook.core.dataset.words import duplicate_group
from relook.core.errors import RelookError
from relook.core.review import queues
from relook.core.review.current_labels import current_labels
from relook.core.rounds import stopping, yields
from relook.core.rounds.beliefs import Beliefs, joined_labels
from relook.core.rounds.plans import Plan
from relook.core.store import datasets, rounds
from relook.core.store.datasets import Dataset

SHORTLIST = 2_000
VOTES_ON_REQUEST = 2  # at least, for a post that a reviewer sent
RESERVES = 2  # budgets' worth, since the reserves save votes in their turn


def plan(
    dataset: Dataset,
    settings: Settings,
    tool: Tool = Tool.CSV,
    post_ids: Collection[int] | None = None,
) -> Plan:
    """For the dataset's question. Of several answers, the options' corrections add up.

    With `post_ids`, it holds those posts and no others.
    """
    planner = _Planner(dataset, settings)
    if post_ids is None:
        # doccano cannot ask for an implication, so those that reviewers sent wait for another tool.
        rewrites = _rewrites(dataset.first, settings.rewrites, sent=tool != Tool.DOCCANO)
        items, reserves = planner.most_useful(rewrites)
        requests = planner.requests
    else:
        requests = pd.Index(post_ids, dtype="int64").unique()
        items = planner.these(requests)
        reserves = items[:0]
    checks = planner.checks(items.index.append(reserves.index))
    items = planner.described(items).sample(frac=1, random_state=planner.rng)
    reserves = planner.described(reserves)
    reserves = reserves.iloc[np.argsort(-reserves.expected / reserves.wanted, kind="stable")]
    planned = Plan(
        settings,
        items,
        pd.concat([reserves, planner.described(checks)]),
        queues.why_only_a_ranking(planner.every[0].run, "errors"),
        len(requests.difference(items.index)),
    )
    if not settings.stop_early:
        return planned
    may_stop = items[items.role.isin(MAY_STOP)]
    saved = float((may_stop.wanted - planner.expected_votes(may_stop)).sum())
    reached = planner.expected_votes(reserves).cumsum() <= saved
    return replace(planned, saved=saved, reserves_reached=int(reached.sum()))


class _Planner:
    """`posts` are those that are free to go out."""

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        self.dataset, self.settings = dataset, settings
        self.every = every = Beliefs.of_each_option(dataset.about(dataset.question.whole))
        if len(every[0].current.labels) < 2:
            raise RelookError("A round needs a dataset with at least two labels to choose from.")
        self.rng = np.random.default_rng(settings.seed)
        posts = scored(every[0].current, every[0].run)[["tied", "voters", "cluster"]]
        panel = yields.panels(every[0].counts, settings.most_votes)
        self.panel = np.maximum(panel, posts.voters.to_numpy() + (settings.each or 0))
        sent = [current_labels(one).posts.status == "sent" for one in dataset.each_part()]
        posts = posts.assign(
            room=(self.panel - posts.voters).clip(upper=settings.annotators),
            doubt=sum(one.doubt for one in every),
            movable=np.any([one.movable for one in every], axis=0),
            sent=np.any(sent, axis=0),
        )
        self.out = rounds.posts_out(rounds.all_rounds(dataset))
        self.requests = posts.index[posts.sent].difference(self.out)
        self.posts = posts[~posts.index.isin(self.out) & (posts.room > 0)]

    def these(self, post_ids: pd.Index) -> pd.DataFrame:
        if (posts := self.posts[self.posts.index.isin(post_ids)]).empty:
            raise RelookError("These posts are all in an open round. Close that one first.")
        return posts.assign(role=Role.CHOSEN, wanted=self.settings.each)

    def most_useful(self, rewrites: pd.Series) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The items, and the reserves for any votes that they save."""
        posts, settings = self.posts, self.settings
        asked, rewrites = posts.index[posts.sent], rewrites[rewrites.index.isin(posts.index)]
        open_to_doubt = posts[posts.movable]
        likely = open_to_doubt.doubt.nlargest(max(SHORTLIST, 2 * settings.budget)).index
        short = posts.loc[asked.append([rewrites.index, likely]).unique()]
        short = _distinct(self.dataset, short, self.out)
        short = short.assign(role=Role.FLAGGED, wanted=0, implication_id=rewrites)
        short.loc[short.implication_id.notna(), ["role", "wanted"]] = Role.IMPLICATION, 1
        short.loc[short.index.isin(asked), ["role", "wanted"]] = Role.SENT, VOTES_ON_REQUEST
        given = np.minimum(short.wanted, short.room)
        given = given.mask(given > 0, settings.each) if settings.each else given
        given = given.where(given.cumsum() <= settings.budget, 0).to_numpy()

        size = settings.each or 1
        for_controls = int(settings.control * settings.budget) // size * size
        budget, gains = max(settings.budget - for_controls, given.sum()), self._gains(short)
        short["wanted"] = self._allot(short, gains, budget, given)
        if (chosen := short[short.wanted > 0]).empty:
            raise RelookError(
                "These votes could change no label. Raise the budget, the number of annotators or "
                "the most votes for a post, or close the open rounds to free their posts."
            )
        others = open_to_doubt[~open_to_doubt.index.isin(chosen.index.append(asked))]
        spare = min(settings.budget - chosen.wanted.sum(), for_controls)
        items = pd.concat([chosen, self._controls(others, chosen, spare)])
        is_left = (short.role == Role.FLAGGED) & ~short.index.isin(items.index)
        rest = short[is_left].assign(role=Role.RESERVE)
        if settings.stop_early and len(rest):
            nothing = np.zeros(len(rest), int)
            rest["wanted"] = self._allot(rest, gains[is_left], RESERVES * budget, nothing)
        return items, rest[rest.wanted > 0]

    def checks(self, taken: pd.Index) -> pd.DataFrame:
        """Posts whose label a reviewer chose, and that nobody has questioned since."""
        each = [one.current.posts for one in self.every]
        sure = [own.status.isin(["kept", "relabelled"]) & ~own.conflict for own in each]
        settled = each[0].index[np.all(sure, axis=0)].difference([*taken, *self.out])
        drawn = self.rng.permutation(settled)[: self.settings.checks]
        return pd.DataFrame({"role": Role.CHECK, "wanted": 0}, pd.Index(drawn, name="post_id"))

    def described(self, posts: pd.DataFrame) -> pd.DataFrame:
        """In the columns of a plan's items."""
        votes, labels = posts.wanted.clip(upper=yields.MOST_NEW).to_numpy(int), {}
        for one in self.every:
            own = one.current.posts.shown_label.loc[posts.index].astype("str")
            labels[one.current.dataset.question.option] = own.where(
                own.isin(one.current.labels), ""
            )
        items = posts.assign(
            key=datasets.load(self.dataset, posts.index).posts.key,
            expected=self._gains(posts)[np.arange(len(posts)), votes],
            label=joined_labels(labels),
            role=posts.role.map(str),
        )
        items = items.reindex(columns=["key", *rounds.ITEM_COLUMNS])
        return items.astype({"implication_id": "Int64", "wanted": "int64", "role": "str"})

    def expected_votes(self, items: pd.DataFrame) -> np.ndarray:
        """With an early stop. Of several answers, as for the option that takes longest."""
        rows, wanted = self.every[0].current.rows(items.index), items.wanted.to_numpy()
        each = [
            stopping.expected_votes(one.alpha[rows], one.counts[rows], wanted, one.current.values)
            for one in self.every
        ]
        return np.max(each, axis=0)

    def _gains(self, posts: pd.DataFrame) -> np.ndarray:
        gains = np.sum([one.gains(posts.index, self.panel) for one in self.every], axis=0)
        return gains * (np.arange(gains.shape[1]) <= (self.settings.annotators or np.inf))

    def _allot(
        self, posts: pd.DataFrame, gains: np.ndarray, budget: int, given: np.ndarray
    ) -> np.ndarray:
        if each := self.settings.each:
            return yields.allot_evenly(gains, each, budget, given)
        return yields.allot(gains, posts.cluster.to_numpy(), budget, given)

    def _controls(self, others: pd.DataFrame, chosen: pd.DataFrame, votes: int) -> pd.DataFrame:
        """They get as many votes as the chosen posts do, so that it gives nothing away."""
        drawn = others.sample(min(votes, len(others)), random_state=self.rng)
        drawn = _distinct(self.dataset, drawn, [*self.out, *chosen.index])
        comparable = (chosen.role != Role.IMPLICATION) & ~chosen.tied
        sizes = chosen.wanted[comparable].tolist() or [self.settings.each or VOTES_ON_REQUEST]
        wanted = np.minimum(self.rng.choice(sizes, len(drawn)), drawn.room)
        wanted = np.diff(np.minimum(wanted.cumsum(), votes), prepend=0)
        return drawn.assign(role=Role.CONTROL, wanted=wanted).query("wanted > 0")


def _rewrites(dataset: Dataset, flagged: int, sent: bool) -> pd.Series:
    """By post_id, one implication to have written anew."""
    current, run = current_labels(dataset), queues.current_run(dataset)
    asked = current.implications[(current.implications.status == "sent") & sent].post_id
    worst = queues.Review("implications", run, current).open_items().drop_duplicates("post_id")
    both = pd.concat([asked, worst.head(flagged).set_index("implication_id").post_id])
    both = both.drop_duplicates()
    return pd.Series(both.index, pd.Index(both, dtype="int64", name="post_id"), dtype="Int64")


def _distinct(dataset: Dataset, posts: pd.DataFrame, taken: list[int]) -> pd.DataFrame:
    """Without copies of an earlier one, or of a post that is taken."""
    stored = datasets.load(dataset, [*taken, *posts.index]).posts.loc[[*taken, *posts.index]]
    groups = pd.DataFrame({name: stored[name].map(duplicate_group) for name in ("text", "context")})
    return posts[~groups.duplicated().array[len(taken) :]]
