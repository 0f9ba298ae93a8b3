"""Votes inside a post's cell, under any name and in any of the usual shapes."""

import pandas as pd
import pytest
from support.data import ballots, stored

import relook

VOTES = [("a b", "ann@example.org", "ok"), ("a b", "bob", "hate"), ("c", "bob", "ok")]
POSTS = [[(who, label) for text, who, label in VOTES if text == post] for post in ("a b", "c")]
SHAPES = {
    "objects": lambda votes: [{"user": who, "label": label, "sure": 1} for who, label in votes],
    "keyed": dict,
    "keyed objects": lambda votes: {who: {"label": label, "sure": 1} for who, label in votes},
    "lists": lambda votes: {"worker": [v[0] for v in votes], "label": [v[1] for v in votes]},
}


def records(shape):
    tokens = [["a", "b"], ["c"]]
    return [{"words": t, "panel": shape(votes)} for t, votes in zip(tokens, POSTS, strict=True)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", ["x.json", "x.parquet", "x.csv"])
def test_votes_names_the_column(save, shape, name):
    content = records(SHAPES[shape])
    if name != "x.json":
        frame = pd.DataFrame(content)
        content = frame.to_parquet() if name == "x.parquet" else frame.to_csv(index=False)
    relook.import_data(save(name, content), "d", text="words", votes="panel")
    assert ballots() == VOTES and len(stored().posts) == 2


@pytest.mark.parametrize("role", ["votes", "label"])
@pytest.mark.parametrize(
    "shape",
    [
        lambda votes: [{"rater": who, "tone": label, "sure": 1} for who, label in votes],
        lambda votes: {who: {"tone": label, "sure": 1} for who, label in votes},
    ],
)
def test_one_of_several_fields_has_to_be_named(save, shape, role):
    file = save("x.json", records(shape))
    with pytest.raises(relook.RelookError, match=r"'tone', 'sure'.*--votes panel.FIELD"):
        relook.import_data(file, "d", text="words", votes="panel")
    relook.import_data(file, "d", text="words", **{role: "panel.tone"})
    assert ballots() == VOTES


def test_objects_with_an_annotator_and_a_label_are_votes_unless_the_post_has_a_label(save):
    posts = records(lambda votes: [{"rater": who, "label": label} for who, label in votes])
    relook.import_data(save("x.json", posts), "d", text="words")
    assert ballots() == VOTES
    relook.import_data(save("y.json", [p | {"label": "ok"} for p in posts]), "own", text="words")
    assert ballots("own") == [("a b", "", "ok"), ("c", "", "ok")]


def test_a_later_file_is_read_like_the_first(save):
    first, second = records(dict)
    relook.import_data(save("x.jsonl", [first]), "d", text="words", votes="panel")
    relook.import_data(save("y.jsonl", [second]), "d")
    assert ballots() == VOTES
