"""Every command, API call and page, on a small dataset and a large one: breadth.py DATA HOME

The posts are halves of real ones, joined at random. They have five labels, up to seven votes from
up to 2,000 annotators, implications and extra columns: a shape that nothing was tuned to. Training
uses a tiny model, so that whatever else it does shows. Each command is a new process.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import tables
from interaction import PORT, REVIEWER, browser, load

import relook
from relook.core.store import reviewers
from relook.core.store.workspace import open_workspace
from relook.dashboard.access import Access
from relook.dashboard.launcher import dashboard

LABELS = np.array(["neutral", "rude", "hateful", "threat", "counter-speech"])
RELOOK = str(Path(sys.executable).with_name("relook"))
Step = tuple[str, str, Callable[[], object] | None]  # a title, a command, the same in Python
PAGES = {
    "": "[data-testid=stMetric]",
    "review": ".deck .item",
    "post?id=7": ".deck .item",
    "map": ".map[data-picture]",
    "rounds": ".outcome",
    "experiments": ".js-plotly-plot",
    "import": "[data-testid=stFileUploader]",
    "opinions": "[data-testid=stMain] [data-testid=stCaptionContainer]",
    "batches": "[data-testid=stMain] button",
}
TABLES = "posts topics clusters slices annotators export datasets"
PAGES |= dict.fromkeys(TABLES.split(), ".rows td, [data-testid=stDataFrame] canvas")


def votes(data: Path, count: int) -> pd.DataFrame:
    rng, real = np.random.default_rng(0), pd.read_csv(data / "ihc_pure/train.tsv", sep="\t")
    words, harsh = real.post.str.split().tolist(), (real["class"] != "not_hate").to_numpy()
    first, second = rng.integers(len(real), size=(2, count))
    halves = ((words[a], words[b]) for a, b in zip(first, second, strict=True))
    texts = [" ".join(a[: len(a) // 2] + b[len(b) // 2 :]) for a, b in halves]
    truth = 2 * harsh[first] + harsh[second]
    posts = pd.DataFrame({"id": range(count), "text": texts, "forum": first % 40, "likes": second})
    posts["implication"] = real.implied_statement.to_numpy()[first]
    rows = posts.loc[posts.index.repeat(rng.integers(1, 8, count))]
    guess = np.where(rng.random(len(rows)) < 0.75, truth[rows.id], rng.integers(5, size=len(rows)))
    who = rng.integers(min(2_000, count // 20), size=len(rows))
    return rows.assign(annotator=[f"w{n}" for n in who], label=LABELS[guess])


def tiny_model() -> None:
    from transformers import AutoTokenizer, BertConfig, BertModel

    AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2").save_pretrained("tiny")
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    BertModel(BertConfig(num_hidden_layers=2, **sizes)).save_pretrained("tiny")


def jobs(count: int) -> Iterator[Step]:
    tiny = "--encoder tiny --epochs 1 --batch-size 256"
    yield "import", "import votes.csv --dataset d", None
    yield "scan", "scan d", None
    yield "train", f"train d {tiny}", None
    yield "experiment run", f"experiment run x --dataset d --method ce,infonce {tiny}", None
    yield "predict", "predict d votes.csv", None


def commands(count: int) -> Iterator[Step]:
    some, budget = [str(key) for key in range(count // 20)], count // 40
    yield "--help", "--help", None
    yield "decide, on 5%", "", lambda: relook.decide("d", some, "contest")
    yield "undo", "", lambda: relook.undo("d")
    relook.decide("d", some, "contest")
    yield "list", "list", relook.list_datasets
    for name in ("info", "runs", "scores", "clusters", "forecast", "history", "annotators"):
        yield name, f"{name} d", lambda name=name: getattr(relook, name)("d")
    for name in ("topics", "batches", "questions", "rules"):
        yield name, f"{name} d", lambda name=name: getattr(relook, name)("d")
    yield "topics --pairs", "topics d --pairs 1", lambda: relook.topic_pairs("d", 1)
    for by in ("topic", "batch", "term", "confusion", "forum"):
        yield f"slices --by {by}", f"slices d --by {by}", lambda by=by: relook.slices("d", by)
    relook.scores("d")[["id", "predicted"]].rename(columns={"predicted": "verdict"})[::2].to_csv(
        "opinion.csv", index=False
    )
    yield "opinion add", "opinion add d opinion.csv --name other", None
    yield "opinion list", "opinion list d", lambda: relook.list_opinions("d")
    yield "opinion show", "opinion show d", lambda: relook.compare_opinion("d")
    yield "agreement", "", lambda: relook.agreement("d")
    yield "--without", "annotators d --without w1", lambda: relook.labels_without("d", "w1")
    yield "open_flags", "", lambda: relook.open_flags("d")
    yield "name_cluster", "", lambda: relook.name_cluster("d", 1, "first")
    yield "queue", "queue d errors", lambda: relook.queue("d", "errors")
    yield "search", "search d border", lambda: relook.search("d", "border")
    yield "search --like", "search d --like 7", lambda: relook.search("d", like="7")
    for what in ("dataset", "votes", "relabel", "decisions"):
        yield f"export {what}", f"export d {what}", lambda what=what: relook.export("d", what)
    yield "export to XLSX", "export d --out out.xlsx", None
    plan = f"round plan d --budget {budget} --out round.csv"
    yield "round plan", plan, lambda: relook.plan_round("d", budget)
    yield "round write", "round write d --out a.xlsx", lambda: relook.write_round("d", "b.xlsx")
    sent = pd.read_csv("round.csv")
    sent = sent.loc[sent.index.repeat(sent.votes_wanted), ["post_id"]]
    sent = sent.assign(annotator=sent.groupby("post_id").cumcount(), label="rude")
    sent[::2].to_csv("answers.csv", index=False)
    yield "round answers", "round answers d answers.csv", lambda: relook.round_answers("d", sent)
    yield "round report", "round report d", lambda: relook.round_report("d")
    yield "round list", "round list d", lambda: relook.list_rounds("d")
    yield "round close", "round close d", lambda: relook.close_round("d")
    yield "experiment list", "experiment list", relook.list_experiments
    yield "experiment show", "experiment show x", lambda: relook.experiment("x").scores()
    runs = relook.experiment("x").trials().run.tolist()
    compare = f"experiment compare x {runs[0]} {runs[1]}"
    yield "experiment compare", compare, lambda: relook.experiment("x").compare(*runs)
    yield "save-model", "save-model d a", lambda: relook.save_model("d", "b")
    yield "scan --background", "scan d --background", None
    yield "cancel", f"cancel {relook.runs('d').job_id.max()}", None


def upkeep(count: int) -> Iterator[Step]:
    more = relook.export("d", "votes").head(count // 25)
    more.assign(id="new " + more.id, text=more.text + " again").to_csv("more.csv", index=False)
    yield "import 1% more", "import more.csv --dataset d", None
    yield "scan again", "scan d", None
    last = relook.batches("d").batch.max()
    yield "batches --undo", f"batches d --undo {last}", lambda: relook.redo_batch("d", last)
    ratings = more.drop_duplicates(["id", "annotator"])[["id", "annotator"]]
    ratings.assign(harm=np.arange(len(ratings)) % 5).to_csv("harm.csv", index=False)
    harm = "--label harm --question harm --ordered harm"
    yield "import a question", f"import harm.csv --dataset d {harm}", None
    yield "scan two questions", "scan d", None
    yield "prune", "prune", None
    yield "backup", "backup copy", None
    yield "rename", "rename d e", lambda: relook.rename("e", "d")
    yield "experiment delete", "experiment delete x", None
    yield "delete", "delete d --yes", None
    yield "restore", "restore copy", None


def timed(steps: Iterator[Step]) -> Iterator[tuple[str, str]]:
    for title, command, call in steps:
        if command:
            seconds, peak = tables.timed([RELOOK, *command.split()]).values()
            yield f"`{title}`", f"{seconds:.1f} s, {peak:.1f} GB"
        if call:
            start = time.perf_counter()
            call()
            yield f"`{title}` in Python", f"{time.perf_counter() - start:.2f} s"


def pages() -> Iterator[tuple[str, str]]:
    reviewers.save_preferences(open_workspace(), REVIEWER, reviewers.Preferences())
    with dashboard(open_workspace(), PORT, Access()) as (address, _), browser(address) as page:
        for path, sign in PAGES.items():
            taken = load(page, f"{address}/{path}", f"document.querySelector('{sign}')")
            yield f"Page /{path}", f"{taken / 1000:.1f} s"


if __name__ == "__main__":
    parts = {"jobs": jobs, "commands": commands, "pages": None, "upkeep": upkeep}
    sizes = {"type": int, "nargs": "+", "default": [2_000, 20_000]}
    chosen = tables.options(__doc__, [*parts], [*parts], posts=sizes)
    data, home, table = chosen.data.resolve(), chosen.home.resolve(), {}
    for count in chosen.posts:
        os.environ["RELOOK_HOME"], figures = str(home / str(count)), {}
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            if "jobs" in chosen.parts:
                votes(data, count).to_csv("votes.csv", index=False)
                tiny_model()
            for part in chosen.parts:
                for title, figure in timed(parts[part](count)) if parts[part] else pages():
                    print(count, title, figure, file=sys.stderr, flush=True)
                    figures[title] = figure
        table[f"{count:,} posts"] = figures
    tables.show("Breadth", pd.DataFrame(table).rename_axis("step"))
