"""Slices' rates as a plot, beside a table whose rows lead to their posts."""

from functools import partial
from urllib.parse import urlencode

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from relook.core.review.annotators import rarest_label
from relook.core.review.current_labels import CurrentLabels
from relook.core.review.evidence import Row
from relook.core.slices import choosing, rates
from relook.core.slices.bins import EMPTY
from relook.dashboard import address
from relook.dashboard.components import cards, choices, masking, paging, slice_charts, table
from relook.dashboard.components.colours import PALETTE, label_colour
from relook.dashboard.components.filters import OWN
from relook.dashboard.components.table import Column

PAGE = 20
ORDER, AS_GIVEN = "slice-order", "given"
HELP = {
    rates.LABEL: "The share of the labelled posts that have this label.",
    rates.RATING: "The mean rating, from 0% for the lowest to 100% for the highest.",
    rates.FLAGGED: "The share of the scanned posts whose label was flagged as likely wrong.",
    rates.CONFIRMED: "The share of the reviewed flags on which a reviewer did not keep the label.",
    rates.DISAGREEMENT: "Of the posts with several votes, the share on which they split.",
}
SHORTCUTS = (
    "Each of these words nearly decides a label, so a model would learn it as a **shortcut**."
)


def show(
    current: CurrentLabels,
    found: pd.DataFrame,
    by: str,
    fields: DeltaGenerator,
    are_shortcuts: bool,
) -> None:
    found = found.assign(key=found.measure + (":" + found.label).where(found.label != "", ""))
    measures = {key: rows.reset_index(drop=True) for key, rows in found.groupby("key", sort=False)}
    titles = {key: _title(rows) for key, rows in measures.items()}
    usual = (rates.RATING, f"{rates.LABEL}:{rarest_label(current)}", rates.DISAGREEMENT)
    first = next(key for key in usual if key in measures)
    with fields:
        name = "label-measure" if by == choosing.LABEL else "measure"
        plotted = choices.one_of("Plot", name, titles, first, width=220)
        hide = by not in (choosing.LABEL, choosing.BATCH) and masking.hides_text("slices")
    if are_shortcuts:
        st.markdown(SHORTCUTS)

    # The table has room for one label.
    label = plotted if plotted.startswith(rates.LABEL) else first
    shown = {
        rows.measure[0]: rows
        for key, rows in measures.items()
        if key == label or rows.measure[0] not in (rates.LABEL, rates.RATING)
    }
    slices = measures[plotted].assign(title=_names(measures[plotted], by, hide))
    columns = [
        Column("Slice", partial(_slice, by, current.labels), "", AS_GIVEN, "wide"),
        Column("Posts", lambda row: f"{row.posts:,}", "", "posts", "number"),
        *(
            Column(masking.masked(_title(rows)), partial(_rate, rows), HELP[name], name, "number")
            for name, rows in shown.items()
        ),
    ]
    if (order := table.order(ORDER, columns, AS_GIVEN)) != AS_GIVEN:
        figures = slices.posts if order == "posts" else shown[order].rate
        slices = slices.loc[figures.sort_values(ascending=False, kind="stable").index]
    left, right = st.columns([4, 6], gap="medium")
    with right:
        above = st.container()
        slices = slices.iloc[paging.pages("slice-page", len(slices), PAGE, (by, order))]
        with above:
            table.show(ORDER, columns, {row.Index: row for row in slices.itertuples()}, order)
    with left:
        _plot(slices, titles[plotted], current.labels)


def _plot(slices: pd.DataFrame, title: str, labels: list[str]) -> None:
    label, overall = slices.label.iloc[0], slices.overall.iloc[0]
    if pd.isna(overall):
        st.info(f"No post counts for this yet. {HELP[slices.measure.iloc[0]]}")
        return
    colour = label_colour(label, labels) if label else PALETTE[0]
    figure = slice_charts.intervals(slices, "rate", slices.title.tolist(), title, overall, colour)
    slice_charts.show(figure)
    st.caption(f"Bars are 95% intervals. The dotted line is all posts, at {overall:.0%}.")


def _title(rows: pd.DataFrame) -> str:
    return f"“{rows.label[0]}”" if rows.label[0] else rows.measure[0].title()


def _names(rows: pd.DataFrame, by: str, hide: bool) -> list[str]:
    if by == choosing.BATCH:
        return [f"Batch {number}" for number in rows.slice]
    names = rows["name" if by == choosing.TOPIC else "slice"]
    return [masking.HIDDEN if hide and masking.has_words(name) else name for name in names]


def _slice(by: str, labels: list[str], row: Row) -> str:
    name = cards.chip(row.slice, labels) if by == choosing.LABEL else cards.facts(row.title)
    if target := _posts_of(by, row):
        name = cards.link_tag(target, name, 'title="Open its posts" style="color:inherit"')
    if label := getattr(row, "shortcut_for", ""):
        return f'{name}<div class="facts">{cards.facts(f"shortcut for “{label}”")}</div>'
    if kind := getattr(row, "unlike_others", ""):
        return f'{name}<div class="facts"><b class="conflict">{kind}</b></div>'
    return name


def _posts_of(by: str, row: Row) -> str:
    """The address of its posts, where a filter finds them."""
    if by == choosing.BATCH or (by != choosing.TERM and row.slice in (0, EMPTY)):
        return ""
    if by == choosing.TERM:
        return address.link("posts", search=row.search)
    if by in (choosing.TOPIC, choosing.LABEL, "split"):
        return address.link("posts", **{by: str(row.slice)})
    column, values = by.removeprefix(choosing.COLUMN), [row.slice]
    if hasattr(row, "lowest"):
        values = [int(end) if end.is_integer() else end for end in (row.lowest, row.highest)]
    return f"{address.link('posts', columns=column)}&{urlencode({OWN + column: values}, True)}"


def _rate(rows: pd.DataFrame, slice_: Row) -> str:
    row = rows.loc[slice_.Index]
    if not row.out_of:
        return ""
    counts = "" if pd.isna(row["count"]) else f' title="{row["count"]:,} of {row.out_of:,}"'
    interval = cards.facts(f"{100 * row.low:.0f} to {row.high:.0%}")
    return f'<span{counts}>{row.rate:.0%}</span><div class="facts">{interval}</div>'
