"""Has each tool's own library write the files in this folder. README.md says how to run it."""

import json
import shutil
import tempfile
import uuid
from pathlib import Path
from types import SimpleNamespace

import argilla as rg
import datasets
from argilla.records._io import GenericIO, HFDatasetsIO, JsonIO
from label_studio_sdk.converter import Converter

HERE = Path(__file__).parent
POSTS = ["Nice hat", "Go home, all of you", "Rain again"]
CONFIG = """<View><Text name="text" value="$text"/>
<Choices name="tone" toName="text"><Choice value="fine"/><Choice value="rude"/></Choices>
<Choices name="kinds" toName="text" choice="multiple">
<Choice value="insult"/><Choice value="threat"/></Choices>
<Rating name="harm" toName="text"/>
<Taxonomy name="topic" toName="text"><Choice value="People"><Choice value="looks"/>
<Choice value="origin"/></Choice></Taxonomy>
<Labels name="words" toName="text"><Label value="slur"/></Labels></View>"""


def write_argilla():
    def responses(user, status, **answers):
        who = uuid.UUID(int=user)
        return [rg.Response(question, value, who, status) for question, value in answers.items()]

    span = [{"start": 0, "end": 2, "label": "slur"}]
    given = [
        responses(1, "submitted", tone="fine", harm=1) + responses(2, "draft", tone="rude", harm=5),
        responses(1, "submitted", tone="rude", harm=4, kinds=["insult", "threat"], words=span)
        + responses(2, "discarded", tone="fine"),
        [],
    ]
    hint = [rg.Suggestion("tone", "rude")]
    records = [
        rg.Record(f"p{n}", {"text": text}, responses=said, suggestions=hint)
        for n, (text, said) in enumerate(zip(POSTS, given, strict=True), 1)
    ]
    # These are what `to_json`, `to_list` and `to_datasets` of a server's dataset call.
    (HERE / "argilla_nested.json").unlink(missing_ok=True)
    JsonIO.to_json(records, HERE / "argilla_nested.json")
    flat = GenericIO.to_list(records, flatten=True)
    (HERE / "argilla_flat.json").write_text(json.dumps(flat, sort_keys=True))
    HFDatasetsIO.to_datasets(records, SimpleNamespace(schema={})).to_parquet(
        HERE / "argilla_flat.parquet"
    )


def write_label_studio():
    def annotation(day, user, tone, harm, topic, *kinds):
        values = {
            "tone": ("choices", [tone]),
            "harm": ("rating", harm),
            "topic": ("taxonomy", [["People", topic]]),
            **({"kinds": ("choices", kinds)} if kinds else {}),
        }
        result = [
            {"from_name": name, "to_name": "text", "type": kind, "value": {kind: value}}
            for name, (kind, value) in values.items()
        ]
        span = {"start": 0, "end": 2, "text": "Go", "labels": ["slur"]}
        marked = {"from_name": "words", "to_name": "text", "type": "labels", "value": span}
        times = dict.fromkeys(["created_at", "updated_at"], f"2026-01-0{day}T09:00:00Z")
        return {"id": day, "completed_by": user, "result": result + [marked] * bool(kinds)} | times

    given = [
        [annotation(1, 1, "rude", 2, "looks"), annotation(2, 1, "fine", 1, "looks")],
        [
            annotation(3, 1, "rude", 5, "origin", "insult", "threat"),
            annotation(4, 2, "fine", 3, "origin", "insult"),
        ],
        [],
    ]
    tasks = [
        {"id": n, "data": {"text": text, "source": "forum"}, "annotations": said}
        for n, (text, said) in enumerate(zip(POSTS, given, strict=True), 1)
    ]
    full = HERE / "label_studio.json"
    full.write_text(json.dumps(tasks))
    for kind, ending in {"JSON_MIN": "json", "CSV": "csv"}.items():
        with tempfile.TemporaryDirectory() as folder:
            Converter(CONFIG, folder).convert(str(full), folder, kind, is_dir=False)
            shutil.copy(f"{folder}/result.{ending}", HERE / f"label_studio_flat.{ending}")


def write_datasets():
    tone, text = datasets.ClassLabel(names=["fine", "rude"]), datasets.Value("string")
    votes = {"label": datasets.List(tone), "annotator_id": datasets.List(text)}
    columns = {
        "text": POSTS,
        "label": [0, 1, -1],
        "panel": [
            {"label": said, "annotator_id": ["a", "b"]} for said in ([0, 1], [1, 1], [0, -1])
        ],
    }
    features = datasets.Features(text=text, label=tone, panel=votes)
    datasets.Dataset.from_dict(columns, features).to_parquet(HERE / "datasets.parquet")


write_argilla()
write_label_studio()
write_datasets()
