"""Published datasets whose files need more than a choice of columns."""

import json
from dataclasses import replace
from pathlib import PurePosixPath

import pandas as pd

from relook.core.errors import RelookError
from relook.core.importing.table import Table


def lewidi(table: Table) -> Table:
    """Its keys restart in each split."""
    return replace(table, cells=table.cells.assign(id=table.cells.split + "/" + table.cells.id))


def lewidi_dialogues(table: Table) -> Table:
    """ConvAbuse's text is a JSON object with one key for each turn."""
    cells = lewidi(table).cells
    turns = pd.DataFrame([json.loads(text) for text in cells.pop("text")], cells.index, dtype="str")
    return replace(table, cells=cells.join(turns.fillna("")))


def pair_ihc_files(tables: list[Table]) -> list[Table]:
    """Latent Hatred keeps a stage's ids in X.tsv and its posts in X_posts.tsv, row for row."""
    by_stem = {str(PurePosixPath(table.name).with_suffix("")): table for table in tables}
    texts = pd.Series(dtype="str")
    paired: dict[str, Table | None] = {}
    for stem, ids in sorted(by_stem.items()):
        posts = by_stem.get(f"{stem}_posts")
        if not posts or "ID" not in ids.cells or "post" in ids.cells or "post" not in posts.cells:
            continue
        if len(ids.cells) != len(posts.cells):
            raise RelookError(
                f"{ids.name} and {posts.name} pair up row for row, but have {len(ids.cells):,} "
                f"and {len(posts.cells):,} rows. Use the files as they were published."
            )
        cells = posts.cells.assign(ID=ids.cells.ID.to_numpy())
        # Later stages were cleaned up differently, so the first stage's text stands.
        earlier = cells.ID.map(texts).astype("str").fillna(cells.post)
        differing = {
            "worded differently in an earlier stage, whose text is kept": list(
                cells.index[earlier != cells.post]
            )
        }
        texts = texts.combine_first(cells.drop_duplicates("ID").set_index("ID").post)
        paired[ids.name] = None
        paired[posts.name] = replace(
            posts, cells=cells.assign(post=earlier), oddities=posts.oddities | differing
        )
    return [kept for table in tables if (kept := paired.get(table.name, table))]
