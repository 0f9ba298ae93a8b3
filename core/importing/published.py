"""Published datasets that Relook knows by their columns."""

import json
from dataclasses import replace
from pathlib import PurePosixPath

import pandas as pd

from relook.core.errors import RelookError
from relook.core.importing.layout import Layout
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


TURNS = {"text": "user", "context": "prev_agent,prev_user,agent"}
SBIC = {
    "text": "post",
    "label": "offensiveYN",
    "implication": "targetStereotype",
    "target": "targetMinority",
}
OFFENSIVE = {"0.5..": "offensive", "..0.5": "not_offensive"}
LEWIDI = {"votes": "annotations", "annotator": "annotators"}
SEVERITY = {f"is_abuse.{n}": "abusive" if n < 0 else "not_abusive" for n in range(-3, 2)}
HATECHECK = {"id": "case_id", "text": "test_case"}
# By layout, the flags that bring in the ratings and questions which it passes over.
FURTHER_QUESTIONS = {
    "SBIC": "--label offensiveYN --label intentYN --label sexYN",
    "ConvAbuse": "--ordered is_abuse --label type --label target --several-labels keep",
    "LeWiDi ConvAbuse": "--ordered annotations",
}

LAYOUTS = (
    Layout(
        "LeWiDi ConvAbuse",
        r"id text annotations annotators split hardlabel otherinfo\.bot",
        LEWIDI | TURNS,
        {"..-1": "abusive", "0..": "not_abusive"},
        reshape=lewidi_dialogues,
    ),
    Layout("LeWiDi", "id text annotations annotators split hardlabel", LEWIDI, reshape=lewidi),
    Layout("SBIC", "post offensiveyn targetstereotype targetminority workerid", SBIC, OFFENSIVE),
    Layout("SBIC, aggregated", "post offensiveyn targetstereotype targetminority", SBIC, OFFENSIVE),
    Layout("Latent Hatred, stage 2", "post implicitclass extraimplicitclass", {"label": "none"}),
    # Its annotator wrote the post and cast no vote.
    Layout("DynaHate", r"acl\.id text label round", {"id": "acl.id", "annotator": "none"}),
    Layout(
        "HateCheck's votes",
        "caseid testcase labelgold label1 label10",
        HATECHECK | {"votes": ",".join(f"label_{n}" for n in range(1, 11))},
    ),
    Layout("HateCheck", "caseid testcase labelgold", HATECHECK | {"label": "label_gold"}),
    Layout(
        "ConvAbuse",
        r"annotatorid prevagent prevuser agent user isabuse\.1",
        TURNS | {"counts": ",".join(SEVERITY)},
        SEVERITY,
    ),
)
