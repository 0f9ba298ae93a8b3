"""From the ids of what is to be judged to messages, and from answers to an opinion's rows."""

import pandas as pd

from relook.core.dataset.opinion import KEYS, SWAPPED, Subject
from relook.core.dataset.snapshot import Snapshot
from relook.core.judge.answers import Answer
from relook.core.judge.prompts import Prompt, message
from relook.core.store import datasets
from relook.core.store.datasets import Dataset


def worded(dataset: Dataset, cases: pd.DataFrame, prompt: Prompt, model: str) -> pd.DataFrame:
    """With wording, message and key. What has left the dataset since is left out."""
    snapshot = datasets.load(dataset, {*cases.post_id, *cases.owner_id})
    cases = cases[cases.post_id.isin(snapshot.posts.index)].assign(wording="", group="")
    if prompt.subject == Subject.IMPLICATIONS:
        cases = _with_implications(cases, snapshot)
    posts = snapshot.posts.loc[cases.post_id]
    parts = zip(posts.text, posts.context, cases.wording, cases.group, strict=True)
    messages = [message(*own) for own in parts]
    keys = [prompt.key(model, one) for one in messages]
    return cases.assign(message=messages, key=keys).astype({"message": "str", "key": "str"})


def rows(cases: pd.DataFrame, answers: dict[str, Answer], subject: Subject) -> pd.DataFrame:
    """For the worded cases that have an answer, with their index."""
    cases = cases.loc[[bool(answers.get(key)) for key in cases.key]]
    own = cases[KEYS[subject]]
    if subject == Subject.IMPLICATIONS:
        is_real = cases.post_id == cases.owner_id
        own.insert(1, "implication_id", cases.implication_id.where(is_real, SWAPPED))
    return own.join(pd.DataFrame([answers[key] for key in cases.key], cases.index))


def _with_implications(cases: pd.DataFrame, snapshot: Snapshot) -> pd.DataFrame:
    """It is no swap if the post says the same as the owner, or has that implication too."""
    written, texts = snapshot.live_implications, snapshot.posts.text
    cases = cases[cases.implication_id.isin(written.index)]
    own = written.loc[cases.implication_id]
    cases = cases.assign(wording=own.text.array, group=own.target.array)
    has = set(zip(texts.loc[written.post_id], written.text.str.casefold(), strict=True))
    pairs = zip(texts.loc[cases.post_id], cases.wording.str.casefold(), strict=True)
    is_new = pd.Series([pair not in has for pair in pairs], cases.index, bool)
    return cases[(cases.post_id == cases.owner_id) | is_new]
