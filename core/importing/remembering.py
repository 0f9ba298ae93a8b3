"""A dataset remembers how its files were read, and reads the next ones the same way."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from relook.core.choices import SeveralLabels
from relook.core.dataset.corpus import Existing
from relook.core.dataset.labels import mapped, rules_for
from relook.core.importing.cells import key
from relook.core.importing.columns import Columns
from relook.core.importing.joined_sheets import JoinedSheets
from relook.core.importing.opening import Opened
from relook.core.importing.options import LABEL_ROLES, Options
from relook.core.importing.proposing import VAGUE, propose
from relook.core.importing.table import Table
from relook.core.importing.voters import words_in

Reading = dict[str, Any]


def reading_of(opened: list[Opened], options: Options) -> Reading:
    return {
        "files": list(dict.fromkeys(one.table.name for one in opened)),
        "headers": [_header(one.table) for one in opened],
        "options": asdict(options),
    }


def reading_with_questions(
    opened: list[Opened], options: Options, own: Options, joined: JoinedSheets, existing: Existing
) -> Reading:
    """With the question that each column answered. A rule that names none is the first's."""
    names = [question.name for question in joined.questions]
    if len(every := {*names, *(question.name for question in existing.questions)}) > 1:
        starts = tuple(f"{name}:".casefold() for name in every)
        rules = {
            f"{name}:{rule}": new
            for name in names
            for rule, new in rules_for(own.mapping, [name]).items()
            if not rule.casefold().startswith(starts)
        }
        earlier = added(own, options).mapping
        options = replace(
            options, mapping=rules | {r: earlier[r] for r in earlier if r not in rules}
        )
    pairs = joined.votes[["source", "question"]].drop_duplicates()
    reading = reading_of(opened, options) | {"questions": dict(pairs.to_numpy().tolist())}
    return reading | {"skips": joined.skips} if joined.skips else reading


def remembered(own: Options, opened: list[Opened], existing: Existing) -> Options:
    """The user's options, and for all that they leave open, the latest earlier one that fits."""
    tables, newest_first = [one.table for one in opened], existing.readings[::-1]
    alike = [one for one in newest_first if all(_header(t) in one["headers"] for t in tables)]
    options = own
    # With several questions, the same file may have come once for each.
    for reading in alike[: None if len(existing.questions) > 1 else 1] or newest_first:
        old, given = Options(**reading["options"]), options.columns
        is_told = options.settles_labels or _names_answers(own, tables)
        closed = {*given, *(LABEL_ROLES if is_told else ())}
        columns = {
            role: names
            for role, names in old.columns.items()
            if role not in closed
            and names not in given.values()
            and (alike or _fits(role, names, tables, reading["headers"]))
        }
        # An export has the new names already, which must not be renamed a second time.
        rules = {
            rule: new
            if (again := mapped(new, _about_the_same(rule, own, existing))) is None
            else again
            for rule, new in old.mapping.items()
            if rule not in options.mapping and (alike or not _renames(rule, new, existing))
        }
        # A question with several answers stays so, and a new one has to be asked for.
        several = None if old.several_labels == SeveralLabels.KEEP else old.several_labels
        has_sheets = set(old.sheets) <= {table.sheet for table in tables}
        options = replace(
            options,
            columns=given | columns,
            mapping=options.mapping | rules,
            several_labels=options.several_labels or several,
            merge_repeats=options.merge_repeats or (old.merge_repeats and bool(alike)),
            sheets=options.sheets or (old.sheets if has_sheets else ()),
        )
    if own.settles_labels or own.question or _names_answers(own, tables):
        return options
    return _with_stored_questions(options, opened, existing)


def added(own: Options, whole: Options) -> Options:
    """What `remembered` has added."""
    return Options(
        {role: names for role, names in whole.columns.items() if role not in own.columns},
        {rule: label for rule, label in whole.mapping.items() if rule not in own.mapping},
        None if own.several_labels else whole.several_labels,
        sheets=() if own.sheets else whole.sheets,
        merge_repeats=whole.merge_repeats and not own.merge_repeats,
    )


def _names_answers(own: Options, tables: list[Table]) -> bool:
    names = [*own.ordered, *filter(None, [own.question])]
    return any(Columns(table).find("label", name) for table in tables for name in names)


def _about_the_same(rule: str, own: Options, existing: Existing) -> dict[str, str]:
    """The user's rules for the question that an earlier rule is about."""
    names = [question.name for question in existing.questions]
    aimed_at = [name for name in names if rules_for({rule: ""}, [name], aimed_only=True)]
    return rules_for(own.mapping, aimed_at or names[:1])


def _renames(rule: str, new: str, existing: Existing) -> bool:
    return any(
        mapped(label, rules_for({rule: new}, [question.name], number > 0)) not in (None, label)
        for number, (question, labels) in enumerate(existing.questions.items())
        for label in labels
    )


def _with_stored_questions(options: Options, opened: list[Opened], existing: Existing) -> Options:
    """A column that is named as a stored question answers it, with no flag."""
    stored, labels, is_needed = [question.name for question in existing.questions], [], False
    if stored in ([], ["label"]) or options.columns.get("label") in ("none", []):
        return options
    for one in opened:
        columns = propose(one.table, one.layout, options)
        if columns["votes"] or options.named("counts"):
            return options
        if "question_column" not in options.columns and (asked := _column_naming(stored, columns)):
            return replace(options, columns=options.columns | {"question_column": asked})
        taken = {n for role, names in columns.roles.items() if role != "label" for n in names}
        if one.layout.is_tool and not one.layout.mixes_answers:
            taken.update(columns.free)
        found = [name for question in stored if (name := columns.find("label", question))]
        usable = {*one.table.cells, *columns.tick_groups} - {*taken, *one.table.task_fields}
        found = [name for name in found if name in usable]
        is_sure = options.named("label") or one.layout.is_tool or len(stored) > 1
        kept = [n for n in columns["label"] if not found or (is_sure and key(n) not in VAGUE)]
        if found and ("label" in columns.doubts or not set(found) <= set(columns["label"])):
            is_needed = True
        labels += kept + found
    if not is_needed:
        return options
    return replace(options, columns=options.columns | {"label": list(dict.fromkeys(labels))})


def _column_naming(questions: list[str], columns: Columns) -> str | None:
    """A column `question` that names stored ones, even if no post has rows for several."""
    for name in columns.named("question") if columns["label"] else ():
        if set() < {*map(key, columns.table.cells[name].unique())} - {""} <= {*map(key, questions)}:
            return name
    return None


def _fits(role: str, names: str | Sequence[str], tables: list[Table], old: list[list[str]]) -> bool:
    """Whether a choice that was made for files with other columns holds for these too."""
    having = []
    for table in tables:
        columns = Columns(table)
        columns.assign(role, names)
        if role == "label" and {*columns[role]} & {*table.task_fields}:
            return False
        if columns[role] and not columns.missing:
            having.append(columns)
        elif not table.sheet and _header(table) not in old:
            return False
    # A new column of the same kind may be one more annotator's, or one more label's.
    grown = role in ("votes", "counts") and any(
        words_in(columns.table.cells[name]) & words_in(columns.table.cells[columns[role][0]])
        for columns in having
        for name in set(columns.free).difference(*old)
    )
    return bool(having) and not grown


def _header(table: Table) -> list[str]:
    return sorted(table.cells.columns)
