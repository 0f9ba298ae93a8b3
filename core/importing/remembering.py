"""A dataset remembers how its files were read, and reads the next ones the same way."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from relook.core.dataset.corpus import Existing
from relook.core.dataset.labels import mapped
from relook.core.importing.columns import Columns
from relook.core.importing.opening import Opened
from relook.core.importing.options import LABEL_ROLES, Options
from relook.core.importing.proposing import words_in
from relook.core.importing.table import Table

Reading = dict[str, Any]


def reading_of(opened: list[Opened], options: Options) -> Reading:
    return {
        "files": list(dict.fromkeys(one.table.name for one in opened)),
        "headers": [_header(one.table) for one in opened],
        "options": asdict(options),
    }


def remembered(own: Options, opened: list[Opened], existing: Existing) -> Options:
    """The user's options, and for all that they leave open, the latest earlier one that fits."""
    tables, newest_first = [one.table for one in opened], existing.readings[::-1]
    alike = [one for one in newest_first if all(_header(t) in one["headers"] for t in tables)]
    options = own
    for reading in alike[:1] or newest_first:
        old, given = Options(**reading["options"]), options.columns
        closed = {*given, *(LABEL_ROLES if given.keys() & set(LABEL_ROLES) else ())}
        columns = {
            role: names
            for role, names in old.columns.items()
            if role not in closed
            and names not in given.values()
            and (alike or _fits(role, names, tables, reading["headers"]))
        }
        # An export has the new names already, which must not be renamed a second time.
        rules = {
            rule: new if (again := mapped(new, own.mapping)) is None else again
            for rule, new in old.mapping.items()
            if rule not in options.mapping
            and (alike or all(mapped(one, {rule: new}) in (None, one) for one in existing.labels))
        }
        has_sheets = set(old.sheets) <= {table.sheet for table in tables}
        options = replace(
            options,
            columns=given | columns,
            mapping=options.mapping | rules,
            several_labels=options.several_labels or old.several_labels,
            sheets=options.sheets or (old.sheets if has_sheets else ()),
        )
    return options


def added(own: Options, whole: Options) -> Options:
    """What `remembered` has added."""
    return Options(
        {role: names for role, names in whole.columns.items() if role not in own.columns},
        {rule: label for rule, label in whole.mapping.items() if rule not in own.mapping},
        None if own.several_labels else whole.several_labels,
        sheets=() if own.sheets else whole.sheets,
    )


def _fits(role: str, names: str | Sequence[str], tables: list[Table], old: list[list[str]]) -> bool:
    """Whether a choice that was made for files with other columns holds for these too."""
    having = []
    for table in tables:
        columns = Columns(table)
        columns.assign(role, names)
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
