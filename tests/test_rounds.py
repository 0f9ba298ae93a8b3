"""Planning rounds, sending them to each tool, and reading their answers."""

import html
import io
import itertools
import json
import zipfile
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from conftest import cli, stored
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

import relook
from relook.core.intervals import mean_share
from relook.core.rounds import yields

ODD = ["=1+1", "-2 <b>&amp;</b> 🐀", 'line\nbreak, "quoted"', "@you", "مرحبا بكم"]


@pytest.fixture
def dataset(sample, tiny_model, run_here):
    """120 posts with ids such as 007, of which the first five have odd texts and are sent."""
    texts = [*ODD, *sample.text.unique()[:115]]
    rows = [
        (
            f"{n:03}",
            text,
            who,
            ["fine", "hate"][(n % 2) ^ (who == "c" and n % 3 == 0)],
            n % 4,
            "It is so",
        )
        for n, text in enumerate(texts)
        for who in "abc"
    ]
    columns = ["id", "text", "annotator", "label", "site", "implication"]
    relook.import_data(pd.DataFrame(rows, columns=columns), "d")
    run_here("d", encoder=tiny_model)
    relook.decide("d", [f"{n:03}" for n in range(5)], "send")


def answers(plan, label="hate", who="xyzuvw"):
    rows = [
        (item.key, name, label) for item in plan.items.itertuples() for name in who[: item.wanted]
    ]
    return pd.DataFrame(rows, columns=["post_id", "annotator", "label"])


def by_every_sequence(alpha, counts, bought, panel):
    """The expected corrections of one post, from each order in which its votes could come."""

    def leaders(votes):
        return np.flatnonzero(votes == votes.max())

    total = 0
    for sequence in itertools.product(range(len(alpha)), repeat=panel - counts.sum()):
        chance, urn = 1, alpha.copy()
        for label in sequence:
            chance *= urn[label] / urn.sum()
            urn[label] += 1
        truth, new = (
            leaders(counts + np.bincount(s, minlength=len(alpha)))
            for s in (sequence, sequence[:bought])
        )
        if len(new) == 1:
            total += chance * ((new[0] in truth) - np.isin(leaders(counts), truth).mean())
    return total


@pytest.mark.parametrize(
    "counts", [[1, 0], [2, 1], [0, 3], [1, 1], [0, 1, 0], [1, 2, 0], [1, 1, 1]]
)
def test_expected_corrections_match_a_walk_through_every_outcome(counts):
    counts = np.array(counts)
    alpha = counts + np.random.default_rng(counts.sum()).gamma(1, 2, len(counts))
    (gains,) = yields.expected_corrections(alpha[None], counts[None], np.array([7]))
    for bought in range(1, 8 - counts.sum()):
        assert gains[bought] == pytest.approx(
            by_every_sequence(alpha, counts, bought, 7), abs=1e-12
        )


def test_votes_that_cannot_overturn_a_label_are_worth_nothing():
    (gains,) = yields.expected_corrections(
        np.array([[5.1, 30]]), np.array([[5, 0]]), np.array([11])
    )
    assert not gains[:6].any() and gains[6] > 0.2


@given(st.integers(0, 10**6), st.integers(1, 300))
def test_votes_are_allotted_within_the_budget_and_spread_over_clusters(seed, budget):
    rng = np.random.default_rng(seed)
    clusters = np.arange(1000) % 10
    gains = (
        np.pad(rng.random((1000, 6)).cumsum(axis=1), ((0, 0), (1, 0)))
        * (1 + 9 * (clusters == 0))[:, None]
    )
    gains[:, 1] = 0
    wanted = yields.allot(gains, clusters, budget, np.zeros(1000, int))
    assert budget - 2 < wanted.sum() <= budget and 1 not in wanted
    assert wanted[clusters == 0].sum() <= max(budget / 4, 6) + 1


@given(st.integers(1, 200), st.floats(0, 1))
def test_an_interval_is_wilsons(posts, share):
    hits = round(posts * share)
    expected = binomtest(hits, posts).proportion_ci(method="wilson")
    assert mean_share(np.arange(posts) < hits)[1:] == pytest.approx(tuple(expected), abs=1e-4)


def test_a_plan_is_blind_shuffled_and_takes_no_post_twice(dataset, tmp_path):
    twin = {
        "id": "twin",
        "text": "= 1 + 1!",
        "annotator": list("abc"),
        "label": ["hate", "fine", "fine"],
    }
    relook.import_data(pd.DataFrame(twin), "d")
    relook.decide("d", "006", "keep")
    preview = relook.plan_round("d", 60)
    assert relook.list_rounds("d").empty and "60 votes" in str(preview)
    first = relook.plan_round("d", 60, out=tmp_path / "1.csv")
    sent = pd.read_csv(tmp_path / "1.csv", dtype=str)
    assert list(sent) == ["post_id", "text", "votes_wanted"] and first.items.equals(preview.items)
    assert sent.post_id.tolist() == first.items.key.tolist() != sorted(sent.post_id)
    roles = first.items.set_index("key").role
    assert set(roles.index[roles == "sent by a reviewer"]) == {f"{n:03}" for n in range(5)}
    assert first.items.wanted[first.items.role == "control"].sum() == 6
    assert not {"twin", "006"} & set(roles.index)

    with pytest.raises(relook.RelookError, match="exists"):
        relook.plan_round("d", 60, out=tmp_path / "1.csv")
    second = relook.plan_round("d", 60, out=tmp_path / "2.jsonl", blind=False, columns="site")
    assert second.round == 2 and not set(second.items.key) & {*roles.index, "twin"}
    assert {"current_label", "site"} < set(
        json.loads((tmp_path / "2.jsonl").read_text().split("\n")[0])
    )
    relook.close_round("d", 1)
    assert "000" in set(relook.plan_round("d", 60).items.key)


def test_partial_answers_add_up_and_count_once(dataset, tmp_path):
    plan = relook.plan_round("d", 60, out=tmp_path / "out.csv")
    rows, before = answers(plan, who="ayzuvw"), relook.info("d")["votes"]
    keys = rows.post_id.unique()
    part = rows[rows.post_id.isin(keys[:5])]
    extra = pd.DataFrame(
        [("nobody", "a", "hate"), (keys[5], "a", ""), (keys[6], "", "")], columns=part.columns
    )
    receipt = relook.round_answers("d", first := pd.concat([part, extra]))
    assert (receipt.returned, receipt.skipped, receipt.unknown) == (5, [keys[5]], ["nobody"])
    assert receipt.missing == list(keys[6:]) and receipt.new_votes == len(part)

    # The rest, as a spreadsheet saves it: no leading zeros, another text, a label's case.
    rest = rows.assign(post_id=rows.post_id.astype(int), text="changed", label="Hate ")
    assert relook.round_answers("d", rest).new_votes == len(rows) - len(part)
    revised = rows.assign(label="fine").head(1)
    assert [relook.round_answers("d", one).new_votes for one in (revised, rest, first)] == [1, 0, 0]
    # Round 1's "a" is not taken for the dataset's.
    assert relook.info("d")["votes"] == before + 60 and "a (round 1)" in set(
        stored().votes.annotator
    )
    assert (
        relook.list_rounds("d").status.tolist() == ["closed"]
        and relook.export("d", "relabel").empty
    )


def test_a_known_annotators_answer_replaces_their_vote(dataset, tmp_path):
    relook.plan_round("d", 20, out=tmp_path / "out.csv")
    rows = pd.DataFrame({"post_id": ["000"], "annotator": "user 7", "label": "hate"})
    relook.round_answers("d", rows, same_as={"user 7": "a"})
    post = relook.export("d").set_index("id").loc["000"]
    assert post[["label", "first_label", "changed_by"]].tolist() == ["hate", "fine", "round 1"]
    assert (post.votes_hate, post.share_hate) == (2, pytest.approx(2 / 3))
    assert relook.round_report("d").changes.values.tolist() == [
        ["000", "sent by a reviewer", "fine", "hate"]
    ]


def test_answers_that_two_rounds_could_own_are_not_guessed_at(dataset, tmp_path):
    rows = answers(relook.plan_round("d", 20, out=tmp_path / "1.csv"))
    rows = rows[rows.post_id.isin(["000", "001"])]
    relook.round_answers("d", rows.head(1))
    relook.close_round("d")
    relook.decide("d", ["000", "001"], "send")
    relook.plan_round("d", 20, out=tmp_path / "2.csv")
    assert relook.round_answers("d", rows.head(1)).round == 1
    with pytest.raises(relook.RelookError, match="--round"):
        relook.round_answers("d", rows)
    assert relook.round_answers("d", rows, round=1).new_votes == len(rows) - 1


def test_neither_files_of_one_name_nor_a_sent_column_pass_for_answers(dataset, tmp_path):
    more = pd.DataFrame({"id": ["new"], "text": "A new post", "class": "hate"})
    relook.import_data(more, "d", label="none")
    relook.decide("d", "new", "send")
    relook.plan_round("d", 20, out=tmp_path / "ann.csv", columns="class")
    with pytest.raises(relook.RelookError, match="no labels"):
        relook.round_answers("d", tmp_path / "ann.csv", annotator_per_file=True)
    paths = [tmp_path / name / "round.csv" for name in ("ann", "bo")]
    for path in paths:
        path.parent.mkdir()
        path.write_text("post_id,label\nnew,hate\n")
    with pytest.raises(relook.RelookError, match="Several files are named"):
        relook.round_answers("d", paths, annotator_per_file=True)
    with pytest.raises(relook.RelookError, match="no annotator 'typo'"):
        relook.round_answers("d", paths[0], annotator_per_file=True, same_as={"round": "typo"})


def test_votes_that_confirm_a_reviewers_label_are_no_change(dataset, tmp_path):
    relook.decide("d", "002", "relabel", label="hate")
    relook.decide("d", "002", "send")
    rows = answers(relook.plan_round("d", 10, out=tmp_path / "out.csv"))
    relook.round_answers("d", rows[rows.post_id == "002"])
    assert relook.round_report("d").changes.empty and relook.export("d").label[2] == "hate"
    relook.close_round("d")
    assert relook.plan_round("d", 4, control=0).left_out == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": "spam"}, "the label 'spam'"),
        ({"annotator": ""}, "name no annotator"),
        ({"post_id": "zzz"}, "None of these ids"),
    ],
)
def test_bad_answers_change_nothing(dataset, tmp_path, change, message):
    plan, before = relook.plan_round("d", 20, out=tmp_path / "out.csv"), relook.info("d")
    with pytest.raises(relook.RelookError, match=message):
        relook.round_answers("d", answers(plan).assign(**change))
    assert relook.info("d") == before and not relook.list_rounds("d").votes[0]


def through_csv(path):
    rows = pd.read_csv(path, dtype=str, keep_default_na=False)
    assert not rows.text.str.match("[=@-]").any()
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
    path.write_text(json.dumps([record | {"responses": said} for record in records]))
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
def test_a_round_goes_out_and_comes_back(dataset, tmp_path, tool, ending):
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


def test_the_report_counts_changes_in_each_group(dataset, tmp_path):
    plan = relook.plan_round("d", 160, out=tmp_path / "out.csv", control=0.45, most_votes=5)
    assert "Did it help" not in str(relook.round_report("d"))
    items, rows = plan.items.set_index("key"), answers(plan)
    old, control = rows.post_id.map(items.label), rows.post_id.map(items.role) == "control"
    rows["label"] = old.where(control, old.map({"fine": "hate", "hate": "fine"}))
    relook.round_answers("d", rows.head(6))
    assert str(relook.round_report("d")).count("too small to tell") == 3

    relook.round_answers("d", rows)
    report, posts = relook.round_report("d"), relook.export("d")
    changed = posts.id[(posts.label != posts.first_label) & (posts.tied == 0)]
    assert set(report.changes.id) == set(changed) and len(changed) > 20
    assert report.flagged.changed.value == len(changed) / (items.role != "control").sum()
    assert (report.flagged.against.value, report.control.against.value) == (1, 0)
    # With all five votes in, each change is certainly a correction.
    assert report.votes_per_correction == pytest.approx(len(rows) / len(changed))
    assert report.findings()["Did the flags beat chance?"].startswith("Yes")
    assert report.remaining.low <= report.remaining.value <= report.remaining.high < 10
    assert not any(sign in report.html() for sign in ("http", "src=", ODD[4]))


def test_a_round_from_the_command_line(dataset, tmp_path):
    out, page = tmp_path / "out.csv", tmp_path / "report.html"
    planned = cli("round", "plan", "d", "--budget", 40, "--format", "csv", "--out", out)
    assert planned.returncode == 0 and "40 votes" in planned.stderr
    rows = pd.read_csv(out, dtype=str)[["post_id"]].assign(annotator="x", label="yes")
    rows.to_csv(out, index=False)
    assert f"{len(rows)} new votes" in cli("round", "answers", "d", out, "--map", "yes=hate").stderr
    assert "Did it help?" in cli("round", "report", "d", "--out", page).stdout
    assert "Did it help?" in page.read_text()
    people = cli("annotators", "d")
    assert len(pd.read_csv(io.StringIO(people.stdout))) == 4 and "alpha is" in people.stderr


@pytest.mark.parametrize("ending", ["xlsx", "parquet"])
def test_the_corrected_dataset_keeps_its_text_in_every_format(dataset, tmp_path, ending):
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
