"""A round's way to each annotation tool and back, and the corrected dataset's formats."""

import html
import json
import zipfile
from collections import Counter
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pytest
from support.processes import cli
from support.round_data import (
    ODD,
    dataset,  # noqa: F401
)

import relook


def through_csv(path):
    rows = pd.read_csv(path, dtype=str, keep_default_na=False)
    assert not rows.text.str.match("[=-]|@you$").any()
    rows.assign(annotator="x", label="hate", implication="New").to_csv(path, index=False)
    return rows.text.str.removeprefix("'").tolist(), path


def through_xlsx(path):
    book = openpyxl.load_workbook(path)
    head, *rows = book["Posts"].iter_rows()
    place = {cell.value: n for n, cell in enumerate(head)}
    assert all(cell.data_type != "f" for row in rows for cell in row)
    (rule,) = book["Posts"].data_validations.dataValidation
    assert rows[-1][place["label"]].coordinate in rule.sqref and rule.formula1 == "Labels!$A$1:$A$2"
    for row in rows:
        for name, value in {"annotator": "x", "label": "hate", "implication": "New"}.items():
            row[place[name]].value = value
    texts = [row[place["text"]].value for row in rows]
    book.save(path)
    return texts, path


def through_label_studio(path):
    tasks, config = (
        json.loads(path.read_text()),
        ElementTree.parse(path.with_name("out.config.xml")),
    )
    assert [choice.get("value") for choice in config.iter("Choice")] == ["fine", "hate"]
    result = [
        {"from_name": "label", "type": "choices", "value": {"choices": ["hate"]}},
        {"from_name": "implication", "type": "textarea", "value": {"text": ["New"]}},
    ]
    done = [{"completed_by": 1, "was_cancelled": False, "result": result}]
    path.write_text(json.dumps([t | {"id": n, "annotations": done} for n, t in enumerate(tasks)]))
    return [task["data"]["text"] for task in tasks], path


def through_argilla(path):
    records = json.loads(path.read_text())
    said = {
        name: [{"value": value, "user_id": "u"}]
        for name, value in {"label": "hate", "implication": "New"}.items()
    }
    path.write_text(
        json.dumps([record | {"responses": said, "status": "completed"} for record in records])
    )
    return [record["fields"]["text"] for record in records], path


def through_prodigy(path):
    tasks = list(map(json.loads, path.read_text().splitlines()))
    said = {"answer": "accept", "accept": ["hate"], "user_input": "New", "_session_id": "x"}
    path.write_text("\n".join(json.dumps(task | said) for task in tasks))
    return [task["text"] for task in tasks], path


def through_mturk(path):
    rows = pd.read_csv(path, dtype=str, keep_default_na=False)
    assert path.read_bytes().isascii() and not rows.text.str.contains("^[=@-]|<").any()
    said = {"WorkerId": "W", "Answer.label": "hate", "Answer.implication": "New"}
    rows.add_prefix("Input.").assign(**said).to_csv(path, index=False)
    return rows.text.map(html.unescape).tolist(), path


def through_doccano(path):
    tasks = list(map(json.loads, path.read_text().splitlines()))
    assert not any(task["label"] for task in tasks)
    done = [task | {"id": n, "label": ["hate"], "Comments": []} for n, task in enumerate(tasks)]
    with zipfile.ZipFile(path.with_suffix(".zip"), "w") as archive:
        archive.writestr("x.jsonl", "\n".join(map(json.dumps, done)))
    return [task["text"] for task in tasks], path.with_suffix(".zip")


@pytest.mark.parametrize(
    ("tool", "ending"),
    [
        *[("csv", "csv"), ("xlsx", "xlsx"), ("label-studio", "json"), ("argilla", "json")],
        *[("prodigy", "jsonl"), ("mturk", "csv"), ("doccano", "jsonl")],
    ],
)
def test_a_round_goes_out_and_comes_back(tmp_path, tool, ending):
    relook.decide("d", "010", "send", implication="It is so")
    plan = relook.plan_round("d", 30, format=tool, out=tmp_path / f"out.{ending}")
    texts, returned = globals()[f"through_{tool.replace('-', '_')}"](plan.files[0])
    posts = relook.export("d").set_index("id")
    assert texts == posts.text[plan.items.key].tolist() and set(ODD) < set(texts)
    receipt = relook.round_answers("d", returned)
    assert (receipt.new_votes, receipt.missing, receipt.unknown) == (len(texts), [], [])
    assert relook.round_answers("d", returned).new_votes == 0
    after = relook.export("d").set_index("id")
    assert Counter(after.votes_hate - posts.votes_hate) == {1: len(texts), 0: 120 - len(texts)}
    rewritten = after.index[after.implications.str[0] == "New"].tolist()
    assert rewritten == ([] if tool == "doccano" else ["010"])
    assert len(relook.history("d").query("action == 'rewrite'")) == len(rewritten)


@pytest.mark.parametrize("ending", ["xlsx", "parquet"])
def test_the_corrected_dataset_keeps_its_text_in_every_format(tmp_path, ending):
    relook.decide("d", "000", "relabel", label="hate", reviewer="lead")
    relook.decide("d", "000", "contest", reviewer="other")
    relook.decide("d", "001", "drop", implication="It is so", reviewer="lead")
    out = tmp_path / f"d.{ending}"
    assert cli("export", "d", "--out", out).returncode == 0
    table = (
        pd.read_excel(out, engine="openpyxl", dtype={"id": str, "site": str})
        if ending == "xlsx"
        else pd.read_parquet(out)
    )
    assert table.text[:5].tolist() == ODD and table.id[7] == "007" and table.site[7] == "3"
    assert table.changed_by[0] == "reviewer lead" and "dropped by lead" in str(
        table.implication_changes[1]
    )
    assert len(relook.export("d", "decisions")) == 8
