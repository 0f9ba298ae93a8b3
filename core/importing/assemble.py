"""From tables to one corpus."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from relook.core.corpus import Corpus
from relook.core.errors import RelookError
from relook.core.importing import lewidi
from relook.core.importing.columns import ROLES, Columns, resolve
from relook.core.importing.files import Source, read_tables
from relook.core.importing.labels import tidy_labels
from relook.core.importing.report import PLACES_KEPT, Note, Report


def read_corpus(
    sources: Sequence[Source], chosen: Columns, mapping: Mapping[str, str], known: Iterable[str]
) -> tuple[Corpus, Report]:
    report, parts = Report(), []
    for table in (table for source in sources for table in read_tables(source)):
        report.rows += len(table.cells)
        if set(table.cells.columns) >= lewidi.SIGNATURE:
            table = lewidi.one_row_per_vote(table)
        columns = resolve(table, chosen)
        used = {role: getattr(columns, role) for role in ROLES}
        part = pd.DataFrame({r: table.cells[name] if name else "" for r, name in used.items()})
        extra = table.cells.drop(columns=[name for name in used.values() if name])
        part["place"] = f"{table.name} {table.unit} " + part.index.astype("str")
        parts.append(pd.concat([part, extra.add_prefix("meta:")], axis=1))
    rows = pd.concat(parts, ignore_index=True).fillna("")

    def note(which: pd.Series, reason: str) -> None:
        if which.any():
            places = rows.place[which[which].index[:PLACES_KEPT]].tolist()
            report.notes.append(Note(reason, int(which.sum()), places))

    note(blank := rows.text.str.strip() == "", "left out, with no text")
    rows = rows[~blank]
    if rows.empty:
        raise RelookError("There are no posts to import.")
    nth = (
        rows.groupby(["text", "context"])
        .cumcount()
        .where(~rows.annotator.ne("").any() & (rows.id == ""), 0)
    )
    derived = [
        hashlib.blake2b(f"{a}\0{b}\0{n}".encode(), digest_size=8).hexdigest()
        for a, b, n in zip(rows.text, rows.context, nth, strict=True)
    ]
    rows["key"] = rows.id.mask(rows.id == "", derived)
    rows["label"] = rows.label.map(tidy_labels(rows.label, mapping, known))

    extra = rows.filter(like="meta:").rename(columns=lambda name: name[5:])
    constant = extra.eq(extra.groupby(rows.key).transform("first")).all()
    posts = rows.drop_duplicates("key")
    votes = rows[rows.label != ""]
    note(
        again := votes.duplicated(["key", "annotator"], keep="last") & (votes.annotator != ""),
        "merged into the annotator's latest vote",
    )
    votes = votes[~again]
    implications = rows[rows.implication != ""].drop_duplicates(["key", "implication"])

    def metadata(of: pd.DataFrame, which: pd.Series) -> list[str] | str:
        cells = extra.loc[of.index, which]
        return "" if cells.empty else cells.to_json(orient="records", lines=True).splitlines()

    corpus = Corpus(
        posts[["key", "text", "context", "split"]].assign(metadata=metadata(posts, constant)),
        votes[["key", "annotator", "label"]].assign(metadata=metadata(votes, ~constant)),
        implications[["key", "implication", "target", "annotator"]].set_axis(
            ["key", "text", "target", "author"], axis=1
        ),
    )
    report.posts, report.votes, report.implications = len(posts), len(votes), len(implications)
    return corpus, report
