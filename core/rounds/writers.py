"""A round's files for each annotation tool. The first file holds the posts."""

import html
import json
import re
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from relook.core import spreadsheets
from relook.core.choices import Format, Tool
from relook.core.dataset.questions import SEPARATOR
from relook.core.dataset.round_settings import Settings
from relook.core.errors import RelookError, listed
from relook.core.exporting import answers, formats
from relook.core.rounds import fields
from relook.core.rounds.beliefs import joined_labels
from relook.core.rounds.fields import ANSWERS, LONE, OURS, Field
from relook.core.store import datasets
from relook.core.store.datasets import Dataset

Files = dict[str, bytes]  # by ending
REQUEST = "Also write what this post implies."
ONE_QUESTION = (Tool.DOCCANO, Tool.PRODIGY)


def files(dataset: Dataset, items: pd.DataFrame, settings: Settings, tool: Tool) -> Files:
    """They ask every question, unless the tool takes one. That is then the dataset's own."""
    dataset, asked = dataset.about(dataset.question.whole), fields.of_dataset(dataset)
    asked = [fields.alone(asked, dataset.question)] if tool in ONE_QUESTION else asked
    snapshot, *_ = options = list(datasets.load_parts(dataset.alone(), items.index).values())
    posts = snapshot.posts.loc[items.index]
    tasks = pd.DataFrame({"post_id": posts.key, "text": posts.text, "votes_wanted": items.wanted})
    if (posts.context != "").any():
        tasks["context"] = posts.context
    if items.implication_id.notna().any():
        tasks["request"] = items.implication_id.notna().map({True: REQUEST, False: ""})
    if not settings.blind:
        labels = joined_labels({one.question.option: one.posts.label for one in options})
        tasks = tasks.assign(
            current_label=labels.str.replace(SEPARATOR, "; "),
            current_votes=answers.tallies(options),
        )
    if taken := set(settings.columns) & {*OURS, *ANSWERS, LONE, *(one.name for one in asked)}:
        raise RelookError(f"A round uses the name {listed(taken)} itself. Leave that column out.")
    for name in settings.columns:
        tasks[name] = pd.Series(snapshot.metadata_column(name), snapshot.posts.index)
    return WRITERS[tool](tasks.reset_index(drop=True), asked)


def _csv(tasks: pd.DataFrame, asked: list[Field]) -> Files:
    return {".csv": formats.as_file(tasks.assign(**_blanks(tasks, asked)), Format.CSV)}


def _jsonl(tasks: pd.DataFrame, asked: list[Field]) -> Files:
    return {".jsonl": formats.as_file(tasks, Format.JSONL)}


def _xlsx(tasks: pd.DataFrame, asked: list[Field]) -> Files:
    lists = {
        one.name: spreadsheets.DropDown(one.choices, one.question.has_several) for one in asked
    }
    blanks = _blanks(tasks, asked)
    first, table = ["post_id", *tasks.filter(["context"]), "text", *blanks], tasks.assign(**blanks)
    return {".xlsx": spreadsheets.workbook(table[[*first, *table.columns.drop(first)]], lists)}


def _blanks(tasks: pd.DataFrame, asked: list[Field]) -> dict[str, str]:
    """The columns to fill in."""
    names = [*(one.name for one in asked), "annotator", *["implication"] * ("request" in tasks)]
    return dict.fromkeys(names, "")


def _label_studio(tasks: pd.DataFrame, asked: list[Field]) -> Files:
    view, add = ElementTree.Element("View"), ElementTree.SubElement
    shown = _shown(tasks.drop(columns="request", errors="ignore"))
    for name in shown:
        if len(shown) > 1:
            add(view, "Header", value=name.replace("_", " ").capitalize(), size="5")
        add(view, "Text", name=name, value=f"${name}")
    for one in asked:
        add(view, "Header", value=one.title, size="4")
        # A further question may not apply to every post.
        kind = {"choice": "multiple" if one.question.has_several else "single"}
        kind["required"] = str(one is asked[0]).lower()
        choices = add(view, "Choices", {"name": one.name, "toName": "text"} | kind)
        for label in one.choices:
            add(choices, "Choice", value=label)
    if "request" in tasks:
        add(view, "Header", value="$request", size="4")
        add(view, "TextArea", name="implication", toName="text", maxSubmissions="1")
    ElementTree.indent(view)
    records = [{"data": task} for task in tasks.to_dict("records")]
    return {".json": _json(records), ".config.xml": ElementTree.tostring(view, "utf-8")}


def _argilla(tasks: pd.DataFrame, asked: list[Field]) -> Files:
    shown = _shown(tasks)
    records = [
        {
            "id": task["post_id"],
            "fields": {name: task[name] for name in shown if task[name]},
            "metadata": {name: value for name, value in task.items() if name not in shown},
            "suggestions": {},
            "responses": {},
            "vectors": {},
        }
        for task in tasks.to_dict("records")
    ]
    plain = {"type": "text", "use_markdown": False}
    questions = [_part(one.name, one is asked[0], _selection(one), one.title) for one in asked]
    questions += [_part("implication", False, plain)] if "request" in tasks else []
    settings = {
        "fields": [_part(name, name == "text", plain) for name in shown],
        "questions": questions,
        "allow_extra_metadata": True,
        "distribution": {"strategy": "overlap", "min_submitted": int(tasks.votes_wanted.max())},
    }
    return {".json": _json(records), ".settings.json": _json(settings)}


def _selection(field: Field) -> dict[str, Any]:
    options = [{"value": label, "text": label} for label in field.choices]
    return {"type": f"{'multi_' * field.question.has_several}label_selection", "options": options}


def _doccano(tasks: pd.DataFrame, asked: list[Field]) -> Files:
    if "request" in tasks:
        raise RelookError("doccano cannot ask for a label and a text at once. Choose another tool.")
    # A filled label would become an annotation.
    records = tasks.assign(label=[[] for _ in tasks.index])
    return _jsonl(records, asked) | {
        ".labels.json": _json([{"text": one} for one in asked[0].choices])
    }


def _prodigy(tasks: pd.DataFrame, asked: list[Field]) -> Files:
    options = [{"id": label, "text": label} for label in asked[0].choices]
    meta = tasks.drop(columns="text").to_dict("records")
    records = tasks[["text"]].assign(meta=meta, options=[options] * len(tasks))
    if asked[0].question.has_several:
        records["config"] = [{"choice_style": "multiple"}] * len(tasks)
    return _jsonl(records, asked)


def _mturk(tasks: pd.DataFrame, asked: list[Field]) -> Files:
    def escaped(text: str) -> str:
        # MTurk pastes cells into the page as HTML, and refuses emoji.
        entities = html.escape(text).encode("ascii", "xmlcharrefreplace").decode()
        risky = re.match(spreadsheets.FORMULA, text)
        return f"&#{ord(text[0])};{entities[1:]}" if risky else entities

    shown = _shown(tasks)
    cells = tasks.assign(**tasks.drop(columns=["post_id", "votes_wanted"]).map(escaped))
    page = [
        '<script src="https://assets.crowd.aws/crowd-html-elements.js"></script>',
        "<crowd-form>",
    ]
    page += [f'<p dir="auto" style="white-space: pre-wrap">${{{name}}}</p>' for name in shown]
    for one in asked:
        kind = " required" * (one is asked[0]) + " multiple" * one.question.has_several
        field = f'<select name="{escaped(one.name)}"{kind}><option value=""></option>'
        page += [f"<p>{escaped(one.title)}</p>{field}"]
        page += [f'<option value="{escaped(x)}">{escaped(x)}</option>' for x in one.choices]
        page += ["</select>"]
    page += ['<input name="implication">'] if "request" in tasks else []
    template = "\n".join([*page, "</crowd-form>\n"])
    # A byte-order mark would become part of the first column's name.
    return {".csv": formats.as_text(cells, Format.CSV).encode(), ".html": template.encode()}


def _shown(tasks: pd.DataFrame) -> list[str]:
    return list(tasks.filter(["context", "text", "current_label", "current_votes", "request"]))


def _part(name: str, required: bool, settings: dict[str, Any], title: str = "") -> dict[str, Any]:
    title = title or name.replace("_", " ").capitalize()
    part = {"name": name, "title": title, "required": required}
    return part | {"type": settings["type"], "settings": settings}


def _json(content: object) -> bytes:
    return json.dumps(content, ensure_ascii=False, indent=1).encode()


WRITERS: dict[Tool, Callable[[pd.DataFrame, list[Field]], Files]] = {
    Tool.CSV: _csv,
    Tool.XLSX: _xlsx,
    Tool.JSONL: _jsonl,
    Tool.LABEL_STUDIO: _label_studio,
    Tool.ARGILLA: _argilla,
    Tool.DOCCANO: _doccano,
    Tool.PRODIGY: _prodigy,
    Tool.MTURK: _mturk,
}
