"""What a second opinion adds to the queues, against cleanlab given the same: opinions.py DATA HOME

labels        Wrong labels among MD-Agreement's dev posts, as the mean of five draws of the votes
implications  Implications that people rated wrong

It replays a large language model's judgements from DATA/opinions, which are model-labelled.
"""

import time
from argparse import Namespace
from collections.abc import Iterator

import numpy as np
import pandas as pd
import peer
from flags import DRAWS, fresh, published_votes
from sklearn.metrics import average_precision_score, roc_auc_score
from tables import options, show

import relook


def labels(chosen: Namespace) -> None:
    votes = published_votes(chosen.data, "MD-Agreement")
    chances = pd.read_csv(chosen.data / "opinions/md_agreement_dev.csv").set_index("id").chance_of_1
    posts = votes.drop_duplicates("id").set_index("id")
    vectors, rows, seconds = peer.embed(posts.text), [], []
    for kept in (1, 3):
        for draw in range(DRAWS):
            shuffled = votes.sample(frac=1, random_state=draw)
            given = shuffled[shuffled.groupby("id").cumcount() < kept].sort_index()
            fresh("sampled", given.drop(columns="split"))
            label = pd.crosstab(given.id, given.label).idxmax(axis=1)[chances.index]
            judges = votes.drop(given.index) if kept == 1 else votes
            wrong = (judges.label != judges.id.map(label)).groupby(judges.id).mean() > 0.5
            relook.scan("sampled")
            scores = {"Quick scan": error_scores()}
            both = pd.DataFrame({"0": 1 - chances, "1": chances})
            own_vectors = vectors[posts.index.get_indexer(given.id.unique())]
            scores["cleanlab, with the opinion"] = 1 - peer.label_quality(given, own_vectors, both)
            cases = opinions(chances, scores["Quick scan"][chances.index], draw)
            for case, opinion in cases if kept == 1 else [next(cases)]:
                start = time.perf_counter()
                relook.add_opinion("sampled", opinion.reset_index(), "judge")
                seconds.append(time.perf_counter() - start)
                scores[case] = error_scores()
                relook.undo_batch("sampled", len(relook.batches("sampled")))
            for case, score in scores.items():
                row = {"votes": kept, "case": case}
                for name, own in {"all": label.index, "missed": label.index[label == "0"]}.items():
                    row[name] = average_precision_score(wrong[own], score[own])
                rows.append(row)
    table = pd.DataFrame(rows).groupby(["votes", "case"], sort=False).mean().round(3)
    show("Average precision", table.set_axis(["Wrong labels", "Missed abuse alone"], axis=1))
    print(f"\nAdding an opinion took {np.median(seconds):.1f} s, as the median.")


def error_scores() -> pd.Series:
    return relook.scores("sampled").set_index("id").error_score


def opinions(
    chances: pd.Series, scores: pd.Series, draw: int
) -> Iterator[tuple[str, pd.DataFrame]]:
    rng, whole = np.random.default_rng(draw), chances.to_frame()
    worst = scores >= scores.quantile(0.75)
    yield "With the opinion", whole
    yield "Bare verdicts", (chances > 0.5).astype(int).to_frame("verdict")
    yield "The worst 25% and a random 10%", whole[worst | (rng.random(len(worst)) < 0.1)]
    yield "The worst 25% alone", whole[worst]
    for name, useless in useless_opinions(chances, rng):
        yield name, useless.to_frame()
    yield "Random, on the worst 25%", whole.assign(chance_of_1=rng.random(len(worst)))[worst]


def useless_opinions(
    values: pd.Series, rng: np.random.Generator
) -> Iterator[tuple[str, pd.Series]]:
    yield "Random", values * 0 + rng.random(len(values))
    yield "Constant", values * 0 + 0.3
    yield "Inverted", 1 - values


def implications(chosen: Namespace) -> None:
    pairs = pd.read_csv(chosen.data / "sbic/implication_ratings.csv").rename(
        columns={"post": "text"}
    )
    fits = pd.read_csv(chosen.data / "opinions/implication_ratings.csv").fits
    pairs = pairs.assign(id=pd.factorize(pairs.text)[0].astype(str))
    fresh("pairs", pairs[["id", "text", "implication"]])
    relook.scan("pairs")

    def auroc(scores: np.ndarray) -> float:
        by_writer = pairs.assign(score=scores).groupby("written_by")
        return np.mean([roc_auc_score(own.mean_rating < 0.5, own.score) for _, own in by_writer])

    def queue() -> np.ndarray:
        scores = relook.queue("pairs", "implications", top=len(pairs))
        keys = list(zip(pairs.id, pairs.implication.str.strip(), strict=True))
        return scores.set_index(["id", "implication"]).score[keys].to_numpy()

    table = {"Quick scan": auroc(queue()), "The opinion alone": auroc(-fits)}
    cases = [("With the opinion", fits), *useless_opinions(fits, np.random.default_rng(0))]
    for case, values in cases:
        opinion = pairs[["id", "implication"]].assign(fits=values)
        relook.add_opinion("pairs", opinion, "judge")
        table[case] = auroc(queue())
        relook.undo_batch("pairs", len(relook.batches("pairs")))
    show(
        "AUROC within writer",
        pd.Series(table, name="AUROC").round(3).rename_axis("case").to_frame(),
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (labels, implications)}
    chosen = options(__doc__, list(parts), list(parts))
    for name in chosen.parts:
        parts[name](chosen)
