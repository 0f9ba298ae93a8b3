"""The ways to look at an experiment's results."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from relook.core.choices import Task
from relook.core.contrastive.settings import SETTINGS
from relook.core.errors import counted
from relook.core.experiments.outcomes import SCORES
from relook.core.experiments.results import KEY, Experiment, by_setting, left_out
from relook.core.exporting.formats import as_file
from relook.core.services import experiments, jobs
from relook.core.services.users import User
from relook.dashboard import downloads
from relook.dashboard.components import actions, choices, masking, paging
from relook.dashboard.components import experiment_charts as charts
from relook.dashboard.components.cards import LISTED, card, facts, masked_html, scrolling
from relook.dashboard.components.text import plain

STILL = {"displayModeBar": False}
HEADINGS = {"macro_f1": "Macro-F1", "dev_macro_f1": "Dev macro-F1", "seed_sd": "SD over seeds"}


def scores(experiment: Experiment) -> None:
    rows = _on_one_test_set(experiment.scores()).sort_values("dev_macro_f1", ascending=False)
    if outdated := rows.outdated.sum():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(left_out(outdated))
            help = "Repeats every trial that ran before the data last changed."
            about = [run.id for run in experiment.runs]
            actions.button("Run again", _run_again, experiment.name, about=about, help=help)
        rows = rows[rows.outdated == 0]
    st.plotly_chart(charts.intervals(rows, _titles(rows)), config=STILL)
    st.caption(
        "Means over seeds, with 95% bootstrap intervals over the test posts. The order is by the "
        "dev score: choose by that, or the test score will flatter your choice."
    )
    _table(rows[[*KEY[:2], "task", *SCORES]], "scores")


def classes(experiment: Experiment) -> None:
    confusion, figures = experiment.confusion(), experiment.classes()
    with st.container(horizontal=True):
        rows = _on_one_test_set(confusion)
        titles = pd.Series(_titles(rows), rows.index)
        rows = rows[titles == choices.one_of("Configuration", "configuration", titles.unique())]
    left, right = st.columns([2, 3], gap="large", vertical_alignment="center")
    matrix = rows.pivot(index="label", columns="guess", values="posts")
    left.plotly_chart(charts.grid(matrix, "Label", "Guess", ",.0f"), config=STILL)
    figures = figures.merge(rows[KEY].head(1))
    for name in ("precision", "recall", "f1"):
        ends = figures[name], figures[f"{name}_low"], figures[f"{name}_high"]
        figures[name] = list(map("{:.3f} ({:.2f} to {:.2f})".format, *ends, strict=True))
    with right:
        _table(figures[["label", "posts", "precision", "recall", "f1"]], "classes")


def matrix(experiment: Experiment) -> None:
    table = experiment.matrix()
    tasks = table.index.unique("task")
    task = choices.one_of("Task", "task", sorted(tasks, key=list(Task).index), width=300)
    table = table.loc[task].dropna(axis=1, how="all")
    table.index = [f"{name}: {configuration}" for name, configuration in table.index]
    figure = charts.grid(table, "Trained on", "Tested on", ".3f")
    st.plotly_chart(figure, config=STILL, width=min(1000, 380 + 130 * table.shape[1]))
    st.caption("Macro-F1 of each method's best configuration on dev.")


def settings(experiment: Experiment) -> None:
    with st.container(horizontal=True):
        lines = by_setting(_on_one_test_set(experiment.scores()))
        titles = {name: SETTINGS[name].title for name in lines}
        name = choices.one_of("Setting", "setting", titles, width=220)
    if not name:
        st.info(
            "No setting varies yet. Add trials with several values of K, the anchor or another."
        )
        return
    rows = lines[name].assign(line=_titles(lines[name].assign(configuration=lines[name].method)))
    st.plotly_chart(charts.against(rows, name, SETTINGS[name].title), config=STILL)
    st.caption("Each point is the best configuration on dev that has this value.")


def curves(experiment: Experiment) -> None:
    losses = experiment.losses()
    titles = {
        "loss": "Training loss",
        "cross_entropy": "Cross-entropy (dev dotted)",
        "macro_f1": "Macro-F1 on dev",
    }
    for column, (name, title) in zip(st.columns(3), titles.items(), strict=True):
        column.plotly_chart(charts.curves(losses, name, title), config=STILL)


def compare(experiment: Experiment) -> None:
    with st.container(horizontal=True):
        answers = _on_one_test_set(experiment.answers())
        titles = pd.Series(_titles(answers), answers.index)
        names = (
            "Run " + answers.run.astype(str) + ": " + titles + ", seed " + answers.seed.astype(str)
        )
        first = _choose_answers("First", answers.index, names)
        others = [n for n in answers.index if answers.question[n] == answers.question[first]]
        others.remove(first)
        # Another configuration says more than another seed.
        others.sort(key=lambda n: titles[n] == titles[first])
        second = _choose_answers("Second", others, names)
    if second is None:
        st.info("A comparison needs two finished trials with the same labels and test posts.")
        return
    tasks = answers.task[[first, second]].tolist()
    comparison = experiment.compare(
        answers.run[first], answers.run[second], answers.tested_on[first], tasks
    )
    st.write(plain(str(comparison)))
    posts = comparison.posts
    with st.container(horizontal=True, vertical_alignment="center"):
        if choices.switch("Only broken or obfuscated text", "broken"):
            posts = posts[posts.broken != ""]
        _download(posts, "differences")
    for column, side in zip(st.columns(2), ("first", "second"), strict=True):
        won = posts[posts.right == side]
        column.markdown(f"**Only the {side} is right** on {counted(len(won), 'post')}")
        with column:
            above = st.container()
            part = paging.pages(f"{side}-page", len(won), LISTED, (first, second))
        cards = [
            card(masked_html(post.text), facts(_facts(post)))
            for post in won.iloc[part].itertuples()
        ]
        above.html(scrolling(cards))


def trials(experiment: Experiment) -> None:
    _table(experiment.trials().astype({"has_model": bool}), "trials")
    st.caption(
        "Each method's best model on dev is kept, for `relook predict` and `relook save-model`."
    )


def _run_again(user: User, name: str) -> None:
    jobs.start(user, *experiments.plan_again(user, name))


def _choose_answers(title: str, rows: Iterable[int], names: pd.Series) -> int | None:
    """The address holds the name, since a row's place changes as more trials finish."""
    by_name = {names[row]: row for row in rows}
    return by_name.get(choices.one_of(title, title.lower(), list(by_name)))


def _on_one_test_set(table: pd.DataFrame) -> pd.DataFrame:
    about = table.task.where(table.task == Task.LABELS, "disagreement")
    sets = table.tested_on + ", " + about
    return table[sets == choices.one_of("Tested on", "tested-on", sets.unique(), width=300)]


def _titles(rows: pd.DataFrame) -> list[str]:
    titles = rows.configuration
    titles = titles.mask(
        rows.task.isin([Task.DOMAIN_SPECIFIC, Task.GENERAL]), titles + ", " + rows.task
    )
    return (titles + " on " + rows.trained_on if rows.trained_on.nunique() > 1 else titles).tolist()


def _facts(post: Any) -> str:
    guesses = f"label: {post.label} · first: {post.first} · second: {post.second}"
    return guesses + (post.broken and f" · ⚠ {post.broken}")


def _table(rows: pd.DataFrame, name: str) -> None:
    columns = {
        column: st.column_config.Column(title)
        if rows[column].dtype != float
        else st.column_config.NumberColumn(title, format="%.0f" if column == "seconds" else "%.3f")
        for column in rows
        for title in [HEADINGS.get(column, column.replace("_", " ").capitalize())]
    }
    masking.table(rows, column_config=columns)
    _download(rows, name)


def _download(rows: pd.DataFrame, name: str) -> None:
    downloads.button("Download CSV", f"{name}.csv", partial(as_file, rows, "csv"))
