import io
import json
import subprocess
import sys
from importlib.metadata import version

import pandas as pd
import pytest
from support.data import first_posts
from support.processes import cli

import relook


def table(*arguments):
    result = cli(*arguments)
    assert result.returncode == 0, result.stderr
    return pd.read_csv(io.StringIO(result.stdout), dtype=str, keep_default_na=False)


def test_the_loop_from_the_command_line(tmp_path, sample, tiny_model):
    votes = first_posts(sample, 25).rename(columns={"text": "post"})
    votes.to_csv(tmp_path / "votes.tsv", sep="\t", index=False)
    imported = cli(
        "import", tmp_path / "votes.tsv", "--dataset", "s", "--text", "post", "--map", "hostile=bad"
    )
    assert imported.stdout == "" and "25 posts" in imported.stderr
    info = json.loads(cli("info", "s", "--json").stdout)
    assert (info["posts"], info["votes"]) == (25, (votes.label != "").sum())
    assert set(info["labels"]) == {"bad", "harmless"}

    scan = cli("scan", "s", "--encoder", tiny_model, fresh=True)
    assert (scan.returncode, scan.stdout) == (0, "") and "Embedding posts" in scan.stderr
    started = pd.to_datetime(table("runs", "s").started_at[0]).timestamp()
    assert started == int(relook.runs("s").started_at[0])
    scores = table("scores", "s")
    assert set(scores.id) == set(votes.id)
    assert {
        "text",
        "label",
        "predicted",
        "error_score",
        "disagreement_score",
        "cluster",
        "x",
        "y",
    } < set(scores)
    assert set(scores.is_anchor) | set(scores.likely_disagreement) == {"0", "1"}
    top = table("queue", "s", "implications", "--top", 3)
    assert top["rank"].tolist() == ["1", "2", "3"]
    assert {"id", "text", "label", "score", "reason", "implication"} < set(top)

    relook.decide("s", top.id[0], "send")
    assert (
        table("history", "s").id.tolist()
        == table("search", "s", "--like", top.id[0]).id[:1].tolist()
    )
    assert table("export", "s", "relabel").id.tolist() == [top.id[0]]
    cli("export", "s", "--out", tmp_path / "out.jsonl")
    exported = pd.read_json(tmp_path / "out.jsonl", lines=True).set_index("id")
    assert exported.status[top.id[0]] == "sent" and "planted" in exported


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["info", "nope"], "No dataset is named 'nope'"),
        (["import", "missing.csv", "--dataset", "d"], "Cannot read missing.csv"),
        (["import", "x.csv", "--dataset", "d", "--map", "oops"], "FROM=TO"),
        (["queue", "d", "typo"], "errors"),
    ],
)
def test_a_mistake_gets_one_message(arguments, message):
    result = cli(*arguments)
    assert result.returncode != 0 and result.stdout == ""
    assert message in result.stderr and "Traceback" not in result.stderr


def test_help_does_not_load_pandas():
    code = "import sys, relook.cli; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_version():
    assert cli("--version").stdout == f"relook {version('relook')}\n"
