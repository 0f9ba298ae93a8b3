"""A round trip through Label Studio's own converter, live or as recorded in label_studio/."""

import json
from pathlib import Path

import pytest
from support.round_data import ODD
from support.small_rounds import import_posts, start

import relook

RECORDED = Path(__file__).with_name("label_studio")
FORMATS = {"CSV": "result.csv", "JSON_MIN": "result.json"}
SAID = {7: ["hate", "fine", "hate", "hate", None], 8: ["fine", "fine", None, None, None]}


def recorded(tasks, config):
    for path in (tasks, config):
        assert path.read_text("utf-8") == (RECORDED / path.name).read_text("utf-8")
    return RECORDED


def live(tasks, config):
    pytest.importorskip("label_studio_sdk", reason="without Label Studio's SDK")
    from label_studio_sdk.converter import Converter
    from label_studio_sdk.label_interface import LabelInterface

    interface, done = LabelInterface(config.read_text("utf-8")), []
    interface.validate()

    def annotation(user, label):
        result = interface.create_regions({"label": [label]})
        return {"id": user, "completed_by": user, "result": [one._dict() for one in result]}

    for n, task in enumerate(json.loads(tasks.read_bytes())):
        assert interface.validate_task(task)
        said = [annotation(user, labels[n]) for user, labels in SAID.items() if labels[n]]
        done.append(task | {"id": n + 1, "annotations": said})
    (full := tasks.with_name("full.json")).write_text(json.dumps(done))
    for kind in FORMATS:
        converter = Converter(str(config), str(tasks.parent))
        converter.convert(str(full), str(tasks.parent), kind, is_dir=False)
    return tasks.parent


@pytest.mark.parametrize("converted", [recorded, live])
def test_a_round_comes_back_from_the_converter(tmp_path, converted):
    import_posts(ODD)
    start(p0=2, p1=2, p2=2, p3=1, p4=1)
    folder = converted(*relook.write_round("d", tmp_path / "round.json", format="label-studio"))
    expected = {
        (f"p{n}", f"{user} (round 1)", label)
        for user, labels in SAID.items()
        for n, label in enumerate(labels)
        if label
    }
    for batch, name in enumerate(FORMATS.values(), 2):
        receipt = relook.round_answers("d", folder / name)
        assert (receipt.new_votes, receipt.owed) == (6, {"p2": 1, "p4": 1})
        votes = relook.export("d", "votes").loc[lambda rows: rows.annotator.str.contains("round")]
        assert set(zip(votes.id, votes.annotator, votes.label, strict=True)) == expected
        relook.undo_batch("d", batch)
