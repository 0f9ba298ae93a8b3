"""A table that fills the window, whose rows can be ticked or opened.

Streamlit's own knows a row by its place, sorts only the page on show, and cannot blur a cell.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import streamlit as st

from relook.dashboard import address
from relook.dashboard.components import scripts

TICKED = "ticked"  # in the address


@dataclass(frozen=True)
class Column:
    title: str
    cell: Callable[[Any], str]  # a row's, as HTML
    help: str = ""
    order: str = ""  # what a click on the title puts into the address
    kind: str = ""  # "number", or "wide" for the one that takes the spare room


def ticked() -> list[int]:
    """Ticks outlast paging, filtering and visits to other pages."""
    return [int(one) for one in address.one(TICKED).split(".") if one.isdecimal()]


def clear_ticks() -> None:
    address.put(TICKED)


def order(name: str, columns: Sequence[Column], default: str) -> str:
    chosen = address.one(name)
    return chosen if chosen and chosen in [column.order for column in columns] else default


def show(
    name: str,
    columns: Sequence[Column],
    rows: Mapping[Any, Any],
    ordered_by: str,
    ticks: bool = False,
    opening: str = "",
) -> None:
    """The address holds its order as `name`, and the id of the row that is open as `opening`."""
    opened = address.one(opening) if opening else None
    box = '<td><input type="checkbox" value="{}" aria-label="Tick"></td>' if ticks else ""

    def line(row_id: Any, row: Any) -> str:
        cells = "".join(f'<td class="{one.kind}">{one.cell(row)}</td>' for one in columns)
        state = f' data-open="{row_id}"' * bool(opening) + ' aria-current="true"' * (
            str(row_id) == opened
        )
        return f"<tr{state}>{box.format(row_id)}{cells}</tr>"

    every = '<th><input type="checkbox" aria-label="Tick this page"></th>' if ticks else ""
    head = every + "".join(_heading(column, ordered_by) for column in columns)
    body = "".join(line(*row) for row in rows.items())
    data = {
        "html": f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>",
        "part": str((next(iter(rows), None), ordered_by)),  # another one scrolls to the top
        "ticked": ticked() if ticks else [],
    }
    key = f"table-{name}-{address.field_key(TICKED)}"

    def tick() -> None:
        address.keep(TICKED, [".".join(map(str, st.session_state[key].ticked["ids"]))])

    def follow(event: str, choice: str) -> Callable[[], None]:
        return lambda: address.put(choice, st.session_state[key][event])

    scripts.mount(
        "table",
        key,
        data=data,
        on_ticked_change=tick,
        on_order_change=follow("order", name),
        on_open_change=follow("open", opening),
    )


def _heading(column: Column, ordered_by: str) -> str:
    title, state = escape(column.title), ""
    if column.order:
        title = f'<button data-order="{column.order}">{title}</button>'
        state = ' aria-sort="other"' * (column.order == ordered_by)
    return f'<th class="{column.kind}" title="{escape(column.help)}"{state}>{title}</th>'
