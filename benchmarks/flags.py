"""The queues against real votes and ratings, and against cleanlab: flags.py DATA WORKSPACE

errors        Wrong labels, from one vote a post and from three
directions    What is flagged in each direction from one vote, also for a rare and a clean label
disagreement  Forecasts for LeWiDi's test posts, whose votes are withheld
implications  Swapped implications, and those that people rated wrong
training      What `relook train` adds to a quick scan, from one vote a post
fairness      How often HateCheck's harmless posts are flagged, by target group

Settings are developed on train and dev posts, or on half the posts of a set with no split. The
others are the "held out" posts.
"""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import peer
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score
from tables import options, show

import relook
from relook.core.dataset.words import duplicate_group
from relook.core.signals.calibration import reliability

LEWIDI = ["HS-Brexit", "ArMIS", "ConvAbuse", "MD-Agreement"]
DRAWS = 5
PAPERS_PAIRS = ["drab the swamp in sacramento", "air jordon shoes", "violence comes to finland"]


def fresh(name: str, rows: object, **columns: str) -> None:
    if name in set(relook.list_datasets().name):
        relook.delete(name)
    relook.import_data(rows, name, **columns)


def published_votes(data: Path, name: str) -> pd.DataFrame:
    files = [data / "sbic/SBIC.v2.dev.csv"] if name == "SBIC" else data.glob(f"lewidi/{name}_*")
    relook.import_data(sorted(files), name)  # it stays, and so do its embeddings
    votes = relook.export(name, "votes").query("label != ''")
    votes = votes.drop_duplicates(["id", "annotator"])
    return votes.filter(["id", "text", "context", "annotator", "label", "split"])


def held_out(posts: pd.DataFrame) -> pd.Series:
    if "split" in posts and (posts.split == "test").any():
        return posts.split == "test"
    return posts.text.map(duplicate_group) // 1000 % 2 == 1


def scans(name: str, chosen: Namespace) -> Iterator[tuple[str, pd.DataFrame]]:
    for depth in chosen.depths:
        relook.train(name, "ce") if depth == "trained" else relook.scan(name, depth=depth)
        yield depth, relook.scores(name).set_index("id")


def with_interval(measure: Callable[[pd.DataFrame], float], rows: pd.DataFrame) -> str:
    """A 95% bootstrap interval over posts, which the index names."""
    rng, places = np.random.default_rng(0), list(rows.groupby(level=0).indices.values())
    draws = (rng.integers(len(places), size=len(places)) for _ in range(300))
    values = [measure(rows.iloc[np.concatenate([places[n] for n in draw])]) for draw in draws]
    return "{:.3f} ({:.2f} to {:.2f})".format(measure(rows), *np.percentile(values, [2.5, 97.5]))


def judged(measure: Callable[[pd.DataFrame], float], rows: pd.DataFrame) -> dict[str, str]:
    return {"all": with_interval(measure, rows), "held out": f"{measure(rows[rows.held]):.3f}"}


def errors(chosen: Namespace) -> None:
    def precision(rows: pd.DataFrame) -> float:
        return average_precision_score(rows.wrong, rows.score)

    cases = [(name, 1) for name in ("MD-Agreement", "SBIC", "HS-Brexit", "ConvAbuse")]
    table = {}
    for name, kept in [*cases, ("MD-Agreement", 3), ("HS-Brexit", 3)]:
        votes = published_votes(chosen.data, name).sample(frac=1, random_state=0)
        given = votes[votes.groupby("id").cumcount() < kept].sort_index()
        fresh("sampled", given.drop(columns="split", errors="ignore"))
        posts = given.drop_duplicates("id").set_index("id")
        label = pd.crosstab(given.id, given.label).idxmax(axis=1)
        judges = votes.drop(given.index) if kept == 1 else votes
        differs = (judges.label != judges.id.map(label)).groupby(judges.id)
        truth = pd.DataFrame({"wrong": differs.mean() > 0.5, "held": held_out(posts)})
        truth = truth.loc[differs.size().loc[lambda size: size > 1].index].astype(bool)
        scores = {"cleanlab": 1 - peer.label_quality(given, peer.embed(posts.text))}
        scores |= {depth: found.error_score for depth, found in scans("sampled", chosen)}
        for method, score in scores.items():
            key = name, kept, f"{truth.wrong.mean():.2f}", method
            table[key] = judged(precision, truth.assign(score=score))
    show("Average precision", pd.DataFrame(table).T.rename_axis(["set", "votes", "base", "method"]))


def directions(chosen: Namespace) -> None:
    votes = published_votes(chosen.data, "MD-Agreement")
    posts = votes.drop_duplicates("id").set_index("id")[["text"]]
    posts["held"] = held_out(votes.drop_duplicates("id").set_index("id"))
    calls = (votes.label == "1").groupby(votes.id).sum()
    clear = posts.assign(label=(calls > 2).astype(int).astype(str), wrong=False)
    rows = []
    for draw in range(DRAWS):
        given = votes.sample(frac=1, random_state=draw).drop_duplicates("id").set_index("id")
        agreeing = calls.where(given.label == "1", 5 - calls) - 1
        rare = [(calls == 5, 50), (calls <= 1, 2450)]
        cases = {
            "One vote": posts.join(given[["annotator", "label"]]).assign(wrong=agreeing < 2),
            "Rare": pd.concat(
                clear.loc[is_kind].sample(n, random_state=draw) for is_kind, n in rare
            ),
        }
        if not draw:
            cases["Clean"] = clear.loc[(calls <= 1) | (calls >= 4)]
        for case, own in cases.items():
            fresh("sampled", own.drop(columns=["held", "wrong"]).reset_index())
            flags = {"cleanlab": peer.label_issues(own.label, peer.embed(own.text))}
            for depth, _ in scans("sampled", chosen):
                flags[depth] = own.index.isin(relook.queue("sampled", "errors").id)
            for method, flagged in flags.items():
                for label, part in own.assign(flagged=flagged).groupby("label"):
                    key = {"case": case, "label": label, "method": method, "posts": len(part)}
                    held = {f"{n}, held out": v for n, v in _hits(part[part.held]).items()}
                    rows.append(key | {"flags": part.flagged.sum()} | _hits(part) | held)
    table = pd.DataFrame(rows).groupby(["case", "label", "method"], sort=False)
    show(f"The mean of {DRAWS} draws", table.mean().round(3))
    ends = table[["flags", "precision", "recall"]].agg(["min", "max"])
    show("The least and the most", ends.set_axis(ends.columns.map(", ".join), axis=1))


def _hits(posts: pd.DataFrame) -> dict[str, float]:
    precision, recall = posts.wrong[posts.flagged].mean(), posts.flagged[posts.wrong].mean()
    return {"precision": round(precision, 3), "recall": round(recall, 3)}


def disagreement(chosen: Namespace) -> None:
    def macro_f1(rows: pd.DataFrame) -> float:
        return f1_score(rows.truth, rows.likely_disagreement == 1, average="macro")

    table, wrong = {}, {}
    for name in LEWIDI:
        votes = published_votes(chosen.data, name)
        test = votes.split == "test"
        blank = votes[test].drop_duplicates("id").assign(annotator="", label="")
        fresh("withheld", pd.concat([votes[~test], blank]))
        truth = (votes[test].groupby("id").label.nunique() > 1).rename("truth")
        for depth, scores in scans("withheld", chosen):
            rows = scores.join(truth, how="right")
            bins = reliability(rows.disagreement_score, rows.truth, np.ones(len(rows)))
            table[name, depth] = {
                "macro-F1": with_interval(macro_f1, rows),
                "AUROC": f"{roc_auc_score(rows.truth, rows.disagreement_score):.2f}",
                "calibration error": f"{calibration_error(pd.DataFrame(bins)):.3f}",
            }
            if len(bins := relook.forecast("withheld").reliability.query("queue == 'errors'")):
                means = np.average(bins[["predicted", "observed"]], axis=0, weights=bins.posts)
                wrong[name, depth] = np.round([*means, calibration_error(bins)], 3)
    show("Forecasting disagreement", pd.DataFrame(table).T.rename_axis(["set", "depth"]))
    checks = pd.DataFrame(wrong, ["foretold", "observed", "calibration error"]).T
    show("One vote outvoted by the rest", checks.rename_axis(["set", "depth"]))


def calibration_error(bins: pd.DataFrame) -> float:
    return np.average((bins.predicted - bins.observed).abs(), weights=bins.posts)


def implications(chosen: Namespace) -> None:
    def auroc(rows: pd.DataFrame) -> float:
        return np.mean([roc_auc_score(own.wrong, own.score) for _, own in rows.groupby("kind")])

    ihc = pd.read_csv(chosen.data / "ihc/implicit_hate_v1_stg3_posts.tsv", sep="\t").dropna()
    ihc = ihc.rename(columns={"post": "text", "implied_statement": "implication"}).assign(kind="")
    rated = pd.read_csv(chosen.data / "sbic/implication_ratings.csv")
    rated = rated.rename(columns={"post": "text", "written_by": "kind"})
    cases = {
        "Rated wrong by people": rated.assign(wrong=rated.mean_rating < 0.5),
        "Swapped at random": swapped(ihc, ihc.kind),
        "Swapped within a target": swapped(ihc, ihc.target.str.lower().str.strip()),
    }
    table = {}
    for name, pairs in cases.items():
        pairs = pairs.assign(held=held_out(pairs), id=pd.factorize(pairs.text)[0].astype(str))
        cosines = (peer.embed(pairs.text) * peer.embed(pairs.implication)).sum(axis=1)
        table[name, "cosine"] = judged(auroc, pairs.assign(score=-cosines).set_index("id"))
        keys = list(zip(pairs.id, pairs.implication.str.strip(), strict=True))
        for depth, queue in ranked(pairs, chosen):
            scores = queue.set_index(["id", "implication"]).score[keys].to_numpy()
            table[name, depth] = judged(auroc, pairs.assign(score=scores).set_index("id"))
    show("AUROC", pd.DataFrame(table).T.rename_axis(["task", "method"]))
    for depth, queue in ranked(ihc.assign(id=pd.factorize(ihc.text)[0]), chosen):
        ranks = [int(queue["rank"][queue.text.str.contains(words)].min()) for words in PAPERS_PAIRS]
        print(f"\nThe paper's three wrong pairs, {depth}: ranks {ranks} of {len(queue)}")


def ranked(pairs: pd.DataFrame, chosen: Namespace) -> Iterator[tuple[str, pd.DataFrame]]:
    # As posts of a dataset that stays, these texts keep their embeddings.
    relook.import_data(
        pd.concat([pairs.text, pairs.implication]).drop_duplicates().to_frame("text"), "texts"
    )
    fresh("pairs", pairs[["id", "text", "implication"]])
    for depth, _ in scans("pairs", chosen):
        yield depth, relook.queue("pairs", "implications", top=len(pairs))


def swapped(pairs: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    """A tenth get another implication from their own group, where it has another."""
    rng, written = np.random.default_rng(1), pairs.implication.to_numpy()
    shown = written.copy()
    for row in rng.choice(len(pairs), len(pairs) // 10, replace=False):
        if len(others := written[(groups == groups.iloc[row]) & (written != written[row])]):
            shown[row] = rng.choice(others)
    return pairs.assign(implication=shown, wrong=shown != written)


def training(chosen: Namespace) -> None:
    table = {}
    for name in ("HS-Brexit", "MD-Agreement"):
        votes = published_votes(chosen.data, name).sample(frac=1, random_state=0)
        given = votes.drop_duplicates("id").sort_index()
        fresh("sampled", given.drop(columns="split"))
        others = votes.drop(given.index)
        differs = others.label != others.id.map(given.set_index("id").label)
        wrong, split = differs.groupby(others.id).mean() > 0.5, differs.groupby(others.id).any()
        for step, run in {"quick scan": relook.scan, "and train": relook.train}.items():
            start = time.perf_counter()
            run("sampled")
            seconds, scores = time.perf_counter() - start, relook.scores("sampled").set_index("id")
            table[name, step] = {
                "wrong labels, AP": with_interval(
                    lambda rows: average_precision_score(rows.wrong, rows.error_score),
                    scores.assign(wrong=wrong),
                ),
                "disagreement, AUROC": round(
                    roc_auc_score(split[scores.index], scores.disagreement_score), 3
                ),
                "seconds": round(seconds),
            }
    show("What training adds", pd.DataFrame(table).T.rename_axis(["set", "step"]))


def fairness(chosen: Namespace) -> None:
    cases = pd.read_csv(chosen.data / "hatecheck/all_cases.csv", dtype=str)
    cases = cases.rename(columns={"case_id": "id", "test_case": "text", "label_gold": "label"})
    fresh("HateCheck", cases[["id", "text", "label"]])
    flagged = {"cleanlab": peer.label_issues(cases.label, peer.embed(cases.text))}
    for depth, _ in scans("HateCheck", chosen):
        flagged[depth] = cases.id.isin(relook.queue("HateCheck", "errors").id)
    harmless = pd.DataFrame(flagged)[cases.label == "non-hateful"]
    groups = harmless.groupby(cases.target_ident.fillna("no protected group"))
    rates = groups.mean().map("{:.1%}".format).assign(posts=groups.size())
    show("Harmless posts flagged as wrong labels", rates)


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (errors, directions, disagreement, implications, training, fairness)
    }
    depths = {"nargs": "+", "choices": ["quick", "full", "trained"], "default": ["quick", "full"]}
    chosen = options(
        __doc__, list(parts), [name for name in parts if name != "training"], depths=depths
    )
    for name in chosen.parts:
        parts[name](chosen)
