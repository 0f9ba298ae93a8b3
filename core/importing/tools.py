"""Exports of annotation tools. Each is reshaped to a row per annotator and post, with a column
`answer.NAME` for each question. Label Studio and Argilla have files of their own."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from relook.core.dataset.questions import NONE
from relook.core.importing import reshaping
from relook.core.importing.cells import as_list, as_text, items
from relook.core.importing.reshaping import ANSWER, TIME, Record, reshaped
from relook.core.importing.table import Table

PRODIGY_DISPLAY = ("options", "spans", "tokens", "html")


def prodigy(table: Table) -> Table:
    def answers(task: Record) -> Iterator[Record]:
        verdict, label, chosen = task.pop("answer"), task.pop("label", ""), task.pop("accept", "")
        # A round that asks for one label offers no way to say that none applies.
        may_be_none = (
            "meta.votes_wanted" not in task or task.get("config.choice_style") == "multiple"
        )
        if chosen == "[]" and task.get("options") and may_be_none:
            chosen = as_text([NONE])
        if chosen or not label:
            answer = {"choice": chosen} if chosen else {}
            void = verdict != "accept"
        else:
            # In a binary task, reject is a vote that the label does not apply.
            answer = {label: label if verdict == "accept" else f"not {label}"}
            void = verdict == "ignore"
        who, time = task.get("_annotator_id") or task.get("_session_id"), task.get("_timestamp")
        shown = {k: v for k, v in task.items() if k[0] != "_" and k not in PRODIGY_DISPLAY}
        yield shown | {"annotator": who, "ignored": void or None, TIME: time, "answer": answer}

    unread = [name for name in ("spans", "relations") if name in table.cells]
    table = reshaped(table, answers)
    # Beside a question, spans are more often what was highlighted for the annotator.
    return table if reshaping.questions(table) else replace(table, unread=unread)


def mturk(table: Table) -> Table:
    """Crowd forms put all of a worker's answers into one cell, and each button in a column."""

    def answers(row: Record) -> Iterator[Record]:
        forms = as_list(row.pop("Answer.taskAnswers")) or [{}]
        yield row | {"Answer": forms[0]}

    table = reshaped(table, answers) if "Answer.taskAnswers" in table.cells else table
    cells, groups = table.cells, defaultdict[str, list[str]](list)
    for name in reshaping.questions(table):
        if name.count(".") > 1 and cells[name].str.lower().isin(["true", "false", ""]).all():
            groups[".".join(name.split(".")[:2])].append(name)
    for question, buttons in groups.items():
        if len(buttons) > 1:
            options = [name.removeprefix(f"{question}.") for name in buttons]
            states = cells[buttons].map(str.lower).to_numpy()
            ticked = [
                [o for o, s in zip(options, row, strict=True) if s == "true"] for row in states
            ]
            several = any(len(one) > 1 for one in ticked)
            chosen = [as_text(one) if several else "".join(one) for one in ticked]
            cells = cells.drop(columns=buttons).assign(**{question: chosen})
    return replace(table, cells=cells)


def toloka(table: Table) -> Table:
    outputs = [name for name in table.cells if name.startswith("OUTPUT:")]
    # First, since `key` makes OUTPUT:label and INPUT:label alike.
    table = replace(table, cells=table.cells[[*outputs, *table.cells.columns.drop(outputs)]])
    return reshaping.renamed(table, {n: ANSWER + n.removeprefix("OUTPUT:") for n in outputs})


def ground_truth(table: Table) -> Table:
    """Each job has a field with its class numbers, and one with their names."""
    jobs = {name.partition("-metadata.")[0] for name in table.cells if "-metadata.class-" in name}

    def answers(item: Record) -> Iterator[Record]:
        row = {k: v for k, v in item.items() if k not in jobs and "-metadata." not in k}
        for job in sorted(jobs):
            about = f"{job}-metadata."
            if item.get(f"{about}human-annotated") == "no":
                row[ANSWER + job] = ""
            elif as_list(item[job]) is None:
                row[ANSWER + job] = item.get(f"{about}class-name")
            else:
                row[ANSWER + job] = [item[f"{about}class-map.{n}"] for n in items(item[job])]
        yield row

    return reshaped(table, answers)
