"""Wrong ratings, against ridge regression and cleanlab: ordered.py DATA WORKSPACE

One rating of each ConvAbuse post is shown, from -3 to 1. It is wrong when it lies two or more steps
from the median of the others. Settings are developed on the train split; dev and test are held out.

named    With each rating's annotator, as published
unnamed  Without, so that Relook knows no more than the peers do
"""

import json
from pathlib import Path

import pandas as pd
import peer
from flags import DRAWS, fresh
from sklearn.linear_model import RidgeCV
from sklearn.metrics import average_precision_score
from sklearn.model_selection import KFold, cross_val_predict
from tables import options, show

import relook

PEERS = ["ridge residual", "cleanlab"]


def published_ratings(data: Path) -> pd.DataFrame:
    rows = [
        (f"{split} {key}", json.loads(post["text"])["user"], annotator, int(rating), split)
        for split in ("train", "dev", "test")
        for key, post in json.loads((data / f"lewidi/ConvAbuse_{split}.json").read_bytes()).items()
        for annotator, rating in zip(
            post["annotators"].split(","), post["annotations"].split(","), strict=True
        )
    ]
    votes = pd.DataFrame(rows, columns=["id", "text", "annotator", "label", "split"])
    return votes[votes.text.str.strip() != ""].drop_duplicates(["id", "annotator"])


def one_draw(votes: pd.DataFrame, draw: int, parts: list[str]) -> list[dict]:
    given = votes.sample(frac=1, random_state=draw).drop_duplicates("id").sort_values("id")
    posts, vectors = given.set_index("id"), peer.embed(given.text)
    gaps = (posts.label - votes.drop(given.index).groupby("id").label.median()).dropna().abs()
    folds = KFold(5, shuffle=True, random_state=0)
    expected = cross_val_predict(RidgeCV([0.3, 1, 3, 10]), vectors, posts.label, cv=folds)
    scores = {
        "ridge residual": (posts.label - expected).abs(),
        "cleanlab": 1 - peer.label_quality(given, vectors),
    }
    flags = {"cleanlab": pd.Series(peer.label_issues(posts.label, vectors), posts.index)}
    for part in parts:
        columns = ["id", "text", "label"] + ["annotator"] * (part == "named")
        fresh("rated", given[columns], ordered="label")
        relook.scan("rated")
        found, method = relook.scores("rated").set_index("id"), f"Relook, {part}"
        scores[method] = found.error_score
        flags[method] = posts.index.to_series().isin(relook.queue("rated", "errors").id)
    rows = []
    for among, own in {"all": gaps, "held out": gaps[posts.split != "train"]}.items():
        wrong = own >= 2
        for method, score in scores.items():
            row = {"posts": among, "method": method, "base": wrong.mean()}
            row["average precision"] = average_precision_score(wrong, score[wrong.index])
            if method in flags:
                flagged = flags[method][wrong.index]
                row |= {"flags": flagged.sum(), "precision": wrong[flagged].mean()}
                row["recall"] = flagged[wrong].mean()
            rows.append(row | {"draw": draw})
    return rows


if __name__ == "__main__":
    chosen = options(__doc__, ["named", "unnamed"], ["named", "unnamed"])
    votes = published_ratings(chosen.data)
    relook.import_data(votes[["text"]].drop_duplicates(), "texts")  # keeps their embeddings
    rows = pd.DataFrame(row for draw in range(DRAWS) for row in one_draw(votes, draw, chosen.parts))
    by_draw = rows.pivot(index=["posts", "draw"], columns="method", values="average precision")
    leads = by_draw.div(by_draw[PEERS].max(axis=1), axis=0).groupby("posts")
    table = rows.drop(columns="draw").groupby(["posts", "method"], sort=False).mean()
    for name in ("mean", "min", "max"):
        table[f"times the better peer, {name}"] = leads.agg(name).stack()
    show(f"The mean of {DRAWS} draws", table.round(3))
