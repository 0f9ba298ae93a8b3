"""Real files, with the counts that their publishers give."""

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from support.data import ballots

import relook


@pytest.mark.parametrize(
    ("pattern", "options", "expected"),
    [
        # Posts, votes, annotators who voted, implications. MD-Agreement repeats one vote.
        ("lewidi/MD-Agreement_*", {}, (10_753, 53_764, 819, 0)),
        ("lewidi/ConvAbuse_*", {}, (4_050, 12_168, 8, 0)),
        ("lewidi/HS-Brexit_*", {}, (1_120, 6_720, 6, 0)),
        ("lewidi/ArMIS_*", {}, (943, 2_829, 3, 0)),
        ("ihc/*.tsv", {}, (21_480, 21_480, 1, 6_358)),
        ("ihc_pure/*.tsv", {}, (18_666, 18_666, 1, 5_460)),
        ("sbic/SBIC.v2.dev.csv", {}, (4_673, 12_325, 198, 7_853)),
        ("sbic/SBIC.v2.agg.tst.csv", {}, (4_691, 4_691, 1, 8_830)),
        ("sbic/implication_ratings.csv", {"label": "none"}, (153, 0, 0, 573)),
        ("dynahate/*.csv", {}, (8_249, 8_249, 1, 0)),
        ("hatecheck/*.csv", {}, (3_901, 19_505, 10, 0)),
        ("convabuse/*.csv", {}, (4_052, 12_182, 8, 0)),
        ("exports/doccano/*", {"several_labels": "skip"}, (100, 579, 6, 0)),
        ("exports/label_studio/json_choices_20.json", {}, (20, 20, 1, 0)),
        ("exports/prodigy/docs*", {}, (100, 100, 1, 0)),
        ("exports/prodigy/emerson*", {}, (30, 30, 1, 0)),
        ("exports/mturk/*", {"text": "Input.source", "label": "isParaphrase"}, (30, 1, 1, 0)),
    ],
)
def test_counts(public_data, pattern, options, expected):
    relook.import_data(sorted(public_data.glob(pattern)), "d", **options)
    info = relook.info("d")
    assert (info["posts"], info["votes"], info["annotators"], info["implications"]) == expected


def test_one_project_in_two_formats_gives_the_same_labels(public_data):
    for name in ("csv_fintech.csv", "json_fintech.json"):
        relook.import_data(public_data / "exports/label_studio" / name, name)
    from_csv, from_json = (relook.export(n)[["id", "label"]] for n in relook.list_datasets().name)
    assert len(ballots("csv_fintech.csv")) == 572 and from_csv.equals(from_json)


@pytest.mark.slow
def test_a_scan_forecasts_labels_on_hs_brexit(public_data, run_here):
    relook.import_data(sorted(public_data.glob("lewidi/HS-Brexit_*")), "d")
    run_here("d")
    scores = relook.scores("d").query("label != ''")
    chance = scores.confidence.where(scores.predicted == "1", 1 - scores.confidence)
    assert roc_auc_score(scores.label == "1", chance) > 0.85


def test_convabuses_severity_types_and_target_are_three_questions(public_data):
    file = public_data / "convabuse/ConvAbuseEMNLPfull.csv"
    asked = {"ordered": "is_abuse", "label": ["type", "target"], "several_labels": "keep"}
    questions = relook.import_data(file, "d", dry_run=True, **asked).questions
    table = pd.read_csv(file, keep_default_na=False)
    voters = ["annotator_id", "prev_agent", "prev_user", "agent", "user"]
    for name, kind in {"is_abuse": "ordered", "type": "several", "target": "choice"}.items():
        ticks = table.filter(regex=rf"^{name}\.").rename(columns=lambda n: n.partition(".")[2])
        if name == "target":  # a follow-up, which whoever finds no abuse skips
            ticks["none of these"] = ~ticks.any(axis=1)
        last = table.drop_duplicates(voters, keep="last").index
        assert (questions[name]["kind"], questions[name]["votes"]) == (kind, len(last))
        assert questions[name]["labels"] == ticks.loc[last].sum().to_dict()


def test_sbics_three_questions_have_each_workers_vote_once(public_data):
    file, names = public_data / "sbic/SBIC.v2.dev.csv", ["offensiveYN", "intentYN", "sexYN"]
    questions = relook.import_data(file, "d", label=names, dry_run=True).questions
    counts = pd.read_csv(file).groupby(["post", "WorkerId"])[names].last().count()
    assert {name: one["votes"] for name, one in questions.items()} == counts.to_dict()
