"""A round with several questions, on its way to each tool and back."""

import json
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pytest

import relook

KINDS = ["mockery", "threat"]


def through_xlsx(path):
    book = openpyxl.load_workbook(path)
    head, *rows = book["Posts"].iter_rows()
    place = {cell.value: n for n, cell in enumerate(head)}
    rules = book["Posts"].data_validations.dataValidation
    offered = [
        [row[0].value for row in book["Labels"][rule.formula1.split("!")[1]]] for rule in rules
    ]
    assert offered == [["no", "yes"], [*KINDS, "none of these"], ["1", "2", "9", "10"]]
    for row in rows:
        for name, value in {
            "annotator": "x",
            "rude": "yes",
            "kinds": "threat;mockery",
            "force": 10,
        }.items():
            row[place[name]].value = value
    book.save(path)


def through_label_studio(path):
    config = ElementTree.parse(path.with_name("out.config.xml"))
    asked = {one.get("name"): one.get("choice") for one in config.iter("Choices")}
    assert asked == {"rude": "single", "kinds": "multiple", "force": "single"}
    said = {"rude": ["yes"], "kinds": KINDS, "force": ["10"]}
    result = [{"from_name": n, "type": "choices", "value": {"choices": v}} for n, v in said.items()]
    done = {"annotations": [{"completed_by": 1, "result": result}]}
    path.write_text(json.dumps([task | done for task in json.loads(path.read_text())]))


def through_argilla(path):
    said = {"rude": "yes", "kinds": KINDS, "force": "10"}
    said = {name: [{"value": value, "user_id": "u"}] for name, value in said.items()}
    done = {"responses": said, "status": "completed"}
    path.write_text(json.dumps([record | done for record in json.loads(path.read_text())]))


def through_mturk(path):
    said = {
        "WorkerId": "W",
        "Answer.rude": "yes",
        "Answer.kinds": "|".join(KINDS),
        "Answer.force": 10,
    }
    pd.read_csv(path).add_prefix("Input.").assign(**said).to_csv(path, index=False)


def through_prodigy(path):
    tasks = list(map(json.loads, path.read_text().splitlines()))
    assert [option["id"] for option in tasks[0]["options"]] == [*KINDS, "none of these"]
    said = {"answer": "accept", "accept": KINDS, "_session_id": "x"}
    path.write_text("\n".join(json.dumps(task | said) for task in tasks))


@pytest.mark.parametrize(
    "file", ["xlsx.xlsx", "label_studio.json", "argilla.json", "mturk.csv", "prodigy.jsonl"]
)
def test_every_question_that_a_tool_can_ask_comes_back(scheme, tmp_path, file):
    tool, ending = file.split(".")
    plan = relook.plan_round("q", 20, question="kinds", format=tool, out=tmp_path / f"out.{ending}")
    globals()[f"through_{tool}"](plan.files[0])
    assert relook.round_answers("q", plan.files[0]).new_votes == len(plan.items)
    votes = relook.export("q", "votes").loc[lambda rows: rows.annotator.str.contains("round 1")]
    said = {"kinds": json.dumps(KINDS)} | (
        {} if tool == "prodigy" else {"rude": "yes", "force": "10"}
    )
    assert votes.value_counts(["question", "label"]).to_dict() == dict.fromkeys(
        said.items(), len(plan.items)
    )
