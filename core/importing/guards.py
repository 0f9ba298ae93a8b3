"""Where an import would go through, but hardly as it was meant, it stops and asks."""

import re
from collections.abc import Collection, Mapping

import pandas as pd

from relook.core.errors import Cure, RelookError, listed
from relook.core.importing import limits
from relook.core.importing.answers import Answers
from relook.core.importing.cells import items
from relook.core.importing.options import Options
from relook.core.importing.proposing import LABEL_CURES, likely_labels
from relook.core.importing.sheet import Sheet


def refuse_free_text(answers: Answers, labels: set[str], rules: Mapping[str, str]) -> None:
    values, sheet = pd.Series(sorted(labels), dtype="str"), answers.sheet
    words = values[values.str.contains(r"[^\d\s.,+-]")]
    if words.empty or (rules and len(words) <= 10 * limits.LABELS):
        return
    is_prose = (words.str.count(r"\s") >= 4).mean() > 0.5
    if (
        (is_prose and len(words) > max(8, len(answers.votes) / 2))
        or words.str.match(r'\[?\{"').any()
        or words.str.len().max() > limits.LABEL_LENGTH
        or len(words) > 10 * limits.LABELS
    ):
        raise RelookError(
            f"{listed(answers.columns)} in {sheet.table.title} looks like free text, not labels: "
            f"it has {len(words):,} different values, such as {listed(words[:2])}. The limit is "
            f"{limits.LABELS} labels of {limits.LABEL_LENGTH} characters.",
            Cure(f"Choose another column of {listed(sheet.columns.free)}", "label", "COL"),
        )


def refuse_scraps(answers: Answers, labels: list[str]) -> None:
    """What is left of a list that was cut up in the wrong places, or not at all."""
    opened = [x for x in labels if re.fullmatch(r"[\[({][^\])}]*", x)]
    closed = [x for x in labels if re.fullmatch(r"[^\[({]*[\])}]", x)]
    quoted = [x for x in labels if re.match(r"""[\[({]+["']|.*["'], ?["']""", x)]
    if scraps := quoted or (opened[:1] + closed[:1] if opened and closed else []):
        raise RelookError(
            f"{listed(answers.columns)} in {answers.sheet.table.title} would give labels such as "
            f'{listed(scraps[:2])}, which are scraps of a list. Write each list as ["a", "b"].',
            Cure("Or rename them", "map", "FROM=TO"),
        )


def refuse_names(answers: Answers, votes: pd.DataFrame, known: Collection[str]) -> None:
    """A second header, as with each rater's name, holds what no other row does."""
    if not answers.sheet.columns["votes"] or len(votes) < 10:
        return
    first, rest = votes.label.loc[votes.index[:1]], votes.label[votes.index != votes.index[0]]
    is_odd = first.is_unique and not first.isin([*rest.unique(), *known]).any()
    if len(first) > 1 and is_odd and 2 * rest.nunique() < len(rest):
        raise RelookError(
            f"{answers.sheet.place(votes.index[0])} has {listed(first)} as votes, which no other "
            "row has, so they may be people's names.",
            Cure("If that row is the header, say so", "header-row", "N"),
            Cure("give each no new name, which makes it no vote,", "map", "FROM="),
        )


def refuse_numbered_ticks(answers: Answers) -> None:
    """Columns such as `rude_1` and `rude_2` may be people's votes, unless each row ticks one."""
    sheet, group = answers.sheet, answers.sheet.columns.groups.get(answers.columns[0], {})
    is_numbered = [*group.values()] == [str(n) for n in range(1, len(group) + 1)]
    if group and is_numbered and not sheet.columns["annotator"]:
        ticks = {len(items(raw)) for raw in answers.votes.raw.unique() if raw}
        if ticks - {1}:
            raise RelookError(
                f"{listed(group)} in {sheet.table.title} may be people's votes, or ticks for "
                "numbered labels.",
                Cure("If they are votes, say so", "votes", "COL,COL"),
                Cure("If they are ticks, choose keep, skip, first or combine", "several-labels"),
            )


def refuse_unread_answers(sheets: list[Sheet], options: Options) -> None:
    """For files that gave no vote."""
    if options.settles_labels:
        return
    for sheet in sheets:
        columns, title = sheet.columns, sheet.table.title
        names = [name for name in columns.of_labels if name in sheet.cells]
        if sheet.table.is_from_relook or (sheet.cells[names] != "").any(axis=None):
            continue
        likely = [name for name in likely_labels(columns) if name not in sheet.layout.void]
        worked = (sheet.column("annotator") != "") & (sheet.column("implication") == "")
        has_work = worked.drop(sheet.void_rows).any()
        if sheet.layout.is_tool and (likely or has_work):
            fields = f" A task's own fields, such as {listed(likely)}, are no answers."
            raise RelookError(
                f"{title} is read as {sheet.layout.name}, but has no choice or rating for a whole "
                f"post.{fields * bool(likely)}",
                Cure("If a field holds labels all the same, choose it", "label", "COL"),
                LABEL_CURES[-1],
            )
        # Where the column of annotators is empty too, nobody has voted yet.
        if names and likely and (has_work or not columns["annotator"]):
            raise RelookError(
                f"{title} would give no votes, as {listed(names)} is empty. The answers could be "
                f"in {listed(likely)}.",
                *LABEL_CURES,
            )


def refuse_unjoined(sheets: list[Sheet], rows: pd.DataFrame, has_text: pd.Series) -> None:
    """`has_text` says of each row whether any file, or the dataset, has its post."""
    joins = has_text.groupby(rows.file).any()
    for number in joins.index[~joins]:
        sheet, ids = sheets[number], rows.id[(rows.file == number) & (rows.id != "")]
        if len(ids):
            theirs = rows.id[has_text & (rows.id != "")].unique()[:3]
            others = f" The posts have ids such as {listed(theirs)}." * bool(len(theirs))
            raise RelookError(
                f"No row of {sheet.table.title} has a text, or the id of a post that another file "
                f"or the dataset has. Its ids are such as {listed(ids.unique()[:3])}.{others}",
                Cure("Choose the column of ids, under one name in all files,", "id", "COL"),
                Cure("the column of posts", "text", "COL"),
            )
    if not has_text.any():
        raise RelookError(
            "No row has a text, or the id of a post that the dataset has.",
            Cure("Choose the column of posts", "text", "COL"),
        )
