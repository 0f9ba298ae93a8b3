import json
import os
import shutil
import time
from collections import Counter
from contextlib import closing
from importlib.resources import files
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings
from support import plans
from support.browser import chromium, new_page
from support.chat_server import ChatServer
from support.data import built_once, first_posts, postgresql_database
from support.forking import children_forked
from support.hub import Hub
from support.processes import answers, free_port, launch, wait_until
from support.schemes import import_scheme

import relook
from relook.core.encoders import quick_embeddings
from relook.core.store import datasets, runs
from relook.core.store.workspace import Workspace, open_workspace
from relook.jobs.execute import execute
from relook.jobs.warm_up import warm_up

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_generate_tests(metafunc):
    if marker := metafunc.definition.get_closest_marker("databases"):
        metafunc.parametrize("database_url", marker.args or ["sqlite", "postgresql"], indirect=True)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: bool(item.get_closest_marker("slow")))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    deadline = float(os.environ.get("RELOOK_TEST_DEADLINE", "inf"))
    if item.get_closest_marker("slow") and time.time() > deadline:
        pytest.skip("slow and past the deadline")


def pytest_terminal_summary(terminalreporter):
    """One line for all skips. Each reason names what the machine lacks."""
    skipped = terminalreporter.stats.get("skipped", [])
    lacks = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    if lacks:
        reasons = ", ".join(f"{reason} ({count})" for reason, count in lacks.most_common())
        terminalreporter.write_line(f"Skipped: {reasons}")


@pytest.fixture
def database_url(request):
    """Of an empty database. Tests with the `databases` mark run on PostgreSQL too."""
    if getattr(request, "param", "sqlite") == "sqlite":
        yield ""
    else:
        with postgresql_database() as url:
            yield url


@pytest.fixture(scope="session")
def empty_home(tmp_path_factory):
    """Copying a new SQLite workspace is quicker than running the migrations for each test."""
    home = tmp_path_factory.mktemp("empty") / "home"
    Workspace(home).close()
    return home


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch, database_url, empty_home):
    if not database_url:
        shutil.copytree(empty_home, tmp_path / "home")
    monkeypatch.setenv("RELOOK_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("RELOOK_DATABASE_URL", database_url)
    with closing(open_workspace()) as opened:
        yield opened


@pytest.fixture(scope="session", autouse=True)
def each_window_embedded_once():
    """Many tests scan the same posts, and the quick encoder's output depends on its input alone."""
    vectors, known = quick_embeddings._vectors, {}

    def remembered(session, windows):
        if session.get_modelmeta().graph_name == "bert":  # not the quick encoder
            return vectors(session, windows)
        if new := {ids.tobytes(): ids for ids in windows if ids.tobytes() not in known}:
            known.update(zip(new, vectors(session, [*new.values()]), strict=True))
        return np.array([known[ids.tobytes()] for ids in windows])

    with mock.patch.object(quick_embeddings, "_vectors", remembered):
        yield


@pytest.fixture(scope="session", autouse=True)
def umap_compiled():
    """Or each job would start a process for that."""
    warm_up()


@pytest.fixture(scope="session", autouse=True)
def jobs_forked():
    with children_forked():
        yield


@pytest.fixture
def public_data():
    if not os.environ.get("RELOOK_TEST_DATA"):
        pytest.skip("without public datasets")
    return Path(os.environ["RELOOK_TEST_DATA"])


@pytest.fixture(scope="session")
def sample():
    path = files("relook.sample_data") / "votes.csv"
    return pd.read_csv(str(path), dtype=str, keep_default_na=False)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, sample):
    """An untrained two-layer BERT that knows the sample's words."""
    import torch
    from support.tiny import train_quickly
    from transformers import BertConfig, BertModel, BertTokenizer

    train_quickly()
    folder = tmp_path_factory.mktemp("tiny-model")
    words = sorted(set(sample.text.str.lower().str.findall(r"[a-z]+").explode().dropna()))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    BertTokenizer({word: i for i, word in enumerate(vocabulary)}).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(vocabulary))
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = BertConfig(
        vocab_size=len(vocabulary), num_hidden_layers=2, initializer_range=0.1, **sizes
    )
    BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def hub(tiny_model, tmp_path):
    """A model hub on loopback, with the tiny model as tests/tiny, and an empty cache."""
    with Hub({"tests/tiny": Path(tiny_model)}, tmp_path / "hub-cache") as server:
        yield server


@pytest.fixture
def chat_server(monkeypatch):
    """The judge's server, on loopback. Retries in this process hardly wait."""
    monkeypatch.setattr("relook.core.judge.asking.FIRST_WAIT", 0.001)
    with ChatServer() as server:
        server.be_the_judge(monkeypatch)
        yield server


@pytest.fixture
def run_here(workspace):
    """Execute a scan or a training job in the test's own process, which saves importing torch."""

    def run(name, method=None, **options):
        dataset = datasets.find(workspace, name)
        if method:
            job_id = plans.plan_training(dataset, method, **options)
        else:
            job_id = plans.plan_scan(dataset, **options)
        execute(workspace, job_id)
        job = runs.of_job(workspace, job_id)
        assert [(run.status, run.error) for run in job] == [("done", "")] * len(job)
        return job

    return run


@pytest.fixture
def trials(workspace, tiny_model):
    """Execute the experiment "x" in the test's own process, and return its results."""

    def run(datasets, method, **options):
        small = {"encoder": tiny_model, "epochs": 1}
        if {"augcon", "impcon", "sharedcon"} & set([method] if isinstance(method, str) else method):
            small["sentence_encoder"] = tiny_model
        for job_id in relook.run_experiment(
            "x", datasets, method, background=True, **small | options
        ):
            with runs.claiming(workspace, job_id):
                execute(workspace, job_id)
        assert set(relook.experiment("x").trials().error) == {""}
        return relook.experiment("x")

    return run


@pytest.fixture
def spawn():
    """Start `relook ...` in the background, for the length of the test."""
    processes = []

    def start(*arguments, fresh=True, **variables):
        """Only a fresh process has its jobs as children. A forked one starts them at once."""
        processes.append(launch(arguments, variables, fresh))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def save(tmp_path):
    """Write text, bytes, or records as JSON or JSONL, and return the path."""

    def write(name, content):
        if name.endswith(".jsonl") and isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        elif isinstance(content, list | dict):
            content = json.dumps(content, indent=1)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def page():
    with chromium() as browser:
        yield new_page(browser)


@pytest.fixture
def serve(spawn):
    def start(port=None, *options, fresh=False, **variables):
        port = port or free_port()
        server = spawn("serve", "--port", port, "--no-browser", *options, fresh=fresh, **variables)
        wait_until(lambda: answers(port))
        return server, port

    return start


@pytest.fixture
def scanned(workspace, sample, tiny_model, run_here):
    """The dataset "s": 300 of the sample's posts."""

    def scan():
        relook.import_data(first_posts(sample, 300), "s")
        run_here("s", encoder=tiny_model)

    built_once(workspace, scan)
    return datasets.find(workspace, "s")


@pytest.fixture
def scheme(workspace, tiny_model, run_here):
    """The dataset "q", scanned: the questions of `support.schemes`."""

    def scan():
        import_scheme()
        run_here("q", encoder=tiny_model)

    built_once(workspace, scan)
    return datasets.find(workspace, "q")
