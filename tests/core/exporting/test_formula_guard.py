"""CSV that no spreadsheet runs, and that comes back as it went out."""

import csv
import io
import itertools

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support.data import ballots, stored
from typer.testing import CliRunner

import relook
from relook.cli import app
from relook.core import spreadsheets
from relook.core.dataset.questions import Question
from relook.core.exporting import formats
from relook.core.importing.files import File, read_tables
from relook.core.importing.opening import open_sources
from relook.core.importing.options import Options
from relook.core.importing.table import Hints
from relook.core.rounds.fields import Field
from relook.core.rounds.readers import read_answers

EXACT = ["@bob you again", "@bob: so?", "@a @b\nhi", "@张三 你好", "@bob 1 more", "-1", "plain"]
GUARDED = ["=1+1", "+a", "-b", "\t=d", "'=e", "'@bob hi", "@bob", "@ bob hi", "@A1 +1"]
GUARDED += ["@SUM(1) x", "@a b|c", "@a [b]", "@a b\\c", "@a b\n(c"]
names = (f"d{number}" for number in itertools.count())


def as_csv(rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return File("x.csv", file.getvalue().encode("utf-8-sig"))


def opened(content):
    """The cells as a spreadsheet shows them."""
    return pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)


def test_only_what_could_run_is_guarded_and_the_command_says_how_much(tmp_path):
    relook.import_data(pd.DataFrame({"text": EXACT + GUARDED, "label": "ok", "=g": "h"}), "d")

    def export(*options):
        return CliRunner().invoke(app, ["export", "d", *map(str, options)])

    notice = f"before {len(GUARDED) + 1} cells"
    result = export("--out", tmp_path / "d.csv")
    assert notice in result.stderr and "JSONL" in result.stderr and notice in export().stderr
    table = opened((tmp_path / "d.csv").read_bytes())
    assert table.text.tolist() == EXACT + [f"'{text}" for text in GUARDED] and "'=g" in table
    assert "apostrophe" not in export("--out", tmp_path / "d.jsonl").stderr


@pytest.mark.parametrize("texts", [["'=quoted'", "=bare"], ["'@al said so'", "@bob you again"]])
def test_a_file_from_elsewhere_keeps_its_own_apostrophes(texts):
    relook.import_data(as_csv([["text", "label"], *([text, "ok"] for text in texts)]), "d")
    assert stored().posts.text.tolist() == texts


def test_a_file_whose_mentions_are_guarded_too_gives_the_same_posts():
    posts = [["-Kx9", "@bob you again"], ["k2", "'@al said"]]
    relook.import_data(pd.DataFrame(posts, columns=["id", "text"]), "d")
    header = ["id", "text", "annotator", "label"]
    file = as_csv(
        [header, ["'-Kx9", "'@bob you again", "ann", "ok"], ["k2", "''@al said", "", "-"]]
    )
    for name in ("d", "new"):
        relook.import_data(file, name)
        assert stored(name).posts[["key", "text"]].values.tolist() == posts
        assert ballots(name) == [("@bob you again", "ann", "ok")]


def test_ids_that_keep_their_apostrophe_in_a_workbook_are_no_new_posts():
    posts = pd.DataFrame({"id": ["-Kx9", "'-b", "-b"], "text": ["=one", "two", "three"]})
    relook.import_data(posts, "d")
    sheet = opened(formats.as_file(posts[:1], "csv"))
    sheet = pd.concat([sheet, posts[1:2]]).assign(annotator="ann", label="ok")
    assert relook.import_data(File("x.xlsx", spreadsheets.workbook(sheet)), "d").new_posts == 0
    assert ballots() == [("=one", "ann", "ok"), ("two", "ann", "ok")]


starts = st.sampled_from(["", "-", "=", "+", "@", "'", "'-", "''=", "'@", "@bob ", "'@bob "])
cells = st.builds(str.__add__, starts, st.sampled_from(["Kx9", "b c", "f(x)", "é|", "1"]))
LABELS = ["+ve", "-ve", "ok"]
FIELD = Field("label", Question(), LABELS)
rows = st.lists(
    st.fixed_dictionaries(
        {
            "id": cells,
            "text": cells,
            "typed": st.sampled_from(["-", "", *LABELS, "'-ve"]),
            "remark": st.sampled_from(["", "-", "- unsure", "=)", "@lead look"]),
        }
    ),
    min_size=1,
    max_size=6,
    unique_by=lambda row: row["id"],
).map(pd.DataFrame)


def filled_in(content, posts):
    sheet = opened(content).assign(annotator="@bo", label=posts.typed, remark=posts.remark)
    return as_csv([sheet.columns, *sheet.values])


def votes_in(posts):
    voted = posts[~posts.typed.isin(["", "-"])]
    return sorted(zip(voted.id, voted.typed.str.lstrip("'"), strict=True))


@settings(max_examples=8)
@given(posts=rows)
@example(pd.DataFrame({"id": ["-Kx9", "k"], "text": "t", "typed": ["ok", "-"], "remark": ""}))
def test_a_relabel_file_filled_in_by_hand_gives_votes_on_the_same_posts(posts):
    name = next(names)
    relook.import_data(posts[["id", "text"]].assign(annotator="ann", label="-ve"), name)
    relook.decide(name, posts.id.tolist(), "send")
    file = filled_in(formats.as_file(relook.export(name, "relabel"), "csv"), posts)
    assert relook.import_data(file, name).new_posts == 0
    votes = relook.export(name, "votes").query("annotator == '@bo'")
    assert sorted(zip(votes.id, votes.label, strict=True)) == votes_in(posts)


@settings(max_examples=15)
@given(posts=rows)
def test_a_round_sheet_filled_in_by_hand_answers_for_the_same_posts(posts):
    tasks = pd.DataFrame({"post_id": posts.id, "text": posts.text, "votes_wanted": 1})
    file = filled_in(formats.as_file(tasks, "csv"), posts)
    answers = read_answers(
        open_sources([file], Options()), Options(), [FIELD], FIELD, {"text"}
    ).query("label != ''")
    assert sorted(zip(answers.id, answers.label, strict=True)) == votes_in(posts)


@given(st.lists(cells, min_size=1, max_size=6))
def test_any_table_comes_back_as_it_went_out(texts):
    table = pd.DataFrame({"id": texts[::-1], "text": texts})
    (read,) = read_tables(File("x.csv", formats.as_file(table, "csv")), Hints(["id", "text"]))
    assert read.cells.values.tolist() == table.values.tolist()
