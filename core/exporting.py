"""The tables that leave Relook, and writing them as CSV or JSONL."""

import json
from collections.abc import Callable

import pandas as pd

from relook.core import spreadsheets
from relook.core.choices import Export, Format
from relook.core.importing.cells import as_list
from relook.core.standing import Standing


def corrected_dataset(standing: Standing) -> pd.DataFrame:
    """One row a post, with its current label and implications and the user's own columns."""
    posts, implications = standing.posts, standing.implications
    table = _identity(posts).assign(
        label=posts.label,
        original_label=posts.majority,
        tied=posts.tied.astype(int),
        status=posts.status,
        reviewer=posts.reviewer,
        note=posts.note,
    )
    table = table.join(standing.counts.add_prefix("votes_"))
    if len(implications):
        table["implications"] = _texts_by_post(standing.live_implications, posts)
    return _with_metadata(table, posts.metadata)


def relabel_queue(standing: Standing) -> pd.DataFrame:
    """The posts that reviewers sent back, for their label or for an implication."""
    implications = standing.implications[standing.implications.status == "sent"]
    requests = pd.concat(
        [standing.posts[standing.posts.status == "sent"], implications.set_index("post_id")]
    )
    posts = standing.posts[standing.posts.index.isin(requests.index)]

    def joined(column: str) -> pd.Series:
        by_post = requests[column].groupby(level=0)
        return by_post.agg(lambda words: "; ".join(dict.fromkeys(filter(None, words))))

    table = _identity(posts).assign(
        current_label=posts.label,
        current_votes=standing.tallies().reindex(posts.index),
        sent_by=joined("reviewer"),
        note=joined("note"),
    )
    if len(implications):
        table["implications_to_check"] = _texts_by_post(implications, posts)
    return table.reset_index(drop=True)


def all_votes(standing: Standing) -> pd.DataFrame:
    """A row for each vote, each implication and each post with neither. It imports as it was."""
    posts, implications = standing.posts, standing.live_implications
    # An implication that looks like a list would be read back as several.
    texts = [
        t if as_list(t) is None else json.dumps([t], ensure_ascii=False) for t in implications.text
    ]
    rows = pd.concat(
        [
            standing.votes[["post_id", "annotator", "label", "metadata"]],
            implications[["post_id", "target"]].assign(
                annotator=implications.author, implication=texts
            ),
        ]
    ).set_index("post_id")
    columns = ["annotator", "label", *(["implication", "target"] if len(implications) else [])]
    table = _identity(posts).assign(of_post=posts.metadata).join(rows.astype("str")).fillna("")
    return _with_metadata(table[[*_identity(posts), *columns]], table.of_post, table.metadata)


EXPORTS: dict[str, Callable[[Standing], pd.DataFrame]] = {
    Export.DATASET: corrected_dataset,
    Export.RELABEL: relabel_queue,
    Export.VOTES: all_votes,
}


def as_text(table: pd.DataFrame, format: str) -> str:
    if format == Format.JSONL:
        return table.to_json(orient="records", lines=True, force_ascii=False) if len(table) else ""
    cells = table.copy()
    for name, column in table.select_dtypes(["object", "str"]).items():
        words = [json.dumps(v, ensure_ascii=False) if isinstance(v, list) else v for v in column]
        cells[name] = spreadsheets.guard(pd.Series(words, column.index, dtype="str").fillna(""))
    cells.columns = spreadsheets.guard(pd.Series(cells.columns, dtype="str"))
    # With CRLF the writer also quotes a lone carriage return, which would otherwise end the row.
    return cells.to_csv(index=False, float_format="%.6g", lineterminator="\r\n")


def as_file(table: pd.DataFrame, format: str) -> bytes:
    # Excel reads a CSV as UTF-8 only when it starts with a byte-order mark.
    return as_text(table, format).encode("utf-8-sig" if format == Format.CSV else "utf-8")


def _identity(posts: pd.DataFrame) -> pd.DataFrame:
    optional = [name for name in ("context", "split") if (posts[name] != "").any()]
    return posts[["key", "text", *optional]].rename(columns={"key": "id"})


def _texts_by_post(implications: pd.DataFrame, posts: pd.DataFrame) -> list[list[str]]:
    texts: dict[int, list[str]] = {post_id: [] for post_id in posts.index}
    for post_id, text in zip(implications.post_id, implications.text, strict=True):
        texts[post_id].append(text)
    return list(texts.values())


def _with_metadata(table: pd.DataFrame, *metadata: pd.Series) -> pd.DataFrame:
    table = table.reset_index(drop=True)
    rows = [
        {name: value for part in parts for name, value in json.loads(part or "{}").items()}
        for parts in zip(*metadata, strict=True)
    ]
    for name, column in pd.DataFrame(rows, dtype="str").items():
        while name in table:
            name = f"imported_{name}"
        table[name] = column.fillna("")
    return table
