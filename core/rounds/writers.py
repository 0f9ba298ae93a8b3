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
from relook.core.dataset.round_settings import Settings
from relook.core.errors import RelookError, listed
from relook.core.exporting import formats
from relook.core.store import datasets
from relook.core.store.datasets import Dataset

Files = dict[str, bytes]  # by ending
OURS = ("text", "context", "votes_wanted", "request", "current_label", "current_votes")
ANSWERS = ("post_id", "id", "annotator", "label", "implication")
REQUEST = "Also write what this post implies."
QUESTION = "Which label fits this post?"


def files(dataset: Dataset, items: pd.DataFrame, settings: Settings, tool: Tool) -> Files:
    snapshot = datasets.load(dataset, items.index)
    posts = snapshot.readable_posts().loc[items.index]
    tasks = pd.DataFrame({"post_id": posts.key, "text": posts.text, "votes_wanted": items.wanted})
    if (posts.context != "").any():
        tasks["context"] = posts.context
    if items.implication_id.notna().any():
        tasks["request"] = items.implication_id.notna().map({True: REQUEST, False: ""})
    if not settings.blind:
        tasks = tasks.assign(current_label=posts.label, current_votes=posts.votes)
    if taken := set(settings.columns) & {*OURS, *ANSWERS}:
        raise RelookError(f"A round uses the name {listed(taken)} itself. Leave that column out.")
    for name in settings.columns:
        tasks[name] = pd.Series(snapshot.metadata_column(name), snapshot.posts.index)
    return WRITERS[tool](tasks.reset_index(drop=True), snapshot.labels)


def _csv(tasks: pd.DataFrame, labels: list[str]) -> Files:
    return {".csv": formats.as_file(tasks, Format.CSV)}


def _jsonl(tasks: pd.DataFrame, labels: list[str]) -> Files:
    return {".jsonl": formats.as_file(tasks, Format.JSONL)}


def _xlsx(tasks: pd.DataFrame, labels: list[str]) -> Files:
    blanks = ["label", "annotator", *(["implication"] if "request" in tasks else [])]
    first = ["post_id", *tasks.filter(["context"]), "text", *blanks]
    table = tasks.assign(**dict.fromkeys(blanks, ""))
    return {".xlsx": spreadsheets.workbook(table[[*first, *table.columns.drop(first)]], labels)}


def _label_studio(tasks: pd.DataFrame, labels: list[str]) -> Files:
    view, add = ElementTree.Element("View"), ElementTree.SubElement
    shown = _shown(tasks.drop(columns="request", errors="ignore"))
    for name in shown:
        if len(shown) > 1:
            add(view, "Header", value=name.replace("_", " ").capitalize(), size="5")
        add(view, "Text", name=name, value=f"${name}")
    add(view, "Header", value=QUESTION, size="4")
    choices = add(view, "Choices", name="label", toName="text", choice="single", required="true")
    for label in labels:
        add(choices, "Choice", value=label)
    if "request" in tasks:
        add(view, "Header", value="$request", size="4")
        add(view, "TextArea", name="implication", toName="text", maxSubmissions="1")
    ElementTree.indent(view)
    records = [{"data": task} for task in tasks.to_dict("records")]
    return {".json": _json(records), ".config.xml": ElementTree.tostring(view, "utf-8")}


def _argilla(tasks: pd.DataFrame, labels: list[str]) -> Files:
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
    options = [{"value": label, "text": label} for label in labels]
    plain = {"type": "text", "use_markdown": False}
    questions = [_part("label", True, {"type": "label_selection", "options": options}, QUESTION)]
    questions += [_part("implication", False, plain)] if "request" in tasks else []
    settings = {
        "fields": [_part(name, name == "text", plain) for name in shown],
        "questions": questions,
        "allow_extra_metadata": True,
        "distribution": {"strategy": "overlap", "min_submitted": int(tasks.votes_wanted.max())},
    }
    return {".json": _json(records), ".settings.json": _json(settings)}


def _doccano(tasks: pd.DataFrame, labels: list[str]) -> Files:
    if "request" in tasks:
        raise RelookError("doccano cannot ask for a label and a text at once. Choose another tool.")
    # A filled label would become an annotation.
    records = tasks.assign(label=[[] for _ in tasks.index])
    return _jsonl(records, labels) | {".labels.json": _json([{"text": one} for one in labels])}


def _prodigy(tasks: pd.DataFrame, labels: list[str]) -> Files:
    options = [{"id": label, "text": label} for label in labels]
    meta = tasks.drop(columns="text").to_dict("records")
    return _jsonl(tasks[["text"]].assign(meta=meta, options=[options] * len(tasks)), labels)


def _mturk(tasks: pd.DataFrame, labels: list[str]) -> Files:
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
    page += [f'<p>{QUESTION}</p><select name="label" required><option value=""></option>']
    page += [f'<option value="{escaped(one)}">{escaped(one)}</option>' for one in labels]
    page += ["</select>", *(['<input name="implication">'] if "request" in tasks else [])]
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


WRITERS: dict[Tool, Callable[[pd.DataFrame, list[str]], Files]] = {
    Tool.CSV: _csv,
    Tool.XLSX: _xlsx,
    Tool.JSONL: _jsonl,
    Tool.LABEL_STUDIO: _label_studio,
    Tool.ARGILLA: _argilla,
    Tool.DOCCANO: _doccano,
    Tool.PRODIGY: _prodigy,
    Tool.MTURK: _mturk,
}
