"""A table's votes, from whichever of the layouts it uses. Each is indexed by its row's position."""

import numpy as np
import pandas as pd

from relook.core.choices import SeveralLabels
from relook.core.dataset.labels import NUMBER, label_key, mapped, renamed
from relook.core.errors import Cure, RelookError, counted, listed
from relook.core.importing import limits
from relook.core.importing.cells import exploded, items
from relook.core.importing.options import Options
from relook.core.importing.sheet import Sheet

SEPARATORS = ",;|"
LISTING = rf"[\[{SEPARATORS}]"


def read_votes(sheet: Sheet, options: Options) -> pd.DataFrame:
    """annotator, label and raw (the label as it was written) for each vote."""
    if sheet.columns["counts"]:
        votes = _from_counts(sheet)
    elif len(sheet.columns["votes"]) == 1 and sheet.column("votes").str.contains(LISTING).any():
        votes = _from_lists(sheet)
    elif sheet.columns["votes"]:
        names, voters = sheet.columns["votes"], sheet.columns["annotator"]
        who = [sheet.cells[n].str.strip() for n in voters] if len(voters) == len(names) else names
        pairs = zip(who, names, strict=True)
        votes = pd.concat([pd.DataFrame({"annotator": a, "raw": sheet.cells[n]}) for a, n in pairs])
    else:
        votes = pd.DataFrame({"annotator": sheet.names("annotator"), "raw": sheet.column("label")})
    votes = votes[~votes.index.isin(sheet.void_rows)].sort_index(kind="stable").astype("str")

    written = ~votes.raw.str.strip().isin(["", "[]"])
    if sheet.columns.of_labels:
        rows = sheet.cells.index
        sheet.note(
            rows[~rows.isin(votes.index[written]) & ~rows.isin(sheet.void_rows)],
            "no vote, as the label is empty",
        )

    values = votes.raw.unique()
    _refuse_free_text(sheet, votes.raw, options)
    alone = {label_key(raw) for raw in values if not NUMBER.fullmatch(raw.strip())}
    choices = {raw: _choices(raw, alone, sheet, options) for raw in values}
    ambiguous = [raw for raw in values if len(choices[raw]) > 1]
    several = votes.index[votes.raw.isin(ambiguous)]
    _settle_several(sheet, several, options, ambiguous)
    labels = {raw: _one_label(choices[raw], options.several_labels) for raw in values}
    votes["label"] = votes.raw.map(labels).astype("str")

    unused = (votes.label == "") & written & ~votes.index.isin(several)
    if unused.any():
        sheet.note(
            votes.index[unused], f"no vote, as the label is {listed(votes.raw[unused].unique(), 5)}"
        )
    cast = votes[votes.label != ""]
    idle = set(votes.annotator.unique()) - set(cast.annotator.unique()) - {""}
    if idle and sheet.columns["label"]:
        sheet.report.remarks.append(
            f"{sheet.table.title} names {counted(len(idle), 'annotator')} with no vote."
        )
    return cast


def _from_counts(sheet: Sheet) -> pd.DataFrame:
    who, parts, total = sheet.names("annotator"), [], 0.0
    for name in sheet.columns["counts"]:
        written = (
            sheet.cells[name].str.strip().str.lower().replace({"": "0", "true": "1", "false": "0"})
        )
        whole = written.str.fullmatch(r"\d{1,7}([.,]0{1,2})?")
        if not whole.all():
            row = whole.idxmin()
            raise RelookError(
                f"{sheet.place(row)} has {listed([sheet.cells[name][row]])} under {name!r}, but "
                "counts must be whole numbers.",
                Cure("Name a column of shares or ratings", "label", "COL"),
            )
        counts = written.str.extract(r"(\d+)", expand=False).astype(int)
        if (total := total + counts.sum()) > limits.ROWS:
            raise RelookError(f"{sheet.table.title} counts more than {limits.ROWS:,} votes.")
        rows = np.repeat(sheet.cells.index, counts)
        parts.append(pd.DataFrame({"annotator": who[rows], "raw": name}))
    votes = pd.concat(parts)
    if len(doubled := votes.index[votes.index.duplicated() & (votes.annotator != "")]):
        raise RelookError(
            f"{sheet.place(doubled[0])} counts several votes for one annotator.",
            Cure(
                "Leave out the columns that are not meant, or drop the names", "annotator", "none"
            ),
        )
    return votes


def _from_lists(sheet: Sheet) -> pd.DataFrame:
    labels = exploded(sheet.column("votes"), SEPARATORS)
    if not sheet.columns["annotator"]:
        return pd.DataFrame({"annotator": "", "raw": labels})
    names = exploded(sheet.column("annotator"), SEPARATORS).str.strip()
    lengths = (column.index.value_counts() for column in (labels, names))
    if len(uneven := (gap := pd.Series.sub(*lengths, fill_value=0)).index[gap != 0]):
        raise RelookError(
            f"{sheet.place(uneven.min())} lists a different number of votes and of annotators.",
            Cure("Mend it, or drop the names", "annotator", "none"),
        )
    return pd.DataFrame({"annotator": names.to_numpy(), "raw": labels.to_numpy()}, labels.index)


def _choices(raw: str, alone: set[str], sheet: Sheet, options: Options) -> list[str]:
    """The labels in one vote. A rule for the whole cell settles a cell that holds several."""
    whole = mapped(raw, options.mapping) is not None
    parts = [raw] if whole else items(raw, sheet.layout.label_separator)
    # "hate;threat" is two labels if each of them also stands alone somewhere.
    pieces = items(raw, SEPARATORS)
    if not whole and len(pieces) > 1 and set(map(label_key, pieces)) <= alone:
        parts = pieces
    labels = (renamed(part, options.mapping, sheet.layout_mapping).strip() for part in parts)
    return list(dict.fromkeys(filter(None, labels)))


def _settle_several(sheet: Sheet, rows: pd.Index, options: Options, examples: list[str]) -> None:
    if len(rows) and not options.several_labels:
        raise RelookError(
            f"{sheet.table.title} has {counted(len(rows), 'vote')} with several labels, such as "
            f"{listed(examples[:1])} at {sheet.table.unit} {sheet.lines[rows[0]]}.",
            Cure("Choose skip, first or combine for them", "several-labels"),
            Cure("If the list holds different people's votes, name its column", "votes", "COL"),
        )
    outcomes = {
        "skip": "no vote",
        "first": "the first counts",
        "combine": "they count as one label",
    }
    sheet.note(rows, f"several labels, so {outcomes.get(options.several_labels or '')}")


def _one_label(choices: list[str], several: str | None) -> str:
    if len(choices) > 1 and several == SeveralLabels.SKIP:
        return ""
    return " + ".join(sorted(choices) if several == SeveralLabels.COMBINE else choices[:1])


def _refuse_free_text(sheet: Sheet, raw: pd.Series, options: Options) -> None:
    values = pd.Series(raw.unique(), dtype="str")
    words = values[values.str.contains(r"[^\d\s.,+-]")]
    if words.empty or (options.mapping and len(words) <= 10 * limits.LABELS):
        return
    sentences = (words.str.count(r"\s") >= 4).mean() > 0.5 and len(words) > max(8, len(raw) / 2)
    if (
        sentences
        or words.str.match(r'\[?\{"').any()
        or words.str.len().max() > limits.LABEL_LENGTH
        or len(words) > 10 * limits.LABELS
    ):
        name = listed(sheet.columns["label"] + sheet.columns["votes"])
        raise RelookError(
            f"{name} in {sheet.table.title} looks like free text, not labels: it has "
            f"{len(words):,} different values, such as {listed(words[:2])}.",
            Cure(f"Choose another column of {listed(sheet.columns.free)}", "label", "COL"),
        )
