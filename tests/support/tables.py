"""Importing a table that is written out in a test."""

from relook.core.dataset.corpus import Existing
from relook.core.dataset.votes import in_force
from relook.core.importing.assemble import assemble
from relook.core.importing.files import File
from relook.core.importing.opening import open_sources
from relook.core.importing.options import ROLES, Options
from relook.core.store import datasets
from relook.core.store.workspace import open_workspace


def csv(text, name="x.csv"):
    return File(name, text.encode())


def assembled(*files, existing=None, **given):
    """The corpus and the report of an import, with no database."""
    options = Options({role: given.pop(role) for role in ROLES if role in given}, **given)
    sources = [csv(one) if isinstance(one, str) else one for one in files]
    return assemble(open_sources(sources, options), options, existing or Existing())


def by_question(corpus):
    return {
        one.name: corpus.votes.label[corpus.votes.question == one.name].tolist()
        for one in corpus.questions
    }


def stored_answers(name="d"):
    """Each question's votes, in the order of their posts and annotators."""
    dataset = datasets.find(open_workspace(), name)
    votes = {one.name: datasets.record(dataset.about(one)).votes for one in dataset.questions}
    return {
        name: in_force(rows).sort_values(["post_id", "annotator"]).label.tolist()
        for name, rows in votes.items()
    }
