"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from support import schemes
from support.data import first_posts
from typer.testing import CliRunner

import relook
from relook.cli import app, serving
from relook.core.contrastive import recipe
from relook.core.store import runs
from relook.jobs import supervisor
from relook.jobs.execute import execute

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
EXAMPLE = re.compile(r"```(sh|python)\n(.*?)```", re.DOTALL)


def text(path):
    return path.read_text("utf-8")


@pytest.fixture
def desk(tmp_path, monkeypatch, sample, tiny_model, chat_server):
    """A folder with the files that examples name. Jobs run in this process, on a tiny model."""

    def supervise(workspace, job_id, watch):
        with runs.claiming(workspace, job_id):
            execute(workspace, job_id)

    monkeypatch.setattr(supervisor, "supervise", supervise)
    monkeypatch.setattr(recipe, "SMALL_ENCODER", tiny_model)
    quick = recipe._quick
    monkeypatch.setattr(recipe, "_quick", lambda *given: quick(*given) | {"epochs": 1})
    monkeypatch.setattr(serving, "_serve", lambda port, browser, access, **_: access.check())
    monkeypatch.chdir(tmp_path)
    first_posts(sample, 80).to_csv("votes.csv", index=False)
    Path("new_posts.csv").write_text("text\nA new post")
    Path("guideline.txt").write_text("A post is hostile if it demeans a group.")
    Path("users.txt").write_text("ann")
    scheme = schemes.votes()
    scheme.assign(kinds=scheme.kinds.str.join("; ").replace("", "none")).to_csv(
        "scheme.csv", index=False
    )


def run_command(line):
    words = shlex.split(line, comments=True)
    variables = dict([words.pop(0).split("=")]) if "=" in words[0] else {}
    if words[0] == "make":
        assert f"\n{words[1]}:" in text(ROOT / "Makefile")
        return
    if "answers.csv" in words:
        sent = pd.read_csv("round.csv")[["post_id"]]
        sent.assign(annotator="ann", label="hostile").to_csv("answers.csv", index=False)
    result = CliRunner().invoke(app, words[1:], env=variables, catch_exceptions=False)
    assert (words[0], result.exit_code) == ("relook", 0), result.output


@pytest.mark.parametrize(
    "page", sorted(n for n, path in PAGES.items() if EXAMPLE.search(text(path)))
)
def test_the_examples_run(page, desk):
    names = {}
    for language, code in EXAMPLE.findall(text(PAGES[page])):
        if language == "python":
            exec(code, names)
        else:
            for line in code.splitlines():
                run_command(line)


def test_links_lead_somewhere():
    for page in PAGES.values():
        for file, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text(page)):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            titles = re.findall(r"^#+ (.*)", text(target).lower(), re.M) if heading else [""]
            assert heading in [title.replace(" ", "-") for title in titles], (page.name, heading)


def test_the_reference_names_every_function():
    reference = text(PAGES["reference.md"])
    assert [name for name in relook.__all__ if not re.search(rf"[`.]{name}[(`]", reference)] == []
