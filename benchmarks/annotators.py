"""Who is named as careless, against crowd-kit's MACE: annotators.py DATA WORKSPACE

planted  An annotator is added who copies the others' distribution on each of 300 posts, but
         guesses on some, or is strict or lenient, or has a different view
real     The published annotators alone
weights  Finding wrong labels, with and without the discount on a careless annotator's votes
cost     CPU time as the annotators, and their votes with them, grow tenfold

Settings were developed on train and dev posts, or on half of a set with no split, and the others
are "held out". HS-Brexit has only 168 of those, so it is also run whole. MACE gives no verdict;
here it names whoever it finds to be spamming on over half of their votes. Its own default is
--restarts 10.
"""

import time
from argparse import Namespace
from collections.abc import Callable
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from crowdkit.aggregation import MACE
from flags import fresh, held_out, published_votes
from ordered import published_ratings
from scipy.special import expit, logit
from sklearn.metrics import average_precision_score
from tables import options, show

import relook
from relook.api.arguments import find
from relook.core.flags.outlook import outlook
from relook.core.review.queues import current_run
from relook.core.signals.carelessness import assess
from relook.core.signals.panel import Panel, as_yes_or_no
from relook.core.signals.posterior import updated
from relook.core.signals.vote_weights import votes_owed_to_guessing
from relook.core.store import datasets, results

POSTS, PLANTED = 300, "planted"
SETS = {
    "brexit": ("HS-Brexit", "all", False),
    "brexit-held-out": ("HS-Brexit", "held out", False),
    "md-held-out": ("MD-Agreement", "held out", False),
    "ratings-held-out": ("ConvAbuse", "held out", True),
    "five-labels-held-out": ("ConvAbuse", "held out", False),
}
# From the others' shares of each label, posts x labels, to the planted annotator's chances.
type Habit = Callable[[np.ndarray], np.ndarray]


def guessing(share: float, evenly: bool, others: np.ndarray) -> np.ndarray:
    return (1 - share) * others + share * (1 / others.shape[1] if evenly else others.mean(axis=0))


def shifted(log_odds: float, others: np.ndarray) -> np.ndarray:
    """Towards the last label."""
    below = expit(logit(others.cumsum(axis=1)[:, :-1].clip(0.03, 0.97)) - log_odds)
    return np.diff(below, prepend=0, append=1)


def extreme(highest: bool, others: np.ndarray) -> np.ndarray:
    """The highest or the lowest label that any colleague gave."""
    given = np.where(others > 0, np.arange(others.shape[1]), np.nan)
    return np.eye(others.shape[1])[(np.nanmax if highest else np.nanmin)(given, axis=1).astype(int)]


def one_sided(share: float, label: int, others: np.ndarray) -> np.ndarray:
    return (1 - share) * others + share * np.eye(others.shape[1])[label]


def other_view(others: np.ndarray) -> np.ndarray:
    """On every other post, what the others thought of another post."""
    return np.where(np.arange(len(others))[:, None] % 2, np.roll(others, 1, axis=0), others)


GUESSERS = {
    f"guesses {share:.0%}, {how}": partial(guessing, share, how == "evenly")
    for how in ("evenly", "at the base rate")
    for share in (0.3, 0.5, 0.7)
}
MINORITY = "one of two with another view"
CAREFUL = {
    "log odds +2": partial(shifted, 2),
    "log odds -2": partial(shifted, -2),
    "the highest that anyone gave": partial(extreme, True),
    "the lowest that anyone gave": partial(extreme, False),
    "20% of votes turned to the last label": partial(one_sided, 0.2, -1),
    "50% of votes turned to the first label": partial(one_sided, 0.5, 0),
    MINORITY: other_view,
}


def with_planted(votes: pd.DataFrame, habit: Habit, names: list[str], seed: int) -> pd.DataFrame:
    rng, shares = np.random.default_rng(seed), pd.crosstab(votes.id, votes.label, normalize="index")
    shares = shares.iloc[rng.permutation(len(shares))[:POSTS]]
    below, added = habit(shares.to_numpy()).cumsum(axis=1)[:, :-1], []
    for name in names:
        labels = shares.columns[(rng.random((len(shares), 1)) >= below).sum(axis=1)]
        added.append(pd.DataFrame({"id": shares.index, "annotator": name, "label": labels}))
    return pd.concat([votes, *added], ignore_index=True)


def by_relook(votes: pd.DataFrame, **columns: str) -> pd.DataFrame:
    fresh("panel", votes.assign(text="post " + votes.id), **columns)
    return relook.annotators("panel").set_index("annotator")


def without_a_workspace(votes: pd.DataFrame, is_ordered: bool) -> pd.DataFrame:
    """The same verdicts as `by_relook`, without an import for each of a thousand trials."""
    chosen, labels = pd.factorize(votes.label, sort=True)
    coding = as_yes_or_no(np.bincount(chosen), labels.to_numpy(float) if is_ordered else None)
    votes = votes.astype({"annotator": "category"})
    votes = votes.assign(post_id=pd.factorize(votes.id)[0], from_round=False)
    panel = Panel.of(votes, coding[chosen], coding.mean(axis=0))
    return assess(panel).assign(shared=panel.by_person()).set_axis(votes.annotator.cat.categories)


def by_mace(votes: pd.DataFrame, restarts: int) -> pd.Series:
    # It takes the sorted order of workers and labels for the order in which they first appear.
    names = {"task": "id", "worker": "annotator", "label": "label"}
    table = pd.DataFrame({its: pd.factorize(votes[own])[0] for its, own in names.items()})
    spamming = MACE(n_restarts=restarts).fit(table).spamming_
    return pd.Series(spamming[:, 0] / spamming.sum(axis=1), votes.annotator.unique())


@cache
def parts_of(data: Path, name: str) -> dict[str, pd.DataFrame]:
    is_rated = name == "ConvAbuse"
    votes = published_ratings(data) if is_rated else published_votes(data, name)
    held, votes = held_out(votes), votes[["id", "annotator", "label"]]
    return {"all": votes, "developed on": votes[~held], "held out": votes[held]}


def planted(chosen: Namespace) -> None:
    for title in chosen.sets:
        name, part, is_ordered = SETS[title]
        votes, rows = parts_of(chosen.data, name)[part], []
        for case, habit in (GUESSERS | CAREFUL).items():
            for trial in range(chosen.trials):
                names = [PLANTED, *["ally"] * (case == MINORITY)]
                panel = with_planted(votes, habit, names, 2000 + trial)
                found = without_a_workspace(panel, is_ordered)
                row = {"planted": case, "named": found.careless[PLANTED]}
                row |= found.loc[PLANTED, ["guessing", "guessing_low", "guessing_high"]].to_dict()
                row["real people named"] = found.careless.drop(names).sum()
                if trial < chosen.peer_trials:
                    spamming = by_mace(panel, chosen.restarts)
                    row |= {"MACE: named": spamming[PLANTED] > 0.5, "spamming": spamming[PLANTED]}
                    judged = found.index[found.shared >= 30].difference(names)
                    row["MACE: real people named"] = (spamming[judged] > 0.5).sum()
                rows.append(row)
        table = pd.DataFrame(rows).set_index("planted").astype(float)
        show(f"{title}: means over trials", table.groupby("planted", sort=False).mean().round(2))


def real(chosen: Namespace) -> None:
    """Whether a verdict is right is unknown, but it should hold on posts that it never saw."""
    table = {}
    for name in ("HS-Brexit", "ArMIS", "ConvAbuse", "MD-Agreement", "SBIC"):
        parts = parts_of(chosen.data, name)
        columns = {"ordered": "label"} if name == "ConvAbuse" else {}
        whole = by_relook(parts["all"], **columns)
        first, rest = (without_a_workspace(parts[n], bool(columns)) for n in list(parts)[1:])
        judged, named = whole.index[whole.shared >= 30], first.index[first.careless]
        later = rest.guessing.dropna()
        table[name] = {
            "people with 30 shared votes": len(judged),
            "named": whole.careless.sum(),
            "MACE: named": (by_mace(parts["all"], chosen.restarts)[judged] > 0.5).sum(),
            "named before, and seen in the held-out posts": later.index.isin(named).sum(),
            "their guessing there": later[later.index.isin(named)].mean(),
            "the others'": later[~later.index.isin(named)].mean(),
        }
    show("Real annotators", pd.DataFrame(table).T.rename_axis("set").round(2))


def weights(chosen: Namespace) -> None:
    """Posts keep one vote or three. On half, one is by someone who guesses half the time."""
    rows = []
    for name, draw, share in product(("HS-Brexit", "MD-Agreement"), range(2), (0, 0.5)):
        rng = np.random.default_rng(100 + draw)
        votes = published_votes(chosen.data, name).sample(frac=1, random_state=rng)
        # Of MD-Agreement, posts on which the way of weighing was not chosen.
        ids = np.sort(votes.id[votes.split != "test"].unique())[:3000]
        votes = votes[votes.id.isin(ids)].drop(columns="split")
        kept = votes.id.map(pd.Series(rng.choice([1, 3], len(ids), p=[0.3, 0.7]), ids))
        nth = votes.groupby("id").cumcount()
        truth = (votes.label == "1")[(kept == 3) | (nth > 0)].groupby(votes.id).mean()
        theirs = (nth == 0) & votes.id.isin(ids[::2]) & (share > 0)
        guesses = theirs & (rng.random(len(votes)) < share)
        votes.loc[theirs, "annotator"] = PLANTED
        votes.loc[guesses, "label"] = rng.choice(["0", "1"], guesses.sum())
        fresh("weighed", votes[nth < kept])
        relook.scan("weighed")
        dataset = find("weighed")
        snapshot = datasets.load(dataset)
        counts, truth = snapshot.counts.to_numpy(), truth[snapshot.posts.key].to_numpy()
        labels = counts.argmax(axis=1)
        wrong = np.where(labels == 1, truth < 0.5, truth > 0.5)
        weighed = results.priors(dataset.workspace, current_run(dataset)).to_numpy(float)
        row = {"set": name, "guesser": share > 0}
        unweighed = weighed + votes_owed_to_guessing(snapshot)
        for how, priors in {"unweighed": unweighed, "weighed": weighed}.items():
            scores = outlook(updated(priors, counts), counts, labels, None).chances
            row[how] = average_precision_score(wrong, scores)
        rows.append(row)
    show("Average precision", pd.DataFrame(rows).groupby(["set", "guesser"]).mean().round(3))


def cost(chosen: Namespace) -> None:
    rng, table = np.random.default_rng(0), {}
    for people in (20, 200, 2000):
        posts = np.arange(25 * people).repeat(4)  # which gives each person 100 votes
        first = rng.integers(people, size=posts[-1] + 1)[posts]
        who = (first + rng.integers(1, people // 4, (posts[-1] + 1, 4)).cumsum(1).ravel()) % people
        says = rng.normal(size=posts[-1] + 1)[posts] + rng.normal(0, 0.6, len(posts)) > 0.5
        says = np.where(who % 10 == 0, rng.random(len(posts)) < 0.5, says)
        votes = pd.DataFrame({"id": posts, "annotator": who, "label": says * 1}).astype(str)
        fresh("crowd", votes.assign(text="post " + votes.id))
        relook.info("crowd")  # writes the indexes, which all pages share
        start = time.process_time()
        found = relook.annotators("crowd")
        middle = time.process_time()
        by_mace(votes, chosen.restarts)
        guesses = found.annotator.astype(int) % 10 == 0
        table[people] = {
            "votes": len(votes),
            "CPU seconds": middle - start,
            "MACE: CPU seconds": time.process_time() - middle,
            "share of full guessers named": found.careless[guesses].mean(),
            "others named": found.careless[~guesses].sum(),
        }
    show("Cost", pd.DataFrame(table).T.rename_axis("annotators").round(2))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (planted, real, weights, cost)}
    numbers = {"trials": 20, "peer-trials": 10, "restarts": 1}
    more = {name: {"type": int, "default": number} for name, number in numbers.items()}
    more["sets"] = {"nargs": "+", "choices": list(SETS), "default": list(SETS)}
    chosen = options(__doc__, list(parts), list(parts), **more)
    for part in chosen.parts:
        parts[part](chosen)
