"""Every service, found by looking, is tried as a reviewer. A new one is for leads unless listed."""

import ast
import inspect
import pkgutil
from importlib import import_module

import pandas as pd
import pytest
from support.data import stored

import relook
from relook.core import services
from relook.core.browsing.filters import Filters
from relook.core.choices import Role
from relook.core.review.queues import as_items
from relook.core.services import browsing, datasets, jobs
from relook.core.services.users import NotAllowed, User

FOR_EVERYONE = {
    *(f"answering.{name}" for name in ("answer", "deal", "find", "guideline", "joined", "undo")),
    *(f"preferences.{name}" for name in ("carry_over", "change", "read")),
}
FOR_REVIEWERS = {
    "annotators.agreement",
    "annotators.labels_without",
    "annotators.table",
    "browsing.known_keys",
    "browsing.post_ids",
    "browsing.posts",
    "browsing.scoring_run",
    "browsing.texts",
    "datasets.all_datasets",
    "datasets.find",
    "datasets.info",
    "datasets.labels",
    "datasets.once_named",
    "datasets.overview",
    "datasets.revision",
    "guidelines.read",
    "jobs.finished",
    "jobs.history",
    "opinions.are_weighed",
    "opinions.table",
    "questions.ask",
    "questions.table",
    "reviewing.all_answers",
    "reviewing.conflicts",
    "reviewing.datasets_by_token",
    "reviewing.deal",
    "reviewing.decide",
    "reviewing.decide_options",
    "reviewing.evidence",
    "reviewing.forecast",
    "reviewing.history",
    "reviewing.implication_worded",
    "reviewing.implications",
    "reviewing.is_outdated",
    "reviewing.last_decision",
    "reviewing.queue_table",
    "reviewing.review",
    "reviewing.reviews",
    "reviewing.select",
    "reviewing.selection",
    "reviewing.still_meant",
    "reviewing.ties",
    "reviewing.undecided",
    "reviewing.undo",
    "slices.batch_warnings",
    "topics.list_rules",
    "topics.pairs",
}


def every_service():
    """The public functions that a file defines or assigns, as opposed to those that it imports."""
    for file in pkgutil.iter_modules(services.__path__):
        module = import_module(f"{services.__name__}.{file.name}")
        for statement in ast.parse(inspect.getsource(module)).body if file.name != "users" else ():
            names = [statement.name] if isinstance(statement, ast.FunctionDef) else []
            if isinstance(statement, ast.Assign | ast.AnnAssign):
                own = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
                names = [node.id for node in own if isinstance(node.ctx, ast.Store)]
            for name in names:
                if name[0] != "_" and inspect.isfunction(found := getattr(module, name, None)):
                    yield f"{file.name}.{name}", found


SERVICES = dict(every_service())


@pytest.fixture
def reviewer(workspace):
    return User(workspace, "bo", Role.REVIEWER)


def test_each_service_names_its_roles_and_only_the_listed_ones_admit_reviewers():
    assert {"datasets.delete", "jobs.start", "exporting.table"} <= set(SERVICES)
    roles = {name: getattr(service, "roles", ()) for name, service in SERVICES.items()}
    assert [name for name in roles if Role.LEAD not in roles[name]] == []
    assert {name for name in roles if Role.REVIEWER in roles[name]} == FOR_REVIEWERS | FOR_EVERYONE


def test_an_annotator_can_only_answer_and_set_their_preferences(workspace):
    for name in set(SERVICES) - FOR_EVERYONE:
        with pytest.raises(NotAllowed, match="you are an annotator"):
            SERVICES[name](User(workspace, "cy", Role.ANNOTATOR))


@pytest.mark.parametrize("name", sorted(set(SERVICES) - FOR_REVIEWERS - FOR_EVERYONE))
def test_a_reviewer_is_refused(reviewer, name):
    with pytest.raises(NotAllowed, match="Only a lead"):
        SERVICES[name](reviewer)


def test_a_reviewer_may_do_the_rest(scanned, reviewer, sample):
    current, before = datasets.labels(reviewer, scanned), relook.runs("s")
    # Arguments are filled in by their names.
    known = {"dataset": scanned, "id": "p0001", "annotator": sample.annotator[0]}
    known |= {"current": current, "run": browsing.scoring_run(reviewer, scanned)}
    known |= {"wanted": Filters("the"), "signed_in": True, "seen": 0, "others": {}}
    known |= {"parts": [scanned], "options": None, "top": 3, "topic": 1}
    written = stored("s").implications.iloc[0]
    known |= {"post_ids": pd.Index([written.post_id]), "text": written.text, "keys": ["p0001"]}
    known |= {"items": as_items([1]), "queue": "errors", "showing": None, "review": None}
    known |= {"action": "contest", "reviews": 10, "new_name": "bo", "token": "", "post_id": 1}
    for name in sorted(FOR_REVIEWERS):
        known["name"] = "errors" if name.startswith("reviewing") else "s"
        wanted = inspect.signature(SERVICES[name]).parameters
        given = {argument: known[argument] for argument in wanted if argument in known}
        SERVICES[name](reviewer, **given)
    pd.testing.assert_frame_equal(relook.runs("s"), before)


def test_a_refusal_changes_nothing_and_a_lead_is_not_refused(workspace, reviewer):
    relook.import_data(pd.DataFrame({"text": ["one", "two"], "label": ["x", "y"]}), "d")
    lead, dataset = User(workspace, "ann"), datasets.find(reviewer, "d")
    job_id = jobs.plan_scan(lead, dataset)
    for service, argument in [(jobs.cancel, job_id), (datasets.delete, dataset)]:
        with pytest.raises(NotAllowed):
            service(reviewer, argument)
    assert set(relook.runs("d").status) == {"queued"}
    jobs.cancel(lead, job_id)
    datasets.delete(lead, dataset)
    assert relook.list_datasets().empty


def test_no_service_works_on_a_dataset_that_has_been_deleted(workspace):
    relook.import_data(pd.DataFrame({"text": ["one", "two"], "label": ["x", "y"]}), "d")
    lead = User(workspace, "ann")
    gone = datasets.find(lead, "d")
    relook.delete("d")
    for service in SERVICES.values():
        with pytest.raises(relook.RelookError, match="'d' has been deleted"):
            service(lead, gone)


def test_the_api_shows_a_services_own_arguments():
    assert list(inspect.signature(relook.search).parameters) == [
        "dataset",
        "words",
        "like",
        "question",
    ]
    assert list(inspect.signature(relook.list_datasets).parameters) == []
    assert all(callable(getattr(relook, name)) for name in relook.__all__)
