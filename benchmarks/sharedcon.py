"""SharedCon's tables and figures: python benchmarks/sharedcon.py DATA WORKSPACE

methods     Tables 2 and 3, and Figure 6: four methods trained on IHC, tested on three sets
exact       SharedCon again with the paper's recipe, on the same encoder
stacked     `relook train` from start to end, timed; it needs a workspace without embeddings
anchors     Figure 4: the anchor's choice against K
encoders    Figure 5: the sentence encoder against K
"""

import time
from argparse import Namespace
from pathlib import Path

import pandas as pd
from sklearn.metrics import f1_score
from tables import TRAINING, options, show, with_intervals

import relook
from relook.core.encoders.models import LARGE_ENCODER, SMALL_ENCODER

METHODS = ["ce", "augcon", "impcon", "sharedcon"]
HATEFUL = {
    "implicit_hate": "hate",
    "offensive": "hate",
    "not_offensive": "not_hate",
    "nothate": "not_hate",
}
PAPER = pd.DataFrame(
    {
        "IHC": [77.7, 77.4, 78.0, 78.5],
        "SBIC": [56.8, 58.1, 60.7, 65.2],
        "DynaHate": [53.1, 54.6, 57.9, 59.5],
    },
    METHODS,
)


def trials(name: str, chosen: Namespace, method: list[str], **settings: object) -> pd.DataFrame:
    data: Path = chosen.data
    relook.import_data(data / "sbic" / "SBIC.v2.agg.tst.csv", "SBIC")
    relook.import_data(sorted(data.glob("dynahate/*.csv")), "DynaHate")
    relook.run_experiment(
        name,
        "IHC",
        method,
        test_on=["SBIC", "DynaHate"],
        mapping=HATEFUL,
        encoder=chosen.encoder or SMALL_ENCODER,
        seed=range(chosen.seeds),
        **settings,
    )
    scores = relook.experiment(name).scores()
    return scores.assign(cell=with_intervals(scores, 100, 1))


def methods(chosen: Namespace) -> None:
    scores = trials("methods", chosen, METHODS)
    table = scores.pivot(index="method", columns="tested_on", values="cell").loc[
        METHODS, PAPER.columns
    ]
    show("Macro-F1, trained on IHC", table.join(PAPER.add_suffix(", paper")))
    experiment = relook.experiment("methods")
    cells = experiment.confusion().query("tested_on == 'IHC'")
    show(
        "Confusion on IHC",
        cells.pivot(index=["configuration", "label"], columns="guess", values="posts").round(),
    )
    runs = experiment.trials().query("seed == 0").set_index("configuration")
    show("Trials", runs[["dev_macro_f1", "best_epoch", "seconds"]].round(3))
    for method in METHODS[:-1]:
        print(
            f"\n{method}, then sharedcon.",
            experiment.compare(runs.run[method], runs.run["sharedcon"]),
        )


def exact(chosen: Namespace) -> None:
    scores = trials("exact", chosen, ["sharedcon"], recipe="paper", sentence_encoder=SMALL_ENCODER)
    show(
        "The paper's recipe",
        scores.set_index("tested_on")[["cell", "dev_macro_f1", "chosen_on_dev"]],
    )


def stacked(chosen: Namespace) -> None:
    start = time.perf_counter()
    relook.train("IHC", "sharedcon", encoder=chosen.encoder)
    minutes = (time.perf_counter() - start) / 60
    posts = (
        relook.scores("IHC").merge(relook.export("IHC")[["id", "split"]]).query("split == 'test'")
    )
    score = f1_score(posts.label, posts.predicted, average="macro")
    print(
        f"\nStacked macro-F1 on {len(posts):,} test posts: {100 * score:.1f}, in {minutes:.1f} min"
    )
    training = relook.runs("IHC").query("kind == 'train'").iloc[-1]
    show("Signals", pd.DataFrame(training.metrics["macro_f1"]).T.round(3))


def anchors(chosen: Namespace) -> None:
    against_k(chosen, "anchor", ["centroid", "cp-3", "cp-5", "random"])


def encoders(chosen: Namespace) -> None:
    names = [
        LARGE_ENCODER,
        "princeton-nlp/sup-simcse-bert-base-uncased",
        "WhereIsAI/UAE-Large-V1",
    ]
    against_k(chosen, "sentence_encoder", names)


def against_k(chosen: Namespace, setting: str, values: list[str]) -> None:
    clusters = [10, 25, 50, 75, 100, 125, 150, 200]
    scores = trials(setting, chosen, ["sharedcon"], clusters=clusters, **{setting: values})
    show(setting, scores.pivot(index=["tested_on", setting], columns="clusters", values="cell"))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (stacked, methods, exact, anchors, encoders)}
    chosen = options(__doc__, list(parts), ["stacked", "methods", "exact"], **TRAINING)
    relook.import_data(sorted(chosen.data.glob("ihc_pure/*.tsv")), "IHC")
    for name in chosen.parts:
        parts[name](chosen)
